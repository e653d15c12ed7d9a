"""Where each value stands in a JSON text, which `json` does not keep."""

import json
import re
from collections.abc import Iterator

from msgspec import Struct

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s,:"\[\]{}]++')


class Member(Struct):
    """A value in an object or an array."""

    name: str
    start: int
    """Of its name."""
    value_start: int
    end: int
    text: str | None = None
    """If it is a string."""
    members: "list[Member]" = []
    is_array: bool = False

    def get(self, name: str) -> "Member | None":
        return next((member for member in reversed(self.members) if member.name == name), None)

    def text_of(self, name: str) -> str:
        member = self.get(name)
        return (member and member.text) or ""


def root_member(text: str) -> Member:
    """`text` must be valid JSON."""
    tokens = _TOKEN.finditer(text)
    return _member("", 0, next(tokens), tokens)


def _member(name: str, start: int, value: re.Match[str], tokens: Iterator[re.Match[str]]) -> Member:
    member = Member(name, start, *value.span(), is_array=value[0] == "[")
    if value[0] not in "[{":
        member.text = _string(value[0]) if value[0].startswith('"') else None
        return member
    while (token := next(tokens))[0] not in "]}":
        if member.is_array:
            member.members.append(_member(str(len(member.members)), token.start(), token, tokens))
        else:
            member.members.append(_member(_string(token[0]), token.start(), next(tokens), tokens))
    member.end = token.end()
    return member


def _string(written: str) -> str:
    return str(json.loads(written)) if "\\" in written else written[1:-1]
