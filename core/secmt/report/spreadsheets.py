"""CSV files, whose text a spreadsheet must not run as a formula."""

import csv
import io
import re
from collections.abc import Iterable

from pandas import DataFrame

SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?")


def to_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    if isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell) and not SIGNED_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def frame_to_csv(frame: DataFrame) -> str:
    return frame.map(_inert).to_csv(index=False, lineterminator="\r\n")
