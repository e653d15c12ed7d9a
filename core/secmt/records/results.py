"""What scoring found, as `results.json` holds it. Reading it needs no numerical library."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Self

from msgspec import Struct, structs

from secmt.config.plan import NO_MODEL, SystemId
from secmt.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT = 1

ALL = "all"
"""The `pair` of a score or test over every direction."""

COPY = SystemId(NO_MODEL, NO_MODEL, "copy of the source")
"""The stand-in for a system in `Results.copy_scores`."""

PUBLISHED = "published"
"""The protocol of the systems in `Results.published`."""

ALPHA = 0.05
FEWEST_SEGMENTS = 20
"""Below this, bootstrap intervals are too narrow to rest a choice on."""

Test = Literal["paired-resampling", "mann-whitney-sentences", "mann-whitney-table-cells", "normality"]
Finding = Literal["held", "not held", "undecided", "not tested"]


class Scale(Struct, frozen=True):
    """How to read a metric's scores."""

    decimals: int = 3
    negligible: float = 0.02
    """A difference whose whole interval is within this is too small to matter."""
    lower_is_better: bool = False

    def merit(self, score: float) -> float:
        """The score, turned so that higher is better."""
        return -score if self.lower_is_better else score


def usual_scale(metric: str) -> Scale:
    """What a metric's name tells. `Results.scale` also knows what an added one was found to do."""
    counts_errors = bool(re.search(r"\b(ter|wer|cer)\b", metric.lower()))
    out_of_100 = metric in ("chrF++", "BLEU", "TER")
    return Scale(1, 2.0, counts_errors) if out_of_100 else Scale(lower_is_better=counts_errors)


def format_score(metric: str, value: float, signed: bool = False) -> str:
    return f"{value:{'+' if signed else ''}z.{usual_scale(metric).decimals}f}"


def format_interval(metric: str, low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return ""
    return f"{format_score(metric, low)} to {format_score(metric, high)}"


def system_names(systems: Iterable[SystemId]) -> dict[SystemId, str]:
    """Names that leave the protocol out where all share it."""
    names = {system: str(system) for system in systems}
    if len({system.protocol for system in names}) > 1:
        return names
    return {system: str(structs.replace(system, protocol=NO_MODEL)) for system in names}


class Score(Struct, frozen=True, gc=False):
    system: SystemId
    pair: str
    metric: str
    score: float
    low: float | None
    high: float | None
    """The 95% interval; None where there is none, as with one sentence."""
    n: int

    def __str__(self) -> str:
        return self.format(self.score)

    def format(self, value: float) -> str:
        return f"{value:.2f}" if self.system.protocol == PUBLISHED else format_score(self.metric, value)

    @property
    def half_width(self) -> float | None:
        return None if self.low is None or self.high is None else (self.high - self.low) / 2

    @property
    def interval(self) -> str:
        return format_interval(self.metric, self.low, self.high)


class Comparison(Struct, frozen=True, gc=False):
    a: SystemId
    b: SystemId | None
    """None in a test of normality, which looks at one system."""
    pair: str
    metric: str
    test: Test
    statistic: float
    p: float
    corrected_p: float
    """By Holm's method, among the same test's comparisons for this direction and metric."""
    difference: float | None = None
    """a's score less b's."""
    low: float | None = None
    high: float | None = None
    n: int = 0

    @property
    def significant(self) -> bool:
        """Whether the difference is real. Only a paired test on enough segments can show that."""
        return self.test == "paired-resampling" and self.corrected_p <= ALPHA and self.n >= FEWEST_SEGMENTS

    @property
    def gap(self) -> float:
        return self.difference or 0.0

    @property
    def interval(self) -> str:
        return format_interval(self.metric, self.low, self.high)

    def reversed(self) -> Self:
        """The same test, seen from b."""
        low, high = (None if end is None else -end for end in (self.high, self.low))
        return structs.replace(self, a=self.b, b=self.a, difference=-self.gap, low=low, high=high)


class Verdict(Struct):
    kind: Literal["winner", "tie", "no-difference", "too-few", "one-system", "none"]
    headline: str
    details: list[str] = []
    best: SystemId | None = None
    tied: list[SystemId] = []
    """The other systems that cannot be told from the best."""
    cheapest: SystemId | None = None
    """Among the best and those tied with it."""

    def __str__(self) -> str:
        return " ".join([self.headline, *self.details])


class RankedSystem(Struct, frozen=True):
    system: SystemId
    metric: str
    """The one that it is ranked by."""
    in_verdict: bool
    """Whether its protocol's tests can give a verdict."""
    seconds: float
    """To train and translate."""


def shared_metric(entries: Iterable[RankedSystem]) -> str:
    """The metric that ranks these systems together. Every protocol has BLEU-S."""
    metrics = {entry.metric for entry in entries}
    return metrics.pop() if len(metrics) == 1 else "BLEU-S"


class Claim(Struct, frozen=True):
    """A published conclusion, checked under one protocol."""

    number: int
    text: str
    protocol: str
    finding: Finding
    evidence: str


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
    files: list[str] = []
    """The report's tables and figures, relative to the run's folder."""

    @cached_property
    def _scores(self) -> dict[tuple[SystemId, str, str], Score]:
        scores = (*self.scores, *self.copy_scores, *self.published)
        return {(score.system, score.pair, score.metric): score for score in scores}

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
        cheapest_first = sorted(self.entries, key=lambda entry: entry.seconds)
        scores = [score for entry in cheapest_first if (score := self.score(entry.system, metric, pair))]
        return [score.system for score in sorted(scores, key=lambda s: -self.scale(metric).merit(s.score))]

    def best(self, pair: str = ALL, among: Iterable[SystemId] | None = None) -> SystemId:
        """The best score in a direction; systems whose protocol gives a verdict come before any other."""
        allowed = None if among is None else set(among)
        entries = [entry for entry in self.entries if allowed is None or entry.system in allowed]
        if not entries:
            raise InputError("The run has scored no such system.", "`secmt report RUN` lists its systems.")
        if pair not in (ALL, *self.pairs):
            hint = f"Its directions are {', '.join(self.pairs)}."
            raise InputError(f"The run has no scores for {pair}.", hint)
        entries = [entry for entry in entries if entry.in_verdict] or entries
        systems = {entry.system for entry in entries}
        return next(system for system in self.ranked(shared_metric(entries), pair) if system in systems)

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
        return _frame(sorted(self.scores, key=lambda s: systems.index(s.system)), Score, {"system": ""})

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
