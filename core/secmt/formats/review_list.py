"""The CSV file of translations that a person should check."""

import csv
import io
from collections.abc import Iterable
from typing import NamedTuple


class ReviewRow(NamedTuple):
    file: str
    line: int
    key: str
    source: str
    translation: str
    faults: str


def review_list(rows: Iterable[ReviewRow]) -> bytes:
    """With a byte-order mark, without which Excel does not read UTF-8."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(ReviewRow._fields)
    table.writerows([_as_text(str(cell)) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    cell = cell.replace("\x04", " | ")  # between a gettext context and its message
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
