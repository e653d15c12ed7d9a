"""Other ways to ask, for a unit whose draft failed a check."""

import re
from collections.abc import Callable, Sequence
from itertools import count
from operator import itemgetter

from msgspec import structs

from secmt.formats.placeholders import protected_spans
from secmt.pipeline.parts import Split
from secmt.units import Draft, Fault, Unit

Attempt = Callable[[Unit, Draft], Split | None]
"""How to ask again, or None if this way cannot help."""

IN_PIECES = Fault("translated in pieces", "check the word order around its placeholders")
MASK = "{%d}"


def name_the_faults(unit: Unit, draft: Draft) -> Split | None:
    if draft.is_usable or not draft.text:
        return None
    notes = tuple(f"Avoid this fault: {fault}" for fault in draft.faults)
    return Split([structs.replace(unit, notes=unit.notes + notes)], itemgetter(0))


def mask_placeholders(unit: Unit, draft: Draft) -> Split | None:
    """Each becomes a short token, which a model copies more surely, and still puts where it belongs."""
    if not (spans := _lost_spans(unit, draft)):
        return None
    texts, kept = _cut_at(unit.source, spans)
    masks = (mask for number in count(1) if (mask := MASK % number) not in unit.source)
    originals = {next(masks): original for original in kept}
    any_mask = re.compile("|".join(map(re.escape, originals)))
    masked = structs.replace(unit, source=_interleave(texts, list(originals)), syntax=(), max_length=None)
    return Split([masked], lambda parts: any_mask.sub(lambda mask: originals[mask[0]], parts[0]))


def translate_around_placeholders(unit: Unit, draft: Draft) -> Split | None:
    """The model never sees them, so it cannot break them; but neither can it move them."""
    if not (spans := _lost_spans(unit, draft)):
        return None
    texts, kept = _cut_at(unit.source, spans)
    return Split([Unit(text) for text in texts], lambda parts: _interleave(parts, kept), (IN_PIECES,))


ATTEMPTS: tuple[Attempt, ...] = (name_the_faults, mask_placeholders, translate_around_placeholders)


def is_better(candidate: Draft, draft: Draft) -> bool:
    def harm(each: Draft) -> tuple[bool, int]:
        return not each.is_usable, len(each.faults)

    return harm(candidate) < harm(draft)


def _lost_spans(unit: Unit, draft: Draft) -> list[tuple[int, int]]:
    return protected_spans(unit.source, unit.syntax) if draft.text and not draft.is_usable else []


def _cut_at(text: str, spans: Sequence[tuple[int, int]]) -> tuple[list[str], list[str]]:
    """What lies around the spans, and what is in them."""
    starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)], [
        text[start:end] for start, end in spans
    ]


def _interleave(texts: Sequence[str], between: Sequence[str]) -> str:
    return "".join(text + kept for text, kept in zip(texts, [*between, ""], strict=True))
