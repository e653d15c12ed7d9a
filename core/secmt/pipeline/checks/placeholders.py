"""Whether a program could fill in a translation as it does its source."""

import re
from collections.abc import Iterator, Sequence

from secmt.formats.placeholders import holds_count
from secmt.formats.placeholders.literals import ADDRESS
from secmt.formats.placeholders.variables import PRINTF_FORMATS, find_guessed, placeholder_pattern
from secmt.pipeline.checks.candidate import Candidate, differences
from secmt.pipeline.checks.message_format import message_faults
from secmt.pipeline.checks.printf import is_directive, is_time_format, printf_faults
from secmt.units import Fault

KIND = "placeholders differ"

_SIGNS = re.compile(r"[%{}$#\\~@!:\[&|_]")
_BRACE_FORMATS = frozenset({"python-brace", "csharp", "java", "c++", "rust"})
_SHELL_VARIABLE = re.compile(r"\$\{[^}]*\}?|\$[\w#@*?$!-]*")


def check_placeholders(candidate: Candidate) -> Iterator[Fault]:
    source, text, syntax = candidate.source, candidate.text, candidate.unit.syntax
    if source == text or not (syntax or _SIGNS.search(source) or _SIGNS.search(text)):
        return
    yield from (Fault(KIND, *problem) for problem in message_faults(candidate))
    if candidate.has_branches:
        return
    if PRINTF_FORMATS.isdisjoint(syntax):
        source, text = _without_url_escapes(source), _without_url_escapes(text)
    pattern = _SHELL_VARIABLE if "sh" in syntax else placeholder_pattern(source, syntax)
    wanted, found = _without_optional_count(candidate, pattern.findall(source), pattern.findall(text))
    if not is_time_format(wanted, candidate):
        yield from (Fault(KIND, *problem) for problem in printf_faults(wanted, found, syntax))
    yield from _named_faults(wanted, found, syntax)
    yield from _stray_signs(pattern.sub("", source), pattern.sub("", text), wanted, syntax)
    # Symfony, Laravel and Vue part a message's plural forms with a bar. Some formats spell a line break.
    for separator in ("|", "\\n"):
        if separator in source and separator not in text:
            yield Fault(KIND, f"{separator} is missing")
    for guessed in find_guessed(source):
        # Laravel reads :Name and :NAME as :name.
        if not re.search(
            rf"(?a){re.escape(guessed[0])}(?!\w)", text.lower() if guessed[0][0] == ":" else text
        ):
            yield Fault(KIND, f"{guessed[0]} is missing")


def _without_url_escapes(text: str) -> str:
    return (
        ADDRESS.sub(lambda address: re.sub("%[0-9A-F]{2}", "", address[0]), text) if "://" in text else text
    )


def _without_optional_count(
    candidate: Candidate, wanted: list[str], found: list[str]
) -> tuple[list[str], list[str]]:
    """A form for just one count may spell it out, and "One file" may be translated with a number."""
    plural = candidate.unit.plural
    if plural and len(found) == len(wanted) + 1 and not any(map(holds_count, wanted)):
        return wanted, _without_count(found, wanted)
    if plural and plural.is_exact and len(found) == len(wanted) - 1:
        return _without_count(wanted, found), found
    return wanted, found


def _without_count(longer: list[str], shorter: list[str]) -> list[str]:
    for position, placeholder in reversed(list(enumerate(longer))):
        # printf takes its arguments in order, so only the last can be left out.
        is_needed = is_directive(placeholder) and "$" not in placeholder and position < len(shorter)
        if not is_needed and (holds_count(placeholder) or not shorter or placeholder not in shorter):
            return longer[:position] + longer[position + 1 :]
    return longer


def _named_faults(wanted: list[str], found: list[str], syntax: Sequence[str]) -> Iterator[Fault]:
    wanted, found = (
        [each.replace(" ", "") for each in side if not is_directive(each) and each not in ("%", "%%")]
        for side in (wanted, found)
    )
    if wanted == found:
        return
    is_printf = not PRINTF_FORMATS.isdisjoint(syntax)
    for detail in differences(wanted, found):
        # To printf, {file} is only text. And a name may be used any number of times.
        is_live = not is_printf or detail.startswith("%")
        is_repeat = " instead of " in detail and not detail.startswith(("{}", "~"))
        yield Fault(KIND, detail, breaking=is_live and not is_repeat)
    if {"lisp", "scheme"} & set(syntax) and sorted(wanted) == sorted(found):
        yield Fault(KIND, f"the order must be {' '.join(wanted)}", breaking=True)


def _stray_signs(source: str, text: str, wanted: list[str], syntax: Sequence[str]) -> Iterator[Fault]:
    """`source` and `text` are what is left when the placeholders are gone."""
    if "%%" in wanted and "%" in text and "%" not in source:
        yield Fault(KIND, "a per cent sign must be written %%", breaking=True)
    if not _BRACE_FORMATS.isdisjoint(syntax) or any(each.startswith("{") for each in wanted):
        for brace in "{}":
            if text.count(brace) > source.count(brace):
                yield Fault(KIND, f"a {brace} belongs to no placeholder of the source", breaking=True)
