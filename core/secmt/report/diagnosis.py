"""Where each system goes wrong."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from secmt.config.plan import SystemId
from secmt.prompts.glossary import contains_term
from secmt.records.runs import Translation
from secmt.report.cells import MISSING, Group, groups, muted, percent
from secmt.report.document import Cell, Row, Section, Table
from secmt.report.side_by_side import link_to_faults
from secmt.report.slices import slice_tables
from secmt.scoring.outputs import target_language
from secmt.scoring.scored_run import ScoredRun

USUAL_FAULTS = ("empty", "cut off", "copy of the source", "placeholders differ")
"""These have a column even where no output has them."""


def diagnosis_section(scored: ScoredRun) -> Section:
    tables = [_faults(scored, group) for group in groups(scored.results)]
    tables += [table for group in groups(scored.results) for table in _terms(scored, group)]
    introduction = "Plain faults first, then where the scores come from. A column of few sentences is noisy."
    return Section("Diagnosis", introduction, [*tables, *slice_tables(scored)])


def _faults(scored: ScoredRun, group: Group) -> Table:
    counts = {
        system: Counter(kind for row in scored.faults[system] for kind in row) for system in group.names
    }
    commonest_first = [kind for kind, _ in sum(counts.values(), Counter[str]()).most_common()]
    kinds = list(dict.fromkeys([*USUAL_FAULTS, *commonest_first]))

    def cell(system: SystemId, kind: str, count: int) -> Cell:
        if not count:
            return Cell("0", style="muted")
        share, link = count / len(scored.faults[system]), link_to_faults(scored.results, system, kind)
        return Cell(str(count), f"({percent(share)})", "fault", share**0.5, link)

    rows: list[Row] = []
    for system, name in group.names.items():
        flagged = cell(system, "any", sum(map(bool, scored.faults[system])))
        rows.append([name, flagged, *(cell(system, kind, counts[system][kind]) for kind in kinds)])
    note = "Cut off: the output reached its token budget. One output may have several faults."
    return group.table(
        "faults", "Faulty outputs", ["System", "Any fault", *map(str.capitalize, kinds)], rows, note
    )


def _terms(scored: ScoredRun, group: Group) -> Iterator[Table]:
    honours = cache(contains_term)

    def shares(rows: list[Translation], field: str) -> list[str]:
        uses = [(row.pair, getattr(row, field), term) for row in rows for _, term in row.terms]
        kept = pd.Series(
            [honours(text, term, target_language(pair)) for pair, text, term in uses], dtype=float
        )
        columns = [
            *kept.groupby(np.array([use[0] for use in uses])).mean().reindex(scored.pairs),
            kept.mean(),
        ]
        return [*(MISSING if np.isnan(share) else percent(share) for share in columns), f"{len(uses):,}"]

    outputs = {name: scored.outputs[system].rows for system, name in group.names.items()}
    if with_terms := [rows for rows in outputs.values() if any(row.terms for row in rows)]:
        rows: list[Row] = [[name, *shares(rows, "translation")] for name, rows in outputs.items()]
        rows.append(muted("the references", *shares(with_terms[0], "reference")))
        note = "A term in the source is honoured if the output has its translation, in any inflection."
        header = ["System", *scored.pairs, "all", "Terms"]
        yield group.table("glossary", "Glossary terms honoured", header, rows, note)
