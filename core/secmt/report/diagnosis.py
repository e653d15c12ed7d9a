"""Where each system goes wrong."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise

import numpy as np

from secmt.config.plan import SystemId
from secmt.prompts.glossary import contains_term
from secmt.records.runs import Translation
from secmt.report.cells import MISSING, Group, groups, heat_rows, percent
from secmt.report.document import Cell, Section, Table
from secmt.report.privacy import without_paths
from secmt.scoring.faults import FAULTS
from secmt.scoring.metrics import count_words
from secmt.scoring.results import format_score
from secmt.scoring.scored_run import ScoredRun
from secmt.scoring.sheet import target_language

MOST_PUBLISHERS = 8
LENGTH_STARTS = (0, 10, 20, 40)
MATCH_STARTS = (0, 50, 70, 85)

Faults = dict[SystemId, list[list[str]]]
"""For each of a system's rows."""


def diagnosis_section(scored: ScoredRun, faults: Faults) -> Section:
    all_groups, rows = groups(scored.results), next(iter(scored.sheets.values())).rows
    tables = [_faults(group, faults) for group in all_groups]
    tables += [table for group in all_groups for table in _terms(scored, group)]
    lengths = [count_words(row.source, row.pair.partition("-")[0]) for row in rows]
    slices = {
        "publisher": (_publishers(rows), ""),
        "sentence length": (_bands(lengths, LENGTH_STARTS, " words"), "Length is that of the source."),
        "match band": (
            _bands([row.match for row in rows], MATCH_STARTS, "%"),
            "A match is the source's similarity to the nearest training segment.",
        ),
    }
    for aspect, (parts, note) in slices.items():
        tables += [_sliced(scored, group, aspect, parts, note) for group in all_groups]
    introduction = "Plain faults first, then where the scores come from. A column of few sentences is noisy."
    return Section("Diagnosis", introduction, [*tables])


def _faults(group: Group, faults: Faults) -> Table:
    counts = {system: Counter(fault for row in faults[system] for fault in row) for system in group.names}
    kinds = [
        fault for fault in FAULTS if fault != "prompt too long" or any(c[fault] for c in counts.values())
    ]
    rows: list[list[Cell | str]] = []
    for system, name in group.names.items():
        shares = [counts[system][fault] / len(faults[system]) for fault in kinds]
        rows.append(
            [
                name,
                *(
                    Cell(percent(share), style="fault" if share else "muted", shade=share**0.5)
                    for share in shares
                ),
            ]
        )
    return Table(
        name=group.file("faults"),
        title=f"Faulty outputs, {group.label}",
        header=["System", *(fault.capitalize() for fault in kinds)],
        rows=rows,
        note="Cut off: the output reached its token budget. One output may have several faults.",
    )


def _terms(scored: ScoredRun, group: Group) -> Iterator[Table]:
    honours = cache(contains_term)

    def shares(rows: list[Translation], field: str) -> list[str]:
        found = [
            (row.pair, honours(getattr(row, field), term, target_language(row.pair)))
            for row in rows
            for _, term in row.terms
        ]
        columns = [
            [kept for pair, kept in found if column in (pair, None)] for column in (*scored.pairs, None)
        ]
        return [*(percent(sum(kept) / len(kept)) if kept else MISSING for kept in columns), f"{len(found):,}"]

    sheets = [scored.sheets[system] for system in group.names]
    if with_terms := [sheet for sheet in sheets if any(row.terms for row in sheet.rows)]:
        rows: list[list[Cell | str]] = [
            [group.names[sheet.system], *shares(sheet.rows, "translation")] for sheet in sheets
        ]
        rows.append(
            [
                Cell(text, style="muted")
                for text in ("the references", *shares(with_terms[0].rows, "reference"))
            ]
        )
        yield Table(
            name=group.file("glossary"),
            title=f"Glossary terms honoured, {group.label}",
            header=["System", *scored.pairs, "all", "Terms"],
            rows=rows,
            note="A term in the source is honoured if the output has its translation, in any inflection.",
            wide=len(scored.pairs) > 4,
        )


def _publishers(rows: list[Translation]) -> dict[str, list[bool]]:
    origins = [without_paths(row.origin) or "unnamed" for row in rows]
    counts = Counter(origins)
    shown = sorted(
        origin for origin, _ in counts.most_common(MOST_PUBLISHERS - (len(counts) > MOST_PUBLISHERS))
    )
    parts = {name: [origin == name for origin in origins] for name in shown}
    return parts | {f"{len(counts) - len(shown)} others": [origin not in shown for origin in origins]}


def _bands(values: list[int] | list[float], starts: tuple[int, ...], unit: str) -> dict[str, list[bool]]:
    names = [f"{low}–{high - 1}{unit}" for low, high in pairwise(starts)] + [f"{starts[-1]}{unit} or more"]
    bands = [bisect_right(starts, value) - 1 for value in values]
    return {name: [band == index for band in bands] for index, name in enumerate(names)}


def _sliced(scored: ScoredRun, group: Group, aspect: str, parts: dict[str, list[bool]], note: str) -> Table:
    masks = {name: np.array(rows) for name, rows in parts.items() if any(rows)}
    values = [
        [scored.sheets[system].score_of(group.metric, rows) for rows in masks.values()]
        for system in group.names
    ]
    sizes: list[Cell | str] = [
        Cell(text, style="muted") for text in ("sentences", *(f"{rows.sum():,}" for rows in masks.values()))
    ]
    return Table(
        name=group.file(f"by {aspect}"),
        title=f"{group.metric} by {aspect}, {group.label}",
        header=["System", *masks],
        rows=[*heat_rows(list(group.names.values()), values, partial(format_score, group.metric)), sizes],
        note=note,
        wide=len(masks) > 6,
    )
