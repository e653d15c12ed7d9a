"""Whether a translation fits where its source stands: in a menu, on so many lines, in so much room."""

import re
from collections.abc import Iterator

from secmt.formats.placeholders.literals import LONGEST_LABEL
from secmt.pipeline.checks.candidate import Candidate
from secmt.prompts.answer.shape import continues_sentence, line_count, paragraph_count
from secmt.units import Fault

ACCELERATORS_DIFFER = "accelerators differ"
LINE_BREAKS_DIFFER = "line breaks differ"

_ACCELERATORS = {
    "_": re.compile(r"(?<!_)_(?=[^\W_])"),
    "~": re.compile(r"~(?=[^\W\d]\w)"),
    "&": re.compile(r"(?<!&)&(?!#?\w+;)(?=\w)"),
}
_ABBREVIATION = re.compile(r"\b[A-Z]+&[A-Z]\b")  # R&D
_NAME_OR_EMPHASIS = re.compile(r"\w_(?!\w)|^[a-z]{2,}_\w\w|\w_[A-Z0-9]")
_CONTINUATION = re.compile(r"\n[ \t\r]*\n(\w)")
_KEY_WITH_MODIFIER = re.compile(r"(?:Ctrl|Alt|Shift|Cmd|Strg)\+([A-Z]|F\d+)\b")
_SHORTCUT = re.compile(r"\S\t(?:\w+[+-]\S+|F\d+)\Z")
_MEANT_BREAK = re.compile(r"[.:!?]\n\S")


def check_accelerators(candidate: Candidate) -> Iterator[Fault]:
    source, text = candidate.source, candidate.text
    for key in _KEY_WITH_MODIFIER.findall(source):
        if not re.search(rf"(?ai)[-+＋] ?{key}(?![a-z0-9])", text):
            yield Fault(ACCELERATORS_DIFFER, f"the shortcut's key must stay {key}")
    if len(source) > LONGEST_LABEL:
        return
    for mark, pattern in _ACCELERATORS.items():
        label = _ABBREVIATION.sub("", candidate.source_prose) if mark in source else ""
        if len(pattern.findall(label)) == 1 and not _NAME_OR_EMPHASIS.search(label):
            count = 1 + len(pattern.findall(text)) - len(pattern.findall(source))
            if count != 1:
                yield Fault(
                    ACCELERATORS_DIFFER, f"exactly one letter must have {mark} before it, not {count}"
                )
    if "&&" in source and "&" in text.replace("&&", "") and "&" not in source.replace("&&", ""):
        yield Fault(ACCELERATORS_DIFFER, "& must be written &&")
    if "\t" not in text and _SHORTCUT.search(source):
        yield Fault(ACCELERATORS_DIFFER, "the tab before the shortcut is missing")


def check_line_breaks(candidate: Candidate) -> Iterator[Fault]:
    """Lines may be wrapped anew, but paragraphs stay."""
    source, text = candidate.source, candidate.text
    if ("\n" not in source and "\n" not in text) or candidate.has_branches:
        return
    for place, has_break in (("begin", str.startswith), ("end", str.endswith)):
        if has_break(source, "\n") != has_break(text, "\n"):  # msgfmt refuses these
            must = "must" if has_break(source, "\n") else "must not"
            yield Fault(LINE_BREAKS_DIFFER, f"it {must} {place} with a line break", breaking=True)
    wanted, found = paragraph_count(source), paragraph_count(text)
    # A sentence may go on below an example, as German needs for its verb.
    continued = sum(map(continues_sentence, _CONTINUATION.findall(text)))
    if not found - continued <= wanted <= found:
        yield Fault(LINE_BREAKS_DIFFER, f"the number of paragraphs must be {wanted}, not {found}")
    elif line_count(text) == 1 and 2 * len(_MEANT_BREAK.findall(source)) >= line_count(source):
        yield Fault(LINE_BREAKS_DIFFER, f"it has one line, and the source has {line_count(source)}")


def check_length_limit(candidate: Candidate) -> Iterator[Fault]:
    limit = candidate.unit.max_length
    if limit is not None and (length := len(re.sub(r"</?[gx]\d+/?>", "", candidate.text))) > limit:
        yield Fault("too long", f"it has {length} characters, and at most {limit} fit")
