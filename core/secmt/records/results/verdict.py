"""The verdict, and the systems that it chooses among."""

from collections.abc import Iterable
from itertools import chain
from typing import Literal

from msgspec import Struct

from secmt.config.plan import SystemId

Kind = Literal[
    "winner", "tie", "no-difference", "too-few", "reversal", "disputed", "failure", "one-system", "none"
]
Finding = Literal["held", "not held", "undecided", "not tested"]


class DirectionVerdict(Struct, frozen=True):
    pair: str
    kind: Kind
    recommended: SystemId | None
    """None if no system beats copying the source."""
    text: str

    def __str__(self) -> str:
        return f"{self.pair}: {self.text}"


class Verdict(Struct):
    kind: Kind
    headline: str
    details: list[str] = []
    """The evidence."""
    best: SystemId | None = None
    """The one with the best score over all directions."""
    tied: list[SystemId] = []
    """The other systems that cannot be told from the best."""
    cheapest: SystemId | None = None
    """Among the best and those tied with it."""
    recommended: SystemId | None = None
    """The one to use, except where a direction has its own."""
    advice: list[list[str]] = []
    """For each system to use: what it is, how much of its output needs work, and what it costs."""
    directions: list[DirectionVerdict] = []
    """Empty if the run has only one."""

    @property
    def lines(self) -> list[str]:
        """All that follows the headline."""
        return [*chain(*self.advice), *map(str, self.directions), *self.details]

    def __str__(self) -> str:
        return " ".join([self.headline, *self.lines])


class Tally(Struct, frozen=True):
    sentences: int
    unedited: int
    """Translations that equal the reference."""
    flagged: int
    """Those with a fault."""


class RankedSystem(Struct, frozen=True):
    system: SystemId
    metric: str
    """The one that it is ranked by."""
    in_verdict: bool
    """Whether its protocol's tests can give a verdict."""
    seconds: float | None
    """To train once and translate the test set; None if that is not known."""
    training_seconds: float | None = None
    words_per_minute: float | None = None
    """Of source text."""
    peak_memory_bytes: int | None = None
    tallies: dict[str, Tally] = {}
    """By direction."""

    def shares(self, pairs: Iterable[str] = ()) -> tuple[float, float]:
        """Of its translations in these directions, or in all: those that need no edit, and those flagged."""
        tallies = [self.tallies[pair] for pair in pairs or self.tallies]
        sentences = sum(each.sentences for each in tallies) or 1
        return sum(each.unedited for each in tallies) / sentences, sum(
            each.flagged for each in tallies
        ) / sentences

    @property
    def cost(self) -> float:
        """For choosing the cheapest, which is never a system of unknown cost."""
        return float("inf") if self.seconds is None else self.seconds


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
