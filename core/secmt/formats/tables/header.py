"""Finding a table's header, and which of its columns is in which language."""

import re
from pathlib import Path

from secmt.common.language_tags import candidates, named_language
from secmt.common.languages import language_name
from secmt.errors import InputError
from secmt.formats.reading import Reading

_OF_TEXT = r"([ _]?(text|term|segment|sentence|string))?"
_SOURCE = re.compile(rf"(source|src|original|msgid){_OF_TEXT}", re.IGNORECASE)
_TARGET = re.compile(rf"(target|tgt|trg|translat(ion|ed)|msgstr){_OF_TEXT}", re.IGNORECASE)
# Indonesian, Norwegian, Catalan, Telugu and Volapük, but far more often a row's number or the like.
_ROW_LABELS = ("id", "no", "no.", "cat", "tel", "vol")
# Countries whose code is that of a language which they do not speak, and the language that they do.
_COUNTRIES = {"BR": "pt_BR", "EE": "et", "SA": "ar", "SE": "sv", "SI": "sl"}


def filled(row: list[str]) -> list[int]:
    return [column for column, cell in enumerate(row) if cell.strip()]


def find_header(
    top: list[list[str]], path: Path, table: str, reading: Reading
) -> tuple[int, dict[str, int]] | None:
    """The header's place among the top rows (-1 for none), and the column of each language, source first."""
    for index, row in enumerate(top):
        names = {column: row[column].strip() for column in filled(row)}
        languages = _languages(names, top[index + 1 :], reading)
        if columns := _by_side(names, languages, path, reading) or _by_language(
            names, languages, table, reading
        ):
            _refuse_countries(names, columns, table, reading)
            return index, columns
    used = sorted({column for row in top for column in filled(row)})
    numbered = {code: column for column in used if (code := reading.mapped(str(column + 1)))}
    if len(numbered) > 1:
        return -1, numbered
    if len(used) == len(reading.languages) > 1:
        reading.notes.append(f"{table} has no header, so its columns were read in the order of --languages.")
        return -1, dict(zip(reading.languages, used, strict=True))
    return None


def _refuse_countries(names: dict[int, str], columns: dict[str, int], table: str, reading: Reading) -> None:
    for code, column in columns.items():
        name = names[column]
        if name not in _COUNTRIES or code != named_language(name):
            continue
        if not (code in reading.languages or reading.mapped(name, str(column + 1))):
            raise InputError(
                f"Column {name} of {table} could be {language_name(_COUNTRIES[name])} "
                f"or {language_name(code)}.",
                f"Head it {_COUNTRIES[name]} or {name.lower()}.",
            )


def _languages(names: dict[int, str], below: list[list[str]], reading: Reading) -> dict[int, str]:
    """The language of each column whose name gives one."""
    sure, doubtful = {}, {}
    for column, name in names.items():
        chosen = None if name.isdigit() else reading.mapped(name)
        if not (code := named_language(name) if chosen is None else chosen):
            continue
        cells = [row[column].strip() for row in below if column < len(row)]
        if chosen or name.lower() not in _ROW_LABELS or candidates(code, reading.languages):
            sure[column] = code
        elif 2 * sum(bool(re.search(r"[^\W\d] [^\W\d]", cell)) for cell in cells) > len(cells):
            sure[column] = code  # it holds phrases
        elif 2 * sum(bool(re.search(r"[\d_]", cell)) for cell in cells) < len(cells):
            doubtful[column] = code
    if reading.holds_terms:  # single words are the rule there, and a language that no run asks for is unused
        sure |= {column: code for column, code in doubtful.items() if code not in sure.values()}
    has_side = any(side.fullmatch(name) for side in (_SOURCE, _TARGET) for name in names.values())
    return sure if len(sure) > 1 or has_side else dict(sorted((sure | doubtful).items()))


def _by_side(
    names: dict[int, str], languages: dict[int, str], path: Path, reading: Reading
) -> dict[str, int]:
    """For headers such as `source, target` and `source, ru`."""
    source, target = (
        next(
            (column for column, name in names.items() if column not in languages and side.fullmatch(name)),
            None,
        )
        for side in (_SOURCE, _TARGET)
    )
    if len(languages) > 1 or (source is not None) + (target is not None) + len(languages) < 2:
        return {}
    other = next(iter(languages), -1)
    tags = (languages[other] if side is None else None for side in (source, target))
    columns = (other if side is None else side for side in (source, target))
    return dict(zip(reading.sides(path, *tags), columns, strict=True))


def _by_language(
    names: dict[int, str], languages: dict[int, str], table: str, reading: Reading
) -> dict[str, int]:
    if len(set(languages.values())) < 2:
        return {}
    columns: dict[str, int] = {}
    for column in sorted(names, key=lambda column: not _SOURCE.match(names[column])):
        # A column's number settles what its name cannot.
        chosen = reading.mapped(str(column + 1))
        code = languages.get(column) if chosen is None else chosen
        if code and columns.setdefault(code, column) != column:
            raise InputError(
                f"Columns {columns[code] + 1} and {column + 1} of {table} are both in {code}.",
                f"Leave one out, as in --map {column + 1}=",
            )
    return columns
