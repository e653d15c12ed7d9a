"""Whether a draft's inline codes can stand in a target."""

import re
from itertools import pairwise

from secmt.formats.xliff.segments import Segment
from secmt.formats.xml.inline import TOKEN
from secmt.units import Fault

_HAS_BRANCHES = re.compile(r"\{\s*\w+\s*,\s*(?:plural|selectordinal|select)\s*,")


def code_fault(segment: Segment, translation: str) -> Fault | None:
    """A tool cannot merge a target whose codes are lost, tangled or, if they are fixed, moved."""
    codes, source = segment.codes, segment.unit.source
    if not codes:
        return None
    before, after = (
        [token for token in TOKEN.findall(text) if token in codes] for text in (source, translation)
    )
    if before == after:
        return None
    # A language may need more branches of an ICU plural than its source has, or fewer.
    are_all_there = bool(after) if _HAS_BRANCHES.search(source) else sorted(before) == sorted(after)
    if not are_all_there or not (_spans(before) == _spans(after) or _are_nested(_spans(after))):
        return Fault("tags differ", "an inline code is lost, repeated or out of place", breaking=True)
    neighbours = set(pairwise(after))
    for previous, token in pairwise(before):
        is_fixed = codes[token].part != "end" and codes[token].element.get("canReorder") == "no"
        if is_fixed and (previous, token) not in neighbours:
            return Fault("tags differ", f"{token} must follow {previous}", breaking=True)
    return None


def _spans(tokens: list[str]) -> list[str]:
    return [token for token in tokens if not token.endswith("/>")]


def _are_nested(spans: list[str]) -> bool:
    opened: list[str] = []
    for token in spans:
        if not token.startswith("</"):
            opened.append(token)
        elif not opened or opened.pop() != token.replace("/", ""):
            return False
    return not opened
