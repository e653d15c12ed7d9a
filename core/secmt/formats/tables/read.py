"""Tables of segments, a column for each language."""

from itertools import chain, islice
from pathlib import Path

from secmt.formats.reading import NotAMemoryError, Reading
from secmt.formats.tables.fields import Fields
from secmt.formats.tables.grids import GRIDS, Grid, delimited_grids
from secmt.formats.tables.header import filled, find_header

MISALIGNED = "more cells than the header"

_ROWS_SEARCHED = 30


def read_table(path: Path, reading: Reading) -> None:
    """Read every sheet that has a header; the others are noted, unless there are no others."""
    headerless, found = [], False
    for grid in GRIDS.get(path.suffix.lower(), delimited_grids)(path, reading):
        rows = (row for row in grid.rows if any(map(str.strip, row)))
        top = list(islice(rows, _ROWS_SEARCHED))
        if layout := find_header(top, path, grid.name, reading):
            found = True
            header, columns = layout
            if above := sum(len(filled(row)) > 1 for row in top[: max(header, 0)]):
                reading.dropped["above the header"] += above
            names = top[header] if header >= 0 else [""] * len(top[0])
            _read_rows(grid._replace(rows=chain(top[header + 1 :], rows)), names, columns, path, reading)
        elif top:
            headerless.append((grid, max(top[:5], key=lambda row: len(filled(row)))))
    if found:
        reading.notes += [f"Left out {grid.name}: no header names two languages." for grid, _ in headerless]
    elif headerless:
        grid, row = headerless[0]
        raise NotAMemoryError(
            f"No row of {grid.name} names two languages; one has {[cell[:30] for cell in row[:8]]}.",
            "Head the columns with languages, such as en and ru, or give --map COLUMN=LANGUAGE for each."
            + (" If the cells are split wrongly, give --delimiter." if grid.delimited else ""),
        )


def _read_rows(grid: Grid, header: list[str], columns: dict[str, int], path: Path, reading: Reading) -> None:
    fields = Fields(header, columns, path.name)
    if unused := [header[column] for column in filled(header) if column not in fields.used]:
        reading.notes.append(f"Columns of {grid.name} that were not read: {', '.join(unused)}.")
    width = max(len(header), *(column + 1 for column in columns.values()))
    for row in grid.rows:
        if row == header:
            reading.dropped["repeated header"] += 1
        elif grid.delimited and filled(row[width:]):
            reading.dropped[MISALIGNED] += 1
        else:
            row += [""] * (width - len(row))
            reading.add(fields.entry(row), fields.statuses(row))
    if date := fields.read_local_dates():
        reading.notes.append(
            f"Dates such as {date[:30]!r} in {grid.name} were not used: write them as in 2026-01-31."
        )
