"""Tables of segments, a column for each language."""

from itertools import chain, islice
from pathlib import Path

from secmt.errors import InputError
from secmt.formats.reading import NEEDS_REVIEW, Entry, Reading
from secmt.formats.tables.grids import GRIDS, Grid, delimited_grids
from secmt.formats.tables.header import filled, find_header

MISALIGNED = "more cells than the header"

_ROWS_SEARCHED = 30
_FIELDS = ("origin", "licence", "split", "fuzzy")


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
        raise InputError(
            f"No row of {grid.name} names two languages; one has {[cell[:30] for cell in row[:8]]}.",
            "Head the columns with languages, such as en and ru, or give --map COLUMN=LANGUAGE for each."
            + (" If the cells are split wrongly, give --delimiter." if grid.delimited else ""),
        )


def _read_rows(grid: Grid, header: list[str], columns: dict[str, int], path: Path, reading: Reading) -> None:
    names = [name.strip().lower() for name in header]
    fields = {name: names.index(name) for name in _FIELDS if name in names}
    if unused := [header[i] for i in filled(header) if i not in (*columns.values(), *fields.values())]:
        reading.notes.append(f"Columns of {grid.name} that were not read: {', '.join(unused)}.")
    width = max(len(header), *(column + 1 for column in columns.values()))
    for row in grid.rows:
        if row == header:
            reading.dropped["repeated header"] += 1
        elif grid.delimited and filled(row[width:]):
            reading.dropped[MISALIGNED] += 1
        else:
            row += [""] * (width - len(row))
            own = {name: row[column].strip() for name, column in fields.items()}
            entry = Entry(
                {code: row[column] for code, column in columns.items()}, own.get("origin") or path.name
            )
            entry.licence = own.get("licence", "")
            entry.split = "test" if own.get("split", "").lower() == "test" else "train"
            if own.get("fuzzy", "").lower() in ("true", "yes", "1"):
                reading.dropped[NEEDS_REVIEW] += 1
            else:
                reading.add(entry)
