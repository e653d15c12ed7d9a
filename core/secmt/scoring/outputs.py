"""One system's translations with their statistics, which are made once and when first needed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from secmt.records.results import ALL, COPY
from secmt.records.results.scores import Scale
from secmt.records.runs import Translation
from secmt.scoring.ngrams import Array

Rows = NDArray[np.bool_]


@dataclass(frozen=True)
class Metric:
    """Statistics per sentence and a formula over their sums, so that resampling never recounts."""

    name: str
    scale: Scale
    measure: Callable[["Outputs"], Array]
    """A row of statistics for each of `all_rows`."""
    formula: Callable[[Array], Array]
    signature: Callable[[str], str] | None = None
    """Its settings for a target language."""


class Outputs:
    """`rows` are those of its first seed, if it was run with several. Its scores are means over all."""

    def __init__(self, translations: list[Translation]) -> None:
        self.seeds = list(dict.fromkeys(row.seed for row in translations))
        # One order for every system, so that their rows line up.
        self.all_rows = sorted(translations, key=lambda row: (self.seeds.index(row.seed), row.pair, row.id))
        self.rows = self.all_rows[: len(translations) // len(self.seeds)]
        self.system = self.rows[0].system
        self.pairs = list(dict.fromkeys(row.pair for row in self.rows))
        self.columns = [*self.pairs, ALL]
        self._pair_of = np.array([row.pair for row in self.rows])
        self._segment_of = np.unique([row.id for row in self.rows], return_inverse=True)[1]
        self._statistics: dict[str, Array] = {}

    def copying(self) -> Self:
        """The outputs of a system that returns its source."""
        names = structs.asdict(COPY)
        return type(self)([structs.replace(row, translation=row.source, **names) for row in self.rows])

    def rows_of(self, pair: str) -> Rows:
        return np.asarray((self._pair_of == pair) | (pair == ALL))

    def statistics(self, metric: Metric) -> Array:
        if metric.name not in self._statistics:
            self._statistics[metric.name] = metric.measure(self)
        return self._statistics[metric.name]

    def _by_seed(self, metric: Metric, rows: Rows) -> Array:
        """Indexed by seed, sentence and statistic."""
        return self.statistics(metric).reshape(len(self.seeds), len(self.rows), -1)[:, rows]

    def sentence_scores(self, metric: Metric, pair: str = ALL) -> Array:
        return metric.formula(self._by_seed(metric, self.rows_of(pair))[0].T)

    def seed_scores(self, metric: Metric, rows: Rows) -> Array:
        return metric.formula(self._by_seed(metric, rows).sum(axis=1).T)

    def score(self, metric: Metric, rows: Rows) -> float:
        return float(self.seed_scores(metric, rows).mean())

    def by_segment(self, metric: Metric, pair: str = ALL) -> Array:
        """A row for each segment: its directions are not independent, so they are resampled together."""
        rows = self.rows_of(pair)
        segments, segment_of = np.unique(self._segment_of[rows], return_inverse=True)
        sums = np.zeros((len(segments), self.statistics(metric).shape[1]))
        np.add.at(sums, segment_of, self._by_seed(metric, rows).mean(axis=0))
        return sums


def target_language(pair: str) -> str:
    return pair.partition("-")[2]
