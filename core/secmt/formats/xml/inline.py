"""Inline codes of TMX and XLIFF, as a corpus holds them and a model sees them.

A span is `<g1>text</g1>` and a lone code is `<x2/>`, numbered in the order of the source. Native
code is left out, so a sentence reads the same whichever format and tool it came from.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from secmt.formats.xml.parse import Element, name_of

TOKEN = re.compile(r"</?g\d+>|<x\d+/>")

_SPANS = {"g", "pc", "hi", "mrk"}
_OPENER_OF = {"ept": "bpt", "ex": "bx", "ec": "sc", "em": "sm"}


class Code(NamedTuple):
    element: Element
    part: Literal["whole", "start", "end"]
    """All of the element, or one of its tags."""


class Codes:
    """The codes of one segment. Flatten the source first; a translation then gets the same numbers."""

    def __init__(self) -> None:
        self.by_token: dict[str, Code] = {}
        self._numbers: dict[tuple[str, str, int], int] = {}
        self._taken: set[int] = set()

    def flatten(self, segment: Element) -> str:
        if len(segment) == 0:
            return segment.text or ""
        # Text that merely looks like a token keeps its number to itself.
        literal = TOKEN.findall("".join(map(str, segment.itertext())))
        self._taken.update(int(token.strip("</gx>")) for token in literal)
        parts = list(_parts(segment))
        closers = _closers([part for part in parts if isinstance(part, Code)])
        tokens: dict[Code, str] = {}
        uses: Counter[tuple[str, str]] = Counter()
        for code in parts:
            if isinstance(code, Code) and code not in tokens:
                kind = ("g" if code in closers else "x", _identity(code.element))
                uses[kind] += 1
                number = self._number((*kind, uses[kind]))
                if code in closers:
                    tokens[code], tokens[closers[code]] = f"<g{number}>", f"</g{number}>"
                else:
                    tokens[code] = f"<x{number}/>"
        self.by_token = {token: code for code, token in tokens.items()} | self.by_token
        return "".join(tokens[part] if isinstance(part, Code) else part for part in parts)

    def _number(self, key: tuple[str, str, int]) -> int:
        if key not in self._numbers:
            number = len(self._numbers) + 1
            while number in self._taken:
                number += 1
            self._taken.add(number)
            self._numbers[key] = number
        return self._numbers[key]


def _parts(parent: Element) -> Iterator[str | Code]:
    yield parent.text or ""
    for child in parent:
        protected = child.get("mtype") == "protected" or child.get("translate") == "no"
        if name_of(child) in _SPANS and not protected and (child.text or len(child)):
            yield Code(child, "start")
            yield from _parts(child)
            yield Code(child, "end")
        elif name_of(child):
            yield Code(child, "whole")
        yield child.tail or ""


def _closers(codes: list[Code]) -> dict[Code, Code]:
    """The code that ends each span. A half whose other half is in another segment has none."""
    closers, unclosed = {}, {}
    for code in codes:
        name, get = name_of(code.element), code.element.get
        link = get("startRef") or get("i") or get("rid") or get("id")
        if code.part == "start":
            closers[code] = Code(code.element, "end")
        elif name in _OPENER_OF.values():
            unclosed[name, link] = code
        elif opener := unclosed.pop((_OPENER_OF.get(name, ""), link), None):
            closers[opener] = code
    return closers


def _identity(element: Element) -> str:
    """What a code shares with its counterpart in another language."""
    return element.get("x") or element.get("id") or element.text or element.get("i") or ""
