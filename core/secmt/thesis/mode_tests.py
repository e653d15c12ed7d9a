"""A mode's tests, chosen as in the thesis: against the other models, and against the earlier modes."""

from collections.abc import Iterator
from itertools import combinations

from secmt.config.plan import SystemId
from secmt.records.results import ALL, Comparison, format_score
from secmt.records.results.scores import ALPHA
from secmt.report.cells import MISSING, Group, groups
from secmt.report.document import Cell, Row, Table
from secmt.scoring.scored_run import ScoredRun
from secmt.scoring.wording import format_p
from secmt.thesis.counterparts import numbered
from secmt.thesis.published import FACTS, published_rows, thesis_models
from secmt.thesis.u_tests import FEWEST_FOR_NORMALITY

Rivals = list[tuple[SystemId, SystemId]]


def mode_tests(scored: ScoredRun, mode: str) -> Iterator[Table]:
    def marked(table: Table, kind: str) -> Table:
        table.name, number = f"{mode} {table.name}", FACTS["numbers"].get(mode, {}).get(kind)
        return numbered(table, number) if number else table

    def place(system: SystemId) -> tuple[int, str, int]:
        return scored.models.index(system.model), system.protocol, scored.modes.index(system.mode)

    for group in reversed(groups(scored.results)):
        ordered = sorted(group.names, key=place)
        systems = [system for system in ordered if system.mode == mode]
        earlier = [system for system in ordered if system.mode in scored.modes[: scored.modes.index(mode)]]
        rivals = list(combinations(systems, 2))
        rivals += [(a, b) for a in systems for b in earlier if (a.protocol, a.model) == (b.protocol, b.model)]
        if systems and not group.in_verdict:
            yield marked(_normality(scored, group, systems), "normality")
        if rivals:
            tabulate = _paired if group.in_verdict else _u_tests
            yield marked(tabulate(scored, group, rivals), "u_tests")


def _tests(scored: ScoredRun, kind: str) -> dict[tuple[SystemId, SystemId | None], Comparison]:
    comparisons = scored.results.comparisons
    return {(test.a, test.b): test for test in comparisons if (test.test, test.pair) == (kind, ALL)}


def _p(p: float) -> Cell:
    return Cell(format_p(p), style="best" if p <= ALPHA else "")


def _normality(scored: ScoredRun, group: Group, systems: list[SystemId]) -> Table:
    tests, presets = _tests(scored, "normality"), thesis_models(scored.manifest)
    rows: list[Row] = []
    for system in systems:
        preset, test = presets.get(system.model), tests.get((system, None))
        published = FACTS["models"][preset]["normality"].get(system.mode) if preset else None
        found: Row = [f"{test.statistic:.2f}", _p(test.p)] if test else [MISSING, MISSING]
        rows.append([group.names[system], *found, f"{published:.2f}" if published else MISSING])
    note = "On sentence BLEU-S; a p below 0.05 rejects normality. "
    note += f"It needs {FEWEST_FOR_NORMALITY} sentences, not all with the same score."
    header = ["System", "Statistic", "p", "Published statistic"]
    return group.table("normality", "Pearson's test of normality", header, rows, note)


def _paired(scored: ScoredRun, group: Group, rivals: Rivals) -> Table:
    rows: list[Row] = []
    for a, b in rivals:
        lead = scored.results.lead(a, b, group.metric)
        assert lead
        gap = format_score(lead.metric, lead.gap, signed=lead.gap > 0)
        rows.append(
            [group.names[a], group.names[b], gap, lead.interval, format_p(lead.p), _p(lead.corrected_p)]
        )
    header = ["System", "Against", f"Lead in {group.metric}", "95% interval", "p", "Corrected p"]
    note = "In place of the thesis's U tests. comparisons.csv has every pair, direction and metric."
    return group.table("paired tests", "Paired tests", header, rows, note, text_columns=2)


def _u_tests(scored: ScoredRun, group: Group, rivals: Rivals) -> Table:
    cells, sentences = _tests(scored, "mann-whitney-table-cells"), _tests(scored, "mann-whitney-sentences")
    published = {(t.model_a, t.mode_a, t.model_b, t.mode_b): t for t in published_rows("u_tests")}
    presets = thesis_models(scored.manifest)
    rows: list[Row] = []
    for a, b in rivals:
        row: Row = [group.names[a], group.names[b]]
        for test in (cells[a, b], sentences[a, b]):
            row += [f"{test.statistic:.1f}", _p(test.p)]
        theirs = published.get((presets.get(a.model), a.mode, presets.get(b.model), b.mode))
        rows.append([*row, *((f"{theirs.u:.1f}", _p(theirs.p)) if theirs else (MISSING, MISSING))])
    header = ["System", "Against", "U on table cells", "p on cells", "U on sentences", "p on sentences"]
    header += ["Published U", "Published p"]
    note = (
        f"The thesis ran its test on the cells of its score tables, here {cells[rivals[0]].n} "
        "a side: each mean and both ends of its interval. Those are not independent observations, so that p "
        "is no evidence. The test on sentence BLEU-S stands beside it. Neither p is corrected."
    )
    return group.table("u tests", "Mann-Whitney U tests", header, rows, note, text_columns=2)
