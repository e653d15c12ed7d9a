"""Where each system goes wrong."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd

from secmt.config.plan import SystemId
from secmt.prompts.glossary import contains_term
from secmt.records.runs import Translation
from secmt.report.cells import MISSING, Group, groups, heat_rows, muted, percent
from secmt.report.document import Cell, Row, Section, Table
from secmt.report.privacy import without_paths
from secmt.scoring.formulas import count_words
from secmt.scoring.outputs import target_language
from secmt.scoring.scored_run import ScoredRun

MOST_PUBLISHERS = 8
LENGTH_STARTS = (0, 10, 20, 40)
MATCH_STARTS = (0, 50, 70, 85)
USUAL_FAULTS = ("empty", "cut off", "copy of the source", "wrong script")
"""These have a column even where no output has them."""

Faults = dict[SystemId, list[list[str]]]
"""The kinds in each of a system's rows."""


def diagnosis_section(scored: ScoredRun, faults: Faults) -> Section:
    all_groups, rows = groups(scored.results), next(iter(scored.outputs.values())).rows
    tables = [_faults(group, faults) for group in all_groups]
    tables += [table for group in all_groups for table in _terms(scored, group)]
    lengths = [count_words(row.source, row.pair.partition("-")[0]) for row in rows]
    match = "A match is the source's similarity to the nearest training segment."
    slices = {
        "publisher": (_publishers(rows), ""),
        "sentence length": (_bands(lengths, LENGTH_STARTS, " words"), "Length is that of the source."),
        "match band": (_bands([row.match for row in rows], MATCH_STARTS, "%"), match),
    }
    for aspect, (parts, note) in slices.items():
        tables += [_sliced(scored, group, aspect, parts, note) for group in all_groups]
    introduction = "Plain faults first, then where the scores come from. A column of few sentences is noisy."
    return Section("Diagnosis", introduction, [*tables])


def _faults(group: Group, faults: Faults) -> Table:
    found = {name: pd.Series(faults[system]).explode().value_counts() for system, name in group.names.items()}
    counts = pd.DataFrame(found)
    kinds = list(dict.fromkeys([*USUAL_FAULTS, *counts.index]))
    shares = counts.reindex(kinds).fillna(0) / len(next(iter(faults.values())))
    rows: list[Row] = [
        [
            name,
            *(Cell(percent(share), "", "fault" if share else "muted", share**0.5) for share in shares[name]),
        ]
        for name in found
    ]
    note = "Cut off: the output reached its token budget. One output may have several faults."
    return group.table("faults", "Faulty outputs", ["System", *map(str.capitalize, kinds)], rows, note)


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


def _publishers(rows: list[Translation]) -> pd.Categorical:
    origins = pd.Series([without_paths(row.origin) or "unnamed" for row in rows])
    counts = origins.value_counts()
    shown = sorted(counts.index if len(counts) <= MOST_PUBLISHERS else counts.index[: MOST_PUBLISHERS - 1])
    others = f"{len(counts) - len(shown)} others"
    return pd.Categorical(origins.where(origins.isin(shown), others), list(dict.fromkeys([*shown, others])))


def _bands(values: list[int] | list[float], starts: tuple[int, ...], unit: str) -> pd.Categorical:
    names = [f"{low}–{high - 1}{unit}" for low, high in pairwise(starts)] + [f"{starts[-1]}{unit} or more"]
    return pd.Categorical(pd.cut(values, [*starts, np.inf], right=False, labels=names))


def _sliced(scored: ScoredRun, group: Group, aspect: str, parts: pd.Categorical, note: str) -> Table:
    masks = {part: np.asarray(parts == part) for part in parts.remove_unused_categories().categories}
    metric, outputs = scored.metrics[group.metric], [scored.outputs[system] for system in group.names]
    scores = {part: [each.score(metric, mask) for each in outputs] for part, mask in masks.items()}
    rows = heat_rows(pd.DataFrame(scores, list(group.names.values())), group.metric)
    rows.append(muted("sentences", *(f"{mask.sum():,}" for mask in masks.values())))
    return group.table(f"by {aspect}", f"{group.metric} by {aspect}", ["System", *masks], rows, note)
