"""Systems grouped for tables, and the cells that several tables share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from secmt.config.plan import SystemId
from secmt.report.document import Cell
from secmt.scoring.results import PUBLISHED, Results, Score, format_score, shared_metric, system_names
from secmt.scoring.verdict import listed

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
        return f"protocol{'s' * (len(self.protocols) > 1)} {listed(self.protocols)}"

    def file(self, name: str) -> str:
        return " ".join([name, *self.protocols])


def groups(results: Results) -> list[Group]:
    sides = {side: [entry for entry in results.entries if entry.in_verdict == side] for side in (True, False)}
    return [
        Group(system_names(entry.system for entry in entries), shared_metric(entries), side)
        for side, entries in sides.items()
        if entries
    ]


def with_interval(score: Score | None) -> Cell:
    """A mean and its half-width, as the thesis prints them."""
    if score is None or score.half_width is None:
        return Cell(str(score or MISSING))
    published = score.system.protocol == PUBLISHED
    return Cell(
        str(score),
        f"± {score.half_width:.2f}" if published else f"± {format_score(score.metric, score.half_width)}",
    )


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def signed(metric: str, value: float) -> str:
    return "+" * (value > 0) + format_score(metric, value)


def percent(share: float) -> str:
    return "0%" if not share else f"{share:.1%}"


def heat_rows(
    names: Sequence[str], values: Sequence[Sequence[float]], show: Callable[[float], str]
) -> list[list[Cell | str]]:
    """Shaded by value, with each column's highest in bold."""
    highest = [max(column) for column in zip(*values, strict=True)]
    low, high = min(map(min, values)), max(highest)
    return [
        [
            name,
            *(
                Cell(
                    show(value),
                    style="best" * (value == best > low and len(names) > 1),
                    shade=(value - low) / (high - low or 1),
                )
                for value, best in zip(row, highest, strict=True)
            ),
        ]
        for name, row in zip(names, values, strict=True)
    ]
