"""printf's directives, which take their arguments in order unless they are numbered."""

import re
from collections.abc import Iterator, Sequence

from secmt.formats.placeholders.variables import PRINTF_FORMATS
from secmt.pipeline.checks.candidate import Candidate, differences

_DIRECTIVE = re.compile(
    r"%(?:(?P<number>\d+)\$)?(?P<flags>[-+#0' ]*(?:I(?=[\d.*a-z])(?!64))?)(?P<width>\d*|\*(?:\d+\$)?)"
    r"(?P<precision>\.(?:\d*|\*(?:\d+\$)?))?(?P<type><PRI\w+>|(?:hh|ll|I64|[hlLqjzZt])?[A-Za-z@])"
)
_SURE_TIME_FIELD = re.compile(r"%[-0]?[YyM]")
_TIME_FIELD = re.compile(r"%[-0]?[YyMHIBbAaTRZe]|%-[dm]")


def is_directive(placeholder: str) -> bool:
    return bool(_DIRECTIVE.fullmatch(placeholder))


def is_time_format(placeholders: Sequence[str], candidate: Candidate) -> bool:
    """Each language chooses its own fields for a date, in its own order."""
    if (
        not PRINTF_FORMATS.isdisjoint(candidate.unit.syntax)
        or "%" not in candidate.text
        or "%s" in placeholders
    ):
        return False
    has_few_words = len(re.findall(r"\w\w+", candidate.source_prose)) <= 2
    return any(map((_TIME_FIELD if has_few_words else _SURE_TIME_FIELD).fullmatch, placeholders))


def printf_faults(wanted: list[str], found: list[str], syntax: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """What is wrong, and whether it is breaking. `%s %d` equals `%2$d %1$s`, and not `%d %s`."""
    if wanted == found:
        return
    if found.count("%") > wanted.count("%"):
        yield "a per cent sign must be written %%", True
    before, after = (
        [match for each in side if (match := _DIRECTIVE.fullmatch(each))] for side in (wanted, found)
    )
    # "% in" is a stray per cent sign that reads as a directive. And ' groups digits only in C.
    for flag in " " if not syntax or "c" in syntax else " '":
        if _has_flag(after, flag) and not _has_flag(before, flag):
            yield _difference(before, after), True
    if len({bool(match["number"]) for match in after if match["type"] != "m"}) > 1:
        yield "either all placeholders are numbered, as in %1$s, or none", True
    elif _types(before) != _types(after):
        yield _difference(before, after), True
    elif _number_formats(before) != _number_formats(after):
        yield _difference(before, after), False


def _has_flag(directives: list[re.Match[str]], flag: str) -> bool:
    return any(flag in directive["flags"] for directive in directives)


def _types(directives: list[re.Match[str]]) -> set[tuple[int, str]]:
    """The type that each argument is read as."""
    types, position = set(), 0
    for directive in directives:
        if directive["type"] == "m":  # strerror(errno), which takes no argument
            types.add((0, "m"))
            continue
        for size in (directive["width"], directive["precision"] or ""):
            if "*" in size:
                position += 1
                types.add((int(size.strip(".*$") or position), "d"))
        position += 1
        types.add((int(directive["number"] or position), _plain_type(directive["type"])))
    return types


def _plain_type(conversion: str) -> str:
    """%i is %d, and %lf is %f."""
    return re.sub("i$", "d", re.sub("^l(?=[feg])", "", conversion))


def _number_formats(directives: list[re.Match[str]]) -> list[str]:
    return sorted(each["precision"] or "" for each in directives if each["type"][-1] in "fFeEg")


def _difference(before: list[re.Match[str]], after: list[re.Match[str]]) -> str:
    wanted, found = ([directive[0] for directive in side] for side in (before, after))
    if sorted(wanted) == sorted(found):
        return f"the order must be {' '.join(wanted)}"
    return ", ".join(differences(wanted, found))
