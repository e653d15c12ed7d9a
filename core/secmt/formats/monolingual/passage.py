"""A place in a file that holds a text."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from secmt.formats.monolingual.inline import InlineText, Unfit
from secmt.formats.monolingual.pieces import Piece
from secmt.formats.monolingual.wording import is_identifier
from secmt.formats.xml.inline import TOKEN
from secmt.units import PluralForm

_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LETTER = re.compile(r"[^\W\d_]")
# A lone letter, such as a table's "x", is a mark; a lone Chinese character is a word.
_WORD = re.compile(r"[^\W\d_]{2}|[^\W\x00-\u08ff]")
_LENGTH_LIMIT = re.compile(r"(?:char[ _-]?limit|max(?:imum)?[ _-]?length)\s*[=:]\s*(\d{1,6})", re.IGNORECASE)
_HAS_BRANCHES = re.compile(r",\s*(?:plural|select|selectordinal)\s*,")


class Insertion(NamedTuple):
    """Where a plural form goes that the source has no place for, and what is written around it."""

    at: int
    before: str
    after: str


class Passage(Struct):
    start: int
    end: int
    inline: InlineText
    write: Callable[[Sequence[Piece]], str]
    """What stands at `start:end` in the translation. Each code that it is given has its `markup`."""
    key: str = ""
    context: str = ""
    notes: tuple[str, ...] = ()
    syntax: tuple[str, ...] = ()
    max_length: int | None = None
    plural: PluralForm | None = None
    insertion: Insertion | None = None
    section: int | None = None
    """In a page, where passages are paired by their position."""
    kind: str = ""
    """Of the block that it is, in a page."""
    is_attribute: bool = False
    """Whether it is inside a tag or link, which may be a code of another passage."""
    is_ambiguous: bool = False
    """Whether only their order tells it from another passage."""
    _last_written: tuple[str, str] | None = None
    """A draft is written once to find its faults, and again for the file."""

    @property
    def has_words(self) -> bool:
        wanted = _LETTER if self.section is None else _WORD
        return bool(wanted.search(TOKEN.sub(" ", self.inline.text))) and not is_identifier(self.inline.text)

    @property
    def has_branches(self) -> bool:
        return self.section is None and bool(_HAS_BRANCHES.search(self.inline.text))

    @property
    def length_limit(self) -> int | None:
        stated = _LENGTH_LIMIT.search(" ".join(self.notes)) if self.notes else None
        return self.max_length or (int(stated[1]) or None if stated else None)

    def written(self, translation: str, markup_at: Callable[[int, int], str] | None = None) -> str:
        """In the file's syntax. Raises `Unfit`. `markup_at` gives codes with their attributes translated."""
        if not markup_at and self._last_written and self._last_written[0] == translation:
            return self._last_written[1]
        if set(_NOT_TEXT.findall(translation)) - set(_NOT_TEXT.findall(self.inline.text)):
            raise Unfit("it holds a control character")
        pieces = self.inline.arranged(translation, self.has_branches)
        for at, piece in enumerate(pieces):
            if piece.role != "text" and piece.markup is None:
                start, end = piece.start, piece.end
                markup = markup_at(start, end) if markup_at else self.inline.source[start:end]
                pieces[at] = replace(piece, markup=markup)
        written = self.write(pieces)
        self._last_written = None if markup_at else (translation, written)
        return written


def joined(pieces: Sequence[Piece], escape: Callable[[str], str] = str) -> str:
    return "".join(escape(piece.value) if piece.markup is None else piece.markup for piece in pieces)
