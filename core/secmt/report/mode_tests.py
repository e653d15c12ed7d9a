"""A mode's tests, chosen as in the thesis: against the other models, and against the earlier modes."""

from collections.abc import Iterator

from secmt.config.plan import SystemId
from secmt.report.cells import MISSING, Group, groups, p_value, signed
from secmt.report.document import Cell, Table
from secmt.scoring.published import facts, published_tests
from secmt.scoring.results import ALL, ALPHA, Comparison
from secmt.scoring.scored_run import ScoredRun
from secmt.scoring.significance import FEWEST_FOR_NORMALITY

Rivals = list[tuple[SystemId, SystemId]]


def mode_tests(scored: ScoredRun, mode: str) -> Iterator[Table]:
    for group in reversed(groups(scored.results)):
        ordered = sorted(
            group.names, key=lambda s: (scored.models.index(s.model), s.protocol, scored.modes.index(s.mode))
        )
        systems = [system for system in ordered if system.mode == mode]
        earlier = [system for system in ordered if system.mode in scored.modes[: scored.modes.index(mode)]]
        rivals = [(a, b) for index, a in enumerate(systems) for b in systems[index + 1 :]]
        rivals += [(a, b) for a in systems for b in earlier if (a.protocol, a.model) == (b.protocol, b.model)]
        if systems and not group.in_verdict:
            yield _numbered(_normality(scored, group, systems), mode, "normality")
        if rivals:
            yield _numbered(
                (_paired if group.in_verdict else _u_tests)(scored, group, rivals), mode, "u_tests"
            )


def _numbered(table: Table, mode: str, kind: str) -> Table:
    table.name = f"{mode} {table.name}"
    if number := facts().numbers.get(mode, {}).get(kind):
        table.name, table.thesis = f"table {number:02} {table.name}", f"Table {number}"
    return table


def _tests(scored: ScoredRun, kind: str) -> dict[tuple[SystemId, SystemId | None], Comparison]:
    return {
        (test.a, test.b): test for test in scored.results.comparisons if (test.test, test.pair) == (kind, ALL)
    }


def _p(p: float) -> Cell:
    return Cell(p_value(p), style="best" * (p <= ALPHA))


def _normality(scored: ScoredRun, group: Group, systems: list[SystemId]) -> Table:
    tests = _tests(scored, "normality")
    rows: list[list[Cell | str]] = []
    for system in systems:
        model = facts().models.get(scored.thesis_models.get(system.model, ""))
        published = model and model.normality.get(system.mode)
        test = tests.get((system, None))
        found: list[Cell | str] = [f"{test.statistic:.2f}", _p(test.p)] if test else [MISSING] * 2
        rows.append([group.names[system], *found, f"{published:.2f}" if published else MISSING])
    return Table(
        name=group.file("normality"),
        title=f"Pearson's test of normality, {group.label}",
        header=["System", "Statistic", "p", "Published statistic"],
        rows=rows,
        note="On sentence BLEU-S; a p below 0.05 rejects normality. "
        f"It needs {FEWEST_FOR_NORMALITY} sentences, not all with the same score.",
    )


def _paired(scored: ScoredRun, group: Group, rivals: Rivals) -> Table:
    rows: list[list[Cell | str]] = []
    for a, b in rivals:
        lead = scored.leads[a, b]
        rows.append(
            [
                group.names[a],
                group.names[b],
                signed(lead.metric, lead.value),
                lead.interval,
                p_value(lead.p),
                _p(lead.corrected_p),
            ]
        )
    return Table(
        name=group.file("paired tests"),
        title=f"Paired tests, {group.label}",
        header=["System", "Against", f"Lead in {group.metric}", "95% interval", "p", "Corrected p"],
        rows=rows,
        text_columns=2,
        wide=True,
        note="In place of the thesis's U tests. comparisons.csv has every pair, direction and metric.",
    )


def _u_tests(scored: ScoredRun, group: Group, rivals: Rivals) -> Table:
    cells, sentences = _tests(scored, "mann-whitney-table-cells"), _tests(scored, "mann-whitney-sentences")
    published = {(t.model_a, t.mode_a, t.model_b, t.mode_b): t for t in published_tests()}
    preset = scored.thesis_models.get
    rows: list[list[Cell | str]] = []
    for a, b in rivals:
        row: list[Cell | str] = [group.names[a], group.names[b]]
        for test in (cells[a, b], sentences[a, b]):
            row += [f"{test.statistic:.1f}", _p(test.p)]
        theirs = published.get((preset(a.model, ""), a.mode, preset(b.model, ""), b.mode))
        rows.append([*row, *((f"{theirs.u:.1f}", _p(theirs.p)) if theirs else (MISSING, MISSING))])
    return Table(
        name=group.file("u tests"),
        title=f"Mann-Whitney U tests, {group.label}",
        header=[
            "System",
            "Against",
            "U on table cells",
            "p on cells",
            "U on sentences",
            "p on sentences",
            "Published U",
            "Published p",
        ],
        rows=rows,
        text_columns=2,
        wide=True,
        note=f"The thesis ran its test on the cells of its score tables, here {cells[rivals[0]].n} "
        "a side: each mean and both ends of its interval. Those are not independent observations, so that p "
        "is no evidence. The test on sentence BLEU-S stands beside it. Neither p is corrected.",
    )
