"""The parts of a text that are not prose, and that a translation must keep as they are."""

import re
from collections.abc import Sequence

from secmt.formats.placeholders.literals import ADDRESS, find_literals
from secmt.formats.placeholders.markup import find_code, find_tags
from secmt.formats.placeholders.variables import ICU_CHOICE, find_guessed, placeholder_pattern

Span = tuple[int, int]

_NUMERIC = re.compile(
    r"^%[^A-Za-z]*(?:\(\w+\))?[hlzjt]*[diu]$|PRI[diu]|(?<![a-z])(?:count|num)|Count|\bL?n\b"
)
_ICU_COUNT = re.compile(r"(?<!\S)#(?!\S)")


def protected_spans(text: str, syntax: Sequence[str] = ()) -> list[Span]:
    """Where placeholders, tags, code, addresses, paths and options are: in order, and never overlapping."""
    found = [*_placeholders(text, syntax), *find_tags(text), *find_code(text), *find_literals(text)]
    spans: list[Span] = []
    for start, end in sorted(match.span() for match in found):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def prose(text: str, syntax: Sequence[str] = ()) -> str:
    """The text with a space in place of each protected span."""
    return _without(text, protected_spans(text, syntax))


def has_words(text: str) -> bool:
    """Whether there is anything to translate."""
    found = [*placeholder_pattern(text).finditer(text), *find_tags(text), *ADDRESS.finditer(text)]
    rest = _without(text, sorted(match.span() for match in found))
    return any(map(str.isalpha, rest)) or bool(ICU_CHOICE.search(text))


def count_placeholder(text: str) -> str | None:
    """The placeholder that holds a plural message's number, if only one can."""
    found = [match[0] for match in _placeholders(text, ()) if match[0] != "%%"]
    for usual in ("{count}", "%n", "%Ln"):
        if usual in found:
            return usual
    only = [each for each in found if holds_count(each)] or _ICU_COUNT.findall(text) or found
    return only[0] if len(only) == 1 else None


def holds_count(placeholder: str) -> bool:
    return bool(_NUMERIC.search(placeholder))


def _placeholders(text: str, syntax: Sequence[str]) -> list[re.Match[str]]:
    return [*placeholder_pattern(text, syntax).finditer(text), *find_guessed(text)]


def _without(text: str, spans: Sequence[Span]) -> str:
    parts, position = [], 0
    for start, end in spans:
        parts.append(text[position:start])
        position = max(position, end)
    return " ".join([*parts, text[position:]])
