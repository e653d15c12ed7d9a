"""Telling a translation from the lines around it, by which lines have the source's shape."""

import math
import re
from typing import NamedTuple

from secmt.formats.placeholders import protected_spans
from secmt.prompts.answer.shape import (
    continues_sentence,
    ending,
    length_in_letters,
    line_count,
    paragraph_count,
    sentence_count,
)

USUAL_GROWTH = 1.15
CLOSE_FIT = 0.45
"""The misfit of a text that is about half as long again as expected, and otherwise like its source."""
MOST_BREAKS = 6
"""How many places are tried for the translation's start, and for its end."""

_LINE_BREAK = re.compile(r"\n\s*")


class Parts(NamedTuple):
    before: str
    translation: str
    after: str


def split_off_remarks(text: str, source: str) -> Parts:
    """The whole text is the translation, unless it has lines to spare and a part fits clearly better."""
    whole = Parts("", text, "")
    if "\n" not in text:
        return whole
    has_lines_to_spare = line_count(text) > line_count(source) or paragraph_count(text) > paragraph_count(
        source
    )
    if not (has_lines_to_spare or _announces(text, source)):
        return whole
    breaks = [found.start() for found in _LINE_BREAK.finditer(text) if _may_part(text, found)]
    candidates = [whole]
    for start in [0, *breaks[:MOST_BREAKS]]:
        ends = [end for end in breaks if end > start]
        ends = ends[paragraph_count(source) - 1 :][:MOST_BREAKS]
        candidates += [Parts(text[:start], text[start:end], text[end:]) for end in [*ends, len(text)]]
    return min(
        candidates, key=lambda parts: misfit(parts.translation, source) + _cost_of_cutting(parts, source)
    )


def is_lead_in(parts: Parts, source: str) -> bool:
    """Whether what comes before only announces the translation, which the rest accounts for in full."""
    return (
        (ending(parts.before) == ":" or bool(re.fullmatch(r"#+ \w+", parts.before)))
        and ending(source.partition("\n")[0]) != ":"
        and not _kept(parts.before)
        and parts.translation.startswith("\n\n")
        and misfit(parts.translation, source) < CLOSE_FIT
    )


def misfit(text: str, source: str) -> float:
    """How unlike a translation of the source a text looks. Twice or half the expected length is about 0.7."""
    text = text.strip()
    # A few letters more on both sides, because short texts vary most.
    growth = (length_in_letters(text) + 5) / (length_in_letters(source) * USUAL_GROWTH + 5)
    return (
        abs(math.log(growth))
        + 0.5 * (paragraph_count(text) != paragraph_count(source))
        + 0.3 * (sentence_count(text) != sentence_count(source))
        + 0.3 * (ending(text) != ending(source))
        + 0.5 * _announces(text, source)
        + 1.0 * any(kept not in text for kept in _kept(source))
        + 1.0 * (source in text)
        + 2.0 * (not any(map(str.isalpha, text)))
    )


def _announces(text: str, source: str) -> bool:
    """Whether it opens with a heading, or a line that ends in a colon, where the source has none."""
    if text.startswith("#") and not source.startswith("#"):
        return True
    first_line, _, rest = text.partition("\n")
    return bool(rest) and ending(first_line) == ":" and not re.search("[:：]", source)


def _may_part(text: str, gap: re.Match[str]) -> bool:
    """A remark is whole sentences, so a break in the middle of one is only the translation's layout."""
    last_line = text[text.rfind("\n", 0, gap.start()) + 1 : gap.start()]
    following = text[gap.end() : gap.end() + 1]
    is_blank_line, is_indented = gap[0].count("\n") > 1, not gap[0].endswith("\n")
    if is_indented and not is_blank_line:
        return False
    if ending(last_line) or last_line.startswith("#") or following in "#(":
        return True
    return is_blank_line and not continues_sentence(following)


def _cost_of_cutting(parts: Parts, source: str) -> float:
    """Keeping is the safer mistake, most of all where the source has lines that may be wrapped anew."""
    cost, is_long = (0.4, len(source) > 200) if "\n" in source else (0.1, False)
    before = cost * (1 if ending(parts.before) == ":" else 2) if parts.before else 0
    after = cost * (3 if is_long or ending(parts.translation) == ":" else 1) if parts.after else 0
    return before + after


def _kept(text: str) -> list[str]:
    return [text[start:end] for start, end in protected_spans(text)] + re.findall("[0-9]+", text)
