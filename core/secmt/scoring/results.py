"""What scoring found, as `results.json` holds it. Reading it needs no numerical library."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from secmt.common.files import DamagedFileError, digest, file_digest, read_json
from secmt.config.plan import NO_MODEL, SystemId
from secmt.errors import InputError
from secmt.records.runs import Run

FORMAT = 1

ALL = "all"
"""The `pair` of a score or test over every direction."""

COPY = SystemId(NO_MODEL, NO_MODEL, "copy of the source")
"""The stand-in for a system in `Results.copy_scores`."""

PUBLISHED = "published"
"""The protocol of the systems in `Results.published`."""

ALPHA = 0.05
SENTENCE_METRICS = ("BLEU-1", "BLEU-2", "BLEU-3", "BLEU-4", "BLEU-S")
CORPUS_METRICS = ("chrF++", "BLEU", "TER")

Test = Literal["paired-resampling", "mann-whitney-sentences", "mann-whitney-table-cells", "normality"]
Finding = Literal["held", "not held", "undecided", "not tested"]


def format_score(metric: str, value: float) -> str:
    return f"{value:z.1f}" if metric in CORPUS_METRICS else f"{value:z.3f}"


def format_interval(metric: str, low: float | None, high: float | None) -> str:
    return (
        "" if low is None or high is None else f"{format_score(metric, low)} to {format_score(metric, high)}"
    )


def format_seconds(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def system_names(systems: Iterable[SystemId]) -> dict[SystemId, str]:
    """Names that leave the protocol out where all share it."""
    systems = list(systems)
    shared = len({system.protocol for system in systems}) == 1
    return {
        system: str(structs.replace(system, protocol=NO_MODEL) if shared else system) for system in systems
    }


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
        return (
            f"{self.score:.2f}"
            if self.system.protocol == PUBLISHED
            else format_score(self.metric, self.score)
        )

    @property
    def half_width(self) -> float | None:
        return None if self.low is None or self.high is None else (self.high - self.low) / 2

    @property
    def interval(self) -> str:
        return format_interval(self.metric, self.low, self.high)


class Comparison(Struct, frozen=True, kw_only=True, gc=False):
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
    n: int


class Verdict(Struct, kw_only=True):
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


class Entry(Struct, frozen=True, kw_only=True):
    """A system that was scored."""

    system: SystemId
    metric: str
    """The one that it is ranked by."""
    in_verdict: bool
    """Whether its protocol's tests can give a verdict."""
    seconds: float
    """To train and translate."""


def shared_metric(entries: Iterable[Entry]) -> str:
    """The metric that ranks these systems together. Every protocol has BLEU-S."""
    metrics = {entry.metric for entry in entries}
    return metrics.pop() if len(metrics) == 1 else "BLEU-S"


class Claim(Struct, frozen=True, kw_only=True):
    """One of the thesis's conclusions, checked under one protocol."""

    number: int
    text: str
    protocol: str
    finding: Finding
    evidence: str


class AddedMetric(Struct, kw_only=True):
    """One from `--metric`. It may give several scores, as ROUGE does."""

    name: str
    scores: list[Score] = []
    notes: list[str] = []


class Results(Struct, kw_only=True, dict=True):
    format: int = FORMAT
    inputs: str
    """A hash of what was scored."""
    verdict: Verdict
    entries: list[Entry]
    """Those in the verdict, best first; then the others likewise."""
    pairs: list[str]
    scores: list[Score]
    comparisons: list[Comparison]
    copy_scores: list[Score] = []
    """What copying the source would score."""
    published: list[Score] = []
    """The thesis's figures for this run's models."""
    claims: list[Claim] = []
    signatures: dict[str, dict[str, str]] = {}
    """By metric, then direction."""
    notes: list[str] = []
    """What a reader must know: failed jobs, model-written text, a metric that was left out."""
    added: list[AddedMetric] = []
    """Their scores and notes are in `scores` and `notes` too."""
    files: list[str] = []
    """The report's tables and figures, relative to the run's folder."""

    @cached_property
    def _scores(self) -> dict[tuple[SystemId, str, str], Score]:
        scores = (*self.scores, *self.copy_scores, *self.published)
        return {(score.system, score.pair, score.metric): score for score in scores}

    def add_scores(self, scores: list[Score]) -> None:
        self.scores += scores
        self.__dict__.pop("_scores", None)

    def score(self, system: SystemId, metric: str, pair: str = ALL) -> Score | None:
        return self._scores.get((system, pair, metric))

    def metrics(self, system: SystemId) -> list[str]:
        return list(dict.fromkeys(score.metric for score in self.scores if score.system == system))

    def published_score(self, system: SystemId, metric: str = "BLEU-S", pair: str = ALL) -> Score | None:
        return self.score(SystemId(PUBLISHED, system.model, system.mode), metric, pair)

    def best(self, pair: str = ALL, among: Iterable[SystemId] | None = None) -> SystemId:
        """The highest score in a direction; systems whose protocol gives a verdict come before any other."""
        allowed = None if among is None else set(among)
        entries = [entry for entry in self.entries if allowed is None or entry.system in allowed]
        if not entries:
            raise InputError("The run has scored no such system.", "`secmt report RUN` lists its systems.")
        entries = [entry for entry in entries if entry.in_verdict] or entries
        metric = shared_metric(entries)
        scored = [(score, entry) for entry in entries if (score := self.score(entry.system, metric, pair))]
        if not scored:
            raise InputError(
                f"The run has no scores for {pair}.", f"Its directions are {', '.join(self.pairs)}."
            )
        return min(scored, key=lambda item: (-item[0].score, item[1].seconds))[1].system


class _Stamp(Struct):
    format: int
    inputs: str


def results_path(run: Run) -> Path:
    return run.folder / "results.json"


def inputs_digest(run: Run) -> str:
    done = [job.system for job in run.manifest().jobs if job.status == "done"]
    return digest(done, run.translations_path.exists() and file_digest(run.translations_path))


def stored_results(run: Run) -> Results | None:
    """Those last written, even if they are out of date."""
    try:
        return read_json(results_path(run), Results)
    except (FileNotFoundError, DamagedFileError):
        return None


def read_results(run: Run) -> Results:
    path, fix = results_path(run), f"Run `secmt report {run.folder.name}`."
    if not path.is_file():
        raise InputError(f"Run {run.folder.name} has not been scored yet.", fix)
    if read_json(path, _Stamp) != _Stamp(FORMAT, inputs_digest(run)):
        raise InputError(f"The scores of run {run.folder.name} are out of date.", fix)
    return read_json(path, Results)
