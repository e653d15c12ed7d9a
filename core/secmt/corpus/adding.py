"""Taking corrections into an imported corpus."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from secmt.common.files import digest
from secmt.common.language_tags import candidates, same_locale
from secmt.common.languages import Pair, language_name
from secmt.corpus.catalog import can_correct, load_corpus
from secmt.corpus.clean import normalise
from secmt.corpus.corrections import Subject, locked, read_corrections, subject, write_corrections
from secmt.corpus.files import read_entries
from secmt.corpus.segment import Corpus, Segment
from secmt.corpus.similar import SegmentIndex
from secmt.errors import InputError
from secmt.formats.reading import NO_TRANSLATION, Entry, Reading
from secmt.formats.reading_trust import utc_date

_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[。！？])|\n")


class Correction(NamedTuple):
    source: str
    target: str
    context: str = ""


class AddResult(Struct):
    """Counts of translations: a segment in three languages is two."""

    name: str
    new: int = 0
    replacing: int = 0
    lookup_only: int = 0
    """Of those two, the ones that resemble a test segment."""
    dropped: dict[str, int] = {}
    notes: list[str] = []

    def __str__(self) -> str:
        counts = [
            (self.new, "new"),
            (self.replacing, "in place of an earlier translation"),
            (self.lookup_only, "of these resemble a test segment: used for translating, never for training"),
            *((count, f"left out: {reason}") for reason, count in Counter(self.dropped).most_common()),
        ]
        lines = (f"{count:>10,} {what}" for count, what in counts if count)
        return "\n".join([f"Added {self.new + self.replacing:,} to {self.name}", *lines, *self.notes])


def add_corrections(name: str, pair: Pair, corrections: Iterable[Correction]) -> AddResult:
    """Translations that a person has just approved. Of two for one source and context, the later wins."""
    entries = [
        Entry({pair.source: source, pair.target: target}, "review", context)
        for source, target, context in corrections
    ]
    return _add(name, entries, Counter())


def add_files(
    name: str,
    paths: Iterable[Path | str],
    *,
    languages: Sequence[str] = (),
    labels: Mapping[str, str] = {},
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
) -> AddResult:
    """The approved translations in any files that can be imported. The options are those of an import."""
    _check_imported(name)
    reading = Reading(languages or load_corpus(name).languages, labels, encoding, delimiter, sheet)
    reading.holds_corrections = True
    read_entries([Path(path) for path in paths], reading)
    return replace(_add(name, reading.entries, reading.dropped), notes=reading.notes)


def _check_imported(name: str) -> None:
    if not can_correct(name):
        raise InputError(
            f"{name} is not an imported corpus, so it takes no corrections.",
            "Make one with `secmt corpus import`; a built-in corpus can be exported and imported.",
        )


def _add(name: str, entries: list[Entry], dropped: Counter[str]) -> AddResult:
    _check_imported(name)
    result, now = AddResult(name), utc_date(datetime.now(UTC).isoformat())
    with locked(name):
        corpus = load_corpus(name)
        stored = {subject(correction): correction for correction in read_corrections(name)}
        offered = _offered(entries, corpus, now, dropped)
        held, tests = _held(corpus, offered), SegmentIndex(corpus.test)
        for key, correction in offered.items():
            target = key[-1]
            # Once there is a correction, the translation that stays in the test set is no rival.
            earlier = [stored[key]] if key in stored else held[key]
            newest = max((segment.changed.get(target, "") for segment in earlier), default="")
            if {segment.texts[target] for segment in earlier} == {correction.texts[target]}:
                dropped["in the memory already"] += 1
            elif correction.changed[target] < min(newest, now):
                dropped["older than the memory's translation"] += 1
            else:
                leaks = _resembles_a_test(correction, tests)
                date = max(correction.changed[target], newest)
                stored[key] = replace(
                    correction, split="lookup" if leaks else "train", changed={target: date}
                )
                result.replacing += bool(earlier)
                result.new += not earlier
                result.lookup_only += leaks
        if result.new or result.replacing:
            write_corrections(name, corpus.languages, list(stored.values()))
    return replace(result, dropped=dict(+dropped))


def _offered(entries: list[Entry], corpus: Corpus, now: str, dropped: Counter[str]) -> dict[Subject, Segment]:
    """A correction for each translation; of several for one subject, the newest, then the last."""
    codes = _corpus_codes(entries, corpus)
    offered: dict[Subject, Segment] = {}
    for entry in entries:
        texts = [(code, text) for code, raw in entry.texts.items() if (text := normalise(raw))]
        if len(texts) < 2:
            dropped[NO_TRANSLATION] += 1
        for code, text in texts[1:]:
            source, target = codes.get(texts[0][0]), codes.get(code)
            if not source or not target or source == target:
                dropped["not in the corpus's languages"] += 1
                continue
            date = entry.changed.get(code) or now
            key = (source, texts[0][1], entry.context, target)
            if key in offered:
                dropped["repeated, or replaced by a later one"] += 1
            if key not in offered or date >= offered[key].changed[target]:
                offered[key] = Segment(
                    f"correction-{digest(key, date)[:12]}",
                    {source: texts[0][1], target: text},
                    entry.origin,
                    entry.licence,
                    context=entry.context,
                    changed={target: date},
                    correction=True,
                )
    return offered


def _corpus_codes(entries: list[Entry], corpus: Corpus) -> dict[str, str]:
    """The corpus's code for each of the entries' that it has. A target must be for the same region."""
    targets = {code for entry in entries for code in list(entry.texts)[1:]}
    present = sorted({code for entry in entries for code in entry.texts})
    codes = {code: found[0] for code in present if (found := candidates(code, corpus.languages))}
    for code in targets & codes.keys():
        if not same_locale(code, codes[code]) and not any(same_locale(each, codes[code]) for each in targets):
            raise InputError(
                f"The corrections are in {language_name(code)}, and {corpus.name} is in "
                f"{language_name(codes[code])}.",
                f"Import them as a corpus of their own, or add them with --map {code}={codes[code]}.",
            )
    if entries and len(set(codes.values())) < 2:
        raise InputError(
            f"The corrections are in {', '.join(present)}, "
            f"and {corpus.name} is in {', '.join(corpus.languages)}.",
            "To add a language, import all the files again.",
        )
    return {code: held for code, held in codes.items() if code not in targets or same_locale(code, held)}


def _held(corpus: Corpus, subjects: Iterable[Subject]) -> dict[Subject, list[Segment]]:
    """The segments that translate each subject now."""
    sources = {text for _, text, _, _ in subjects}
    held = defaultdict(list)
    for segment in corpus.segments:
        for source, text in segment.texts.items():
            if text in sources:
                for target in segment.texts.keys() - {source}:
                    held[source, text, segment.context, target].append(segment)
    return held


def _resembles_a_test(correction: Segment, tests: SegmentIndex) -> bool:
    """As a whole, or in one sentence: a corrected paragraph may hold a test sentence."""
    return any(
        tests.near_duplicates(Segment("", {language: part}))
        for language, text in correction.texts.items()
        for part in {text, *_SENTENCE_END.split(text)}
        if part
    )
