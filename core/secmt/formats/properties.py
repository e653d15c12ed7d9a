"""Java's `.properties`, as `java.util.Properties.load` reads them."""

import re
from collections.abc import Iterator
from functools import partial

from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.formats.decoding import read_text
from secmt.formats.document import UnsupportedFileError
from secmt.formats.monolingual.document import Layout, MonolingualDocument
from secmt.formats.monolingual.message import message
from secmt.formats.monolingual.passage import Passage
from secmt.formats.monolingual.wording import is_mostly_wording, is_named_as_catalogue
from secmt.units import Unit

_CONTINUATION = r"\\(?:\r\n?|\n)[ \t\f]*+"
_GAP = rf"(?:[ \t\f]|{_CONTINUATION})*+"
_LINE = re.compile(
    rf"{_GAP}(?:[#!](?P<comment>[^\r\n]*+)"
    rf"|(?P<key>(?:[^\\=: \t\f\r\n]|{_CONTINUATION}|\\.)*+){_GAP}[=:]?{_GAP}"
    rf"(?P<value>(?:[^\\\r\n]++|{_CONTINUATION}|\\.)*+))\\?(?:\r\n?|\n|\Z)"
)
_ESCAPE = re.compile(rf"{_CONTINUATION}|\\(?:u(.{{0,4}})|(.))")
_ESCAPES = {"\t": "t", "\n": "n", "\r": "r", "\f": "f"}
_UNESCAPED = {letter: character for character, letter in _ESCAPES.items()}
_TO_ESCAPE = re.compile(r"[\\\t\n\r\f]|\A[ =:]")
_NOT_ASCII = re.compile(r"[^\0-~]+")
_MESSAGE_FORMAT = re.compile(r"\{\d+[,}]")
_PRINTF = re.compile(r"%(?:\d+\$)?[-#+0,]*\d*(?:\.\d+)?[sdf]")
_LONE_APOSTROPHE = re.compile("(?<!')'(?!')")
_TO_QUOTE = re.compile("''|'[{}]+'|'")


class PropertiesDocument(MonolingualDocument):
    extensions = (".properties",)

    def _decode(self) -> tuple[str, str]:
        """Java reads a bundle that is not UTF-8 as Latin-1."""
        try:
            return read_text(self.path, self.encoding)
        except InputError:
            return read_text(self.path, self.encoding or "latin-1")

    def units(self, pair: Pair | None = None) -> Iterator[Unit]:
        values = [passage.inline.text for passage in self._layout(pair).passages]
        if not is_named_as_catalogue(self.path) and not is_mostly_wording(self.path, values):
            raise UnsupportedFileError(
                f"{self.path} seems to hold settings, not messages.",
                "If they are messages, put their language in its name, as in app_en.properties.",
            )
        return super().units(pair)

    def _read(self, pair: Pair | None) -> Layout:
        # Escapes work in every Java, and only a file's own characters show that it is read as UTF-8.
        is_ascii = self.text.isascii() or not self.is_unicode
        passages, comments = [], []
        for line in _LINE.finditer(self.text):
            if line["comment"] is not None:
                comments.append(line["comment"].strip("#! \t"))
                continue
            if line["key"]:
                passages.append(self._passage(line, is_ascii))
                passages[-1].notes = tuple(filter(None, comments))
            comments = []
        return Layout(passages)

    def _passage(self, line: re.Match[str], is_ascii: bool) -> Passage:
        try:
            key, value = _decoded(line["key"]), _decoded(line["value"])
        except ValueError:
            number = self.text.count("\n", 0, line.start("key")) + 1
            raise InputError(
                f"Line {number} of {self.path} has a \\u that is no character.", "Write a backslash as \\\\."
            ) from None
        # With a lone apostrophe, it is meant for some other formatter than MessageFormat.
        is_quoted = bool(_MESSAGE_FORMAT.search(value)) and not _LONE_APOSTROPHE.search(value)
        passage = message(*line.span("value"), value, partial(_encoded, is_ascii, is_quoted), key)
        passage.syntax = ("java",) if is_quoted else ("java-printf",) if _PRINTF.search(value) else ()
        return passage


def _decoded(written: str) -> str:
    if "\\" not in written:
        return written
    return _ESCAPE.sub(_unescaped, written).encode("utf-16", "surrogatepass").decode("utf-16")


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1] is not None:
        return chr(int.from_bytes(bytes.fromhex(escape[1].ljust(4, "?"))))
    return _UNESCAPED.get(escape[2], escape[2] or "")


def _encoded(is_ascii: bool, is_quoted: bool, value: str) -> str:
    if is_quoted:
        value = _TO_QUOTE.sub(lambda found: "''" if found[0] == "'" else found[0], value)
    value = _TO_ESCAPE.sub(lambda found: "\\" + _ESCAPES.get(found[0], found[0]), value)
    return _NOT_ASCII.sub(_as_code_units, value) if is_ascii else value


def _as_code_units(found: re.Match[str]) -> str:
    return "\\u" + found[0].encode("utf-16-be").hex(" ", 2).upper().replace(" ", "\\u")
