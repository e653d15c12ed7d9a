"""A corpus, or a part of it, as a file for other tools."""

from pathlib import Path

from msgspec import structs

from secmt.common.directions import in_corpus_codes
from secmt.common.languages import Pair
from secmt.corpus.jsonl import as_json_lines
from secmt.corpus.segment import Corpus, Segment, covering
from secmt.corpus.test_set import as_lines
from secmt.errors import InputError
from secmt.formats import DOCUMENTS
from secmt.formats.reading import Entry
from secmt.formats.tables.grids import GRIDS
from secmt.formats.tmx_writing import as_tmx

_JSON_LINES = (".jsonl", ".ndjson", ".json")


def select(corpus: Corpus, split: str | None = None, pair: Pair | None = None) -> Corpus:
    """In the corpus's order, which is that of `held_out_segments`."""
    segments = [segment for segment in corpus.segments if split in (None, segment.split)]
    if not pair:
        return structs.replace(corpus, segments=segments)
    codes = in_corpus_codes(pair, corpus.languages)
    if not (segments := covering(segments, codes)):
        raise InputError(
            f"Corpus {corpus.name} has no {pair} {split + ' ' if split else ''}segments.",
            f"Its languages are {', '.join(corpus.languages)}.",
        )
    return structs.replace(corpus, languages=tuple(codes), segments=[_in(each, codes) for each in segments])


def _in(segment: Segment, pair: Pair) -> Segment:
    changed = {code: date for code, date in segment.changed.items() if code in pair}
    return structs.replace(segment, texts={code: segment.texts[code] for code in pair}, changed=changed)


def file_content(corpus: Corpus, out: Path, has_direction: bool) -> bytes:
    """In the format that the name asks for. Plain text holds the first language alone."""
    extension = out.suffix.lower()
    if extension == ".tmx":
        entries = (Entry(**structs.asdict(segment)) for segment in corpus.segments)
        return as_tmx(entries, corpus.languages, corpus.near_duplicates_kept)
    if extension in _JSON_LINES or not (extension or has_direction):
        return as_json_lines(corpus)
    if extension not in ("", ".txt") and extension in (*DOCUMENTS, *GRIDS, ".corpus"):
        message = f"A corpus cannot be exported as a {out.suffix} file."
        raise InputError(message, "End the name with .tmx or .jsonl, or with .txt for one language's lines.")
    if not has_direction:
        raise InputError(
            f"{out} would be plain text, which holds one language.",
            "Give --split test --pair SOURCE-TARGET, or end the name with .tmx or .jsonl.",
        )
    return as_lines([segment.texts[corpus.languages[0]] for segment in corpus.segments]).encode()
