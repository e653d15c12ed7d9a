"""Systems grouped for tables, and the cells that several tables share."""

from typing import NamedTuple

from pandas import DataFrame

from secmt.config.plan import SystemId
from secmt.records.results import Results, format_score, system_names
from secmt.records.results.scores import Scale
from secmt.records.results.verdict import shared_metric
from secmt.report.document import Cell, Row, Table
from secmt.scoring.wording import listed

MISSING, UNKNOWN = "–", "unknown"


class Group(NamedTuple):
    """Systems that are ranked together, best first."""

    names: dict[SystemId, str]
    metric: str
    in_verdict: bool
    is_alone: bool
    """Whether the run has no other group, so that titles need not say which this is."""

    @property
    def protocols(self) -> list[str]:
        return sorted({system.protocol for system in self.names})

    @property
    def label(self) -> str:
        return f"{'protocols' if len(self.protocols) > 1 else 'protocol'} {listed(self.protocols)}"

    def title(self, title: str) -> str:
        return title if self.is_alone else f"{title}, {self.label}"

    def table(
        self, name: str, title: str, header: list[str], rows: list[Row], note: str = "", text_columns: int = 1
    ) -> Table:
        name = " ".join([name, *self.protocols])
        return Table(name, self.title(title), header, rows, note, text_columns)


def groups(results: Results) -> list[Group]:
    sides = {side: [entry for entry in results.entries if entry.in_verdict == side] for side in (True, False)}
    return [
        Group(
            system_names(entry.system for entry in entries), shared_metric(entries), side, not sides[not side]
        )
        for side, entries in sides.items()
        if entries
    ]


def percent(share: float) -> str:
    return "0%" if not share else f"{share:.1%}"


def muted(*texts: str) -> Row:
    return [Cell(text, style="muted") for text in texts]


def heat_rows(scores: DataFrame, metric: str, scale: Scale) -> list[Row]:
    """Shaded darker where better, with each column's best in bold."""
    merits = scores.map(scale.merit)
    low, high = merits.to_numpy().min(), merits.to_numpy().max()
    shades = (merits - low) / (high - low or 1)
    is_best = (merits == merits.max()) & (merits > low) & (len(merits) > 1)
    rows: list[Row] = []
    for name in scores.index:
        cells = zip(scores.loc[name], is_best.loc[name], shades.loc[name], strict=True)
        rows.append(
            [name, *(Cell(format_score(metric, x), "", "best" if top else "", y) for x, top, y in cells)]
        )
    return rows
