"""One system's translations with their statistics, which are made once and when first needed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from secmt.records.results import ALL, COPY, Scale
from secmt.records.runs import Translation
from secmt.scoring.ngrams import Array

Rows = NDArray[np.bool_]


@dataclass(frozen=True)
class Metric:
    """Statistics per sentence and a formula over their sums, so that resampling never recounts."""

    name: str
    scale: Scale
    measure: Callable[["Outputs"], Array]
    """A row of statistics for each sentence."""
    formula: Callable[[Array], Array]
    signature: Callable[[str], str]
    """Its settings for a target language."""


class Outputs:
    def __init__(self, translations: list[Translation]) -> None:
        # One order for every system, so that their rows line up.
        self.rows = sorted(translations, key=lambda row: (row.pair, row.id))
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

    def sentence_scores(self, metric: Metric, pair: str = ALL) -> Array:
        return metric.formula(self.statistics(metric)[self.rows_of(pair)].T)

    def score(self, metric: Metric, rows: Rows) -> float:
        return float(metric.formula(self.statistics(metric)[rows].sum(axis=0)))

    def by_segment(self, metric: Metric, pair: str = ALL) -> Array:
        """A row for each segment: its directions are not independent, so they are resampled together."""
        rows = self.rows_of(pair)
        segments, segment_of = np.unique(self._segment_of[rows], return_inverse=True)
        sums = np.zeros((len(segments), self.statistics(metric).shape[1]))
        np.add.at(sums, segment_of, self.statistics(metric)[rows])
        return sums


def target_language(pair: str) -> str:
    return pair.partition("-")[2]
