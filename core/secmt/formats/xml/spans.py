"""Where each element stands in an XML file's text, which lxml does not keep."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Self
from xml.sax.saxutils import quoteattr

from secmt.formats.decoding import read_text
from secmt.formats.editing import Edit, edited
from secmt.formats.xml.parse import Element, elements, name_of

_QUOTED = r"""(?:[^"'>\[]++|"[^"]*"|'[^']*')*+"""
_MARKUP = re.compile(
    rf"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<!{_QUOTED}[>\[]|(?P<tag><{_QUOTED}>)", flags=re.DOTALL
)
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")


class Span(NamedTuple):
    """An element is `text[start:end]`, and its content is `text[content:content_end]`."""

    start: int
    content: int
    content_end: int
    end: int


def locate(root: Element, text: str) -> dict[Element, Span]:
    """`text` must be what `root` was parsed from, so it is well formed."""
    in_order = root.iter("{*}*")
    spans = {}
    opened: list[tuple[Element, int, int]] = []
    for found in _MARKUP.finditer(text):
        if not (tag := found["tag"]):
            continue
        if tag.startswith("</"):
            element, start, content = opened.pop()
            spans[element] = Span(start, content, *found.span())
        elif tag.endswith("/>"):
            spans[next(in_order)] = Span(found.start(), found.end(), found.end(), found.end())
        else:
            opened.append((next(in_order), *found.span()))
    return spans


class Markup:
    """An XML file as a tree and as text, so that one element can change and no other byte."""

    def __init__(self, path: Path, root: Element, text: str, encoding: str) -> None:
        self.path, self.root, self.text, self.encoding = path, root, text, encoding

    @classmethod
    def read(cls, path: Path, root_name: str, encoding: str | None = None) -> Self:
        *_, root = elements(path, (root_name,), (root_name,), encoding)
        return cls(path, root, *read_text(path, encoding or root.getroottree().docinfo.encoding))

    @cached_property
    def spans(self) -> dict[Element, Span]:
        return locate(self.root, self.text)

    def encoded(self, edits: Iterable[Edit]) -> bytes:
        return edited(self.text, edits).encode(self.encoding, "xmlcharrefreplace")

    def edited(self, edits: Iterable[Edit]) -> Self:
        text, names = edited(self.text, edits), (name_of(self.root),)
        *_, root = elements(self.path, names, names, "utf-8", text.encode())
        return type(self)(self.path, root, text, self.encoding)

    def whole(self, element: Element) -> str:
        return self.text[self.spans[element].start : self.spans[element].end]

    def start_tag(self, element: Element) -> str:
        return self.text[self.spans[element].start : self.spans[element].content]

    def indent(self, element: Element) -> str:
        """The line end and white space before an element, if it starts its line."""
        start = self.spans[element].start
        before = self.text[max(start - 200, 0) : start]
        rest = before.rstrip(" \t")
        if not rest.endswith(("\n", "\r")):
            return ""
        return before[len(rest) - (2 if rest.endswith("\r\n") else 1) :]

    def with_attributes(self, element: Element, values: Mapping[str, str | None]) -> Edit:
        span = self.spans[element]
        return Edit(span.start, span.content, with_attributes(self.start_tag(element), values))

    def removed(self, element: Element) -> Edit:
        return Edit(self.spans[element].start - len(self.indent(element)), self.spans[element].end, "")


def declarations(element: Element, destination: Element) -> dict[str, str | None]:
    """The `xmlns` attributes that what is in `element` needs to mean the same inside `destination`."""
    known = destination.nsmap
    return {
        f"xmlns:{prefix}" if prefix else "xmlns": uri
        for prefix, uri in element.nsmap.items()
        if known.get(prefix) != uri
    }


def with_attributes(tag: str, values: Mapping[str, str | None]) -> str:
    """A start tag with these attributes set, or removed if None, and the others as they were written."""
    return _with_attributes(tag, tuple(values.items()))


@lru_cache(maxsize=256)  # most of a file's targets have the same tag
def _with_attributes(tag: str, values: tuple[tuple[str, str | None], ...]) -> str:
    missing = dict(values)

    def written(name: str) -> str:
        value = missing.pop(name)
        return "" if value is None else f" {name}={quoteattr(value)}"

    tag = _ATTRIBUTE.sub(lambda found: written(found[1]) if found[1] in missing else found[0], tag)
    at = len(tag.removesuffix(">").removesuffix("/").rstrip())
    return tag[:at] + "".join(map(written, list(missing))) + tag[at:]


def around(tag: str, content: str) -> str:
    """An element from its start tag, which may have been written as an empty one."""
    opening = tag.removesuffix(">").removesuffix("/").rstrip()
    return f"{opening}>{content}</{opening[1:].split(maxsplit=1)[0]}>"
