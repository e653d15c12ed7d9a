"""A score, a test between two scores, and how to read them."""

import re
from collections.abc import Iterable
from typing import Literal, Self

from msgspec import Struct, structs

from secmt.config.plan import NO_MODEL, OUTPUTS, SystemId

ALL = "all"
"""The `pair` of a score or test over every direction."""

COPY = SystemId(NO_MODEL, NO_MODEL, "copy of the source")
"""The stand-in for a system in `Results.copy_scores`."""

PUBLISHED = "published"
"""The protocol of the systems in `Results.published`."""

ALPHA = 0.05
FEWEST_SEGMENTS = 20
"""Below this, bootstrap intervals are too narrow to rest a choice on."""

PAIRED_TESTS = ("paired-resampling", "paired-across-seeds")
Test = Literal[
    "paired-resampling",
    "paired-across-seeds",
    "mann-whitney-sentences",
    "mann-whitney-table-cells",
    "normality",
]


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
    if metric in ("chrF++", "chrF", "BLEU", "TER"):
        return Scale(decimals=1, negligible=2.0, lower_is_better=counts_errors)
    return Scale(negligible=0.005) if metric == "comet" else Scale(lower_is_better=counts_errors)


def format_score(metric: str, value: float, signed: bool = False) -> str:
    return f"{value:{'+' if signed else ''}z.{usual_scale(metric).decimals}f}"


def format_interval(metric: str, low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return ""
    return f"{format_score(metric, low)} to {format_score(metric, high)}"


def system_names(systems: Iterable[SystemId]) -> dict[SystemId, str]:
    """Names that leave the protocol out where all share it. Outputs made elsewhere have the name given."""
    systems = list(systems)
    shared = len({system.protocol for system in systems}) == 1
    names = {}
    for system in systems:
        mode = NO_MODEL if system.mode == OUTPUTS else system.mode
        names[system] = str(SystemId(NO_MODEL if shared else system.protocol, system.model, mode))
    return names


class Score(Struct, frozen=True, gc=False, omit_defaults=True):
    system: SystemId
    pair: str
    metric: str
    score: float
    low: float | None
    high: float | None
    """The 95% interval; None where there is none, as with one sentence."""
    n: int
    by_seed: tuple[float, ...] = ()
    """If the system was run with several seeds, `score` is the mean of these."""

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
    """By Holm's method, among this metric's tests over all directions, or among those in single ones."""
    difference: float | None = None
    """a's score less b's."""
    low: float | None = None
    high: float | None = None
    n: int = 0

    @property
    def significant(self) -> bool:
        """Whether the difference is real. Only a paired test on enough segments can show that."""
        return self.test in PAIRED_TESTS and self.corrected_p <= ALPHA and self.n >= FEWEST_SEGMENTS

    @property
    def gap(self) -> float:
        return self.difference or 0.0

    @property
    def interval(self) -> str:
        return format_interval(self.metric, self.low, self.high)

    def negated(self) -> Self:
        low, high = (None if end is None else -end for end in (self.high, self.low))
        return structs.replace(self, difference=-self.gap, low=low, high=high)

    def reversed(self) -> Self:
        """The same test, seen from b."""
        return structs.replace(self.negated(), a=self.b, b=self.a)
