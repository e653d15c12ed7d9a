"""A file in one language. Its translation is the same file with other words in its passages."""

import re
from abc import abstractmethod
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

from secmt.common.languages import Pair
from secmt.formats.decoding import read_text
from secmt.formats.document import Document
from secmt.formats.editing import Edit, edited
from secmt.formats.monolingual.inline import Unfit
from secmt.formats.monolingual.pairing import paired_texts
from secmt.formats.monolingual.passage import Passage
from secmt.units import Draft, Fault, Unit

DOES_NOT_FIT = "does not fit the file's markup"

_LINE_END = re.compile(r"\r\n?|\n")


class Layout(NamedTuple):
    passages: list[Passage]
    edits: Sequence[Edit] = ()
    """What else changes with the language: its tag, and the plural forms that it lacks."""


class MonolingualDocument(Document):
    keys_are_names: ClassVar[bool] = True
    """If not, keys are positions, which change with the structure."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        super().__init__(path, encoding)
        self._layouts: dict[Pair | None, Layout] = {}
        self._worded: dict[Pair | None, list[Passage]] = {}

    @classmethod
    def from_text(cls, text: str) -> Self:
        """The caller vouches for its kind, so it is named as a catalogue would be."""
        document = cls(Path(f"messages{cls.extensions[0]}"))
        document._decoded = text, "utf-8"
        return document

    @abstractmethod
    def _read(self, pair: Pair | None) -> Layout:
        """Every passage, with words or without. With a `pair`, plurals have the forms of its target."""

    def _decode(self) -> tuple[str, str]:
        return read_text(self.path, self.encoding)

    def _finished(self, passage: Passage, written: str) -> str:
        """A format's last word on a passage that has changed."""
        return written

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        return self._decode()

    @property
    def text(self) -> str:
        return self._decoded[0]

    @property
    def is_unicode(self) -> bool:
        """Whether its encoding can hold any character."""
        return self._decoded[1].startswith("utf")

    def units(self, pair: Pair | None = None) -> Iterator[Unit]:
        line_starts = [0, *(found.end() for found in _LINE_END.finditer(self.text))]
        for passage in self._with_words(pair):
            yield Unit(
                passage.inline.text,
                key=passage.key,
                line=bisect_right(line_starts, passage.start),
                context=passage.context,
                notes=passage.notes,
                max_length=passage.length_limit,
                syntax=passage.syntax,
                plural=passage.plural,
            )

    def translations(self, twin: Self, pair: Pair | None = None, any_codes: bool = False) -> list[str | None]:
        """The twin's text for each of `units(pair)`, with codes numbered as here; None unless it is sure.

        `any_codes` also gives those whose codes differ, as a check of them needs.
        """
        return paired_texts(self._with_words(pair), twin._layout(None).passages, any_codes)

    def written(self) -> dict[str, str]:
        """Each passage by its key, exactly as it stands in the file."""
        return {each.key: self.text[each.start : each.end] for each in self._layout(None).passages}

    def frame(self) -> str:
        """All that is outside the passages."""
        passages = self._layout(None).passages
        return edited(self.text, _outermost(Edit(each.start, each.end, "") for each in passages))

    def faults(self, pair: Pair, drafts: Sequence[Draft | None]) -> dict[int, Fault]:
        faults = {}
        for index, (passage, draft) in enumerate(zip(self._with_words(pair), drafts, strict=True)):
            try:
                _written(passage, draft)
            except Unfit as reason:
                faults[index] = Fault(DOES_NOT_FIT, str(reason), breaking=True)
        return faults

    def render(
        self, pair: Pair, drafts: Sequence[Draft | None], kept: Mapping[str, str] | None = None
    ) -> bytes:
        return self.encoded(self.render_text(pair, drafts, kept))

    def encoded(self, text: str) -> bytes:
        return text.encode(self._decoded[1], "xmlcharrefreplace")

    def render_text(
        self, pair: Pair, drafts: Sequence[Draft | None], kept: Mapping[str, str] | None = None
    ) -> str:
        """`kept` has texts from an earlier output's `written()`, to put back as they are."""
        layout, kept = self._layout(pair), kept or {}
        by_key = {passage.key: draft for passage, draft in zip(self._with_words(pair), drafts, strict=True)}
        attributes: list[Edit] = []
        edits = list(layout.edits)
        # Attributes come first, since they are part of the codes of the text around them.
        for passage in sorted(layout.passages, key=lambda passage: not passage.is_attribute):
            key = passage.key
            try:
                written = kept[key] if key in kept else _written(passage, by_key.get(key), attributes)
            except Unfit:
                written = None
            original = self.text[passage.start : passage.end]
            written = original if written is None else written
            if passage.insertion:
                at, before, after = passage.insertion
                edits.append(Edit(at, at, before + written + after))
            elif written != original:
                edit = Edit(passage.start, passage.end, self._finished(passage, written))
                (attributes if passage.is_attribute else edits).append(edit)
        return edited(self.text, _outermost([*edits, *attributes]))

    def _layout(self, pair: Pair | None) -> Layout:
        if pair not in self._layouts:
            self._layouts[pair] = self._read(pair)
            _make_keys_unique(self._layouts[pair].passages)
        return self._layouts[pair]

    def _with_words(self, pair: Pair | None) -> list[Passage]:
        if pair not in self._worded:
            passages = self._layout(pair).passages
            self._worded[pair] = [each for each in passages if each.has_words or each.insertion]
        return self._worded[pair]


def _written(passage: Passage, draft: Draft | None, attributes: Sequence[Edit] = ()) -> str | None:
    """None leaves the passage as it is, with its own escapes and line wraps."""
    if draft is None or not draft.is_usable or not draft.text.strip() or draft.text == passage.inline.text:
        return None
    if not passage.is_attribute and _within(attributes, passage.start, passage.end):
        return passage.written(draft.text, partial(_edited_part, passage.inline.source, attributes))
    return passage.written(draft.text)


def _within(edits: Sequence[Edit], start: int, end: int) -> Sequence[Edit]:
    return edits[bisect_left(edits, (start,)) : bisect_left(edits, (end,))]


def _edited_part(text: str, edits: Sequence[Edit], start: int, end: int) -> str:
    inside = _within(edits, start, end)
    return edited(text[start:end], [Edit(each.start - start, each.end - start, each.text) for each in inside])


def _outermost(edits: Iterable[Edit]) -> Iterator[Edit]:
    done = 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        if edit.start >= done:
            done = edit.end
            yield edit


def _make_keys_unique(passages: Sequence[Passage]) -> None:
    uses = Counter(passage.key for passage in passages)
    # The last of a repeated key keeps it, as that is the one that programs read.
    left = uses.copy()
    for passage in passages:
        if uses[passage.key] > 1:
            left[passage.key] -= 1
            passage.is_ambiguous = True
            passage.key += f"#{left[passage.key]}" * bool(left[passage.key])
