"""Where each system goes wrong."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from secmt.common.files import read_json
from secmt.common.languages import Pair
from secmt.config.plan import SystemId
from secmt.formats.placeholders import prose
from secmt.prompts.glossary import Glossary
from secmt.records.runs import Translation
from secmt.report.cells import MISSING, Group, groups, muted, percent
from secmt.report.document import Cell, Row, Section, Table
from secmt.report.side_by_side import link_to_faults
from secmt.report.slices import slice_tables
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
        "faults",
        "Faulty outputs",
        ["System", "Any fault", *(kind[0].upper() + kind[1:] for kind in kinds)],
        rows,
        note,
    )


def _terms(scored: ScoredRun, group: Group) -> Iterator[Table]:
    if not (scored.manifest.glossary and scored.run.glossary_path.exists()):
        return
    glossary = read_json(scored.run.glossary_path, Glossary)
    checkers = {pair: glossary.checker(Pair.parse(pair)) for pair in scored.pairs}

    @cache
    def honoured(pair: str, source: str, text: str) -> list[bool]:
        return [use.kept for use in checkers[pair].uses(prose(source), text)]

    def shares(rows: list[Translation], field: str) -> list[str]:
        uses = [
            (row.pair, kept) for row in rows for kept in honoured(row.pair, row.source, getattr(row, field))
        ]
        frame = pd.DataFrame(uses, columns=["pair", "kept"]).astype({"kept": float})
        columns = [*frame.groupby("pair")["kept"].mean().reindex(scored.pairs), frame["kept"].mean()]
        return [*(MISSING if np.isnan(share) else percent(share) for share in columns), f"{len(uses):,}"]

    outputs = {name: scored.outputs[system].rows for system, name in group.names.items()}
    rows: list[Row] = [[name, *shares(translations, "translation")] for name, translations in outputs.items()]
    rows.append(muted("the references", *shares(next(iter(outputs.values())), "reference")))
    note = "A term in the source is honoured if the output has one of its translations, in any inflection."
    header = ["System", *scored.pairs, "all", "Terms"]
    yield group.table("glossary", "Glossary terms honoured", header, rows, note)
