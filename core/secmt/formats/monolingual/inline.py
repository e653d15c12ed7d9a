"""A sentence with markup in it, as a model sees it: `<g1>…</g1>` for a span and `<x2/>` for a lone code."""

import re
from collections import Counter, deque
from collections.abc import Sequence
from typing import Self

from secmt.formats.monolingual.pieces import LINK, SPACE, Piece, trimmed, with_whole_spans
from secmt.formats.xml.inline import TOKEN

_TOKENS = re.compile(f"({TOKEN.pattern})")
_SPACES = re.compile(f"[{SPACE}]+")
_UNSPACED_SCRIPT = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"
_WRAP_WITHOUT_SPACE = re.compile(rf"(?<={_UNSPACED_SCRIPT})\r?\n[ \t]*(?={_UNSPACED_SCRIPT})")


class Unfit(Exception):
    """A draft that cannot stand in its file, and why."""


def unwrapped(text: str) -> str:
    return _SPACES.sub(" ", _WRAP_WITHOUT_SPACE.sub("", text))


class InlineText:
    """`pieces` of `source`, as one text with tokens. The markup around all of its words stays out of it."""

    __slots__ = ("_body", "_head", "_is_wrapped", "_tail", "codes", "source", "text")

    def __init__(
        self, source: str, pieces: Sequence[Piece], is_wrapped: bool = False, is_trimmed: bool = True
    ) -> None:
        self.source, self._is_wrapped = source, is_wrapped
        paired = with_whole_spans(pieces)
        self._head, self._body, self._tail = trimmed(source, paired) if is_trimmed else ([], paired, [])
        self.text, self.codes = self._flattened({})

    @classmethod
    def plain(cls, text: str) -> Self:
        return cls(text, [Piece("text", 0, len(text), text)], is_trimmed=False)

    def numbered_like(self, original: "InlineText") -> str:
        """The text, with the numbers that its codes have in the text that it translates."""
        return self._flattened(original.codes)[0] if self.codes else self.text

    def markup_identities(self) -> list[str]:
        return [piece.value for piece in (*self._head, *self._body) if piece.role != "text"]

    def has_codes_of(self, original: "InlineText") -> bool:
        mine, theirs = ([piece.value for piece in each.codes.values()] for each in (self, original))
        return sorted(mine) == sorted(theirs)

    def arranged(self, translation: str, may_repeat: bool = False) -> list[Piece]:
        """The pieces of a translation. With `may_repeat`, as in ICU, codes may repeat or be left out."""
        used, expected = Counter(TOKEN.findall(translation)), Counter(TOKEN.findall(self.text))
        if used != expected and not (may_repeat and used.keys() <= expected.keys()):
            raise Unfit(f"{next(iter((expected - used) or (used - expected)))} is lost, added or repeated")
        if self._is_wrapped:
            translation = unwrapped(translation).strip(SPACE)
        parts = [part for part in _TOKENS.split(translation) if part]
        if self.codes:
            self._check_order(parts)
        body = [self.codes.get(part) or Piece("text", 0, 0, part) for part in parts]
        return [*self._head, *body, *self._tail]

    def _check_order(self, parts: Sequence[str]) -> None:
        opened: list[str] = []
        in_link, last_fixed, previous = False, -1, ""
        for part in parts:
            code = self.codes.get(part)
            if code and code.role == "open":
                if in_link and code.name == LINK:
                    raise Unfit(f"{part} is a link inside a link")
                in_link |= code.name == LINK
                opened.append(part)
            elif code and code.role == "close":
                if not opened or opened.pop() != part.replace("/", ""):
                    raise Unfit(f"{part} is out of place")
                if previous == part.replace("/", ""):
                    raise Unfit(f"{previous} has lost its words")
                in_link &= code.name != LINK
            elif code and code.role == "fixed":
                if code.start < last_fixed:
                    raise Unfit(f"{part} is out of place")
                last_fixed = code.start
            previous = part.strip() or previous
        if opened:
            raise Unfit(f"{opened[0]} is not closed")

    def _flattened(self, known: dict[str, Piece]) -> tuple[str, dict[str, Piece]]:
        words = "".join(piece.value for piece in self._body if piece.role == "text")
        # Text that merely looks like a token keeps its number to itself.
        taken = {token.strip("</gx>") for token in (*TOKEN.findall(words), *known)}
        counterparts: dict[str, deque[str]] = {}
        for token, piece in known.items():
            counterparts.setdefault(piece.value, deque()).append(token)
        opened: list[str] = []
        parts, codes, number = [], {}, 1
        for piece in self._body:
            if piece.role == "text":
                parts.append(piece.value)
                continue
            if piece.role == "close":
                token = opened.pop()
            elif counterparts.get(piece.value):
                token = counterparts[piece.value].popleft()
            else:
                while str(number) in taken:
                    number += 1
                taken.add(str(number))
                token = f"<g{number}>" if piece.role == "open" else f"<x{number}/>"
            if piece.role == "open":
                opened.append(token.replace("<", "</"))
            codes[token] = piece
            parts.append(token)
        text = "".join(parts)
        return unwrapped(text) if self._is_wrapped else text, codes
