"""Running a plan from start to report."""

from secmt.backends.base import Backend
from secmt.config.plan import Plan, SystemId
from secmt.errors import ModelError, SecmtError, explain
from secmt.events import Emit, JobFailed, JobFinished, JobStarted, Planned, RunFinished
from secmt.pipeline.cache import forget
from secmt.records.runs import JobRecord, Run
from secmt.scoring import headline
from secmt.services.study.folder import RunWriter, locked
from secmt.services.study.inputs import Study
from secmt.services.study.job import Job


def run_study(plan: Plan, emit: Emit) -> RunFinished:
    study, run = Study(plan, emit), Run.named(plan.run_name)
    if plan.metrics:
        from secmt.scoring.extra import ExtraMetric

        for name in plan.metrics:  # A wrong name should not wait for the end of the run.
            ExtraMetric(name)
    failures = []
    with locked(run):
        emit(Planned(run.folder.name, str(run.folder), study.systems))
        translators, unusable = _check_models(study, emit)
        writer = RunWriter(run, study, {label: each.record for label, each in translators.items()}, emit)

        def fail(system: SystemId, error: SecmtError) -> None:
            failures.append(JobFailed(system, error.message, error.hint))
            emit(failures[-1])
            writer.add(JobRecord(system=system, status="failed", error=error.message, hint=error.hint), [])

        for system in study.systems:
            if system.model in unusable:
                fail(system, unusable[system.model])
        from secmt.worker.ranks import spread

        generated = spread(study, list(translators), emit)

        for system in [system for system in study.systems if system.model not in unusable]:
            if system.model in unusable:
                fail(system, unusable[system.model])
                continue
            for label in translators.keys() - {system.model}:
                translators[label].close()
            emit(JobStarted(system))
            job = Job(study, system, emit)
            try:
                translations = job.run(translators.get(system.model))
            except Exception as error:
                fail(system, explain(error))
                if isinstance(error, ModelError):
                    unusable[system.model] = error
                continue
            writer.add(job.record, translations)
            scores = headline(translations, study.protocols[system.protocol])
            emit(JobFinished(system, *scores, job.generated + generated[system]))
        for translator in translators.values():
            translator.close()
        if study.scratch and not failures:
            forget(study.scratch)

        from secmt.report import write_report

        write_report(run, plan.metrics, emit)
    return RunFinished(run.folder.name, str(run.folder), failures)


def _check_models(study: Study, emit: Emit) -> tuple[dict[str, Backend], dict[str, SecmtError]]:
    """All of them, before any weights are downloaded."""
    translators, unusable = {}, {}
    needed = {system.model for system in study.systems}
    for label in (label for label in study.plan.labelled_models() if label in needed):
        try:
            translators[label] = study.translator(label, emit)
        except Exception as error:
            unusable[label] = explain(error)
    return translators, unusable
