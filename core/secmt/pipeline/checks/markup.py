"""Whether tags, code spans and links came through."""

import re
from collections.abc import Iterator

from secmt.formats.placeholders.markup import find_code, find_tags, in_order, signature
from secmt.pipeline.checks.candidate import Candidate, differences
from secmt.units import Fault

TAGS_DIFFER = "tags differ"
CODE_DIFFERS = "code or links differ"

_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")
_ESCAPED_BY_THE_WRITER = {"markdown", "html"}
_QUOTE = "[\"'“”„«»‘’‚「」]"
_EMPHASIS = re.compile(r"(?<![*\w])\*\w[^*]*\*")
_STRONG = re.compile(r"(?<![*\w])\*\*[^*\s][^*]*\*\*")


def check_tags(candidate: Candidate) -> Iterator[Fault]:
    source, text = candidate.source, candidate.text
    wanted = find_tags(source)
    found = find_tags(text, names={tag["name"] for tag in wanted})
    before, after = list(map(signature, wanted)), list(map(signature, found))
    if candidate.has_branches:
        before, after = sorted(set(before)), sorted(set(after))
    if sorted(before) != sorted(after):
        yield from (Fault(TAGS_DIFFER, detail, breaking=True) for detail in differences(before, after))
    elif before != after and not in_order(wanted, found):
        yield Fault(TAGS_DIFFER, f"they must open and close as in {''.join(before)}", breaking=True)
    if _ESCAPED_BY_THE_WRITER & set(candidate.unit.syntax):
        return
    if "&amp;" in source and _BARE_AMPERSAND.search(text) and not _BARE_AMPERSAND.search(source):
        yield Fault(TAGS_DIFFER, "& must be written &amp;", breaking=True)
    if _STRONG.search(source) and text.count("**") != source.count("**") and not candidate.has_branches:
        yield Fault(TAGS_DIFFER, f"** must be there {source.count('**')} times, around the emphasised words")
    elif _EMPHASIS.search(source) and text.count("*") % 2 and not source.count("*") % 2:
        yield Fault(TAGS_DIFFER, "a * has no partner")


def check_code(candidate: Candidate) -> Iterator[Fault]:
    source, text = candidate.source, candidate.text
    for code in find_code(source):
        if source.endswith("](", 0, code.start()):
            if f"]({code[0]})" not in text and f"]({code[0]} " not in text:
                yield Fault(CODE_DIFFERS, f"the link [...]({code[0]}) is missing", breaking=True)
        elif code[0] not in text and not _is_quoted_instead(code, candidate):
            yield Fault(CODE_DIFFERS, f"{code[0]} is missing", breaking=not code["ticks"])


def _is_quoted_instead(code: re.Match[str], candidate: Candidate) -> bool:
    """In plain text, single backticks are only quotation marks."""
    if code["ticks"] != "`" or {"markdown", "rst"} & set(candidate.unit.syntax):
        return False
    return bool(re.search(rf"{_QUOTE}\s?{re.escape(code[0][1:-1])}\s?{_QUOTE}", candidate.text))
