"""A `.ts` file. A draft is `unfinished`, which Linguist shows for review and lrelease still ships."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Self

from secmt.common.language_tags import agree
from secmt.common.languages import Pair
from secmt.formats.document import Document, LanguageTags
from secmt.formats.editing import Edit, check_pair, language_of
from secmt.formats.monolingual.document import DOES_NOT_FIT
from secmt.formats.monolingual.inline import Unfit
from secmt.formats.monolingual.message import message, message_text
from secmt.formats.monolingual.passage import Passage
from secmt.formats.monolingual.xml_root import read_xml
from secmt.formats.qt import messages
from secmt.formats.qt.merge import carried_over, emptied
from secmt.formats.qt.plurals import numerus_forms
from secmt.formats.qt.write import escaped, filled
from secmt.formats.xml.parse import Element, line_of
from secmt.formats.xml.spans import Markup
from secmt.units import Draft, Fault, PluralForm, Unit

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
    def _as_given(self) -> Markup:
        return read_xml(self.path, self.encoding, "TS", "a catalogue of Qt Linguist")

    def language_tags(self) -> LanguageTags:
        root = self._as_given.root
        return root.get("sourcelanguage") or None, root.get("language") or None

    def units(self, pair: Pair | None = None) -> Iterator[Unit]:
        listed = list(self._messages(self._markup(pair), pair))
        classes = defaultdict(set)
        for element, source, _ in listed:
            classes[source.inline.text].add(messages.class_name(element))
        for element, source, forms in listed:
            text = source.inline.text
            class_name = messages.class_name(element) if len(classes[text]) > 1 else ""
            source.notes = tuple(filter(None, [element.findtext("extracomment")]))
            targets = [
                message_text(each).numbered_like(source.inline) for each in messages.targets_of(element)
            ]
            for form, target in zip(forms, [*targets, *[""] * len(forms)], strict=False):
                yield Unit(
                    text,
                    target,
                    messages.status_of(element, text, target),
                    key=messages.key_of(element),
                    line=line_of(element),
                    context=element.findtext("comment") or class_name,
                    notes=source.notes,
                    max_length=source.length_limit,
                    syntax=("qt", "qt-plural") if form else ("qt",),
                    plural=form,
                )

    def faults(self, pair: Pair, drafts: Sequence[Draft | None]) -> dict[int, Fault]:
        faults: dict[int, Fault] = {}
        first = 0
        for element, source, forms in self._messages(self._markup(pair), pair):
            written = [_written(source, draft) for draft in drafts[first : first + len(forms)]]
            for index, each in enumerate(written, first):
                if isinstance(each, Fault):
                    faults[index] = each
                elif each and not all(_new_or_old(element, written)):
                    faults[index] = _FORM_MISSING
            first += len(forms)
        return faults

    def render(self, pair: Pair, drafts: Sequence[Draft | None]) -> bytes:
        markup, remaining = self._markup(pair), iter(drafts)
        edits: list[Edit] = []
        for element, source, forms in self._messages(markup, pair):
            offered = [next(remaining) for _ in forms]
            written = [_written(source, draft) for draft in offered]
            used = [draft for at, draft in enumerate(offered) if draft and isinstance(written[at], str)]
            if used and all(texts := _new_or_old(element, written)):
                is_whole = len(used) == len(forms) or messages.mark_of(element) != "unfinished"
                edits += filled(markup, element, texts, used, is_whole)
        if not language_of(markup.root.get("language")):
            edits.append(markup.with_attributes(markup.root, {"language": pair.target}))
        return markup.encoded(edits)

    def merged(self, existing: Self, pair: Pair, own: Container[str]) -> Self:
        units, translated = list(self.units(pair)), list(existing.units(pair))
        is_same = [(new.key, new.source) for new in units] == [(old.key, old.source) for old in translated]
        if is_same and not any(
            new.status == "approved" and (old.key in own or not old.target)
            for new, old in zip(units, translated, strict=True)
        ):
            return existing
        markup, document = self._markup(pair), type(self)(existing.path)
        document._as_given = markup.edited(carried_over(markup, existing._markup(pair), own))
        return document

    def _markup(self, pair: Pair | None) -> Markup:
        source_tag, target_tag = self.language_tags()
        language = language_of(target_tag)
        if pair and language and agree(language, pair.source) and not agree(language, pair.target):
            check_pair(self.path, source_tag, None, pair)
            return emptied(self._as_given, pair.target)
        if pair:
            check_pair(self.path, source_tag, target_tag, pair)
        return self._as_given

    def _messages(self, markup: Markup, pair: Pair | None) -> Iterator[_Message]:
        language = language_of(markup.root.get("language")) or (pair.target if pair else "en")
        self.left_out.clear()
        for element in markup.root.iter("message"):
            if messages.is_obsolete(element):
                self.left_out["obsolete"] += 1
            elif (text := messages.source_of(element)).strip():
                forms = numerus_forms(text, language) if element.get("numerus") == "yes" else [None]
                yield _Message(element, message(0, 0, text, escaped), forms)


def _written(source: Passage, draft: Draft | None) -> str | Fault | None:
    try:
        return source.written(draft.text) if draft and draft.is_usable else None
    except Unfit as reason:
        return Fault(DOES_NOT_FIT, str(reason), breaking=True)


def _new_or_old(element: Element, written: Sequence[str | Fault | None]) -> list[str]:
    """The text of each form."""
    old = [*map(escaped, messages.targets_of(element)), *[""] * len(written)]
    return [each if isinstance(each, str) else old[at] for at, each in enumerate(written)]
