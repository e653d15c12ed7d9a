"""Systems grouped for tables, and the cells that several tables share."""

from typing import NamedTuple

from pandas import DataFrame

from secmt.config.plan import SystemId
from secmt.records.results import Results, format_score, shared_metric, system_names
from secmt.report.document import Cell, Row, Table
from secmt.scoring.wording import listed

MISSING = "–"


class Group(NamedTuple):
    """Systems that are ranked together, best first."""

    names: dict[SystemId, str]
    metric: str
    in_verdict: bool

    @property
    def protocols(self) -> list[str]:
        return sorted({system.protocol for system in self.names})

    @property
    def label(self) -> str:
        return f"{'protocols' if len(self.protocols) > 1 else 'protocol'} {listed(self.protocols)}"

    def table(
        self, name: str, title: str, header: list[str], rows: list[Row], note: str = "", text_columns: int = 1
    ) -> Table:
        name = " ".join([name, *self.protocols])
        return Table(name, f"{title}, {self.label}", header, rows, note, text_columns)


def groups(results: Results) -> list[Group]:
    sides = {side: [entry for entry in results.entries if entry.in_verdict == side] for side in (True, False)}
    return [
        Group(system_names(entry.system for entry in entries), shared_metric(entries), side)
        for side, entries in sides.items()
        if entries
    ]


def percent(share: float) -> str:
    return "0%" if not share else f"{share:.1%}"


def muted(*texts: str) -> Row:
    return [Cell(text, style="muted") for text in texts]


def heat_rows(scores: DataFrame, metric: str) -> list[Row]:
    """Shaded by value, with each column's highest in bold."""
    low, high = scores.to_numpy().min(), scores.to_numpy().max()
    shades = (scores - low) / (high - low or 1)
    is_best = (scores == scores.max()) & (scores > low) & (len(scores) > 1)
    rows: list[Row] = []
    for name in scores.index:
        cells = zip(scores.loc[name], is_best.loc[name], shades.loc[name], strict=True)
        rows.append(
            [name, *(Cell(format_score(metric, x), "", "best" if top else "", y) for x, top, y in cells)]
        )
    return rows
