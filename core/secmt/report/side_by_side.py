"""Each sentence with every system's output, those on which the systems differ most first."""

import numpy as np
from msgspec import Struct

from secmt.records.results import system_names
from secmt.report.cells import groups
from secmt.report.diagnosis import Faults
from secmt.scoring.metrics import CHRF
from secmt.scoring.scored_run import ScoredRun

MOST_CHARACTERS = 8_000_000
"""The page must open at once; 24,000 translations take about half of this."""


class Output(Struct, array_like=True, gc=False):
    text: str
    score: int
    """The sentence's chrF++."""
    faults: list[str]


class Sentence(Struct, gc=False):
    id: str
    pair: str
    source: str
    reference: str
    outputs: list[Output]


class SideBySide(Struct):
    systems: list[str]
    views: dict[str, list[int]]
    """Sets of systems to choose from, by their places in `systems`. The first is shown at first."""
    sentences: list[Sentence]
    total: int


def side_by_side(scored: ScoredRun, faults: Faults) -> SideBySide:
    names = system_names(entry.system for entry in scored.entries)
    systems, all_outputs = list(names), [scored.outputs[system] for system in names]
    views = {group.label: list(map(systems.index, group.names)) for group in groups(scored.results)}
    scores = np.array([each.sentence_scores(CHRF) for each in all_outputs]).round().astype(int)
    first = scores[next(iter(views.values()))]
    sentences, characters = [], 0
    for index in np.lexsort((first.sum(axis=0), -np.ptp(first, axis=0))):
        outputs = [
            Output(each.rows[index].translation, score, faults[each.system][index])
            for each, score in zip(all_outputs, scores[:, index].tolist(), strict=True)
        ]
        row = all_outputs[0].rows[index]
        sentences.append(Sentence(row.id, row.pair, row.source, row.reference, outputs))
        characters += len(row.source) + len(row.reference) + sum(len(output.text) + 10 for output in outputs)
        if characters > MOST_CHARACTERS:
            break
    if len(views) > 1:
        views["every system"] = list(range(len(systems)))
    if len(systems) > 1:
        views |= {f"only {name}": [index] for index, name in enumerate(names.values())}
    return SideBySide(list(names.values()), views, sentences, len(all_outputs[0].rows))
