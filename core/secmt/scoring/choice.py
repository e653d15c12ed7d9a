"""The metrics that a user asks for beyond the protocol's: `--metric` and `--rank-by`."""

from collections.abc import Sequence

from secmt.errors import InputError, SecmtError
from secmt.events import Emit, ignore
from secmt.records.results import AddedScores
from secmt.records.runs import Run
from secmt.scoring.added import load_metric
from secmt.scoring.added.sentence_scores import (
    distinct_sentences,
    read_sentence_scores,
    write_sentence_scores,
)
from secmt.scoring.metrics import BUILT_IN
from secmt.scoring.outputs import Metric, Outputs
from secmt.scoring.results import stored_results


def check_metrics(names: Sequence[str], rank_by: str | None = None, emit: Emit = ignore) -> None:
    """Load them, so that one that cannot be had does not wait for the end of a run."""
    loaded = [load_metric(name, emit).name for name in names if name.lower() not in BUILT_IN]
    # One that is loaded may give several scores, such as `rougeL` from `rouge`.
    if (
        rank_by
        and rank_by.lower() not in BUILT_IN
        and not rank_by.lower().startswith(tuple(map(str.lower, loaded)))
    ):
        load_metric(rank_by, emit)


class ChosenMetrics:
    """What was chosen for an earlier report still holds, and is not loaded again while it has every score."""

    def __init__(
        self,
        run: Run,
        inputs: str,
        systems: list[Outputs],
        names: Sequence[str],
        rank_by: str | None,
        emit: Emit,
    ) -> None:
        before = stored_results(run)
        self.rank_by = rank_by or (before and before.rank_by) or run.manifest().plan.rank_by
        self.judge: Metric | None = None
        self.metrics: list[Metric] = []
        """Those with intervals and tests, which every system has."""
        self.added: list[AddedScores] = []
        self.notes: list[str] = []
        self.failures: list[SecmtError] = []
        if not systems:
            return
        self.copying = systems[0].copying()
        self._run, self._systems, self._emit = run, [*systems, self.copying], emit
        self._tables = {table.metric: table for table in read_sentence_scores(run)}
        self._added = {each.name: each for each in before.added} if before and before.inputs == inputs else {}
        self._built_in = [BUILT_IN[name.lower()] for name in names if name.lower() in BUILT_IN]
        for name in dict.fromkeys(name for name in names if name.lower() not in BUILT_IN):
            self._add(name)
        self.metrics = self._complete_metrics()
        if self.rank_by:
            self.judge = self._find_judge(self.rank_by)
        if self.rank_by and not self.judge:
            self.notes.append(
                "The systems are ranked as usual: the metric given to --rank-by cannot be used."
            )
        # An added metric's scores are kept under its name, whatever it was loaded from.
        self.rank_by = self.judge.name if self.judge else None
        self.added = list(self._added.values())
        self.notes += [note for each in self.added for note in each.notes]

    def _add(self, name: str) -> list[str]:
        """Return the metrics that it gave."""
        try:
            added, tables = load_metric(name, self._emit).score(self._systems, list(self._tables.values()))
        except SecmtError as error:
            self.failures.append(error)
            return []
        self._added[added.name] = added
        for score in added.scores:
            self._tables.pop(score.metric, None)
        self._tables |= {table.metric: table for table in tables}
        write_sentence_scores(self._run, self._tables.values())
        return list(dict.fromkeys([*(table.metric for table in tables), *(s.metric for s in added.scores)]))

    def _complete_metrics(self) -> list[Metric]:
        needed = distinct_sentences(self._systems).keys() if self._tables else set()
        tables = [table for table in self._tables.values() if needed <= table.values.keys()]
        for table in tables:
            if not any(table.metric in each.scales for each in self._added.values()):
                self._added[table.metric] = AddedScores(table.metric, scales={table.metric: table.scale})
        return [*self._built_in, *(table.as_metric() for table in tables)]

    def _find_judge(self, name: str) -> Metric | None:
        """It is loaded if it is none of those at hand, unless it may be one that has just failed."""
        if built_in := BUILT_IN.get(name.lower()):
            self.metrics.append(built_in)
        untestable = {score.metric for each in self._added.values() for score in each.scores}
        if not (self._named(name) or name in untestable or self.failures):
            name = next(iter(self._add(name)), name)
            self.metrics = self._complete_metrics()
        if not (self._named(name) or self.failures):
            message = f"{name} cannot rank the systems: it does not give every sentence a score to test on."
            names = ", ".join(dict.fromkeys(metric.name for metric in (*BUILT_IN.values(), *self.metrics)))
            self.failures.append(InputError(message, f"Rank by one of {names}."))
        return self._named(name)

    def _named(self, name: str) -> Metric | None:
        return next((metric for metric in self.metrics if metric.name.lower() == name.lower()), None)
