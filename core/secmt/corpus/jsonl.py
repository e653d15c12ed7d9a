"""The export format: a JSON object a line, with `id, split, origin, licence` and a field per language."""

from functools import cache
from pathlib import Path

import msgspec

from secmt.common.files import write_json_lines
from secmt.common.language_tags import named_language
from secmt.common.languages import language_code
from secmt.corpus.segment import Corpus, Segment
from secmt.errors import InputError
from secmt.formats.decoding import check_file, read_text, split_lines
from secmt.formats.reading import check_count

_OWN_FIELDS = ("id", "split", "origin", "licence")
_IMPORT_HINT = "`secmt corpus import FILE --name NAME` reads other layouts, formats and encodings."


def language_field(language: str) -> str:
    """Indonesian goes by its three-letter code, because `id` is the segment's."""
    return "ind" if language == "id" else language


def write_corpus(corpus: Corpus, path: Path) -> None:
    # A missing language is null, so that every row has the same columns in the same order.
    fields = {language_field(language): language for language in corpus.languages}
    rows = (
        {field: getattr(segment, field) for field in _OWN_FIELDS}
        | {field: segment.texts.get(language) for field, language in fields.items()}
        for segment in corpus.segments
    )
    write_json_lines(path, rows)


def read_corpus(path: Path) -> Corpus:
    """The file as it stands, not cleaned. Rows with no id are numbered from 1."""
    check_file(path)
    content, _ = read_text(path, hint=_IMPORT_HINT)
    check_count(content.count("\n"))
    decoder = msgspec.json.Decoder(dict[str, object])
    layouts: dict[tuple[str, ...], None] = {}
    segments: list[Segment] = []
    for number, line in enumerate(split_lines(content), 1):
        if not line.strip():
            continue
        try:
            row = decoder.decode(line)
            texts = {language: row[field] for language, field in _language_fields(tuple(row)).items()}
            segments.append(_segment(row, texts, len(segments) + 1))
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            message = f"Line {number} of {path} is not a corpus row in JSON Lines: {error}."
            raise InputError(message, _IMPORT_HINT) from error
        layouts[tuple(texts)] = None
    # The fullest row gives the order, since the first row may lack the source language.
    languages = {code: None for layout in sorted(layouts, key=len, reverse=True) for code in layout}
    if len(languages) < 2:
        raise InputError(
            f"{path} needs a field for each of two or more languages, as in "
            f'{{"en": "…", "ru": "…"}}, and has {", ".join(languages) or "none"}.',
            _IMPORT_HINT,
        )
    return Corpus(path.stem, tuple(languages), segments)


@cache
def _language_fields(fields: tuple[str, ...]) -> dict[str, str]:
    """Field by language. Only an export's rare codes count: elsewhere `src` and `url` are no languages."""
    is_export = {"id", "origin", "licence"} <= set(fields)
    found: dict[str, str] = {}
    for field in fields:
        if field.strip().lower() in _OWN_FIELDS:
            continue
        if language := (is_export and language_code(field)) or named_language(field):
            if language in found:
                raise ValueError(f"the fields {found[language]} and {field} are in one language")
            found[language] = field
    return found


def _segment(row: dict[str, object], texts: dict[str, object], number: int) -> Segment:
    own = {field.strip().lower(): value for field, value in row.items() if value not in (None, "")}
    split = str(own.get("split", "train")).strip().lower()
    if split not in ("train", "test"):
        raise ValueError(f"its split is {split!r}, not train or test")
    for language, text in texts.items():
        if not isinstance(text, str | None):
            raise ValueError(f"its text in {language} is not a string")
    return Segment(
        str(own.get("id", number)),
        {language: text for language, text in texts.items() if isinstance(text, str)},
        str(own.get("origin", "")),
        str(own.get("licence", own.get("license", ""))),
        "test" if split == "test" else "train",
    )
