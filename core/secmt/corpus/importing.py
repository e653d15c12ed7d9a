"""From a user's files to a stored corpus, with every segment accounted for."""

import gc
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from secmt.corpus.catalog import check_free, save_corpus
from secmt.corpus.clean import UNSCORABLE, normalise
from secmt.corpus.files import read_entries
from secmt.corpus.language_choice import choose_languages
from secmt.corpus.prepare import check_test_size, prepare
from secmt.corpus.segment import Corpus, Segment
from secmt.formats.reading import NO_TRANSLATION, Entry, Reading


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


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """What an import makes stays alive, and searching it for garbage took a fifth of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_fewer_collections()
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
    keep_near_duplicates: bool = False,
    replace: bool = False,
) -> ImportResult:
    """Read, join, clean, split and store. The options are those of the command; `labels` is its `--map`."""
    check_free(name, replace)
    check_test_size(test_size)
    reading = Reading(languages, labels, encoding, delimiter, sheet)
    result = read_files([Path(path) for path in paths], name, reading)
    raw = result.corpus
    keep_near_duplicates |= reading.near_duplicates_kept
    corpus = prepare(name, raw.languages, raw.segments, raw.dropped, test_size, keep_near_duplicates)
    if earlier := save_corpus(corpus, replace):
        command = f"secmt corpus add {shlex.join([name, str(earlier)])}"
        result.notes.append(f"The earlier corpus's corrections are kept. To take them in again: {command}")
    tested = {code for segment in corpus.test for code in segment.texts}
    if untested := ", ".join(code for code in corpus.languages if code not in tested):
        result.notes.append(f"No test segment is in {untested}. To score it, split anew with --test-size.")
    return ImportResult(corpus, result.read, result.joined, result.notes)


def read_files(paths: Sequence[Path], name: str, reading: Reading) -> ImportResult:
    """The files' segments, joined but neither cleaned nor split."""
    read_entries(paths, reading)
    read = len(reading.entries) + reading.dropped.total()
    chosen = choose_languages(reading)
    entries = [entry.renamed(chosen) for entry in reading.entries]
    source = max(filter(None, reading.sources), key=reading.sources.__getitem__)
    # Joining comes first, so that ru.po and es.po can give a corpus of just those two languages.
    joined = _join(entries, chosen.get(source, source))
    languages = tuple(dict.fromkeys(chosen.values()))
    segments = []
    for segment in joined:
        if sum(code in segment.texts for code in languages) > 1:
            segments.append(segment)
        elif len(segment.texts) > 1:
            reading.dropped["not in the chosen languages"] += 1
        else:
            reading.dropped[UNSCORABLE if segment.split == "test" else NO_TRANSLATION] += 1
    corpus = Corpus(name, languages, segments, dict(reading.dropped))
    return ImportResult(corpus, read, len(entries) - len(joined), reading.notes)


def _join(entries: list[Entry], source: str) -> list[Segment]:
    """The nth translation of a text into one language joins its nth translation into another."""
    segments: list[Segment] = []
    by_source: dict[tuple[str, ...], list[Segment]] = defaultdict(list)
    seen: Counter[tuple[tuple[str, ...], str]] = Counter()
    for entry in entries:
        same: list[Segment] = []
        place = 0
        if source in entry.texts and len(entry.texts) > 1 and not (entry.id or entry.correction):
            key = (normalise(entry.texts[source]), entry.context, entry.split)
            targets = [(key, code) for code in entry.texts if code != source]
            same, place = by_source[key], max(seen[target] for target in targets)
            for target in targets:
                seen[target] = place + 1
        if place < len(same):
            same[place].texts.update(entry.texts)
            same[place].changed.update(entry.changed)
        else:
            segments.append(_segment(entry, len(segments) + 1))
            same.append(segments[-1])
    return segments


def _segment(entry: Entry, number: int) -> Segment:
    return Segment(
        entry.id or str(number),
        entry.texts,
        entry.origin,
        entry.licence,
        entry.split,
        entry.context,
        entry.changed,
        entry.uses,
        entry.correction,
    )
