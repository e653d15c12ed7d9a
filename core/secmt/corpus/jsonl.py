"""The export format: a JSON object a line, with `id, split, origin, licence` and a field per language."""

from pathlib import Path
from typing import Any

import msgspec

from secmt.common.files import write_file
from secmt.common.language_tags import named_language
from secmt.common.languages import language_code
from secmt.corpus.segment import Corpus, Segment
from secmt.errors import InputError
from secmt.formats.decoding import check_file, read_text
from secmt.formats.reading import check_count
from secmt.formats.reading_trust import utc_date

_OWN_FIELDS = ("id", "split", "origin", "licence")
_OPTIONAL_FIELDS = {"context": "", "changed": {}, "uses": 1, "correction": False}
_IMPORT_HINT = "`secmt corpus import FILE --name NAME` reads other layouts, formats and encodings."


def language_field(language: str) -> str:
    """Indonesian goes by its three-letter code, because `id` is the segment's."""
    return "ind" if language == "id" else language


def write_corpus(corpus: Corpus, path: Path) -> None:
    write_file(path, as_json_lines(corpus))


def as_json_lines(corpus: Corpus) -> bytes:
    """Every row has the same fields in the same order, so a missing language is null."""
    used = [
        field
        for field, default in _OPTIONAL_FIELDS.items()
        if any(getattr(segment, field) != default for segment in corpus.segments)
    ]
    names = [*_OWN_FIELDS, *map(language_field, corpus.languages), *used]
    rows = (
        (
            s.id,
            s.split,
            s.origin,
            s.licence,
            *map(s.texts.get, corpus.languages),
            *(getattr(s, f) for f in used),
        )
        for s in corpus.segments
    )
    return msgspec.json.Encoder().encode_lines(dict(zip(names, row, strict=True)) for row in rows)


def read_corpus(path: Path) -> Corpus:
    """The file as it stands, not cleaned. Rows with no id are numbered from 1."""
    check_file(path)
    content, _ = read_text(path, hint=_IMPORT_HINT)
    check_count(content.count("\n"))
    decoder = msgspec.json.Decoder(dict[str, object])
    layouts: dict[tuple[str, ...], _Layout] = {}
    segments: list[Segment] = []
    for number, line in enumerate(content.encode().splitlines(), 1):
        if not line.strip():
            continue
        try:
            row = decoder.decode(line)
            if (fields := tuple(row)) not in layouts:
                layouts[fields] = _Layout(fields)
            segments.append(layouts[fields].segment(row, len(segments) + 1))
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            message = f"Line {number} of {path} is not a corpus row in JSON Lines: {error}."
            raise InputError(message, _IMPORT_HINT) from error
    # The fullest row gives the order, since the first row may lack the source language.
    by_size = sorted((layout.languages for layout in layouts.values()), key=len, reverse=True)
    languages = {code: None for codes in by_size for code in codes}
    if len(languages) < 2:
        raise InputError(
            f"{path} needs a field for each of two or more languages, as in "
            f'{{"en": "…", "ru": "…"}}, and has {", ".join(languages) or "none"}.',
            _IMPORT_HINT,
        )
    return Corpus(path.stem, tuple(languages), segments)


class _Layout:
    """What each of a row's fields holds. Most files have one layout, so it is worked out once."""

    def __init__(self, fields: tuple[str, ...]) -> None:
        names = {field.strip().lower(): field for field in fields}
        self._own = [names.get(name, "") for name in ("id", "split", "origin")]
        self._own.append(names.get("licence") or names.get("license", ""))
        self._optional = {name: names[name] for name in _OPTIONAL_FIELDS if name in names}
        # Only an export's rare codes count: elsewhere `src` and `url` are no languages.
        is_export = {"id", "origin", "licence"} <= set(fields)
        self.languages: dict[str, str] = {}
        for field in fields:
            if field.strip().lower() in (*_OWN_FIELDS, *_OPTIONAL_FIELDS):
                continue
            if language := (is_export and language_code(field)) or named_language(field):
                if language in self.languages:
                    raise ValueError(f"the fields {self.languages[language]} and {field} are in one language")
                self.languages[language] = field

    def segment(self, row: dict[str, Any], number: int) -> Segment:
        texts = {}
        for language, field in self.languages.items():
            if isinstance(text := row[field], str):
                texts[language] = text
            elif text is not None:
                raise ValueError(f"its text in {language} is not a string")
        identity, given_split, origin, licence = map(row.get, self._own)
        split: Any = str(given_split or "train").strip().lower()
        if split not in ("train", "test", "lookup"):
            raise ValueError(f"its split is {split!r}, not train or test")
        # Another program's field of the same name may hold anything.
        optional = {
            name: row[field]
            for name, field in self._optional.items()
            if type(row[field]) is type(_OPTIONAL_FIELDS[name])
        }
        if optional.get("changed"):
            optional["changed"] = {code: utc_date(str(date)) for code, date in optional["changed"].items()}
        identity = number if identity in (None, "") else identity
        return Segment(str(identity), texts, str(origin or ""), str(licence or ""), split, **optional)
