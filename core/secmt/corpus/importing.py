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
from secmt.formats import DOCUMENTS, open_document
from secmt.formats.aligned import is_text, read_lines
from secmt.formats.decoding import check_file
from secmt.formats.reading import NEEDS_REVIEW, NO_TRANSLATION, Entry, OneLanguageError, Reading
from secmt.formats.tables.grids import GRIDS
from secmt.formats.tables.read import read_table
from secmt.formats.tmx import read_tmx


def _read_document(path: Path, reading: Reading) -> None:
    document = open_document(path, reading.encoding)
    for tags, unit in document.tagged_units():
        if unit.status == "locked":
            reading.dropped["not to be translated"] += 1
        elif not unit.target.strip():
            reading.dropped[NO_TRANSLATION] += 1
        elif unit.status != "approved":
            reading.dropped[NEEDS_REVIEW] += 1
        else:
            source, target = reading.sides(path, *tags)
            reading.add(Entry({source: unit.source, target: unit.target}, path.name, unit.context))
    reading.dropped += document.left_out


_READERS: dict[str, Callable[[Path, Reading], None]] = {
    ".tmx": read_tmx,
    **{extension: _read_document for extension, kind in DOCUMENTS.items() if kind.is_bilingual},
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
        before = len(reading.entries)
        try:
            if path not in texts:
                _READERS[path.suffix.lower()](path, reading)
            elif texts == [path]:  # a spreadsheet's "Unicode text" is a table
                read_table(path, reading)
            elif path is texts[0]:
                read_lines(texts, reading)
        except OneLanguageError as error:
            left_out.append(error)
            if len(left_out) == len(paths) or len(reading.entries) > before:
                raise
            reading.notes.append(f"{error.message} It was left out.")
    read = len(reading.entries) + reading.dropped.total()
    if not any(len(entry.texts) > 1 for entry in reading.entries):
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
    entries = [_renamed(entry, chosen) for entry in reading.entries]
    source = max(filter(None, reading.sources), key=reading.sources.__getitem__)
    # Joining comes first, so that ru.po and es.po can give a corpus of just those two languages.
    joined = _join(entries, chosen.get(source, source))
    languages = tuple(dict.fromkeys(chosen.values()))
    segments = []
    for segment in joined:
        if sum(code in segment.texts for code in languages) > 1:
            segments.append(segment)
        else:
            reading.dropped["not in the chosen languages" if len(segment.texts) > 1 else NO_TRANSLATION] += 1
    corpus = Corpus(name, languages, segments, dict(reading.dropped))
    return ImportResult(corpus, read, len(entries) - len(joined), reading.notes)


def _renamed(entry: Entry, chosen: dict[str, str]) -> Entry:
    texts = {code: text for code, text in entry.texts.items() if code not in chosen}
    for code, language in chosen.items():
        if code in entry.texts:
            texts.setdefault(language, entry.texts[code])
    entry.texts = texts
    return entry


def _join(entries: list[Entry], source: str) -> list[Segment]:
    """The nth translation of a text into one language joins its nth translation into another."""
    segments: list[Segment] = []
    by_source: dict[tuple[str, str], list[Segment]] = defaultdict(list)
    seen: Counter[tuple[tuple[str, str], str]] = Counter()
    for entry in entries:
        same: list[Segment] = []
        place = 0
        if source in entry.texts and len(entry.texts) > 1:
            key = (normalise(entry.texts[source]), entry.context)
            targets = [(key, code) for code in entry.texts if code != source]
            same, place = by_source[key], max(seen[target] for target in targets)
            for target in targets:
                seen[target] = place + 1
        if place < len(same):
            same[place].texts.update(entry.texts)
        else:
            segments.append(
                Segment(str(len(segments) + 1), entry.texts, entry.origin, entry.licence, entry.split)
            )
            same.append(segments[-1])
    return segments
