"""From a user's files to a stored corpus, with every segment accounted for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from secmt.corpus.catalog import check_free, save_corpus
from secmt.corpus.clean import normalise
from secmt.corpus.language_choice import choose_languages
from secmt.corpus.prepare import prepare
from secmt.corpus.segment import Corpus, Segment
from secmt.errors import InputError
from secmt.formats.aligned import is_text, read_lines
from secmt.formats.decoding import check_file
from secmt.formats.po.read import read_mo, read_po
from secmt.formats.reading import NO_TRANSLATION, OneLanguageError, Reading, Unit
from secmt.formats.tables.grids import GRIDS
from secmt.formats.tables.read import read_table
from secmt.formats.tmx import read_tmx
from secmt.formats.xliff import read as xliff

_READERS: dict[str, Callable[[Path, Reading], None]] = {
    ".tmx": read_tmx,
    **dict.fromkeys(xliff.EXTENSIONS, xliff.read_xliff),
    **dict.fromkeys((".po", ".pot"), read_po),
    **dict.fromkeys((".mo", ".gmo"), read_mo),
    **dict.fromkeys(GRIDS, read_table),
}


class ImportResult(Struct, frozen=True):
    """`read` is the corpus's segments, plus those `joined` to another, plus those that it `dropped`."""

    corpus: Corpus
    read: int
    joined: int
    notes: list[str]

    def __str__(self) -> str:
        corpus = self.corpus
        counts = [
            (self.read, "read"),
            (self.joined, "joined to a segment with the same source"),
            *((count, f"dropped: {reason}") for reason, count in Counter(corpus.dropped).most_common()),
            (len(corpus.segments), f"kept: {len(corpus.train):,} to train on, {len(corpus.test):,} to test"),
        ]
        sizes = Counter(code for segment in corpus.segments for code in segment.texts)
        languages = ", ".join(f"{code} ({sizes[code]:,})" for code in corpus.languages)
        lines = (f"{count:>10,} {what}" for count, what in counts if count)
        return "\n".join([f"Imported {corpus.name}: {languages}", *lines, *self.notes])


def import_corpus(
    paths: Iterable[Path | str],
    name: str,
    *,
    languages: Sequence[str] = (),
    labels: Mapping[str, str] = {},
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
    test_size: int | None = None,
    replace: bool = False,
) -> ImportResult:
    """Read, join, clean, split and store. The options are those of the command; `labels` is its `--map`."""
    check_free(name, replace)
    reading = Reading(languages, labels, encoding, delimiter, sheet)
    result = read_files([Path(path) for path in paths], name, reading)
    raw = result.corpus
    corpus = prepare(name, raw.languages, raw.segments, raw.dropped, test_size)
    save_corpus(corpus, replace)
    tested = {code for segment in corpus.test for code in segment.texts}
    if untested := ", ".join(code for code in corpus.languages if code not in tested):
        result.notes.append(f"No test segment is in {untested}. To score it, split anew with --test-size.")
    return ImportResult(corpus, result.read, result.joined, result.notes)


def read_files(paths: Sequence[Path], name: str, reading: Reading) -> ImportResult:
    """The files' segments, joined but neither cleaned nor split."""
    for path in paths:
        check_file(path)
        if path.suffix.lower() not in _READERS and not is_text(path, reading):
            raise InputError(
                f"{path} is not a kind of file that can be imported.",
                f"Give {', '.join(_READERS)} or line-aligned .txt files.",
            )
    texts = [path for path in paths if path.suffix.lower() not in _READERS]
    left_out = []
    for path in paths:
        before = len(reading.units)
        try:
            if path not in texts:
                _READERS[path.suffix.lower()](path, reading)
            elif texts == [path]:  # a spreadsheet's "Unicode text" is a table
                read_table(path, reading)
            elif path is texts[0]:
                read_lines(texts, reading)
        except OneLanguageError as error:
            left_out.append(error)
            if len(left_out) == len(paths) or len(reading.units) > before:
                raise
            reading.notes.append(f"{error.message} It was left out.")
    read = len(reading.units) + reading.dropped.total()
    if not any(len(unit.texts) > 1 for unit in reading.units):
        causes = ", ".join(f"{reason}: {count:,}" for reason, count in reading.dropped.items())
        raise InputError(
            f"There is no translated segment in {', '.join(map(str, paths))}{causes and f' ({causes})'}.",
            "Give files that hold both a text and its translation.",
        )
    if unused := list(reading.unused_labels.values()):
        raise InputError(
            f"--map names {unused[0]!r}, which is no column, file or language tag here.",
            "Spell it as the files do, or leave it out.",
        )
    chosen = choose_languages(reading)
    units = [_renamed(unit, chosen) for unit in reading.units]
    source = max(filter(None, reading.sources), key=reading.sources.__getitem__)
    # Joining comes first, so that ru.po and es.po can give a corpus of just those two languages.
    joined = _join(units, chosen.get(source, source))
    languages = tuple(dict.fromkeys(chosen.values()))
    segments = []
    for segment in joined:
        if sum(code in segment.texts for code in languages) > 1:
            segments.append(segment)
        else:
            reading.dropped["not in the chosen languages" if len(segment.texts) > 1 else NO_TRANSLATION] += 1
    corpus = Corpus(name, languages, segments, dict(reading.dropped))
    return ImportResult(corpus, read, len(units) - len(joined), reading.notes)


def _renamed(unit: Unit, chosen: dict[str, str]) -> Unit:
    texts = {code: text for code, text in unit.texts.items() if code not in chosen}
    for code, language in chosen.items():
        if code in unit.texts:
            texts.setdefault(language, unit.texts[code])
    unit.texts = texts
    return unit


def _join(units: list[Unit], source: str) -> list[Segment]:
    """The nth translation of a text into one language joins its nth translation into another."""
    segments: list[Segment] = []
    by_source: dict[tuple[str, str], list[Segment]] = defaultdict(list)
    seen: Counter[tuple[tuple[str, str], str]] = Counter()
    for unit in units:
        same: list[Segment] = []
        place = 0
        if source in unit.texts and len(unit.texts) > 1:
            key = (normalise(unit.texts[source]), unit.context)
            targets = [(key, code) for code in unit.texts if code != source]
            same, place = by_source[key], max(seen[target] for target in targets)
            for target in targets:
                seen[target] = place + 1
        if place < len(same):
            same[place].texts.update(unit.texts)
        else:
            segments.append(
                Segment(str(len(segments) + 1), unit.texts, unit.origin, unit.licence, unit.split)
            )
            same.append(segments[-1])
    return segments
