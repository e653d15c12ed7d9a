"""Running a plan from start to report."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from statistics import fmean

from secmt.backends.base import Backend
from secmt.common.files import write_json
from secmt.common.rank import ALONE
from secmt.config.plan import Plan, SystemId
from secmt.config.requests import Share
from secmt.corpus.copies import keep_copy
from secmt.errors import ModelError, SecmtError, explain
from secmt.events import Emit, JobFailed, JobFinished, JobStarted, Log, Planned, RunFinished, ShareDone
from secmt.pipeline.cache import forget
from secmt.pipeline.translate import translate
from secmt.records.manifest import JobRecord
from secmt.records.runs import Run
from secmt.scoring import headline
from secmt.services.study.folder import RunWriter, locked
from secmt.services.study.inputs import Study
from secmt.services.study.job import make_system, run_job
from secmt.settings import Settings

ShareOut = Callable[[Study, list[str], Emit], Counter[SystemId]]
"""Has other processes fill the store for these models, and counts what they generated."""


def run_study(plan: Plan, settings: Settings, emit: Emit, share_out: ShareOut | None = None) -> RunFinished:
    study, run = Study(plan, settings, emit), Run.named(plan.run_name)
    if plan.metrics or plan.rank_by:
        from secmt.scoring.choice import check_metrics

        check_metrics(
            plan.metrics, plan.rank_by, emit
        )  # A wrong name should not wait for the end of the run.
    with locked(run):
        emit(Planned(run.folder.name, str(run.folder), study.systems))
        for note in study.notes:
            emit(Log(note))
        failures = _Jobs(study, run, emit).run_all(share_out)
        if plan.endpoint and not failures:
            forget(study.cache_folder)
        from secmt.services.report import write_report

        write_report(run, plan.metrics, emit, plan.rank_by, study.corpus)
    return RunFinished(run.folder.name, str(run.folder), failures)


def do_share(share: Share, settings: Settings, emit: Emit) -> ShareDone:
    """One process's part: it trains with the others, and leaves its sentences' outputs in the store."""
    study = Study(share.plan, settings, emit, share.rank)
    rank = ALONE if share.rank.sharded else share.rank  # Sharded processes all read every sentence.
    tasks = [sentence.task for sentence in study.sentences[rank.index :: rank.world_size]]
    for label in share.models:
        with closing(study.open_backend(label, emit)) as backend:
            for name in (name for name in study.systems if name.model == label):
                emit(JobStarted(name))
                for seed in study.plan.seeds_of(name):
                    system, _ = make_system(study, name, seed, {label: backend}, emit)
                    translate(tasks, system)
    return ShareDone()


class _Jobs:
    """A run's jobs, one after another. One that fails does not stop the others."""

    def __init__(self, study: Study, run: Run, emit: Emit) -> None:
        self._study, self._emit = study, emit
        self._backends: dict[str, Backend] = {}
        self._unusable: dict[str, SecmtError] = {}
        self._failures: list[JobFailed] = []
        # Every model is checked before any weights are downloaded.
        for label in dict.fromkeys(name.model for name in study.systems if study.plan.mode(name.mode).model):
            try:
                self._backends[label] = study.open_backend(label, emit)
            except Exception as error:
                self._unusable[label] = explain(error)
        models = {label: backend.record for label, backend in self._backends.items()}
        self._writer = RunWriter(run, study.manifest(run, models), emit)
        keep_copy(study.corpus, run.corpus_path)
        if study.glossary:
            write_json(run.glossary_path, study.glossary)
        self._writer.start()

    def run_all(self, share_out: ShareOut | None) -> list[JobFailed]:
        study = self._study
        waiting = [name for name in study.systems if not self._skips(name)]
        generated = share_out(study, list(self._backends), self._emit) if share_out else Counter()
        for name in waiting:
            if self._skips(name):
                continue
            for label in self._backends.keys() - {name.model}:
                self._backends[label].close()
            self._emit(JobStarted(name))
            try:
                self._run(name, generated[name])
            except Exception as error:
                self._fail(name, explain(error))
                if isinstance(error, ModelError):
                    self._unusable[name.model] = error
        for backend in self._backends.values():
            backend.close()
        return self._failures

    def _run(self, name: SystemId, generated: int) -> None:
        study = self._study
        jobs = [run_job(study, name, seed, self._backends, self._emit) for seed in study.plan.seeds_of(name)]
        self._writer.add([job.record for job in jobs], [row for job in jobs for row in job.translations])
        headlines = [headline(job.translations, study.protocols[name.protocol]) for job in jobs]
        metric, pairs = headlines[0]
        means = {pair: fmean(scores[pair] for _, scores in headlines) for pair in pairs}
        self._emit(JobFinished(name, metric, means, generated + sum(job.generated for job in jobs)))

    def _skips(self, name: SystemId) -> bool:
        if error := self._unusable.get(name.model):
            self._fail(name, error)
        return error is not None

    def _fail(self, name: SystemId, error: SecmtError) -> None:
        self._failures.append(JobFailed(name, error.message, error.hint))
        self._emit(self._failures[-1])
        records = [
            JobRecord(system=name, seed=seed, status="failed", error=error.message, hint=error.hint)
            for seed in self._study.plan.seeds_of(name)
        ]
        self._writer.add(records, [])
