"""Writing a run's folder."""

import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from importlib import metadata
from itertools import chain, count
from typing import Any

from filelock import FileLock, Timeout
from msgspec import structs

from secmt.common.files import remove_leftovers, write_json, write_json_lines
from secmt.common.machine import machine
from secmt.config.plan import SystemId
from secmt.errors import InputError, SecmtError, explain
from secmt.events import Emit, Log
from secmt.records.adapters import link_adapter
from secmt.records.manifest import JobRecord, Manifest, adapter_folder
from secmt.records.runs import Run, Translation

_LIBRARIES = ("secmt", "torch", "transformers", "peft", "bitsandbytes", "accelerate", "sacrebleu", "scipy")


@contextmanager
def locked(run: Run) -> Iterator[None]:
    run.folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(run.lock_path)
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


def new_manifest(run: Run, **fields: Any) -> Manifest:
    """With the time, the machine and the libraries' versions filled in."""
    versions = {"python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    started = datetime.now(UTC).isoformat(timespec="seconds")
    return Manifest(
        name=run.folder.name, started=started, hardware=str(machine()), versions=versions, **fields
    )


class RunWriter:
    """A repeated run starts from the results that it has, and a failure never replaces one.

    A folder that holds other work, or that cannot be read, is set aside and never written over.
    """

    def __init__(self, run: Run, manifest: Manifest, emit: Emit) -> None:
        self._run, self._manifest = run, manifest
        self._jobs = {(job.system, job.seed): job for job in manifest.jobs}
        self._rows: dict[tuple[SystemId, int | None], list[Translation]] = {key: [] for key in self._jobs}
        if run.manifest_path.exists() or run.translations_path.exists():
            try:
                self._take_over(run.manifest(), emit)
            except (FileNotFoundError, SecmtError) as error:
                self._set_aside(emit, explain(error).message)
        remove_leftovers(run.folder)

    def start(self) -> None:
        """Call it once the folder holds whatever else the manifest speaks of."""
        self._manifest.jobs = list(self._jobs.values())
        write_json(self._run.manifest_path, self._manifest)

    def add(self, jobs: Sequence[JobRecord], translations: Sequence[Translation]) -> None:
        """All the seeds of a system come together, so that it is either scored whole or not at all."""
        rows: dict[tuple[SystemId, int | None], list[Translation]] = {
            (job.system, job.seed): [] for job in jobs
        }
        for row in translations:
            rows[row.system, row.seed].append(row)
        changed = False
        for job in jobs:
            key = job.system, job.seed
            if job.adapter and not job.origin:
                link_adapter(adapter_folder(job.adapter), self._run.adapter_folder(job.adapter))
            if self._jobs[key].status != "done" or rows[key] not in ([], self._rows[key]):
                self._jobs[key], self._rows[key], changed = job, rows[key], True
        if changed:
            write_json_lines(self._run.translations_path, chain.from_iterable(self._rows.values()))
            self.start()

    def _take_over(self, old: Manifest, emit: Emit) -> None:
        done = {(job.system, job.seed): job for job in old.jobs if job.status == "done"}
        rows = self._run.translations()
        if (done or rows) and not _same_work(old, self._manifest):
            self._set_aside(emit)
        elif done:
            self._manifest.models = old.models | self._manifest.models
            for row in rows:
                if (key := (row.system, row.seed)) in done and key in self._jobs:
                    self._jobs[key] = done[key]
                    self._rows[key].append(row)

    def _set_aside(self, emit: Emit, cause: str = "") -> None:
        folder = self._run.folder
        names = (folder.with_name(f"{folder.name}.{number}") for number in count(1))
        kept = folder.rename(next(name for name in names if not name.exists()))
        emit(Log(f"The earlier results of run {folder.name} are kept as {kept.name}. {cause}".strip()))


def _same_work(old: Manifest, new: Manifest) -> bool:
    """Whether the new run would give all of the old one's results again. It may add outside systems."""

    def inputs(manifest: Manifest) -> object:
        plan = structs.replace(manifest.plan, metrics=(), rank_by=None, name=None, outputs={})
        return plan, manifest.corpus.hash, manifest.glossary, manifest.adapter, manifest.protocols

    # A model that cannot be reached just now has not changed.
    same_models = all(new.models.get(label, model) == model for label, model in old.models.items())
    same_outputs = old.outputs.items() <= new.outputs.items()
    # A server may have changed unseen, once its run is done; adding outputs does not ask it again.
    asks_afresh = old.plan.endpoint and old.status == "done" and old.outputs == new.outputs
    return inputs(old) == inputs(new) and same_models and same_outputs and not asks_afresh
