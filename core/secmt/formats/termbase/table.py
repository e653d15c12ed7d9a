"""Glossaries in a table: a column for each language, or OmegaT's source, target and comment."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from secmt.common.language_tags import named_language
from secmt.errors import InputError
from secmt.formats.reading import Reading
from secmt.formats.tables.grids import GRIDS, Grid, delimited_grids
from secmt.formats.tables.header import filled, find_header
from secmt.formats.termbase.terms import SIDES, Terms, is_banned, is_preferred

TAB_SEPARATED = (".txt", ".utf8", ".tab", ".tsv")

_ROWS_SEARCHED = 30
_STATUS = re.compile(r"(?:term ?|administrative ?)?(?:status|usage)|flags?|(forbidden)", re.IGNORECASE)
_YES, _NO = ("true", "yes", "y", "x", "1"), ("false", "no", "n", "0", "")


class StatusColumn(NamedTuple):
    column: int
    language: str
    """Empty if its heading names none."""
    is_headed_forbidden: bool


def read_term_table(path: Path) -> Terms:
    terms, reading = Terms(), Reading(holds_terms=True)
    for grid in GRIDS.get(path.suffix.lower(), delimited_grids)(path, reading):
        rows = [row for row in grid.rows if filled(row)]
        is_omegat = bool(rows) and rows[0][0].startswith("# Glossary in tab-separated format")
        if not is_omegat and (layout := find_header(rows[:_ROWS_SEARCHED], path, grid.name, reading)):
            header, columns = layout
            _add_rows(terms, grid, rows[header], rows[header + 1 :], columns)
        elif path.suffix.lower() in TAB_SEPARATED:
            for row in rows:
                if not row[0].startswith("# "):
                    terms.add(dict(zip(SIDES, row, strict=False)))
    return terms


def _add_rows(
    terms: Terms, grid: Grid, header: list[str], rows: list[list[str]], columns: dict[str, int]
) -> None:
    if grid.delimited and (count := sum(bool(filled(row[len(header) :])) for row in rows)):
        raise InputError(
            f"{count} rows of {grid.name} have more cells than the header.",
            "Put quotation marks around such terms.",
        )
    status_columns = list(_status_columns(header, columns))
    rows = [row + [""] * (len(header) - len(row)) for row in rows if row != header]
    # Of a term's translations, the first is the one to offer.
    rows.sort(key=lambda row: not any(is_preferred(row[status.column]) for status in status_columns))
    for row in rows:
        texts = {code: row[column] for code, column in columns.items()}
        for status in status_columns:
            _apply_status(terms, texts, status, row[status.column].strip())
        terms.add(texts)


def _status_columns(header: list[str], columns: dict[str, int]) -> Iterator[StatusColumn]:
    for column, name in enumerate(header):
        if column not in columns.values() and (found := _STATUS.search(name)):
            rest = name.replace(found[0], "").strip(" ._()")
            if (language := named_language(rest) if rest else "") is not None:  # not "Usage example"
                yield StatusColumn(column, language, is_headed_forbidden=bool(found[1]))


def _apply_status(terms: Terms, texts: dict[str, str], status: StatusColumn, cell: str) -> None:
    """Take what is forbidden out of a row's `texts`."""
    source, *targets = texts
    # A status that names no language is about the translations, or about the row's only term.
    codes = [status.language] if status.language else [code for code in targets if texts[code].strip()]
    if is_banned(cell) or (status.is_headed_forbidden and cell.lower() in _YES):
        for code in codes or [source]:
            terms.forbid(code, texts.get(code, ""), texts)
        texts.update(dict.fromkeys(codes, ""))
    elif status.is_headed_forbidden and cell.lower() not in _NO:  # It lists the words to avoid.
        for code, term in product(codes or targets, re.split("[;|]", cell)):
            terms.forbid(code, term, texts)
