"""Reading each kind of file for its translations, whatever is wrong with them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from secmt.common.language_tags import agree
from secmt.common.languages import Pair
from secmt.corpus.twins import Twin
from secmt.formats import open_document
from secmt.formats.document import LanguageTags, OtherLanguagesError
from secmt.formats.editing import language_of
from secmt.formats.monolingual.document import MonolingualDocument
from secmt.formats.reading import Entry, Reading
from secmt.formats.tables.read import read_table
from secmt.formats.tmx import read_tmx
from secmt.pipeline.checks.markup import TAGS_DIFFER
from secmt.units import Fault, Status, Unit

OTHER_MARKUP = Fault(TAGS_DIFFER, "its links, code or tags are not those of the source", breaking=True)


class Translation(NamedTuple):
    path: Path
    pair: Pair
    unit: Unit
    faults: tuple[Fault, ...] = ()
    """Those that only its file shows."""


def is_wanted(pair: Pair, asked: Pair | None) -> bool:
    return asked is None or all(map(agree, pair, asked))


def read_bilingual(path: Path, asked: Pair | None) -> Iterator[Translation]:
    document = open_document(path)
    directions = {tags for tags, _ in document.tagged_units()}
    if len(directions) == 1:
        # Only with a pair does a message give all its plural forms.
        pair = _direction(path, directions.pop(), asked)
        yield from (Translation(path, pair, unit) for unit in document.units(pair))
        return
    for tags, unit in document.tagged_units():
        if is_wanted(pair := _direction(path, tags, None), asked):
            yield Translation(path, pair, unit)


def _direction(path: Path, tags: LanguageTags, asked: Pair | None) -> Pair:
    source, target = map(language_of, tags)
    if asked and target and not agree(target, asked.target):
        raise OtherLanguagesError(
            f"{path} is in {target}, but the direction is {asked}.", "Leave --pair out."
        )
    if asked:
        return Pair(asked.source, target or asked.target)
    if not (source and target):
        raise OtherLanguagesError(f"{path} does not name its languages.", "Give them, as in --pair en-de.")
    return Pair(source, target)


class _EveryEntry(Reading):
    """An import leaves out copies and drafts, which are just what a check looks for."""

    def add(self, entry: Entry, statuses: Mapping[str, Status | None] = {}) -> None:
        self.entries.append(entry)


def read_memory(path: Path, asked: Pair | None) -> Iterator[Translation]:
    """A TMX file or a table. An entry's first language is its source, unless a direction is asked for."""
    reading = _EveryEntry(asked or ())
    (read_tmx if path.suffix.lower() == ".tmx" else read_table)(path, reading)
    for number, entry in enumerate(reading.entries, 1):
        sources = list(entry.texts) if asked else list(entry.texts)[:1]
        for pair in (
            Pair(source, target) for source in sources for target in entry.texts if source != target
        ):
            if is_wanted(pair, asked) and entry.texts[pair.source].strip():
                source, target = entry.texts[pair.source], entry.texts[pair.target]
                status: Status = "approved" if target.strip() else "missing"
                yield Translation(path, pair, Unit(source, target, status, key=f"entry {number}, {pair}"))


def read_twin(twin: Twin) -> Iterator[Translation]:
    source = open_document(twin.source)
    assert isinstance(source, MonolingualDocument)
    translated, pair = type(source)(twin.translation), twin.pair
    lines = {unit.key: unit.line for unit in translated.units()}
    sound, texts = (
        source.translations(translated, pair),
        source.translations(translated, pair, any_codes=True),
    )
    for unit, sound_text, text in zip(source.units(pair), sound, texts, strict=True):
        status: Status = "approved" if text else "missing"
        unit = structs.replace(
            unit, target=sound_text or text or "", status=status, line=lines.get(unit.key, 0)
        )
        yield Translation(twin.translation, pair, unit, (OTHER_MARKUP,) if text and not sound_text else ())
