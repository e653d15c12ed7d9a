"""A `.ts` file. A draft is `unfinished`, which Linguist shows for review and lrelease still ships."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from secmt.common.languages import Pair
from secmt.formats.document import Document, LanguageTags
from secmt.formats.editing import Edit, check_pair, edited, language_of
from secmt.formats.monolingual.document import DOES_NOT_FIT
from secmt.formats.monolingual.inline import Unfit
from secmt.formats.monolingual.message import message, message_text
from secmt.formats.monolingual.passage import Passage
from secmt.formats.monolingual.xml_root import read_xml
from secmt.formats.qt.plurals import qt_forms
from secmt.formats.qt.write import Editor, escaped
from secmt.formats.stand_ins import is_stand_in
from secmt.formats.xml.parse import Element, line_of
from secmt.units import Draft, Fault, PluralForm, Status, Unit

# Qt shows nothing for a count whose form is empty, but the source if all are.
_FORM_MISSING = Fault(DOES_NOT_FIT, "another of its plural forms has no translation", breaking=True)


class _Message(NamedTuple):
    element: Element
    source: Passage
    forms: Sequence[PluralForm | None]
    """One for each of its units."""


class QtDocument(Document):
    extensions = (".ts",)
    is_bilingual = True

    @cached_property
    def _file(self) -> tuple[Element, str, str]:
        return read_xml(self.path, self.encoding, "TS", "a catalogue of Qt Linguist")

    def language_tags(self) -> LanguageTags:
        root = self._file[0]
        return root.get("sourcelanguage") or None, root.get("language") or None

    def units(self, pair: Pair | None = None) -> Iterator[Unit]:
        messages = list(self._messages(pair))
        classes: dict[str, set[str]] = {}
        for element, source, _ in messages:
            classes.setdefault(source.inline.source, set()).add(_class_name(element))
        for element, source, forms in messages:
            name, comment, text = (
                _class_name(element),
                element.findtext("comment") or "",
                source.inline.source,
            )
            source.notes = tuple(filter(None, [element.findtext("extracomment")]))
            targets = [message_text(each).numbered_like(source.inline) for each in _targets(element)]
            for form, target in zip(forms, [*targets, *[""] * len(forms)], strict=False):
                yield Unit(
                    source.inline.text,
                    target,
                    _status(element, source.inline.text, target),
                    key=element.get("id") or "\x04".join((name, comment, text)),
                    line=line_of(element),
                    context=comment or (name if len(classes[text]) > 1 else ""),
                    notes=source.notes,
                    max_length=source.length_limit,
                    syntax=("qt", "qt-plural") if form else ("qt",),
                    plural=form,
                )

    def faults(self, pair: Pair, drafts: Sequence[Draft | None]) -> dict[int, Fault]:
        """Why `render` leaves out drafts that seem usable, by their index."""
        faults: dict[int, Fault] = {}
        first = 0
        for element, source, forms in self._messages(pair):
            written = [_written(source, draft) for draft in drafts[first : first + len(forms)]]
            is_complete = all(_merged(element, written))
            for index, each in enumerate(written, first):
                if isinstance(each, Fault) or (each and not is_complete):
                    faults[index] = each if isinstance(each, Fault) else _FORM_MISSING
            first += len(forms)
        return faults

    def render(self, pair: Pair, drafts: Sequence[Draft | None]) -> bytes:
        root, text, encoding = self._file
        editor, remaining = Editor(root, text), iter(drafts)
        edits: list[Edit] = []
        for element, source, forms in self._messages(pair):
            offered = [next(remaining) for _ in forms]
            written = [_written(source, draft) for draft in offered]
            used = [
                draft for draft, each in zip(offered, written, strict=True) if draft and isinstance(each, str)
            ]
            texts = _merged(element, written)
            if used and all(texts):
                is_whole = len(used) == len(forms) or not _is_unfinished(element)
                edits += editor.fill(element, texts, used, is_whole)
        if not language_of(root.get("language")):
            edits.append(editor.set_language(pair.target))
        return edited(text, edits).encode(encoding, "xmlcharrefreplace")

    def _messages(self, pair: Pair | None) -> Iterator[_Message]:
        if pair:
            check_pair(self.path, *self.language_tags(), pair)
        language = pair.target if pair else language_of(self.language_tags()[1])
        self.left_out.clear()
        for element in self._file[0].iter("message"):
            text, translation = _text(element.find("source")), element.find("translation")
            if translation is not None and translation.get("type") in ("obsolete", "vanished"):
                self.left_out["obsolete"] += 1
            elif text.strip():
                forms: Sequence[PluralForm | None] = [None]
                if element.get("numerus") == "yes":
                    forms = _forms(text, language or "en")
                yield _Message(element, message(0, 0, text, escaped), forms)


def _forms(source: str, language: str) -> list[PluralForm]:
    """One source, such as "%n file(s)", serves them all, so each is asked for with a number."""
    forms = qt_forms(language)
    if len(forms) == 1 or not re.search("%L?n", source):
        return [PluralForm(name) for name in forms]
    return [
        PluralForm(name, next((n for n in counts if n and str(n) not in source), counts[0]), len(counts) == 1)
        for name, counts in forms.items()
    ]


def _written(source: Passage, draft: Draft | None) -> str | Fault | None:
    try:
        return source.written(draft.text) if draft and draft.is_usable else None
    except Unfit as reason:
        return Fault(DOES_NOT_FIT, str(reason), breaking=True)


def _merged(element: Element, written: Sequence[str | Fault | None]) -> list[str]:
    """Each form's new text, or else its old one."""
    old = [*map(escaped, _targets(element)), *[""] * len(written)]
    return [each if isinstance(each, str) else old[at] for at, each in enumerate(written)]


def _class_name(element: Element) -> str:
    context = element.getparent()
    return (context is not None and context.findtext("name")) or ""


def _targets(element: Element) -> list[str]:
    translation = element.find("translation")
    if translation is None:
        return []
    return [_text(each) for each in translation.findall("numerusform") or [translation]]


def _text(element: Element | None) -> str:
    """Of the longest variant, with the control characters that are written as `<byte>`."""
    if element is None:
        return ""
    if (variant := element.find("lengthvariant")) is not None:
        return _text(variant)
    parts = [element.text or ""]
    for child in element:
        if child.tag == "byte" and (
            code := re.fullmatch(r"x([0-9a-fA-F]{1,4})|(\d{1,4})", child.get("value", ""))
        ):
            parts.append(chr(int(code[1], 16) if code[1] else int(code[2])))
        parts.append(child.tail or "")
    return "".join(parts)


def _is_unfinished(element: Element) -> bool:
    return element.find("translation[@type='unfinished']") is not None


def _status(element: Element, source: str, target: str) -> Status:
    if not target.strip() or (_is_unfinished(element) and is_stand_in(source, target)):
        return "missing"
    if not _is_unfinished(element):
        return "approved"
    return "draft" if element.find("oldsource") is None else "stale"
