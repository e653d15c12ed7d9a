"""Other ways to ask, for a unit whose draft failed a check. docs/protocols.md says what each is worth."""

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

IN_PIECES = Fault("translated in pieces", "the model broke its placeholders or tags, so check the word order")
MOST_FAULTS_NAMED = 2
"""A draft with more is beyond what a hint can mend."""

_FROM_LETTER_TO_LETTER = re.compile(r"[^\W\d_](?:[^\n%{}<>]*[^\W\d_])?")


def mask_placeholders(unit: Unit, draft: Draft) -> Split | None:
    """Each becomes a short token, which a model copies more surely, and still puts where it belongs."""
    spans = protected_spans(unit.source, unit.syntax)
    if not spans or (draft.is_usable and all(unit.source[start:end] in draft.text for start, end in spans)):
        return None
    around, protected = _cut_at(unit.source, spans)
    masks = (mask for number in count(1) if (mask := f"{{{number}}}") not in unit.source)
    originals = {next(masks): original for original in protected}
    any_mask = re.compile("|".join(map(re.escape, originals)))
    masked = structs.replace(unit, source=_interleave(around, list(originals)), syntax=(), max_length=None)
    return Split([masked], lambda parts: any_mask.sub(lambda mask: originals[mask[0]], parts[0]))


def name_the_faults(unit: Unit, draft: Draft) -> Split | None:
    if len(draft.faults) > MOST_FAULTS_NAMED:
        return None
    notes = tuple(f"Avoid this fault: {fault}" for fault in draft.faults)
    return Split([structs.replace(unit, notes=unit.notes + notes)], itemgetter(0))


def translate_around_placeholders(unit: Unit, draft: Draft) -> Split | None:
    """The last resort. The model sees only runs of words, so it can neither break nor move the rest."""
    if draft.is_usable:
        return None
    kept, pieces = _cut_at(unit.source, _runs_of_words(unit.source, unit.syntax))

    def join(translations: Sequence[str]) -> str:
        # A model may add a placeholder that it saw in an example.
        runs = [_cut_at(text, _runs_of_words(text, unit.syntax))[1] for text in translations]
        return _interleave(
            kept, [max(each, key=len, default=piece) for each, piece in zip(runs, pieces, strict=True)]
        )

    return Split([Unit(piece) for piece in pieces], join, (IN_PIECES,))


ATTEMPTS: tuple[Attempt, ...] = (mask_placeholders, name_the_faults, translate_around_placeholders)


def is_repairable(draft: Draft) -> bool:
    """A server's refusal, or a prompt that does not fit, would only come again."""
    return bool(draft.faults and draft.text) and draft.stop not in ("refused", "too-long")


def is_better(candidate: Draft, draft: Draft, unit: Unit) -> bool:
    _, words = _cut_at(unit.source, _runs_of_words(unit.source, unit.syntax))
    # A copy keeps all that it must, and a short one passes the check for copies too.
    if not candidate.is_usable or all(run in candidate.text for run in words):
        return False
    return not draft.is_usable or len(candidate.faults) < len(draft.faults)


def _runs_of_words(text: str, syntax: Sequence[str]) -> list[tuple[int, int]]:
    around, protected = _cut_at(text, protected_spans(text, syntax))
    blanked = _interleave(around, ["\n" * len(original) for original in protected])
    return [run.span() for run in _FROM_LETTER_TO_LETTER.finditer(blanked)]


def _cut_at(text: str, spans: Sequence[tuple[int, int]]) -> tuple[list[str], list[str]]:
    """What lies around the spans, and what is in them."""
    starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
    around = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    return around, [text[start:end] for start, end in spans]


def _interleave(around: Sequence[str], between: Sequence[str]) -> str:
    return "".join(text + inner for text, inner in zip(around, [*between, ""], strict=True))
