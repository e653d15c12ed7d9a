"""XLIFF 1.x and 2.x."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from secmt.common.languages import Pair
from secmt.formats.decoding import read_text
from secmt.formats.document import Document, LanguageTags
from secmt.formats.editing import Edit, check_pair, edited, language_of
from secmt.formats.xliff.edit import Editor, Gap
from secmt.formats.xliff.segments import UNITS, declared_tags, sides, status_of
from secmt.formats.xml.inline import Codes
from secmt.formats.xml.parse import Element, elements, line_of, streamed
from secmt.units import Draft, Unit


class XliffDocument(Document):
    """Without a pair it is streamed, so that a memory of any size can be imported."""

    extensions = (".xlf", ".xliff")
    is_bilingual = True

    @cached_property
    def _root(self) -> Element:
        *_, root = elements(self.path, ("xliff",), ("xliff",), self.encoding)
        return root

    def language_tags(self) -> LanguageTags:
        return next((tags for tags, _ in self.tagged_units()), (None, None))

    def tagged_units(self) -> Iterator[tuple[LanguageTags, Unit]]:
        for element in streamed(self.path, ("xliff",), UNITS, self.encoding):
            for unit, _ in _segments(element):
                yield declared_tags(element), unit

    def units(self, pair: Pair | None = None) -> Iterator[Unit]:
        if pair is None:
            yield from (unit for _, unit in self.tagged_units())
            return
        for holder in self._language_holders():
            check_pair(self.path, *declared_tags(holder), pair)
        for element in self._elements():
            for unit, _ in _segments(element):
                if unit.status == "missing":
                    check_pair(self.path, *declared_tags(element), pair)
                yield unit

    def render(self, pair: Pair, drafts: Sequence[Draft | None]) -> bytes:
        text, encoding = read_text(self.path, self.encoding or self._root.getroottree().docinfo.encoding)
        editor, remaining = Editor(self._root, text, pair.target.replace("_", "-")), iter(drafts)
        edits: list[Edit] = []
        for element in self._elements():
            offered = [(gap, next(remaining)) for _, gap in _segments(element)]
            if filled := [(gap, draft) for gap, draft in offered if draft and draft.is_usable]:
                edits += editor.fill(element, filled)
        for holder in self._language_holders():
            name = "trgLang" if holder is self._root else "target-language"
            if not language_of(holder.get(name)):
                edits.append(editor.set(holder, {name: editor.language}))
        return edited(text, edits).encode(encoding, "xmlcharrefreplace")

    def _elements(self) -> Iterator[Element]:
        return self._root.iter(*(f"{{*}}{name}" for name in UNITS))

    def _language_holders(self) -> list[Element]:
        root = self._root
        return [root] if root.get("version", "").startswith("2") else root.findall("{*}file")


def _segments(element: Element) -> Iterator[tuple[Unit, Gap]]:
    for each in sides(element):
        codes = Codes()
        source, target = each.texts(codes)
        unit = Unit(source, target, status_of(element, source, target), line=line_of(element))
        yield unit, Gap(each, source, codes.by_token)
