"""The comparisons of each kind of protocol: paired resampling, or the thesis's own tests."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
from msgspec import structs

from secmt.config.plan import SystemId
from secmt.scoring.ngrams import Array
from secmt.scoring.resampling import Difference, holm, paired_differences
from secmt.scoring.results import ALL, SENTENCE_METRICS, Comparison, Score, Test
from secmt.scoring.sheet import Sheet

FEWEST_FOR_NORMALITY = 20

Leads = dict[tuple[SystemId, SystemId], Difference]
"""The first system's score less the second's, for every two in both orders."""


def paired_leads(sheets: list[Sheet], metric: str, pair: str) -> Leads:
    leads = {}
    for (a, b), lead in paired_differences([s.segment_counts(metric, pair) for s in sheets], metric).items():
        leads[sheets[a].system, sheets[b].system] = lead
        leads[sheets[b].system, sheets[a].system] = lead.reversed()
    return leads


def paired_tests(systems: list[SystemId], leads: Leads, pair: str) -> Iterator[Comparison]:
    for a, b in combinations(systems, 2):
        lead = leads[a, b]
        yield Comparison(
            a=a,
            b=b,
            pair=pair,
            metric=lead.metric,
            test="paired-resampling",
            statistic=lead.value,
            p=lead.p,
            corrected_p=lead.corrected_p,
            difference=lead.value,
            low=lead.low,
            high=lead.high,
            n=lead.segments,
        )


def thesis_tests(sheets: list[Sheet], scores: list[Score]) -> Iterator[Comparison]:
    """U is that of the system that comes first in `sheets`."""
    for pair in sheets[0].columns:
        sentences = {sheet.system: sheet.sentence_scores("BLEU-S", pair) for sheet in sheets}
        yield from _corrected(_normality_tests(sentences, pair))
        yield from u_tests(sentences, pair, "BLEU-S", "mann-whitney-sentences")
    cells = {sheet.system: table_cells(s for s in scores if s.system == sheet.system) for sheet in sheets}
    yield from u_tests(cells, ALL, "BLEU-1..S", "mann-whitney-table-cells")


def table_cells(scores: Iterable[Score]) -> Array:
    """What the thesis fed its U tests: each mean in a system's table and both ends of its interval."""
    cells = []
    for score in scores:
        if score.metric in SENTENCE_METRICS:
            mean, half_width = round(score.score, 2), round(score.half_width or 0, 2)
            cells += [mean, mean - half_width, mean + half_width]
    return np.round(cells, 2)


def u_tests(samples: dict[SystemId, Array], pair: str, metric: str, test: Test) -> list[Comparison]:
    from scipy.stats import mannwhitneyu  # a second to import, and only this kind of protocol needs it

    comparisons = []
    for (a, first), (b, second) in combinations(samples.items(), 2):
        u, p = map(float, mannwhitneyu(first, second, alternative="two-sided"))
        p = 1.0 if np.isnan(p) else p  # every value is the same
        difference = float(first.mean() - second.mean())
        comparisons.append(
            Comparison(
                a=a,
                b=b,
                pair=pair,
                metric=metric,
                test=test,
                statistic=u,
                p=p,
                corrected_p=p,
                difference=difference,
                n=len(first),
            )
        )
    return _corrected(comparisons)


def _normality_tests(samples: dict[SystemId, Array], pair: str) -> Iterator[Comparison]:
    from scipy.stats import normaltest

    for system, scores in samples.items():
        if len(scores) >= FEWEST_FOR_NORMALITY and np.ptp(scores) > 1e-9:
            statistic, p = map(float, normaltest(scores))
            if not np.isnan(p):
                yield Comparison(
                    a=system,
                    b=None,
                    pair=pair,
                    metric="BLEU-S",
                    test="normality",
                    statistic=statistic,
                    p=p,
                    corrected_p=p,
                    n=len(scores),
                )


def _corrected(comparisons: Iterable[Comparison]) -> list[Comparison]:
    family = list(comparisons)
    corrected = holm([comparison.p for comparison in family])
    return [
        structs.replace(comparison, corrected_p=p) for comparison, p in zip(family, corrected, strict=True)
    ]
