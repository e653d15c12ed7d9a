"""Where each element stands in an XML file's text, which lxml does not keep."""

import re
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

from secmt.formats.xml.parse import Element

_QUOTED = r"""(?:[^"'>\[]|"[^"]*"|'[^']*')*+"""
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


def with_attributes(tag: str, values: dict[str, str]) -> str:
    """A start tag with these attributes set, and the others as they were written."""
    missing = dict(values)

    def replaced(found: re.Match[str]) -> str:
        return f" {found[1]}={quoteattr(missing.pop(found[1]))}" if found[1] in missing else found[0]

    tag = _ATTRIBUTE.sub(replaced, tag)
    at = len(tag.removesuffix(">").removesuffix("/").rstrip())
    return tag[:at] + "".join(f" {name}={quoteattr(value)}" for name, value in missing.items()) + tag[at:]


def around(tag: str, content: str) -> str:
    """An element from its start tag, which may have been written as an empty one."""
    name = re.split(r"[\s/>]", tag[1:])[0]
    return f"{tag.removesuffix('>').removesuffix('/').rstrip()}>{content}</{name}>"
