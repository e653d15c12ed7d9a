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
# Trados marks comments and tracked changes in a target, where they are no part of the translation.
_ANNOTATIONS = ("x-sdl-comment", "x-sdl-added", "x-sdl-feedback-added", "x-sdl-feedback-comment")
_DELETIONS = ("x-sdl-deleted", "x-sdl-feedback-deleted")
_UNTRANSLATED_HTML = re.compile(r"""\btranslate=["']no["']|\bnotranslate\b""")


class Code(NamedTuple):
    element: Element
    part: Literal["whole", "start", "end"]
    """All of the element, or one of its tags."""
    last: Element | None = None
    """If it covers several elements and the text between them, the last of them."""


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
                # A translation may repeat a code, as it does in the further branches of an ICU plural.
                is_repeat = uses[kind] and (*kind, uses[kind] + 1) not in self._numbers and self.by_token
                uses[kind] += not is_repeat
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
    children = iter(parent)
    for child in children:
        name, last = name_of(child), child
        if child.get("mtype") in _ANNOTATIONS:
            yield from _parts(child)
        elif not name or child.get("mtype") in _DELETIONS:
            pass
        elif name in _SPANS and not is_protected(child) and (child.text or len(child)):
            yield Code(child, "start")
            yield from _parts(child)
            yield Code(child, "end")
        elif name in _OPENER_OF.values() and is_protected(child) and (closer := closer_of(child)) is not None:
            last = next(each for each in children if each is closer)
            yield Code(child, "whole", last)
        else:
            yield Code(child, "whole")
        yield last.tail or ""


def is_protected(element: Element) -> bool:
    """Whether the text in a span, or between the halves of a pair, must stay as it is."""
    return (
        element.get("mtype") == "protected"
        or "no" in (element.get("translate"), element.get("{http://www.w3.org/2005/11/its}translate"))
        or (name_of(element) == "bpt" and bool(_UNTRANSLATED_HTML.search(element.text or "")))
    )


def closer_of(opener: Element) -> Element | None:
    halves = (each for each in opener.itersiblings() if _OPENER_OF.get(name_of(each)) == name_of(opener))
    return next((each for each in halves if _link(each) == _link(opener)), None)


def _link(half: Element) -> str | None:
    """What the two halves of a pair share."""
    return half.get("startRef") or half.get("i") or half.get("rid") or half.get("id")


def _closers(codes: list[Code]) -> dict[Code, Code]:
    """The code that ends each span. A half whose other half is in another segment has none."""
    closers, unclosed = {}, {}
    for code in codes:
        name, link = name_of(code.element), _link(code.element)
        if code.part == "start":
            closers[code] = Code(code.element, "end")
        elif name in _OPENER_OF.values() and code.last is None:
            unclosed[name, link] = code
        elif opener := unclosed.pop((_OPENER_OF.get(name, ""), link), None):
            closers[opener] = code
    return closers


def _identity(element: Element) -> str:
    """What a code shares with its counterpart in another language."""
    get = element.get
    return get("x") or get("copyOf") or get("id") or element.text or get("i") or ""
