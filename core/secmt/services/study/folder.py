"""Writing a run's folder."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from importlib import metadata
from itertools import chain, count

from filelock import FileLock, Timeout
from msgspec import structs

from secmt.common.files import digest, remove_leftovers, write_json, write_json_lines
from secmt.common.machine import machine
from secmt.config.plan import SystemId
from secmt.corpus.jsonl import write_corpus
from secmt.corpus.segment import Corpus
from secmt.errors import InputError, SecmtError, explain
from secmt.events import Emit, Log
from secmt.records.runs import CorpusRecord, JobRecord, Manifest, ModelRecord, PlanRecord, Run, Translation
from secmt.services.study.inputs import Study

_LIBRARIES = ("secmt", "torch", "transformers", "peft", "bitsandbytes", "accelerate", "sacrebleu", "scipy")


@contextmanager
def locked(run: Run) -> Iterator[None]:
    run.folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(run.folder.with_name(f".{run.folder.name}.lock"))
    try:
        # Long enough for the worker of a command that was just killed to notice and leave.
        lock.acquire(timeout=2)
    except Timeout:
        hint = "Wait for it to finish, or choose another --name."
        raise InputError(f"Run {run.folder.name} is already running.", hint) from None
    try:
        yield
    finally:
        lock.release()


class RunWriter:
    """A repeated run starts from the results that it has, and a failure never replaces one.

    A folder that holds other work, or that cannot be read, is set aside and never written over.
    """

    def __init__(self, run: Run, study: Study, models: dict[str, ModelRecord], emit: Emit) -> None:
        self._run, self._manifest = run, _new_manifest(run, study, models)
        self._jobs = {job.system: job for job in self._manifest.jobs}
        self._rows: dict[SystemId, list[Translation]] = {system: [] for system in self._jobs}
        if run.manifest_path.exists() or run.translations_path.exists():
            try:
                self._take_over(run.manifest(), emit)
            except (FileNotFoundError, SecmtError) as error:
                self._set_aside(emit, f" {explain(error).message}")
        remove_leftovers(run.folder)
        write_corpus(study.corpus, run.corpus_path)
        if study.glossary:
            write_json(run.glossary_path, study.glossary)
        self._write_manifest()

    def add(self, record: JobRecord, translations: list[Translation]) -> None:
        if self._jobs[record.system].status == "done" and translations in ([], self._rows[record.system]):
            return
        self._jobs[record.system], self._rows[record.system] = record, translations
        write_json_lines(self._run.translations_path, chain.from_iterable(self._rows.values()))
        self._write_manifest()

    def _write_manifest(self) -> None:
        self._manifest.jobs = list(self._jobs.values())
        write_json(self._run.manifest_path, self._manifest)

    def _take_over(self, old: Manifest, emit: Emit) -> None:
        done = {job.system: job for job in old.jobs if job.status == "done"}
        rows = self._run.translations()
        if (done or rows) and not _same_work(old, self._manifest):
            return self._set_aside(emit)
        self._manifest.models = old.models | self._manifest.models if done else self._manifest.models
        for row in rows:
            if row.system in done and row.system in self._jobs:
                self._jobs[row.system] = done[row.system]
                self._rows[row.system].append(row)
        return None

    def _set_aside(self, emit: Emit, cause: str = "") -> None:
        folder = self._run.folder
        names = (folder.with_name(f"{folder.name}.{number}") for number in count(1))
        kept = folder.rename(next(name for name in names if not name.exists()))
        emit(Log(f"The earlier results of run {folder.name} are kept as {kept.name}.{cause}"))


def corpus_record(corpus: Corpus) -> CorpusRecord:
    sizes = len(corpus.train), len(corpus.test)
    return CorpusRecord(corpus.name, corpus.hash(), corpus.languages, *sizes, corpus.model_written)


def _new_manifest(run: Run, study: Study, models: dict[str, ModelRecord]) -> Manifest:
    plan, versions = study.plan, {"python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return Manifest(
        name=run.folder.name,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        plan=PlanRecord.of(plan),
        corpus=corpus_record(study.corpus),
        glossary=digest(study.glossary) if study.glossary else None,
        adapter=study.adapter.digest if study.adapter else None,
        pairs=[str(pair) for pair in study.tests],
        protocols=study.protocols,
        modes={name: plan.mode(name) for name in plan.modes},
        models=models,
        jobs=[JobRecord(system=system) for system in study.systems],
        hardware=str(machine()),
        versions=versions,
    )


def _same_work(old: Manifest, new: Manifest) -> bool:
    def inputs(manifest: Manifest) -> object:
        plan = structs.replace(manifest.plan, metrics=(), name=None)
        return plan, manifest.corpus.hash, manifest.glossary, manifest.adapter, manifest.protocols

    # A model that cannot be reached just now has not changed; a server may have, once its run is done.
    same_models = all(new.models.get(label, model) == model for label, model in old.models.items())
    return inputs(old) == inputs(new) and same_models and not (old.plan.endpoint and old.status == "done")
