"""XLIFF 1.x and 2.x, and what Trados and memoQ make of it."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import groupby
from typing import Self

from msgspec.structs import replace

from secmt.common.language_tags import base_language
from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.formats.document import Document, LanguageTags
from secmt.formats.editing import Edit, check_pair, language_of
from secmt.formats.xliff.codes import code_fault
from secmt.formats.xliff.edit import fill
from secmt.formats.xliff.merge import carried_over
from secmt.formats.xliff.plurals import missing_forms, translates_its_source, with_plural_forms
from secmt.formats.xliff.segments import HOLDERS, Segment, read_segments
from secmt.formats.xml.parse import Element, attributes_of, streamed
from secmt.formats.xml.spans import Markup
from secmt.units import Draft, Fault, Unit


class XliffDocument(Document):
    """Without a pair it is streamed, so that a memory of any size can be imported."""

    extensions = (".xlf", ".xliff", ".sdlxliff", ".mqxliff")
    is_bilingual = True

    @cached_property
    def _as_given(self) -> Markup:
        return Markup.read(self.path, "xliff", self.encoding)

    @cached_property
    def _by_pair(self) -> dict[Pair, tuple[Markup, list[Segment]]]:
        return {}

    def language_tags(self) -> LanguageTags:
        return next((tags for tags, _ in self.tagged_units()), (None, None))

    def tagged_units(self) -> Iterator[tuple[LanguageTags, Unit]]:
        for segment in read_segments(streamed(self.path, ("xliff",), HOLDERS, self.encoding)):
            if translates_its_source(segment, _code_of(segment.tags[1])):
                yield segment.tags, segment.unit
            else:
                self.left_out["a further plural form"] += 1

    def units(self, pair: Pair | None = None) -> Iterator[Unit]:
        if pair is None:
            return (unit for _, unit in self.tagged_units())
        return (segment.unit for segment in self._read(pair)[1])

    def faults(self, pair: Pair, drafts: Sequence[Draft | None]) -> dict[int, Fault]:
        return {
            index: fault
            for index, (segment, draft) in enumerate(zip(self._read(pair)[1], drafts, strict=True))
            if draft and draft.is_usable and (fault := code_fault(segment, draft.text))
        }

    def render(self, pair: Pair, drafts: Sequence[Draft | None]) -> bytes:
        (markup, segments), language = self._read(pair), pair.target.replace("_", "-")
        faults = self.faults(pair, drafts)
        offers = [
            (segment, replace(draft, faults=(*draft.faults, faults[n])) if draft and n in faults else draft)
            for n, (segment, draft) in enumerate(zip(segments, drafts, strict=True))
        ]
        edits: list[Edit] = []
        for _, group in groupby(offers, lambda offer: offer[0].holder):
            of_holder = list(group)
            if any(draft for _, draft in of_holder):
                edits += fill(markup, of_holder, language)
        for element, _, name in _language_attributes(markup.root):
            if not language_of(element.get(name)):
                edits.append(markup.with_attributes(element, {name: language}))
        return markup.encoded(edits)

    def merged(self, existing: Self, pair: Pair, own: Container[str]) -> Self:
        (markup, segments), (earlier, translated) = self._read(pair), existing._read(pair)
        if _is_second_version(markup.root) != _is_second_version(earlier.root):
            raise InputError(f"{existing.path} is in another version of XLIFF than {self.path}.")
        if _sources(markup, segments) == _sources(earlier, translated) and not any(
            new.unit.status == "approved" and (old.unit.key in own or not old.unit.target)
            for new, old in zip(segments, translated, strict=True)
        ):
            return existing
        document = type(self)(existing.path)
        document._as_given = markup.edited(carried_over(markup, segments, earlier, translated, own))
        return document

    def _read(self, pair: Pair) -> tuple[Markup, list[Segment]]:
        if pair not in self._by_pair:
            markup = self._as_given
            for element, source, target in _language_attributes(markup.root):
                check_pair(self.path, element.get(source), element.get(target), pair)
            segments = _segments(markup)
            if added := list(missing_forms(markup, segments, pair.target)):
                markup = markup.edited(added)
                segments = _segments(markup)
            for tags in {segment.tags for segment in segments if segment.unit.status == "missing"}:
                check_pair(self.path, *tags, pair)
            if base_language(pair.source) != base_language(pair.target):
                segments = _without_copied_sources(segments)
            self._by_pair[pair] = markup, with_plural_forms(segments, pair.target)
        return self._by_pair[pair]


def _segments(markup: Markup) -> list[Segment]:
    return list(read_segments(markup.root.iter(*(f"{{*}}{name}" for name in HOLDERS))))


def _sources(markup: Markup, segments: Iterable[Segment]) -> list[tuple[str, str]]:
    return [(segment.unit.key, markup.whole(segment.source)) for segment in segments]


def _without_copied_sources(segments: list[Segment]) -> list[Segment]:
    """In a file whose sentences were mostly copied into their targets, a copied word is no translation."""
    copies = [each for each in segments if each.unit.target == each.unit.source and not _has_state(each)]
    filled = sum(bool(each.unit.target) for each in segments)
    if 2 * len(copies) <= filled or not any(each.unit.status == "missing" for each in copies):
        return segments
    words = {each.source for each in copies if each.unit.status == "approved"}
    return [
        replace(each, unit=replace(each.unit, status="missing")) if each.source in words else each
        for each in segments
    ]


def _has_state(segment: Segment) -> bool:
    names = attributes_of(segment.parent) | attributes_of(segment.children.get("target", segment.parent))
    return "seg-defs" in segment.children or any(
        name.endswith(("state", "approved", "status")) for name in names
    )


def _is_second_version(root: Element) -> bool:
    return root.get("version", "").startswith("2")


def _language_attributes(root: Element) -> list[tuple[Element, str, str]]:
    if _is_second_version(root):
        return [(root, "srcLang", "trgLang")]
    return [(file, "source-language", "target-language") for file in root.findall("{*}file")]


@cache
def _code_of(tag: str | None) -> str:
    return language_of(tag) or "en"
