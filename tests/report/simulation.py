"""How often the verdict names a winner among methods that are equally good.

    python -m tests.report.simulation [RUNS]

A method's output for a sentence is drawn from versions of the reference, spoilt from a little to much. Each
seed draws its own level of damage, overall and in each direction, from one distribution for all methods.
"""

import random
import sys
from collections import Counter

import numpy as np
from msgspec import structs

from secmt.config.plan import SystemId
from secmt.records.runs import Translation
from secmt.scoring.metrics import CHRF_PLUS
from secmt.scoring.outputs import Metric, Outputs
from secmt.scoring.resampling import compare
from tests.report.made_up import sample, spoil

PAIRS = ("en-es", "en-ru", "ru-en")
LEVELS, VERSIONS = 41, 8


class Simulation:
    def __init__(self, segments):
        rng, tests = random.Random(0), sorted(sample(segments).test, key=lambda segment: segment.id)
        texts = [(pair, each.id, each.texts[pair[3:]]) for pair in PAIRS for each in tests]
        unused = dict.fromkeys(("protocol", "model", "mode", "origin", "source", "raw", "translation"), "")
        self.rows = [
            Translation(pair=p, id=i, reference=text, stop="eos", match=None, **unused)
            for p, i, text in texts
        ]
        words = " ".join(text for _, _, text in texts).split()

        def counted(share):
            spoilt = [
                structs.replace(r, translation=spoil(r.reference, share, rng, words)) for r in self.rows
            ]
            return Outputs(spoilt).statistics(CHRF_PLUS)

        self.counts = np.array(
            [[counted(share) for _ in range(VERSIONS)] for share in np.linspace(0.1, 0.6, LEVELS)]
        )
        self.random = np.random.default_rng(0)

    def _draw(self, outputs, noise):
        size, seeds = len(self.rows), len(outputs.seeds)
        luck = self.random.normal(size=(seeds, 1)) + self.random.normal(size=(seeds, len(PAIRS))) / 2
        levels = (
            (LEVELS // 2 + noise * luck).round().clip(0, LEVELS - 1).astype(int).repeat(size // len(PAIRS))
        )
        return self.counts[
            levels, self.random.integers(VERSIONS, size=len(levels)), np.tile(range(size), seeds)
        ]

    def false_winners(self, runs, methods, seeds, noise):
        """The shares of runs with a winner overall, and in any direction; and the seeds' deviation."""
        metric = Metric(
            "chrF++", CHRF_PLUS.scale, lambda outputs: self._draw(outputs, noise), CHRF_PLUS.formula
        )
        names = [structs.asdict(SystemId("corrected", str(method), "qlora")) for method in range(methods)]
        rows = [
            [structs.replace(r, seed=s, **name) for s in range(seeds) for r in self.rows] for name in names
        ]
        found, scores = [], []
        for _ in range(runs):
            systems = [Outputs(each) for each in rows]
            real = [test for test in compare(systems, metric) if test.significant]
            wins = Counter((test.pair, test.a if test.gap > 0 else test.b) for test in real)
            won = {pair for (pair, _), count in wins.items() if count == methods - 1}
            found.append(("all" in won, bool(won - {"all"})))
            scores += list(systems[0].seed_scores(metric, systems[0].rows_of("all")))
        return *np.mean(found, axis=0), np.std(scores)


if __name__ == "__main__":
    simulation, runs = Simulation(60), int(sys.argv[1]) if sys.argv[1:] else 1000
    for case in ((2, 1, 0), (2, 1, 2), (2, 2, 2), (2, 3, 2), (2, 3, 5), (3, 3, 2)):
        overall, by_direction, deviation = simulation.false_winners(runs, *case)
        print(
            f"{case[0]} methods, {case[1]} seeds that vary by {deviation:.1f} chrF++: "
            f"{overall:.1%} overall, {by_direction:.1%} in any direction",
            flush=True,
        )
