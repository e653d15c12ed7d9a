"""Scores on parts of the test set: by match band, by length and by publisher."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from secmt.records.runs import Translation
from secmt.report.cells import Group, groups, heat_rows, muted, percent
from secmt.report.document import Row, Table
from secmt.report.privacy import without_paths
from secmt.scoring.effort import needs_no_edit, source_words
from secmt.scoring.outputs import Rows
from secmt.scoring.scored_run import ScoredRun

MOST_PUBLISHERS = 8
LENGTH_BANDS = {"0–9 words": 0, "10–19 words": 10, "20–39 words": 20, "40 words or more": 40}
MATCH_BANDS = {"100%": 100, "95–99%": 95, "85–94%": 85, "75–84%": 75, "50–74%": 50, "No match": 0}
"""Those that CAT tools count and price by, each with its lowest value."""

Parts = dict[str, Rows]


def slice_tables(scored: ScoredRun) -> Iterator[Table]:
    rows, all_groups = next(iter(scored.outputs.values())).rows, groups(scored.results)
    words = np.array([source_words(row.source, row.pair) for row in rows])
    # Outputs that were made elsewhere may not know how the source matches the memory.
    matches = ([row.match for row in each.rows] for each in scored.outputs.values())
    if known := next((each for each in matches if None not in each), None):
        bands = _bands(np.array(known), MATCH_BANDS)
        note = "A match is the source's similarity to the nearest training segment."
        if "100%" not in bands and "95–99%" not in bands:
            note += " None is close: a split keeps near-duplicates on one side, unless the import kept them."
        for group in all_groups:
            yield _scores(scored, group, "match band", bands, words, note)
            yield _unedited(scored, group, bands)
    for group in all_groups:
        yield _scores(
            scored,
            group,
            "sentence length",
            _bands(words, LENGTH_BANDS),
            words,
            "Length is that of the source.",
        )
    if len(publishers := _publishers(rows)) > 1:
        for group in all_groups:
            table = _scores(scored, group, "publisher", publishers, words)
            table.from_corpus = True
            yield table


def _publishers(rows: list[Translation]) -> Parts:
    origins = pd.Series([without_paths(row.origin) or "unnamed" for row in rows])
    counts = origins.value_counts()
    shown = sorted(counts.index if len(counts) <= MOST_PUBLISHERS else counts.index[: MOST_PUBLISHERS - 1])
    parts = {name: np.asarray(origins == name) for name in shown}
    if len(counts) > len(shown):
        parts[f"{len(counts) - len(shown)} others"] = np.asarray(~origins.isin(shown))
    return parts


def _bands(values: np.ndarray, starts: dict[str, int]) -> Parts:
    rising = sorted(starts, key=starts.__getitem__)
    bands = pd.cut(values, [*sorted(starts.values()), np.inf], right=False, labels=rising)
    return {name: rows for name in starts if (rows := np.asarray(bands == name)).any()}


def _scores(
    scored: ScoredRun, group: Group, aspect: str, parts: Parts, words: np.ndarray, note: str = ""
) -> Table:
    metric, outputs = scored.metrics[group.metric], [scored.outputs[system] for system in group.names]
    scores = {part: [each.score(metric, rows) for each in outputs] for part, rows in parts.items()}
    table = heat_rows(pd.DataFrame(scores, list(group.names.values())), group.metric, metric.scale)
    table.append(muted("sentences", *(f"{rows.sum():,}" for rows in parts.values())))
    table.append(muted("source words", *(f"{words[rows].sum():,}" for rows in parts.values())))
    return group.table(f"by {aspect}", f"{group.metric} by {aspect}", ["System", *parts], table, note)


def _unedited(scored: ScoredRun, group: Group, bands: Parts) -> Table:
    table: list[Row] = []
    for system, name in group.names.items():
        unedited = np.array(list(map(needs_no_edit, scored.outputs[system].rows)))
        table.append([name, *(percent(unedited[rows].mean()) for rows in bands.values())])
    note = "The share of translations that equal the reference."
    return group.table(
        "no edit by match band", "No edit needed, by match band", ["System", *bands], table, note
    )
