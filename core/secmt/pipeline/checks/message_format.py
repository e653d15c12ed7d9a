"""ICU's and Java's messages: their branches, and the apostrophe, which is a quoting sign in both."""

import re
from collections.abc import Iterator

from secmt.formats import icu
from secmt.formats.placeholders.variables import ICU_CHOICE
from secmt.pipeline.checks.candidate import Candidate, differences

Problem = tuple[str, bool]
"""What is wrong, and whether it is breaking."""

_ELISION = re.compile(r"\w'\{\w+[},]")


def message_faults(candidate: Candidate) -> Iterator[Problem]:
    source, text, syntax = candidate.source, candidate.text, set(candidate.unit.syntax)
    if "java" in syntax and _lone_apostrophes(text) > _lone_apostrophes(source):
        yield "an apostrophe must be written ''", True
    elif "java" in syntax and _quoted_braces(text) != _quoted_braces(source):
        yield "the apostrophes must enclose what they do in the source", True
    # A file that names no syntax may be ICU's.
    is_quoting = bool(syntax & {"icu", "java"}) or not syntax - {"html", "markdown"}
    if is_quoting and (elision := _ELISION.search(text)) and not _ELISION.search(source):
        yield f"the apostrophe in {elision[0]} hides the placeholder from ICU: write ’", "icu" in syntax
    if candidate.has_branches or syntax & {"icu", "arb", "java"}:
        yield from _structure_faults(source, text, is_quoting)


def _lone_apostrophes(text: str) -> int:
    return text.replace("''", "").count("'")


def _quoted_braces(text: str) -> list[str]:
    """To Java, all from one apostrophe to the next is plain text."""
    return sorted(re.findall(r"\{\w*|\}", " ".join(text.split("'")[1::2])))


def _structure_faults(source: str, text: str, is_quoting: bool) -> Iterator[Problem]:
    try:
        wanted = list(icu.arguments(icu.parse(source, is_quoting)))
    except icu.IcuError:  # a dialect, in which only the frame can be compared
        yield from ((detail, True) for detail in differences(_frame(source), _frame(text)))
        return
    try:
        found = list(icu.arguments(icu.parse(text, is_quoting)))
    except icu.IcuError as error:
        yield f"the message cannot be read: {error}", True
        return
    # As sets, because a language may need more branches of a plural than its source has.
    yield from ((detail, True) for detail in differences(_names(wanted), _names(found)))
    originals = {(argument.name, argument.kind): argument for argument in wanted if argument.branches}
    for argument in found:
        if original := originals.get((argument.name, argument.kind)):
            yield from _branch_faults(original, argument)


def _frame(text: str) -> list[str]:
    heads = {"".join(head.split()) for head in ICU_CHOICE.findall(text)}
    return sorted(heads) + ["an unmatched brace"] * (text.count("{") != text.count("}"))


def _names(arguments: list[icu.Argument]) -> list[str]:
    return sorted({"".join(argument.written.split()) for argument in arguments})


def _branch_faults(original: icu.Argument, argument: icu.Argument) -> Iterator[Problem]:
    is_plural = argument.kind in icu.PLURALS
    for selector in original.branches.keys() - argument.branches.keys():
        if not is_plural or selector.startswith("="):
            yield f"the branch {selector} of {argument.name} is missing", not is_plural
    for selector in ("few", "many", "other") if is_plural else ():
        if selector in argument.branches:
            wanted = _names(list(icu.arguments(original.branches["other"])))
            for name in set(wanted) - set(_names(list(icu.arguments(argument.branches[selector])))):
                yield f"{name} is missing from the branch {selector}", False
