"""A run's stored outputs, turned into its results."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from secmt.common.files import DamagedFileError
from secmt.config.modes import modes
from secmt.config.plan import SystemId
from secmt.corpus.jsonl import read_corpus
from secmt.corpus.segment import Corpus
from secmt.events import Emit, Progress, ignore
from secmt.records.manifest import JobRecord
from secmt.records.results import ALL, Comparison, Results, Score
from secmt.records.results.verdict import RankedSystem, shared_metric
from secmt.records.runs import Run, Translation
from secmt.scoring.choice import ChosenMetrics
from secmt.scoring.effort import ranked_system
from secmt.scoring.faults import fault_kinds
from secmt.scoring.metrics import SENTENCE_METRICS, metrics_of, ranking_metric
from secmt.scoring.outputs import Metric, Outputs, target_language
from secmt.scoring.resampling import compare, scores_with_intervals
from secmt.scoring.results import inputs_digest
from secmt.scoring.verdict import NOTHING_SCORED, reach_verdict

UNTESTED_METRICS = SENTENCE_METRICS[:-1]
"""BLEU-1 to BLEU-4 are parts of BLEU-S, and no judge by themselves."""


class ScoredRun:
    """`results`, with the outputs behind them. `failures` are those of added metrics that cannot be had."""

    def __init__(
        self, run: Run, added_metrics: Sequence[str] = (), emit: Emit = ignore, rank_by: str | None = None
    ) -> None:
        self.run, self.manifest, inputs = run, run.manifest(), inputs_digest(run)
        self._done = [job for job in self.manifest.jobs if job.status == "done"]
        self.jobs: dict[SystemId, JobRecord] = {}
        """Each system's first seed."""
        for job in self._done:
            self.jobs.setdefault(job.system, job)
        self.models = list(dict.fromkeys(system.model for system in self.jobs))
        used_modes = {system.mode for system in self.jobs}
        self.modes = [mode for mode in modes() | self.manifest.modes if mode in used_modes]
        self.outputs = self._read_outputs()
        self.pairs = sorted({pair for outputs in self.outputs.values() for pair in outputs.pairs})
        self.faults = {system: list(map(fault_kinds, each.rows)) for system, each in self.outputs.items()}
        """The kinds in each of a system's rows."""

        self._chosen = ChosenMetrics(run, inputs, list(self.outputs.values()), added_metrics, rank_by, emit)
        self.failures = self._chosen.failures
        self._measure(emit)
        each_systems = sorted(map(self._metrics_of, self.jobs), key=len, reverse=True)
        self.metrics = {metric.name: metric for metrics in each_systems for metric in metrics}
        self.entries = self._ranked()
        self.protocols = list(dict.fromkeys(entry.system.protocol for entry in self.entries))
        self.results = self._results(inputs)
        self.results.verdict = reach_verdict(self.results, self.manifest)

    @cached_property
    def corpus(self) -> Corpus | None:
        """None if the run was made from outputs, or from other runs."""
        return read_corpus(self.run.corpus_path) if self.run.corpus_path.exists() else None

    def _read_outputs(self) -> dict[SystemId, Outputs]:
        rows: dict[tuple[SystemId, int | None], list[Translation]] = defaultdict(list)
        for row in self.run.translations():
            rows[row.system, row.seed].append(row)
        sentences = {
            frozenset((row.pair, row.id) for row in rows[job.system, job.seed]) for job in self._done
        }
        if len(sentences) > 1 or frozenset() in sentences:
            raise DamagedFileError(self.run.translations_path, "it lacks translations of a job that is done")
        by_system: dict[SystemId, list[Translation]] = defaultdict(list)
        for job in self._done:
            by_system[job.system] += rows[job.system, job.seed]
        return {system: Outputs(translations) for system, translations in by_system.items()}

    def _metrics_of(self, system: SystemId) -> list[Metric]:
        usual = metrics_of(self.manifest.protocols[system.protocol], self.pairs)
        return list(dict.fromkeys([*usual, *self._chosen.metrics]))

    def _measure(self, emit: Emit) -> None:
        for done, (system, outputs) in enumerate(self.outputs.items(), 1):
            for metric in self._metrics_of(system):
                outputs.statistics(metric)
            emit(Progress("Scoring", done, len(self.outputs), "systems"))

    def _ranked(self) -> list[RankedSystem]:
        entries = []
        for system, outputs in self.outputs.items():
            protocol = self.manifest.protocols[system.protocol]
            metric = self._chosen.judge or ranking_metric(protocol, self.pairs)
            jobs = [job for job in self._done if job.system == system]
            in_verdict = protocol.evaluation.tests == "paired-resampling"
            entries.append(ranked_system(outputs, jobs, self.faults[system], metric.name, in_verdict))

        def rank(entry: RankedSystem) -> tuple[bool, float, float]:
            metric = self.metrics[shared_metric(e for e in entries if e.in_verdict == entry.in_verdict)]
            outputs = self.outputs[entry.system]
            merit = metric.scale.merit(outputs.score(metric, outputs.rows_of(ALL)))
            return not entry.in_verdict, -merit, entry.cost

        return sorted(entries, key=rank)

    def _results(self, inputs: str) -> Results:
        scores: list[Score] = []
        copy_scores: list[Score] = []
        signatures = {}
        for metric in self.metrics.values():
            having = [each for system, each in self.outputs.items() if metric in self._metrics_of(system)]
            scores += scores_with_intervals(having, metric)
            copy_scores += scores_with_intervals([self._chosen.copying], metric)
            if metric.signature:
                signatures[metric.name] = {
                    pair: metric.signature(target_language(pair)) for pair in self.pairs
                }
        added = self._chosen.added
        return Results(
            inputs=inputs,
            verdict=NOTHING_SCORED,
            entries=self.entries,
            pairs=self.pairs,
            scores=scores + [score for each in added for score in each.scores],
            comparisons=list(self._paired_tests()),
            copy_scores=copy_scores,
            signatures=signatures,
            notes=self._chosen.notes,
            added=added,
            rank_by=self._chosen.rank_by,
        )

    def _paired_tests(self) -> Iterator[Comparison]:
        """Systems whose protocols use the same tests are compared, across protocols too."""
        in_verdict = [entry.system for entry in self.entries if entry.in_verdict]
        for metric in self.metrics.values():
            rivals = [self.outputs[system] for system in in_verdict if metric in self._metrics_of(system)]
            if len(rivals) > 1 and (metric not in UNTESTED_METRICS or metric == self._chosen.judge):
                yield from compare(rivals, metric)
