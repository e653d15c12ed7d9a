"""CSV, TSV, XLSX, JSON Lines and Parquet as rows of text, whatever their cells look like."""

import csv
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from secmt.errors import InputError
from secmt.formats.decoding import MAX_BYTES, check_size, split_lines
from secmt.formats.reading import BAD_CHARACTER, Reading, check_count

_SAMPLE_CHARACTERS = 20_000


class Grid(NamedTuple):
    name: str
    rows: Iterable[list[str]]
    delimited: bool = False
    """Whether a stray delimiter can have shifted a row's cells."""


def delimited_grids(path: Path, reading: Reading) -> Iterator[Grid]:
    text = reading.text(path)
    delimiter = {"tab": "\t", "\\t": "\t"}.get(reading.delimiter or "", reading.delimiter)
    delimiter = delimiter or ("\t" if path.suffix.lower() != ".csv" and "\t" in text else _sniff(text))
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"{delimiter!r} cannot be a delimiter.", "Give --delimiter one character, or tab.")
    csv.field_size_limit(MAX_BYTES)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    rows: list[list[str]] = []
    line = 1
    try:
        for row in reader:
            rows.append(row)
            line = reader.line_num + 1
    except csv.Error as error:
        if delimiter != "\t":
            raise InputError(
                f"The row at line {line} of {path} has a quotation mark out of place: {error}.",
                f'Write it as "" inside a quoted cell, or give --delimiter if {delimiter!r} is wrong.',
            ) from error
        rows = []
    # Tab-separated corpora are often written with no quoting, and their quotation marks are text.
    if delimiter == "\t" and len(rows) < len(plain := split_lines(text)):
        every_line_is_a_row = len({line.count("\t") for line in plain if line.strip()}) == 1
        if not rows or every_line_is_a_row:
            rows = [line.rstrip("\r\n").split("\t") for line in plain]
    yield Grid(str(path), rows, delimited=True)


def _sniff(text: str) -> str:
    from clevercsv import Detector

    # The detector also scores cells by type, and knows no type for prose; it is shown the shape alone.
    shape = re.sub(r'(?:[^,;\t|"\r\n]|[,;] (?=\w+ ))+', "x", text[:_SAMPLE_CHARACTERS])
    dialect = Detector().detect(shape, delimiters=",;\t|") if shape else None
    return str((dialect and dialect.delimiter) or ",")


def workbook_grids(path: Path, reading: Reading) -> Iterator[Grid]:
    import openpyxl

    with path.open("rb") as file, _unreadable(path, "an XLSX workbook"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and other parts that are not read
        check_size(path, sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        if reading.sheet and reading.sheet not in (titles := [sheet.title for sheet in sheets]):
            raise InputError(f"{path} has no sheet {reading.sheet!r}.", f"Give --sheet one of {titles}.")
        for sheet in sheets:
            if sheet.title == reading.sheet or (not reading.sheet and sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # some tools state a wrong size
                yield Grid(f"sheet {sheet.title!r} of {path}", _sheet_rows(sheet, path))
            elif not reading.sheet:
                reading.notes.append(f"Left out the hidden sheet {sheet.title!r} of {path}.")


def _sheet_rows(sheet: Any, path: Path) -> Iterator[list[str]]:
    from openpyxl.utils.escape import unescape

    with _unreadable(path, "an XLSX workbook"):
        for row in sheet.iter_rows():
            yield ["" if cell.data_type == "e" else unescape(_shown(cell)) for cell in row]


def _shown(cell: Any) -> str:
    """A spreadsheet turns a typed 007 or TRUE into a value; this is the text again."""
    if isinstance(cell.value, bool):
        return str(cell.value).upper()
    if isinstance(cell.value, int) and re.fullmatch("0+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return _text(cell.value)


def json_lines_grids(path: Path, reading: Reading) -> Iterator[Grid]:
    decoder = msgspec.json.Decoder(dict[str, object])
    records = []
    for number, line in enumerate(split_lines(reading.text(path)), 1):
        try:
            records += [_flat(decoder.decode(line))] if line.strip() else []
        except (msgspec.DecodeError, RecursionError) as error:
            if "surrogate" in str(error):  # half of an emoji, where a program cut a text short
                reading.dropped[BAD_CHARACTER] += 1
                continue
            raise InputError(
                f"Line {number} of {path} is not a JSON object: {error}.",
                'Write one object a line, as in {"en": "…", "ru": "…"}.',
            ) from error
    names = {name: None for record in [max(records, key=len, default={}), *records] for name in record}
    yield Grid(str(path), _record_rows(records, list(names)))


def parquet_grids(path: Path, reading: Reading) -> Iterator[Grid]:
    yield Grid(str(path), _parquet_rows(path))


def _parquet_rows(path: Path) -> Iterator[list[str]]:
    from pyarrow import parquet

    with _unreadable(path, "a Parquet file"), parquet.ParquetFile(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_size(path, sum(group.total_byte_size for group in groups))
        check_count(file.metadata.num_rows)
        records = (_flat(row) for batch in file.iter_batches(256) for row in batch.to_pylist())
        yield from _record_rows(records, file.schema_arrow.empty_table().flatten().column_names)


def _flat(record: dict[str, object]) -> dict[str, object]:
    """Data sets on the Hub nest their texts, as in `{"translation": {"en": ...}}`."""
    flat: dict[str, object] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{inner}": text for inner, text in value.items()}
        else:
            flat[name] = value
    return flat


def _record_rows(records: Iterable[dict[str, object]], names: list[str]) -> Iterator[list[str]]:
    yield names
    for record in records:
        yield [_text(record.get(name)) for name in names]


def _text(value: object) -> str:
    return "" if value is None or isinstance(value, list | dict) or value != value else str(value)


@contextmanager
def _unreadable(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, SyntaxError, ValueError, KeyError, OSError) as error:
        cause = str(error.__cause__ or error).splitlines()[0]
        raise InputError(f"{path} cannot be read as {kind}: {cause}.", "Save it again.") from error


GRIDS = {
    ".csv": delimited_grids,
    ".tsv": delimited_grids,
    ".xlsx": workbook_grids,
    ".xlsm": workbook_grids,
    ".jsonl": json_lines_grids,
    ".ndjson": json_lines_grids,
    ".parquet": parquet_grids,
}
