"""Plain text, line by line."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from secmt.common.languages import Pair
from secmt.formats.decoding import read_text, split_lines
from secmt.formats.document import Document
from secmt.units import Draft, Unit


class PlainDocument(Document):
    extensions = (".txt",)

    @cached_property
    def _file(self) -> tuple[str, str]:
        return read_text(self.path, self.encoding)

    def units(self, pair: Pair | None = None) -> Iterator[Unit]:
        for number, line in enumerate(split_lines(self._file[0]), 1):
            if line.strip():
                yield Unit(line.rstrip("\r\n"), key=str(number), line=number)

    def render(self, pair: Pair, drafts: Sequence[Draft | None]) -> bytes:
        text, encoding = self._file
        lines = split_lines(text)
        for unit, draft in zip(self.units(), drafts, strict=True):
            if draft and draft.is_usable:
                one_line = " ".join(filter(None, (part.strip("\r\n") for part in split_lines(draft.text))))
                lines[unit.line - 1] = one_line + lines[unit.line - 1].removeprefix(unit.source)
        return "".join(lines).encode(encoding)
