"""The text of one resource, as aapt2 reads it: XML first, then quotes, backslashes and white space."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from xml.sax.saxutils import escape

from msgspec.structs import replace

from secmt.formats.monolingual.inline import InlineText, Unfit
from secmt.formats.monolingual.message import message
from secmt.formats.monolingual.passage import Passage, joined
from secmt.formats.monolingual.pieces import Piece, identity
from secmt.formats.xml.parse import Element, name_of
from secmt.formats.xml.spans import Span

_SYNTAX = re.compile(r'\\u[0-9A-Fa-f]{4}|\\.|"|[ \t\r\n]+', re.DOTALL)
_UNESCAPED = {"n": "\n", "t": "\t"}
_ESCAPES = {"\n": r"\n", "\t": r"\t", "\\": r"\\", "'": r"\'", '"': r"\""}
_TO_ESCAPE = re.compile(r"""[\\'"]|[^\S \xa0]|(?<= ) """)
_AT_THE_ENDS = re.compile(r"\A[@? ]| \Z")
_SPECIFIER = r"%(?:\d+\$)?[-#+0,(]*\d*(?:\.\d+)?(?:[bBcCdeEfgGhHosSxX]|[tT][A-Za-z])"
_PERCENT = re.compile(rf"{_SPECIFIER}|%[%n]|(%)")
_SOFT_SPACE = "\ufffe"
"""White space outside quotes, which is dropped from the ends. XML cannot hold this character."""
_COUNT = re.compile(r"%(?:\d+\$)?,?d")


def passage_of(element: Element, text: str, spans: Mapping[Element, Span], is_plural: bool) -> Passage:
    _, start, end, _ = spans[element]
    pieces = list(_pieces(element, spans, _Decoder(), is_plural))
    value = "".join(piece.value for piece in pieces if piece.role == "text")
    is_formatted = element.get("formatted") != "false"
    if all(piece.role == "text" for piece in pieces):
        in_cdata = text[start:end].lstrip().startswith("<![CDATA[")
        value = re.sub(f"{_SOFT_SPACE}+", " ", value.strip(_SOFT_SPACE))
        return message(start, end, value, partial(_encoded, value, is_formatted, in_cdata))
    first, last = pieces[0], pieces[-1]
    pieces[0] = replace(first, value=first.value.lstrip(_SOFT_SPACE))
    pieces[-1] = replace(last, value=last.value.rstrip(_SOFT_SPACE))
    pieces = [replace(each, value=each.value.replace(_SOFT_SPACE, " ")) for each in pieces if each.value]
    inline = InlineText(text, pieces, is_trimmed=False)
    return Passage(start, end, inline, partial(_written, value, is_formatted))


class _Decoder:
    def __init__(self) -> None:
        self.is_in_quotes = False

    def piece(self, text: str | None) -> Iterator[Piece]:
        if value := _SYNTAX.sub(self._decoded, text or ""):
            yield Piece("text", 0, 0, value.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))

    def _decoded(self, found: re.Match[str]) -> str:
        written = found[0]
        if written == '"':
            self.is_in_quotes = not self.is_in_quotes
            return ""
        if written.isspace():
            return written if self.is_in_quotes else _SOFT_SPACE
        return chr(int(written[2:], 16)) if len(written) > 2 else _UNESCAPED.get(written[1], written[1])


def _pieces(
    parent: Element, spans: Mapping[Element, Span], decoder: _Decoder, is_plural: bool
) -> Iterator[Piece]:
    yield from decoder.piece(parent.text)
    for child in parent:
        if name := name_of(child):
            span, content = spans[child], "".join(map(str, child.itertext()))
            # <xliff:g> marks what is not translated, but a plural's count must show.
            if not content or (name == "g" and not (is_plural and _COUNT.fullmatch(content))):
                yield Piece("code", span.start, span.end, identity(name, content.strip()))
            else:
                decoder.is_in_quotes &= name == "g"
                yield Piece("open", span.start, span.content, identity(name, child.get("href", "")), name)
                yield from _pieces(child, spans, decoder, is_plural)
                yield Piece("close", span.content_end, span.end, identity(), name)
                decoder.is_in_quotes &= name == "g"
        yield from decoder.piece(child.tail)


def _encoded(source: str, is_formatted: bool, in_cdata: bool, value: str) -> str:
    value = _with_safe_ends(_escaped(_with_percent_signs(source, value) if is_formatted else value))
    return f"<![CDATA[{value.replace(']]>', ']]]]><![CDATA[>')}]]>" if in_cdata else escape(value)


def _written(source: str, is_formatted: bool, pieces: Sequence[Piece]) -> str:
    def written(words: str) -> str:
        return escape(_escaped(_with_percent_signs(source, words) if is_formatted else words))

    return _with_safe_ends(joined(pieces, written))


def _with_percent_signs(source: str, value: str) -> str:
    """In a format string a per cent sign is doubled. Elsewhere aapt2 takes two for a faulty format."""
    in_source = list(_PERCENT.finditer(source))
    if in_source and not any(found[1] for found in in_source):
        return _PERCENT.sub(lambda found: "%%" if found[1] else found[0], value)
    if value.count("%") > max(1, source.count("%")):
        raise Unfit("aapt2 would take its per cent signs for placeholders")
    return value


def _escaped(words: str) -> str:
    return _TO_ESCAPE.sub(lambda found: _ESCAPES.get(found[0]) or f"\\u{ord(found[0]):04X}", words)


def _with_safe_ends(written: str) -> str:
    """Spaces there would be dropped, and `@` or `?` would start a reference."""
    return _AT_THE_ENDS.sub(lambda found: r"\u0020" if found[0] == " " else f"\\{found[0]}", written)
