"""A run's stored outputs, turned into its results."""

from collections import defaultdict
from collections.abc import Iterator

from secmt.common.files import DamagedFileError
from secmt.config.modes import modes
from secmt.config.plan import SystemId
from secmt.events import Emit, Progress, ignore
from secmt.records.runs import Run, Translation
from secmt.scoring import headline_metric
from secmt.scoring.claims import ClaimChecker
from secmt.scoring.costs import total_seconds
from secmt.scoring.metrics import signature
from secmt.scoring.published import counterparts, thesis_models
from secmt.scoring.results import (
    ALL,
    CORPUS_METRICS,
    SENTENCE_METRICS,
    Claim,
    Comparison,
    Entry,
    Results,
    Score,
    inputs_digest,
    shared_metric,
)
from secmt.scoring.scores import score_sheets
from secmt.scoring.sheet import Sheet, target_language
from secmt.scoring.significance import Leads, paired_leads, paired_tests, thesis_tests
from secmt.scoring.verdict import NOTHING_SCORED, reach_verdict


class ScoredRun:
    def __init__(self, run: Run, emit: Emit = ignore) -> None:
        inputs = inputs_digest(run)
        self.manifest = run.manifest()
        self.jobs = {job.system: job for job in self.manifest.jobs if job.status == "done"}
        self.thesis_models = thesis_models(self.manifest)
        self.models = list(dict.fromkeys([*self.thesis_models, *(system.model for system in self.jobs)]))
        self.modes = [
            mode for mode in modes() | self.manifest.modes if any(s.mode == mode for s in self.jobs)
        ]
        self.sheets = self._read_sheets(run, emit)
        self.pairs = sorted({pair for sheet in self.sheets.values() for pair in sheet.pairs})
        self.entries = self._ranked()
        self.leads: Leads = {}
        """Among the systems in the verdict, over all directions, in the metric that ranks them."""

        metrics = [metric for metric in (*CORPUS_METRICS, *SENTENCE_METRICS) if self._having(metric)]
        scores = [score for metric in metrics for score in score_sheets(self._having(metric), metric)]
        copying = [sheet.copying() for sheet in list(self.sheets.values())[:1]]
        self.results = Results(
            inputs=inputs,
            verdict=NOTHING_SCORED,
            entries=self.entries,
            pairs=self.pairs,
            scores=scores,
            comparisons=[*self._paired_tests(), *self._thesis_tests(scores)],
            copy_scores=[score for metric in metrics for score in score_sheets(copying, metric)],
            published=counterparts(self.thesis_models),
            claims=list(self._claims()),
            signatures={
                metric: {pair: signature(metric, target_language(pair)) for pair in self.pairs}
                for metric in metrics
            },
        )
        self.results.verdict = reach_verdict(self.results, self.leads, self.manifest.modes)

    @property
    def protocols(self) -> list[str]:
        """Those with a system that was scored; the verdict's first."""
        return list(dict.fromkeys(entry.system.protocol for entry in self.entries))

    def _metrics_of(self, system: SystemId) -> tuple[str, ...]:
        evaluation = self.manifest.protocols[system.protocol].evaluation
        return (*SENTENCE_METRICS, *(CORPUS_METRICS if evaluation.corpus_metrics else ()))

    def _having(self, metric: str) -> list[Sheet]:
        return [sheet for system, sheet in self.sheets.items() if metric in self._metrics_of(system)]

    def _read_sheets(self, run: Run, emit: Emit) -> dict[SystemId, Sheet]:
        rows: dict[SystemId, list[Translation]] = defaultdict(list)
        for row in run.translations():
            rows[row.system].append(row)
        sentences = {frozenset((row.pair, row.id) for row in rows[system]) for system in self.jobs}
        if len(sentences) > 1 or frozenset() in sentences:
            raise DamagedFileError(run.translations_path, "it lacks translations of a job that is done")
        sheets = {}
        for system in self.jobs:
            sheets[system] = Sheet(rows[system])
            for metric in self._metrics_of(system):
                sheets[system].counts(metric)
            emit(Progress("Scoring", len(sheets), len(self.jobs), "systems"))
        return sheets

    def _ranked(self) -> list[Entry]:
        entries = []
        for system, job in self.jobs.items():
            protocol = self.manifest.protocols[system.protocol]
            in_verdict = protocol.evaluation.tests == "paired-resampling"
            entries.append(
                Entry(
                    system=system,
                    metric=headline_metric(protocol),
                    in_verdict=in_verdict,
                    seconds=total_seconds(job),
                )
            )
        metrics = {side: shared_metric(e for e in entries if e.in_verdict == side) for side in (True, False)}
        return sorted(
            entries,
            key=lambda e: (not e.in_verdict, -self.sheets[e.system].score(metrics[e.in_verdict]), e.seconds),
        )

    def _paired_tests(self) -> Iterator[Comparison]:
        """Systems whose protocols use the same tests are compared, across protocols too."""
        entries = [entry for entry in self.entries if entry.in_verdict]
        for metric in (*CORPUS_METRICS, "BLEU-S"):
            systems = [entry.system for entry in entries if metric in self._metrics_of(entry.system)]
            for pair in (ALL, *self.pairs) if len(systems) > 1 else ():
                leads = paired_leads([self.sheets[system] for system in systems], metric, pair)
                if (metric, pair) == (shared_metric(entries), ALL):
                    self.leads = leads
                yield from paired_tests(systems, leads, pair)

    def _thesis_tests(self, scores: list[Score]) -> Iterator[Comparison]:
        # The thesis sets each mode against the earlier ones, and its first model against its second.
        systems = [entry.system for entry in self.entries if not entry.in_verdict]
        systems.sort(key=lambda s: (-self.modes.index(s.mode), self.models.index(s.model), s.protocol))
        if systems:
            yield from thesis_tests([self.sheets[system] for system in systems], scores)

    def _claims(self) -> Iterator[Claim]:
        for protocol in self.protocols:
            sheets = [sheet for system, sheet in self.sheets.items() if system.protocol == protocol]
            metric = headline_metric(self.manifest.protocols[protocol])
            yield from ClaimChecker(sheets, self.jobs, metric, self.thesis_models).claims()
