"""Intervals and paired tests that resample whole segments. Each takes statistics with a row per segment."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np
from msgspec import structs
from scipy.special import stdtrit
from threadpoolctl import ThreadpoolController

from secmt.config.plan import SystemId
from secmt.records.results import Comparison, Score
from secmt.records.results.scores import ALL, ALPHA, Test
from secmt.scoring.metrics import SENTENCE_METRICS
from secmt.scoring.ngrams import Array
from secmt.scoring.outputs import Metric, Outputs
from secmt.scoring.seeds import Uncertainty

SEED = 12345
BOOTSTRAPS = 1000
SWAPS_AT_ONCE = 1000
FEWEST_SWAPS = 5000
SWAPS_PER_COMPARISON = 30
"""So that the smallest p that the swaps can show is still below 0.05 after Holm's correction."""

_THREAD_POOLS = ThreadpoolController()

Interval = tuple[float | None, float | None]


def scores_with_intervals(systems: list[Outputs], metric: Metric) -> Iterator[Score]:
    """Means over sentences get Student's interval, and other metrics the bootstrap's."""
    for pair in systems[0].columns:
        counts, rows = [each.by_segment(metric, pair) for each in systems], systems[0].rows_of(pair)
        for each, draws in zip(systems, _bootstrap(counts, metric), strict=True):
            by_seed = each.seed_scores(metric, rows)
            score, repeated = float(by_seed.mean()), len(by_seed) > 1
            if repeated and len(counts[0]) > 1:
                interval: Interval = Uncertainty.across_seeds(draws, by_seed).interval(score)
            elif metric in SENTENCE_METRICS:
                interval = _student_interval(each.sentence_scores(metric, pair))
            else:
                interval = _percentile_interval(draws, len(counts[0]))
            spread = tuple(by_seed.tolist()) if repeated else ()
            yield Score(each.system, pair, metric.name, score, *interval, int(rows.sum()), spread)


def compare(systems: list[Outputs], metric: Metric) -> list[Comparison]:
    """Every two systems, over all directions and in each.

    The tests in single directions are corrected together, or some direction would often have a false winner.
    """
    pairs = systems[0].pairs
    overall = compare_in(systems, metric, ALL)
    if len(pairs) == 1:
        return overall + [structs.replace(test, pair=pairs[0]) for test in overall]
    by_direction = [test for pair in pairs for test in compare_in(systems, metric, pair, len(pairs))]
    return overall + with_holms_correction(by_direction)


def compare_in(systems: list[Outputs], metric: Metric, pair: str, families: int = 1) -> list[Comparison]:
    statistics = {each.system: each.by_segment(metric, pair) for each in systems}
    by_seed = {each.system: each.seed_scores(metric, each.rows_of(pair)) for each in systems}
    return paired_tests(statistics, metric, pair, by_seed, families)


def paired_tests(
    statistics: dict[SystemId, Array],
    metric: Metric,
    pair: str,
    by_seed: dict[SystemId, Array] | None = None,
    families: int = 1,
) -> list[Comparison]:
    """Every two systems. Correcting over all of them allows for picking the best later.

    p is the share of random swaps of the two systems' segments that part their scores at least as far.
    A tie counts, so identical systems get 1. Where `by_seed` has several scores for either system, the gap
    must also stand out from their spread. `families` such sets of tests will be corrected together.
    """
    score, systems, counts = metric.formula, list(statistics), list(statistics.values())
    rivals, segments = list(combinations(range(len(counts)), 2)), len(counts[0])
    totals = [system.sum(axis=0)[:, None] for system in counts]
    observed = [(score(totals[a]) - score(totals[b])).item() for a, b in rivals]
    as_far, swaps = np.zeros(len(rivals)), 0
    random = np.random.default_rng(SEED)
    while rivals and swaps < max(FEWEST_SWAPS, SWAPS_PER_COMPARISON * len(rivals) * families):
        swapped = random.integers(2, size=(segments, SWAPS_AT_ONCE), dtype=bool).astype(float)
        given = _weighted_sums(counts, swapped)
        kept = [total - part for total, part in zip(totals, given, strict=True)]
        for index, (a, b) in enumerate(rivals):
            gaps = score(kept[a] + given[b]) - score(kept[b] + given[a])
            as_far[index] += np.count_nonzero(np.abs(gaps) >= abs(observed[index]) - 1e-9)
        swaps += SWAPS_AT_ONCE
    samples, tests = _bootstrap(counts, metric), []
    for (a, b), gap, count in zip(rivals, observed, as_far, strict=True):
        p, draws = float(count + 1) / (swaps + 1), samples[a] - samples[b]
        test: Test = "paired-resampling"
        interval = _percentile_interval(draws, segments)
        seeds = [by_seed[systems[a]], by_seed[systems[b]]] if by_seed else []
        if segments > 1 and any(len(scores) > 1 for scores in seeds):
            gap, uncertainty = (
                float(seeds[0].mean() - seeds[1].mean()),
                Uncertainty.across_seeds(draws, *seeds),
            )
            test, p, interval = "paired-across-seeds", max(p, uncertainty.p(gap)), uncertainty.interval(gap)
        tests.append(
            Comparison(systems[a], systems[b], pair, metric.name, test, gap, p, p, gap, *interval, segments)
        )
    return with_holms_correction(tests)


def with_holms_correction(family: Sequence[Comparison]) -> list[Comparison]:
    p_values = np.array([test.p for test in family])
    order, corrected = np.argsort(p_values), np.empty(len(family))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return [structs.replace(test, corrected_p=float(p)) for test, p in zip(family, corrected, strict=True)]


def both_ways(tests: Sequence[Comparison]) -> dict[tuple[SystemId, SystemId | None], Comparison]:
    """Each test under its two systems, in either order."""
    return {(each.a, each.b): each for test in tests for each in (test, test.reversed())}


@lru_cache(maxsize=1)
def _times_drawn(segments: int) -> Array:
    draws = np.random.default_rng(SEED).integers(segments, size=(BOOTSTRAPS, segments))
    return np.array([np.bincount(draw, minlength=segments) for draw in draws], float).T


def _weighted_sums(counts: Sequence[Array], weights: Array) -> list[Array]:
    # The product is small, and BLAS's threads wait for each other so often that a busy core stalls them.
    with _THREAD_POOLS.limit(limits=1, user_api="blas"):
        return np.split(np.hstack(counts).T @ weights, len(counts))


def _bootstrap(counts: Sequence[Array], metric: Metric) -> list[Array]:
    """Each system's score on the same draws of segments, with replacement."""
    return [metric.formula(sums) for sums in _weighted_sums(counts, _times_drawn(len(counts[0])))]


def _percentile_interval(samples: Array, segments: int) -> Interval:
    ordered, tail = np.sort(samples), int(len(samples) * ALPHA / 2)
    return (float(ordered[tail]), float(ordered[-1 - tail])) if segments > 1 else (None, None)


def _student_interval(values: Array) -> Interval:
    if len(values) < 2:
        return None, None
    half_width = stdtrit(len(values) - 1, 1 - ALPHA / 2) * values.std(ddof=1) / np.sqrt(len(values))
    return float(values.mean() - half_width), float(values.mean() + half_width)
