"""Plain text, line by line."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from secmt.common.languages import Pair
from secmt.events import Tally
from secmt.formats.decoding import read_text, split_lines
from secmt.formats.document import Document
from secmt.formats.drafts import Translate, tally, translate_texts
from secmt.formats.editing import SAVE_AS_UTF8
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
                lines[unit.line - 1] = draft.text + lines[unit.line - 1].removeprefix(unit.source)
        return "".join(lines).encode(encoding)


def translate_plain(path: Path, pair: Pair, translate: Translate) -> tuple[bytes, Tally]:
    text, encoding = read_text(path, hint=SAVE_AS_UTF8)
    drafts = translate_texts(split_lines(text), translate)
    filled = {number: draft for number, draft in enumerate(drafts, 1) if draft.text.strip()}
    reasons = {number: draft.review for number, draft in filled.items() if draft.review}
    return "".join(draft.text for draft in drafts).encode(encoding), tally(filled.values(), 0, reasons)
