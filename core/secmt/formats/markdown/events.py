"""The parser's events, with offsets in characters."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark
from pyromark import Options

OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
)
_CONTINUATION_BYTE = re.compile(rb"[\x80-\xbf]")


class Event(NamedTuple):
    kind: str
    """`Start` and `End` of an element, or a leaf such as `Text` or `SoftBreak`."""
    name: str
    """The element's, such as `Heading`."""
    data: Any
    start: int
    end: int


def events(text: str) -> Iterator[Event]:
    """Neighbouring texts come as one, unless either is an escape or an entity."""
    extra_bytes = [found.start() for found in _CONTINUATION_BYTE.finditer(text.encode())]
    held: Event | None = None
    parsed: Any
    for parsed, place in pyromark.events_with_range(text, options=OPTIONS):
        start, end = place["start"], place["end"]
        if extra_bytes:
            start, end = start - bisect_left(extra_bytes, start), end - bisect_left(extra_bytes, end)
        kind, data = _only_item(parsed)
        if kind == "Text" and data == text[start:end]:
            held_start = held.start if held and held.end == start else start
            if held and held.end != start:
                yield held._replace(data=text[held.start : held.end])
            held = Event(kind, "", None, held_start, end)
            continue
        if held:
            yield Event("Text", "", text[held.start : held.end], held.start, held.end)
            held = None
        name, data = _only_item(data) if kind in ("Start", "End") else ("", data)
        yield Event(kind, name, data, start, end)


def _only_item(tagged: Any) -> tuple[str, Any]:
    return (tagged, None) if isinstance(tagged, str) else next(iter(tagged.items()))
