"""HTML's tags, with their places in the text, which no parser that builds a tree keeps."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from secmt.formats.monolingual.inline import InlineText
from secmt.formats.monolingual.passage import Passage, joined
from secmt.formats.monolingual.pieces import Piece, Role, identity


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


VOID = _names("area base br col embed hr img input link meta param source track wbr")
CODE = _names("code kbd math pre samp script style svg textarea tt var xmp")
"""Their content is not translated."""
BLOCKS = _names(
    "address area article aside audio base blockquote body button canvas caption center col colgroup "
    "datalist dd details dialog dir div dl dt fieldset figcaption figure footer form frame frameset h1 h2 h3 "
    "h4 h5 h6 head header hgroup hr html iframe legend li link main menu meta nav noframes noscript object "
    "ol optgroup option p pre script search section select style summary table tbody td template textarea "
    "tfoot th thead title tr ul video xmp"
)

TEMPLATE = r"\{\{(?:[^{}]|\{[^{}]*+\}){0,2000}+\}\}|\{%(?:[^%{]|%(?!\})|\{(?!%)){0,2000}+%\}"
"""An expression or a statement of Liquid, Jinja, Hugo and their like."""
_IN_TAG = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+"""
TAG = re.compile(rf"<(?P<slash>/?)(?P<name>[A-Za-z][^\s/>]*+){_IN_TAG}(?:>|\Z)")
MARKUP = re.compile(
    r"<!--(?:-?>|.*?(?:--!?>|\Z))|<!\[CDATA\[.*?(?:\]\]>|\Z)|<![^>]*+>?"
    rf"|(?P<template>{TEMPLATE}|<\?.*?(?:\?>|\Z)|<%.*?(?:%>|\Z))|{TAG.pattern}",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s/>=]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]*+))?""")
_TEMPLATE_IN_VALUE = re.compile(r"\{[{%]|<[?%]")
_WORDED = _names("alt title placeholder label aria-label aria-description aria-placeholder")
_WORDED_META = re.compile(r"(?:og:|twitter:)?(?:title|description|keywords|image:alt)", re.IGNORECASE)


class Attribute(NamedTuple):
    start: int
    """Of its value, with any quotes."""
    end: int
    value: str


class Tag:
    __slots__ = ("_found", "attributes", "is_empty", "is_end", "name")

    def __init__(self, found: re.Match[str]) -> None:
        self._found, self.name, self.is_end = found, found["name"].lower(), bool(found["slash"])
        self.is_empty = self.name in VOID or found[0].endswith("/>")
        self.attributes: dict[str, Attribute] = {}
        for each in _ATTRIBUTE.finditer(found.string, found.end("name"), found.end()):
            value = each[2] or ""
            value = value[1:-1] if value.startswith(("'", '"')) else value
            self.attributes.setdefault(each[1].lower(), Attribute(*each.span(2), html.unescape(value)))

    def get(self, name: str) -> str:
        return self.attributes[name].value if name in self.attributes else ""

    @property
    def is_protected(self) -> bool:
        """Whether the page asks that it is not translated."""
        return self.get("translate").lower() == "no" or "notranslate" in self.get("class").split()

    @property
    def identity(self) -> str:
        return identity(self.name, self.get("href") or self.get("src"))

    def piece(self) -> Piece:
        if self.is_end:
            return Piece("close", *self._found.span(), identity(), self.name)
        role: Role = "opaque" if self.name in CODE or self.is_protected else "open"
        if self.is_empty:
            role = "aside" if self.name in ("br", "wbr", "a") else "code"
        return Piece(role, *self._found.span(), self.identity, self.name)

    def passages(self) -> Iterator[Passage]:
        """The attributes that people read."""
        for name, (start, end, value) in self.attributes.items():
            if self._is_worded(name) and value.strip() and not _TEMPLATE_IN_VALUE.search(value):
                quote = "'" if self._found.string[start] == "'" else '"'
                inline = InlineText(value, [Piece("text", 0, len(value), value)], is_wrapped=True)
                key = f"{self.identity} {self.get('name') or self.get('property')} {name}"
                yield Passage(start, end, inline, partial(_quoted, quote), key, syntax=("html",))

    def _is_worded(self, name: str) -> bool:
        if self.is_protected or self.name in ("link", "style"):
            return False
        if (self.name, name) == ("meta", "content"):
            return bool(_WORDED_META.fullmatch(self.get("name") or self.get("property")))
        if (self.name, name) == ("input", "value"):
            # A named button sends its value to the server.
            return self.get("type").lower() in ("button", "reset", "submit") and not self.get("name")
        return name in _WORDED


def escaped(text: str) -> str:
    """Also from a template engine, which may read the page before a browser does."""
    return re.sub(r"\{(?=[{%#])", "&#123;", html.escape(text, quote=False))


def _quoted(quote: str, pieces: Sequence[Piece]) -> str:
    # A bar would end a cell of a Markdown table.
    value = joined(pieces, escaped).replace(quote, html.escape(quote)).replace("|", "&#124;")
    return quote + value + quote
