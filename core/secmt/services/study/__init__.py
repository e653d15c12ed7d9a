"""Running a plan from start to report."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing

from secmt.backends.base import Backend
from secmt.config.plan import Plan, SystemId
from secmt.config.requests import Share
from secmt.errors import ModelError, SecmtError, explain
from secmt.events import Emit, JobFailed, JobFinished, JobStarted, Planned, RunFinished, ShareDone
from secmt.pipeline.cache import forget
from secmt.pipeline.translate import translate
from secmt.records.runs import JobRecord, Run
from secmt.scoring import headline
from secmt.services.study.folder import RunWriter, locked
from secmt.services.study.inputs import Study
from secmt.services.study.job import make_system, run_job
from secmt.settings import Settings

ShareOut = Callable[[Study, list[str], Emit], Counter[SystemId]]
"""Has other processes fill the store for these models, and counts what they generated."""


def run_study(plan: Plan, settings: Settings, emit: Emit, share_out: ShareOut | None = None) -> RunFinished:
    study, run = Study(plan, settings, emit), Run.named(plan.run_name)
    if plan.metrics:
        from secmt.scoring.added import AddedMetric

        for name in plan.metrics:  # A wrong name should not wait for the end of the run.
            AddedMetric(name)
    failures = []
    with locked(run):
        emit(Planned(run.folder.name, str(run.folder), study.systems))
        backends, unusable = _check_models(study, emit)
        writer = RunWriter(run, study, {label: each.record for label, each in backends.items()}, emit)

        def fail(system: SystemId, error: SecmtError) -> None:
            failures.append(JobFailed(system, error.message, error.hint))
            emit(failures[-1])
            writer.add(JobRecord(system=system, status="failed", error=error.message, hint=error.hint), [])

        for system in study.systems:
            if system.model in unusable:
                fail(system, unusable[system.model])
        generated = share_out(study, list(backends), emit) if share_out else Counter()

        for system in [system for system in study.systems if system.model not in unusable]:
            if system.model in unusable:
                fail(system, unusable[system.model])
                continue
            for label in backends.keys() - {system.model}:
                backends[label].close()
            emit(JobStarted(system))
            try:
                job = run_job(study, system, backends, emit)
            except Exception as error:
                fail(system, explain(error))
                if isinstance(error, ModelError):
                    unusable[system.model] = error
                continue
            writer.add(job.record, job.translations)
            scores = headline(job.translations, study.protocols[system.protocol])
            emit(JobFinished(system, *scores, job.generated + generated[system]))
        for backend in backends.values():
            backend.close()
        if plan.endpoint and not failures:
            forget(study.cache_folder)

        from secmt.services.report import write_report

        write_report(run, plan.metrics, emit)
    return RunFinished(run.folder.name, str(run.folder), failures)


def do_share(share: Share, settings: Settings, emit: Emit) -> ShareDone:
    """One process's part: it trains with the others, and leaves its sentences' outputs in the store."""
    study, rank = Study(share.plan, settings, emit, share.rank), share.rank
    tasks = [sentence.task for sentence in study.sentences[rank.index :: rank.world_size]]
    for label in share.models:
        with closing(study.open_backend(label, emit)) as backend:
            for name in (name for name in study.systems if name.model == label):
                emit(JobStarted(name))
                system, _ = make_system(study, name, {label: backend}, emit)
                translate(tasks, system)
    return ShareDone()


def _check_models(study: Study, emit: Emit) -> tuple[dict[str, Backend], dict[str, SecmtError]]:
    """All of them, before any weights are downloaded."""
    backends, unusable = {}, {}
    needed = {system.model for system in study.systems}
    for label in (label for label in study.plan.labelled_models() if label in needed):
        try:
            backends[label] = study.open_backend(label, emit)
        except Exception as error:
            unusable[label] = explain(error)
    return backends, unusable
