"""Plain text, line by line."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from secmt.common.languages import Pair
from secmt.formats.decoding import decode, split_lines
from secmt.formats.document import UnsupportedFileError
from secmt.formats.monolingual.document import Layout, MonolingualDocument
from secmt.formats.monolingual.inline import InlineText
from secmt.formats.monolingual.passage import Passage, joined
from secmt.formats.monolingual.pieces import Piece
from secmt.formats.structure import certain_structure, likely_structure

_SETTINGS = {
    "robots.txt": "settings",
    "requirements.txt": "a list of packages",
    "cmakelists.txt": "a program",
}


class PlainDocument(MonolingualDocument):
    extensions = (".txt", ".text")
    keys_are_names = False

    @classmethod
    def from_input(cls, content: bytes) -> Self:
        """No extension says what standard input is, so any sign of a syntax refuses it."""
        document = cls(Path("standard input"))
        document._decoded = decode(content, document.path)
        if kind := certain_structure(document.text) or likely_structure(document.text):
            raise UnsupportedFileError(
                f"Standard input looks like {kind}, not plain text.",
                "Give it as a file, whose extension names its format. Plain text is .txt.",
            )
        return document

    def _read(self, pair: Pair | None) -> Layout:
        if pair and (kind := _SETTINGS.get(self.path.name.lower()) or certain_structure(self.text)):
            raise UnsupportedFileError(
                f"{self.path} holds {kind}, not plain text.", "Give it the extension of its format."
            )
        passages, start = [], 0
        for number, line in enumerate(split_lines(self.text), 1):
            if line.strip():
                text = line.rstrip("\r\n")
                passages.append(
                    Passage(start, start + len(text), InlineText.plain(text), _on_one_line, str(number))
                )
            start += len(line)
        return Layout(passages)


def _on_one_line(pieces: Sequence[Piece]) -> str:
    return " ".join(line.rstrip("\r\n") for line in split_lines(joined(pieces)) if line.strip())
