"""A run's stored outputs, turned into its results."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from secmt.common.files import DamagedFileError
from secmt.config.modes import modes
from secmt.config.plan import SystemId
from secmt.errors import InputError
from secmt.events import Emit, Progress, ignore
from secmt.records.results import ALL, AddedScores, Comparison, RankedSystem, Results, shared_metric
from secmt.records.runs import JobRecord, Run, Translation
from secmt.scoring.added import AddedMetric
from secmt.scoring.metrics import BLEU_S, CORPUS_METRICS, SENTENCE_METRICS, metrics_of, ranking_metric
from secmt.scoring.outputs import Metric, Outputs, target_language
from secmt.scoring.resampling import both_ways, paired_tests, scores_with_intervals
from secmt.scoring.results import inputs_digest, stored_results
from secmt.scoring.verdict import NOTHING_SCORED, reach_verdict


class ScoredRun:
    """`results`, with the outputs behind them. `failures` are those of added metrics that cannot be had."""

    def __init__(self, run: Run, added_metrics: Sequence[str] = (), emit: Emit = ignore) -> None:
        self.run, self.manifest, inputs = run, run.manifest(), inputs_digest(run)
        self.jobs = {job.system: job for job in self.manifest.jobs if job.status == "done"}
        self.models = list(dict.fromkeys(system.model for system in self.jobs))
        used_modes = {system.mode for system in self.jobs}
        self.modes = [mode for mode in modes() | self.manifest.modes if mode in used_modes]
        self.outputs = self._read_outputs(emit)
        self.pairs = sorted({pair for outputs in self.outputs.values() for pair in outputs.pairs})
        metrics = [metric for metric in (*CORPUS_METRICS, *SENTENCE_METRICS) if self._having(metric)]
        self.metrics = {metric.name: metric for metric in metrics}
        self.entries = self._ranked()
        self.protocols = list(dict.fromkeys(entry.system.protocol for entry in self.entries))
        self.failures: list[InputError] = []

        added, comparisons = self._added(added_metrics, inputs), list(self._paired_tests())
        scores = [score for each in metrics for score in scores_with_intervals(self._having(each), each)]
        copying = [outputs.copying() for outputs in list(self.outputs.values())[:1]]
        self.results = Results(
            inputs=inputs,
            verdict=NOTHING_SCORED,
            entries=self.entries,
            pairs=self.pairs,
            scores=scores + [score for each in added for score in each.scores],
            comparisons=comparisons,
            copy_scores=[score for metric in metrics for score in scores_with_intervals(copying, metric)],
            signatures={m.name: {p: m.signature(target_language(p)) for p in self.pairs} for m in metrics},
            notes=[note for each in added for note in each.notes],
            added=added,
        )
        ranking = shared_metric(entry for entry in self.entries if entry.in_verdict)
        self.leads = both_ways([test for test in comparisons if (test.metric, test.pair) == (ranking, ALL)])
        """Among the systems in the verdict, over all directions, in the metric that ranks them."""
        self.results.verdict = reach_verdict(self.results, self.leads, self.manifest.modes)

    def _metrics_of(self, system: SystemId) -> tuple[Metric, ...]:
        return metrics_of(self.manifest.protocols[system.protocol])

    def _having(self, metric: Metric) -> list[Outputs]:
        return [outputs for system, outputs in self.outputs.items() if metric in self._metrics_of(system)]

    def _read_outputs(self, emit: Emit) -> dict[SystemId, Outputs]:
        rows: dict[SystemId, list[Translation]] = defaultdict(list)
        for row in self.run.translations():
            rows[row.system].append(row)
        sentences = {frozenset((row.pair, row.id) for row in rows[system]) for system in self.jobs}
        if len(sentences) > 1 or frozenset() in sentences:
            raise DamagedFileError(self.run.translations_path, "it lacks translations of a job that is done")
        outputs = {system: Outputs(rows[system]) for system in self.jobs}
        for done, system in enumerate(self.jobs, 1):
            for metric in self._metrics_of(system):
                outputs[system].statistics(metric)
            emit(Progress("Scoring", done, len(self.jobs), "systems"))
        return outputs

    def _ranked(self) -> list[RankedSystem]:
        entries = []
        for system, job in self.jobs.items():
            protocol = self.manifest.protocols[system.protocol]
            in_verdict = protocol.evaluation.tests == "paired-resampling"
            entries.append(
                RankedSystem(system, ranking_metric(protocol).name, in_verdict, total_seconds(job))
            )

        def rank(entry: RankedSystem) -> tuple[bool, float, float]:
            metric = self.metrics[shared_metric(e for e in entries if e.in_verdict == entry.in_verdict)]
            outputs = self.outputs[entry.system]
            merit = metric.scale.merit(outputs.score(metric, outputs.rows_of(ALL)))
            return not entry.in_verdict, -merit, entry.seconds

        return sorted(entries, key=rank)

    def _paired_tests(self) -> Iterator[Comparison]:
        """Systems whose protocols use the same tests are compared, across protocols too."""
        for metric in (*CORPUS_METRICS, BLEU_S):
            systems = [
                e.system for e in self.entries if e.in_verdict and metric in self._metrics_of(e.system)
            ]
            for pair in (ALL, *self.pairs) if len(systems) > 1 else ():
                statistics = {system: self.outputs[system].by_segment(metric, pair) for system in systems}
                yield from paired_tests(statistics, metric, pair)

    def _added(self, names: Sequence[str], inputs: str) -> list[AddedScores]:
        """Those added earlier keep their scores until the translations change, without being loaded."""
        before = stored_results(self.run)
        added = {each.name: each for each in before.added} if before and before.inputs == inputs else {}
        for name in dict.fromkeys(names) if self.outputs else ():
            try:
                found = AddedMetric(name).score(list(self.outputs.values()))
                added[found.name] = found
            except InputError as error:
                self.failures.append(error)
        return list(added.values())


def total_seconds(job: JobRecord) -> float:
    return job.seconds + (job.training.seconds if job.training else 0)
