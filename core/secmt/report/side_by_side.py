"""Each sentence with every system's output, those on which the systems differ most first."""

from itertools import permutations
from urllib.parse import urlencode

import numpy as np
from msgspec import Struct

from secmt.config.plan import SystemId
from secmt.records.results import ALL, Results, system_names
from secmt.report.cells import groups
from secmt.scoring.metrics import character_metric
from secmt.scoring.scored_run import ScoredRun
from secmt.scoring.wording import format_p, standing

MOST_CHARACTERS = 8_000_000
"""The page must open at once; 24,000 translations take about half of this."""


class Output(Struct, array_like=True, gc=False):
    text: str
    score: int
    faults: list[str]


class Sentence(Struct, gc=False):
    id: str
    pair: str
    source: str
    reference: str
    outputs: list[Output]


class SideBySide(Struct):
    metric: str
    """That of each output's score."""
    systems: list[str]
    views: dict[str, list[int]]
    """Sets of systems to choose from, by their places in `systems`. The first is shown at first."""
    tests: dict[str, str]
    """How two systems compare, in words, under `PLACE PLACE DIRECTION`."""
    sentences: list[Sentence]
    total: int


def side_by_side(scored: ScoredRun) -> SideBySide:
    names = system_names(entry.system for entry in scored.entries)
    systems, all_outputs = list(names), [scored.outputs[system] for system in names]
    views = {group.label: list(map(systems.index, group.names)) for group in groups(scored.results)}
    metric = character_metric(scored.pairs)
    scores = np.array([each.sentence_scores(metric) for each in all_outputs]).round().astype(int)
    first = scores[next(iter(views.values()))]
    sentences, characters = [], 0
    for index in np.lexsort((first.sum(axis=0), -np.ptp(first, axis=0))):
        outputs = [
            Output(each.rows[index].translation, score, scored.faults[each.system][index])
            for each, score in zip(all_outputs, scores[:, index].tolist(), strict=True)
        ]
        row = all_outputs[0].rows[index]
        sentences.append(Sentence(row.id, row.pair, row.source, row.reference, outputs))
        characters += len(row.source) + len(row.reference) + sum(len(output.text) + 10 for output in outputs)
        if characters > MOST_CHARACTERS:
            break
    everyone = {"every system": list(range(len(systems)))}
    views = views | everyone if len(views) > 1 else everyone
    tests = _tests(scored.results, names)
    return SideBySide(metric.name, list(names.values()), views, tests, sentences, len(all_outputs[0].rows))


def _tests(results: Results, names: dict[SystemId, str]) -> dict[str, str]:
    metric, tests = groups(results)[0].metric, {}
    for (first, a), (second, b) in permutations(enumerate(names), 2):
        for pair in (ALL, *results.pairs):
            if lead := results.lead(a, b, metric, pair):
                finding = "The difference is real" if lead.significant else "That could be chance"
                ahead = f"{names[a]} is {standing(lead, names[b])}"
                tests[f"{first} {second} {pair}"] = (
                    f"{ahead}. {finding} (corrected p: {format_p(lead.corrected_p)})."
                )
    return tests


def link_to_faults(results: Results, system: SystemId, kind: str) -> str:
    """Where the page lists a system's sentences with this kind of fault, or with `any`."""
    place = [entry.system for entry in results.entries].index(system)
    return f"#translations?{urlencode({'view': place, 'fault': kind})}"
