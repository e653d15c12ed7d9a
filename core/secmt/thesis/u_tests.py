"""The thesis's own tests: of normality, and Mann-Whitney's U."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np

from secmt.config.plan import SystemId
from secmt.records.results import ALL, Comparison, Score
from secmt.records.results.scores import Test
from secmt.scoring.metrics import BLEU_S, SENTENCE_METRICS
from secmt.scoring.ngrams import Array
from secmt.scoring.resampling import with_holms_correction
from secmt.scoring.scored_run import ScoredRun

FEWEST_FOR_NORMALITY = 20


def thesis_tests(scored: ScoredRun) -> Iterator[Comparison]:
    """The thesis sets each mode against the earlier ones, and its first model against its second."""
    systems = [entry.system for entry in scored.entries if not entry.in_verdict]
    systems.sort(key=lambda s: (-scored.modes.index(s.mode), scored.models.index(s.model), s.protocol))
    if not systems:
        return
    for pair in (*scored.pairs, ALL):
        sentences = {system: scored.outputs[system].sentence_scores(BLEU_S, pair) for system in systems}
        yield from _normality_tests(sentences, pair)
        yield from u_tests(sentences, pair, "BLEU-S", "mann-whitney-sentences")
    cells = {each: table_cells(s for s in scored.results.scores if s.system == each) for each in systems}
    yield from u_tests(cells, ALL, "BLEU-1..S", "mann-whitney-table-cells")


def table_cells(scores: Iterable[Score]) -> Array:
    """What the thesis fed its U tests: each mean in a system's table and both ends of its interval."""
    cells, metrics = [], [metric.name for metric in SENTENCE_METRICS]
    for score in (score for score in scores if score.metric in metrics):
        mean, half_width = round(score.score, 2), round(score.half_width or 0, 2)
        cells += [mean, mean - half_width, mean + half_width]
    return np.round(cells, 2)


def u_tests(samples: dict[SystemId, Array], pair: str, metric: str, test: Test) -> list[Comparison]:
    """U is that of the system that comes first."""
    from scipy.stats import mannwhitneyu  # a second to import, and only this kind of protocol needs it

    tests = []
    for (a, first), (b, second) in combinations(samples.items(), 2):
        u, p = map(float, mannwhitneyu(first, second, alternative="two-sided"))
        p = 1.0 if np.isnan(p) else p  # every value is the same
        difference = float(first.mean() - second.mean())
        tests.append(Comparison(a, b, pair, metric, test, u, p, p, difference, n=len(first)))
    return with_holms_correction(tests)


def _normality_tests(samples: dict[SystemId, Array], pair: str) -> list[Comparison]:
    from scipy.stats import normaltest

    tests = []
    for system, scores in samples.items():
        if len(scores) >= FEWEST_FOR_NORMALITY and np.ptp(scores) > 1e-9:
            statistic, p = map(float, normaltest(scores))
            tests.append(
                Comparison(system, None, pair, "BLEU-S", "normality", statistic, p, p, n=len(scores))
            )
    return with_holms_correction([test for test in tests if not np.isnan(test.p)])
