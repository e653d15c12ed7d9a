"""Cutting HTML into its blocks of text."""

import html
import re
from collections import Counter
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from secmt.formats.html.tags import BLOCKS, CODE, MARKUP, Tag, escaped
from secmt.formats.monolingual.inline import InlineText
from secmt.formats.monolingual.outline import Block
from secmt.formats.monolingual.passage import Passage, joined
from secmt.formats.monolingual.pieces import SPACE, Piece, identity

_RAW_TEXT_END = {
    name: re.compile(rf"(?=</{name}[\s/>])|\Z", re.IGNORECASE)
    for name in ("script", "style", "textarea", "xmp")
}
_ENDED_BY = {
    "p": BLOCKS - {"audio", "button", "canvas", "iframe", "object", "script", "select", "textarea", "video"},
    "li": {"li"},
    "option": {"option", "optgroup"},
    "tr": {"tr", "tbody", "tfoot"},
    **dict.fromkeys(("dt", "dd"), frozenset({"dt", "dd"})),
    **dict.fromkeys(("td", "th"), frozenset({"td", "th", "tr", "tbody", "tfoot"})),
}
"""Elements that need no end tag, and the start tags that end them."""
_STATEMENT = re.compile(r"\{%|<\?(?!=)|<%(?!=)|\{\{[-~\s]*(?:[#/^<%]|(?:if|else|end|range|with)\b)")

_write = partial(joined, escape=escaped)


class _Element(NamedTuple):
    name: str
    is_protected: bool


def markup_piece(found: re.Match[str]) -> Piece:
    """For a comment, a declaration or a template's code."""
    if found["template"]:
        return template_piece(found[0], found.start())
    return Piece("aside", *found.span(), identity("comment"))


def template_piece(code: str, start: int) -> Piece:
    return Piece("fixed" if _STATEMENT.match(code) else "code", start, start + len(code), identity(code))


class BlockReader:
    """Reads a page, or one after another the parts of a Markdown file that are HTML."""

    def __init__(self, source: str, blocks: list[Block]) -> None:
        self.root: Tag | None = None
        self._source, self._blocks = source, blocks
        self._open = [_Element("", False)]
        self._open_names: Counter[str] = Counter()
        self._pieces: list[Piece] = []
        self._attributes: list[Passage] = []

    @property
    def is_protected(self) -> bool:
        return self._open[-1].is_protected

    def read(self, text: str, start: int, end: int) -> None:
        """`text` is the source, or a copy of it with spaces for what is not HTML."""
        while found := MARKUP.search(text, start, end):
            self._add_text(text, start, found.start())
            start = found.end()
            if not found["name"]:
                self._pieces.append(markup_piece(found))
                continue
            tag = Tag(found)
            if tag.name in BLOCKS and not (tag.name == "title" and self._open_names["svg"]):
                self._end_block()
                self._enter_or_leave(tag)
            else:
                self._add_inline(tag)
            if tag.name in _RAW_TEXT_END and not (tag.is_end or tag.is_empty):
                raw_end = _RAW_TEXT_END[tag.name].search(text, start, end)
                start = raw_end.start() if raw_end else end
        self._add_text(text, start, end)
        self._end_block()

    def _add_text(self, text: str, start: int, end: int) -> None:
        """The space around it is apart, as in the source that may hold the marks of a Markdown quote."""
        words_start = end - len(text[start:end].lstrip(SPACE))
        words_end = words_start + len(text[words_start:end].rstrip(SPACE))
        for first, last in pairwise((start, words_start, words_end, end)):
            if first < last:
                self._pieces.append(Piece("text", first, last, html.unescape(text[first:last]) or " "))

    def _add_inline(self, tag: Tag) -> None:
        piece = tag.piece()
        if not self.is_protected:
            self._attributes += tag.passages()
        self._pieces.append(piece)
        if tag.name == "svg" and not tag.is_empty:
            self._open_names["svg"] = not tag.is_end

    def _enter_or_leave(self, tag: Tag) -> None:
        if tag.is_end:
            while self._open_names[tag.name] and self._leave() != tag.name:
                pass
            return
        while tag.name in _ENDED_BY.get(self._open[-1].name, ()):
            self._leave()
        is_inherited = self.is_protected and tag.get("translate").lower() != "yes"
        if tag.name == "html":
            # Web apps mark the whole page, to keep a browser's own translator away.
            self.root = self.root or tag
        is_protected = is_inherited or (tag.is_protected and tag.name != "html")
        if not is_protected and (attributes := list(tag.passages())):
            self._blocks.append(Block(f"<{tag.name}>", len(self._open), attributes=attributes))
        if not tag.is_empty:
            self._open.append(_Element(tag.name, is_protected or tag.name in CODE))
            self._open_names[tag.name] += 1

    def _leave(self) -> str:
        name = self._open.pop().name
        self._open_names[name] -= 1
        return name

    def _end_block(self) -> None:
        pieces, attributes = self._pieces, self._attributes
        self._pieces, self._attributes = [], []
        if not any(piece.role in ("text", "code") and piece.value.strip(SPACE) for piece in pieces):
            if attributes:
                self._blocks.append(Block("<>", len(self._open), attributes=attributes))
            return
        passage = None
        if not self.is_protected:
            inline = InlineText(self._source, pieces, is_wrapped=True)
            passage = Passage(pieces[0].start, pieces[-1].end, inline, _write, syntax=("html",))
        self._blocks.append(Block(self._open[-1].name, len(self._open), passage, attributes))
