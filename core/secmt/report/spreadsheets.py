"""CSV files, whose text a spreadsheet must not run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from msgspec import structs

from secmt.scoring.results import Results

SYSTEM_FIELDS = ("protocol", "model", "mode")
SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?")


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    if isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell) and not SIGNED_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def scores_csv(results: Results) -> str:
    fields = ("pair", "metric", "score", "low", "high", "n")
    # Not by rank: time settles its ties, and equal runs should give equal files.
    systems = list(dict.fromkeys(score.system for score in results.scores))
    scores = sorted(results.scores, key=lambda score: systems.index(score.system))
    rows = [(*structs.astuple(s.system), *(getattr(s, field) for field in fields)) for s in scores]
    return to_csv([(*SYSTEM_FIELDS, *fields), *rows])


def comparisons_csv(results: Results) -> str:
    fields = ("pair", "metric", "test", "statistic", "p", "corrected_p", "difference", "low", "high", "n")
    rows = [
        (
            *structs.astuple(c.a),
            *(structs.astuple(c.b) if c.b else ("", "", "")),
            *(getattr(c, field) for field in fields),
        )
        for c in results.comparisons
    ]
    return to_csv([(*(f"{field}_{side}" for side in "ab" for field in SYSTEM_FIELDS), *fields), *rows])
