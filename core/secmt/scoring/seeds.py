"""How sure a score or a gap is when chance enters twice: in the test segments, and in the seed."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import chdtri, stdtr, stdtrit

from secmt.records.results.scores import ALPHA
from secmt.scoring.ngrams import Array

CONFIDENCE_IN_SPREAD = 0.8


class Uncertainty(NamedTuple):
    standard_error: float
    degrees_of_freedom: float

    @classmethod
    def across_seeds(cls, bootstrap_draws: Array, *scores_by_seed: Array) -> Self:
        """Welch's: the segments' variance, plus that of each system's mean over its seeds.

        Two or three seeds often agree by luck, and the usual degrees of freedom then give up to 13% false
        findings. So those are taken from an upper confidence bound of the seeds' variance.
        """
        repeated = [scores for scores in scores_by_seed if len(scores) > 1]
        freedoms = np.array([len(scores) - 1 for scores in repeated])
        of_seeds = np.array([scores.var(ddof=1) / len(scores) for scores in repeated])
        of_segments = bootstrap_draws.var()
        at_most = of_seeds * freedoms / chdtri(freedoms, CONFIDENCE_IN_SPREAD)
        unsteadiness = (at_most**2 / freedoms).sum()
        freedom = (of_segments + at_most.sum()) ** 2 / unsteadiness if unsteadiness else np.inf
        return cls(float(np.sqrt(of_segments + of_seeds.sum())), min(float(freedom), 1e6))

    def interval(self, value: float) -> tuple[float, float]:
        half_width = float(stdtrit(self.degrees_of_freedom, 1 - ALPHA / 2)) * self.standard_error
        return value - half_width, value + half_width

    def p(self, gap: float) -> float:
        if not self.standard_error:
            return 0.0 if gap else 1.0
        return float(2 * stdtr(self.degrees_of_freedom, -abs(gap) / self.standard_error))
