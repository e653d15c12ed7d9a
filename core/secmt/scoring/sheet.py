"""One system's translations with their counts, which are made once and when first needed."""

from itertools import groupby
from typing import Self

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from secmt.records.runs import Translation
from secmt.scoring.metrics import COUNTERS, formula, sentence_bleu
from secmt.scoring.ngrams import Array
from secmt.scoring.results import ALL, COPY

Rows = NDArray[np.bool_]


def target_language(pair: str) -> str:
    return pair.partition("-")[2]


class Sheet:
    def __init__(self, translations: list[Translation]) -> None:
        # One order for every system, so that their rows line up.
        self.rows = sorted(translations, key=lambda row: (row.pair, row.id))
        self.system = self.rows[0].system
        self.pairs = list(dict.fromkeys(row.pair for row in self.rows))
        self.columns = [*self.pairs, ALL]
        self._pair_of = np.array([row.pair for row in self.rows])
        self._segment_of = np.unique([row.id for row in self.rows], return_inverse=True)[1]
        self._counts: dict[str, Array] = {}

    def copying(self) -> Self:
        """The sheet of a system that returns its source."""
        names = structs.asdict(COPY)
        return type(self)([structs.replace(row, translation=row.source, **names) for row in self.rows])

    def rows_of(self, pair: str) -> Rows:
        return np.asarray((self._pair_of == pair) | (pair == ALL))

    def counts(self, metric: str) -> Array:
        """A row for each sentence."""
        if metric not in self._counts and metric in COUNTERS:
            parts = []
            for pair, group in groupby(self.rows, lambda row: row.pair):
                rows = list(group)
                outputs, references = [row.translation for row in rows], [row.reference for row in rows]
                parts.append(COUNTERS[metric](outputs, references, target_language(pair)))
            self._counts[metric] = np.vstack(parts)
        elif metric not in self._counts:
            for name, scores in sentence_bleu(self.counts("BLEU").T).items():
                self._counts[name] = np.column_stack([scores, np.ones_like(scores)])
        return self._counts[metric]

    def sentence_scores(self, metric: str, pair: str = ALL) -> Array:
        return formula(metric)(self.counts(metric)[self.rows_of(pair)].T)

    def score(self, metric: str, pair: str = ALL) -> float:
        return self.score_of(metric, self.rows_of(pair))

    def score_of(self, metric: str, rows: Rows) -> float:
        return float(formula(metric)(self.counts(metric)[rows].sum(axis=0)))

    def segment_counts(self, metric: str, pair: str = ALL) -> Array:
        """A row for each segment: its directions are not independent, so they are resampled together."""
        rows = self.rows_of(pair)
        segments, segment_of = np.unique(self._segment_of[rows], return_inverse=True)
        counts = np.zeros((len(segments), self.counts(metric).shape[1]))
        np.add.at(counts, segment_of, self.counts(metric)[rows])
        return counts
