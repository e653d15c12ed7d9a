"""The words and markup of a sentence, each with its place in the file."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

Role = Literal["text", "code", "aside", "fixed", "open", "opaque", "close"]
"""A `code` reads as a word. An `aside`, such as a comment, does not, and is left off a sentence's ends.
A `fixed` code is an aside that may not pass another, such as half a span. `opaque` opens a span of code."""

SPACE = " \t\r\n\f"
LINK = "a"
"""The name of a link's pieces, in any format."""

_DEEPEST_SPAN = 30


class Piece(Struct, frozen=True, gc=False):
    """Words or markup at `start:end` of some text."""

    role: Role
    start: int
    end: int
    value: str
    """Words without their escapes, or the `identity` of markup."""
    name: str = ""
    """What the two ends of a span share."""
    markup: str | None = None
    """What to write for it, if not what stands at `start:end`."""


def identity(*facts: str) -> str:
    """What markup shares with its counterpart in another language. It equals no words."""
    return f"\0{' '.join(facts)}\1"


def signature(pieces: Iterable[Piece]) -> str:
    """Equal for pieces that have the same words and markup, however these are spelt and spaced."""
    return "".join("".join(piece.value for piece in pieces).split())


def with_whole_spans(pieces: Sequence[Piece]) -> list[Piece]:
    """Each span is whole and has words: one without is a lone code, and so is half of one."""
    result: list[Piece] = []
    opened: list[int] = []
    for piece in pieces:
        if piece.role in ("open", "opaque") and len(opened) < _DEEPEST_SPAN:
            opened.append(len(result))
            result.append(piece)
        elif piece.role == "close" and any(result[at].name == piece.name for at in opened):
            while result[at := opened.pop()].name != piece.name:
                result[at] = replace(result[at], role="fixed")
            result.append(piece)
            has_words = any(each.role == "text" and each.value.strip() for each in result[at:])
            if result[at].role == "opaque" or not has_words:
                result[at:] = [_as_one_code(result[at:])]
        else:
            result.append(
                replace(piece, role="fixed") if piece.role in ("open", "opaque", "close") else piece
            )
    for at in opened:
        result[at] = replace(result[at], role="fixed")
    return result


def _as_one_code(span: Sequence[Piece]) -> Piece:
    is_visible = any(piece.role in ("text", "code") and piece.value.strip() for piece in span)
    return Piece("code" if is_visible else "aside", span[0].start, span[-1].end, signature(span))


def trimmed(source: str, pieces: list[Piece]) -> tuple[list[Piece], list[Piece], list[Piece]]:
    """What comes before the sentence, the sentence, and what comes after."""
    first, last = 0, len(pieces)
    while first < last:
        if _is_edge(pieces[first]):
            first += 1
        elif _is_edge(pieces[last - 1]):
            last -= 1
        elif pieces[first].role == "open" and _end_of_span(pieces, first) == last - 1:
            first, last = first + 1, last - 1
        else:
            break
    head, body, tail = pieces[:first], pieces[first:last], pieces[last:]
    if body and (piece := body[0]).role == "text" and piece.value[0] in SPACE:
        start = piece.end - len(source[piece.start : piece.end].lstrip(SPACE))
        head.append(Piece("text", piece.start, start, ""))
        body[0] = Piece("text", start, piece.end, piece.value.lstrip(SPACE))
    if body and (piece := body[-1]).role == "text" and piece.value[-1] in SPACE:
        end = piece.start + len(source[piece.start : piece.end].rstrip(SPACE))
        tail.insert(0, Piece("text", end, piece.end, ""))
        body[-1] = Piece("text", piece.start, end, piece.value.rstrip(SPACE))
    return _as_written(head), body, _as_written(tail)


def _is_edge(piece: Piece) -> bool:
    return piece.role in ("aside", "fixed") or not piece.value.strip()


def _as_written(pieces: list[Piece]) -> list[Piece]:
    return [replace(piece, role="aside") if piece.role == "text" else piece for piece in pieces]


def _end_of_span(pieces: Sequence[Piece], start: int) -> int:
    depth = 0
    for at in range(start, len(pieces)):
        depth += (pieces[at].role == "open") - (pieces[at].role == "close")
        if not depth:
            break
    return at
