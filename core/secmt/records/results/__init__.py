"""What scoring found, as `results.json` holds it. Reading it needs no numerical library."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from secmt.config.plan import SystemId
from secmt.errors import InputError
from secmt.records.results.scores import (
    ALL,
    COPY,
    PAIRED_TESTS,
    PUBLISHED,
    Comparison,
    Scale,
    Score,
    format_score,
    system_names,
    usual_scale,
)
from secmt.records.results.verdict import Claim, RankedSystem, Verdict, shared_metric

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["ALL", "COPY", "Comparison", "Results", "Score", "Verdict", "format_score", "system_names"]

FORMAT = 1

SECONDS_WORTH_SAVING = 10
"""Less than this is the noise of timing, and no reason to pass over the best score."""


class AddedScores(Struct):
    """What one `--metric` gave. It may be several metrics, as with ROUGE."""

    name: str
    scores: list[Score] = []
    notes: list[str] = []
    scales: dict[str, Scale] = {}


class Results(Struct, kw_only=True, dict=True):
    format: int = FORMAT
    inputs: str
    """A hash of what was scored."""
    verdict: Verdict
    entries: list[RankedSystem]
    """Those in the verdict, best first; then the others likewise."""
    pairs: list[str]
    scores: list[Score]
    comparisons: list[Comparison]
    copy_scores: list[Score] = []
    """What copying the source would score."""
    published: list[Score] = []
    """Published figures for this run's models."""
    claims: list[Claim] = []
    signatures: dict[str, dict[str, str]] = {}
    """By metric, then direction."""
    notes: list[str] = []
    """What a reader must know: failed jobs, model-written text, a metric that was left out."""
    added: list[AddedScores] = []
    """Their scores and notes are in `scores` and `notes` too."""
    rank_by: str | None = None
    """The metric that the user chose to rank by."""
    files: list[str] = []
    """The report's tables and figures, relative to the run's folder."""

    @cached_property
    def _scores(self) -> dict[tuple[SystemId, str, str], Score]:
        scores = (*self.scores, *self.copy_scores, *self.published)
        return {(score.system, score.pair, score.metric): score for score in scores}

    @cached_property
    def _paired_tests(self) -> dict[tuple[SystemId, SystemId | None, str, str], Comparison]:
        return {(t.a, t.b, t.metric, t.pair): t for t in self.comparisons if t.test in PAIRED_TESTS}

    def lead(self, a: SystemId, b: SystemId, metric: str, pair: str = ALL) -> Comparison | None:
        """The paired test of the two, with a difference that is above 0 if `a` is the better."""
        test = self._paired_tests.get((a, b, metric, pair))
        if other_way := self._paired_tests.get((b, a, metric, pair)):
            test = other_way.reversed()
        return test.negated() if test and self.scale(metric).lower_is_better else test

    def score(self, system: SystemId, metric: str, pair: str = ALL) -> Score | None:
        return self._scores.get((system, pair, metric))

    def published_score(self, system: SystemId, metric: str = "BLEU-S", pair: str = ALL) -> Score | None:
        return self.score(SystemId(PUBLISHED, system.model, system.mode), metric, pair)

    def metrics(self, system: SystemId) -> list[str]:
        return list(dict.fromkeys(score.metric for score in self.scores if score.system == system))

    def scale(self, metric: str) -> Scale:
        found = (added.scales[metric] for added in self.added if metric in added.scales)
        return next(found, usual_scale(metric))

    def tests_of(self, system: SystemId) -> list[Comparison]:
        """Its comparisons with other systems, each with it as `a`."""
        own = [test for test in self.comparisons if test.b and system in (test.a, test.b)]
        return [test if test.a == system else test.reversed() for test in own]

    def ranked(self, metric: str, pair: str = ALL) -> list[SystemId]:
        """The systems with such a score: best first, and of equals the cheapest."""
        cheapest_first = sorted(self.entries, key=lambda entry: entry.cost)
        scores = [score for entry in cheapest_first if (score := self.score(entry.system, metric, pair))]
        return [score.system for score in sorted(scores, key=lambda s: -self.scale(metric).merit(s.score))]

    def best(self, pair: str = ALL, among: Iterable[SystemId] | None = None) -> SystemId:
        """The system to use: the overall choice, unless another really leads it in this direction.

        Systems whose protocol gives a verdict come before any other.
        """
        allowed = None if among is None else set(among)
        entries = [entry for entry in self.entries if allowed is None or entry.system in allowed]
        if not entries:
            raise InputError("The run has scored no such system.", "`secmt report RUN` lists its systems.")
        if pair not in (ALL, *self.pairs):
            hint = f"Its directions are {', '.join(self.pairs)}."
            raise InputError(f"The run has no scores for {pair}.", hint)
        entries = [entry for entry in entries if entry.in_verdict] or entries
        metric, costs = shared_metric(entries), {entry.system: entry.cost for entry in entries}
        overall = self._overall_choice(metric, costs)
        for system in self.ranked(metric, pair):
            lead = self.lead(system, overall, metric, pair)
            if system in costs and lead and lead.significant and lead.gap > 0:
                return system
        return overall

    def _overall_choice(self, metric: str, costs: dict[SystemId, float]) -> SystemId:
        """The best score, unless a system that costs half as much is all but level with it."""
        top = next(system for system in self.ranked(metric) if system in costs)
        cheap_enough = min(costs[top] / 2, costs[top] - SECONDS_WORTH_SAVING)
        for system in self.ranked(metric):
            lead = self.lead(top, system, metric)
            is_all_but_level = lead and not lead.significant and lead.gap <= self.scale(metric).negligible / 2
            if is_all_but_level and system in costs and costs[system] <= cheap_enough < float("inf"):
                return system
        return top

    def pivot(self, metric: str) -> "DataFrame":
        """One metric's scores, with a row for each system, copying included, and a column per direction."""
        import pandas as pd

        scores = [
            (s.system, s.pair, s.score) for s in (*self.scores, *self.copy_scores) if s.metric == metric
        ]
        return (
            pd.DataFrame(scores, columns=["system", "pair", "score"])
            .set_index(["system", "pair"])["score"]
            .unstack()
        )

    def scores_frame(self) -> "DataFrame":
        """The rows of `scores.csv`."""
        # In the run's order: time settles ties of rank, and equal runs should give equal files.
        systems = list(dict.fromkeys(score.system for score in self.scores))
        scores = sorted(self.scores, key=lambda score: systems.index(score.system))
        return _frame(scores, Score, {"system": ""}).drop(columns="by_seed")

    def comparisons_frame(self) -> "DataFrame":
        """The rows of `comparisons.csv`."""
        return _frame(self.comparisons, Comparison, {"a": "_a", "b": "_b"})


def _frame(rows: Iterable[Struct], schema: type[Struct], suffixes: dict[str, str]) -> "DataFrame":
    """Each of the leading fields, which hold systems, becomes three columns with its suffix."""
    import pandas as pd

    frame = pd.DataFrame(map(structs.astuple, rows), columns=schema.__struct_fields__)
    systems = {
        part + suffix: [getattr(system, part, None) for system in frame[field]]
        for field, suffix in suffixes.items()
        for part in SystemId.__struct_fields__
    }
    return pd.DataFrame(systems).join(frame.drop(columns=list(suffixes)))
