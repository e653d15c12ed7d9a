"""A program's message. Its placeholders are left for the model to see, and any HTML in it becomes codes."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from secmt.formats.html.tags import TAG, VOID, Tag
from secmt.formats.monolingual.inline import InlineText
from secmt.formats.monolingual.passage import Passage, joined
from secmt.formats.monolingual.pieces import Piece, identity
from secmt.formats.xml.inline import TOKEN

# React's translations number their elements: <1>here</1>.
_TAG = re.compile(r"<(?P<slash>/?)(?P<name>[A-Za-z][\w:.-]*+|\d++)(?:\s[^<>]*+|/)?>|<!DOCTYPE[^<>]*+>")
_TAG_START = re.compile(r"<(?=[A-Za-z/!?])")
_TAKES_NEXT_ARGUMENT = re.compile(r"%[sd@]|\{\}")
_WITHOUT_END_TAG = {"br", "hr", "img", "meta", "p", "li"}


def message(start: int, end: int, value: str, encode: Callable[[str], str], key: str = "") -> Passage:
    """`value` stands at `start:end`, and `encode` writes another like it."""
    inline = message_text(value)
    return Passage(start, end, inline, partial(_written, inline, encode), key)


def message_text(value: str) -> InlineText:
    tags = list(_TAG.finditer(value)) if "<" in value else []
    closed = {tag["name"] for tag in tags if tag["slash"]}
    pieces, done = [], 0
    for tag in tags:
        name = tag["name"]
        # The <file> of a usage line is a word.
        if not name or name in closed or name.lower() in _WITHOUT_END_TAG or tag[0].endswith("/>"):
            pieces += [Piece("text", done, tag.start(), value[done : tag.start()]), _piece(tag, closed)]
            done = tag.end()
    if not pieces:
        return InlineText.plain(value)
    pieces.append(Piece("text", done, len(value), value[done:]))
    inline = InlineText(value, [piece for piece in pieces if piece.value])
    # Hidden in a code, such a placeholder could change places with another unnoticed.
    hides_argument = any(_TAKES_NEXT_ARGUMENT.search(value, c.start, c.end) for c in inline.codes.values())
    return InlineText.plain(value) if hides_argument else inline


def _piece(found: re.Match[str], closed: set[str]) -> Piece:
    name = found["name"]
    if not name:
        return Piece("aside", *found.span(), identity("doctype"))
    # The <link> that a program defines for itself has an end tag, unlike HTML's.
    is_own_tag = name in closed and name in VOID and not found["slash"] and not found[0].endswith("/>")
    if not is_own_tag and (tag := TAG.match(found.string, *found.span())):
        return Tag(tag).piece()
    if found["slash"]:
        return Piece("close", *found.span(), identity(), name)
    return Piece("code" if found[0].endswith("/>") else "open", *found.span(), identity(name), name)


def _written(source: InlineText, encode: Callable[[str], str], pieces: Sequence[Piece]) -> str:
    is_html = source.text != source.source and not _TAG_START.search(TOKEN.sub("", source.text))
    return encode(joined(pieces, partial(_TAG_START.sub, "&lt;") if is_html else str))
