"""Units that are translated in parts."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import structs

from secmt.units import Fault, Unit

LONGEST_TEXT = 1500
"""In characters. A longer text is translated in parts."""
_SHORTEST_PART = 500
_SENTENCE_END = re.compile(
    r"(?:[.!?…؟।][\"'”»)]*(?=\s+[^\sa-zа-я])|[。！？]+[」』”）]*|\n(?=[ \t]*\r?\n))\s*"
)


class Split(NamedTuple):
    parts: list[Unit]
    join: Callable[[Sequence[str]], str]
    """Makes the unit's translation from those of its parts."""
    faults: tuple[Fault, ...] = ()
    """What is to be said of any translation that is made so."""


def split_long_text(unit: Unit) -> Split | None:
    """At the ends of sentences."""
    text, cuts = unit.source, [0]
    if len(text) > LONGEST_TEXT:
        for sentence_end in _SENTENCE_END.finditer(text):
            if cuts[-1] + _SHORTEST_PART <= sentence_end.end() < len(text):
                cuts.append(sentence_end.end())
    if len(cuts) == 1:
        return None
    sources = [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]
    return Split([structs.replace(unit, source=source, max_length=None) for source in sources], _join)


def _join(parts: Sequence[str]) -> str:
    """Chinese and Japanese have no space between sentences for their translation to keep."""
    spaced = [f"{part} " if part.endswith((".", "!", "?")) else part for part in parts[:-1]]
    return "".join([*spaced, parts[-1]])
