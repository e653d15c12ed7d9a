"""Freeing what the store holds and no run needs."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec import Struct

from secmt.common.paths import runs_folder, store_folder
from secmt.config.presets import with_makers_template
from secmt.errors import InputError, SecmtError
from secmt.pipeline.cache import lasting_folder, log_name, scratch_folder
from secmt.records.adapters import stored_adapter
from secmt.records.manifest import Manifest, adapter_folder
from secmt.records.runs import Run


class Unneeded(Struct, frozen=True):
    path: Path
    kind: str
    bytes: int


def clean(dry_run: bool) -> list[Unneeded]:
    """Runs, imported corpora and the records of translated projects are never touched."""
    with ExitStack() as locks:
        for path in runs_folder().glob(".*.lock"):
            try:
                locks.enter_context(FileLock(path, timeout=0))
            except Timeout:
                raise InputError(f"Run {path.stem[1:]} is running.", "Wait for it to finish.") from None
        unneeded = [Unneeded(path, kind, _size(path)) for path, kind in _unneeded()]
        for each in () if dry_run else unneeded:
            shutil.rmtree(each.path) if each.path.is_dir() else each.path.unlink()
    return unneeded


def _unneeded() -> Iterator[tuple[Path, str]]:
    needed, unfinished = set(), False
    for run in Run.all():
        try:
            manifest = run.manifest()
        except SecmtError as error:
            hint = f"What it needs is unknown, so nothing was freed. Repair or remove {run.folder}."
            raise InputError(error.message, hint) from error
        needed |= set(_needed_by(run, manifest))
        unfinished |= any(
            job.status != "done" and manifest.modes[job.system.mode].adapter for job in manifest.jobs
        )

    for path in sorted(set(lasting_folder().glob("*")) - needed):
        yield path, "text of interrupted work" if path.is_dir() else "outputs of deleted runs"
    # A job names its adapter only once it is done.
    for path in () if unfinished else sorted(set(store_folder().glob("adapters/[!.]*")) - needed):
        yield path, "adapters and checkpoints of deleted runs"
    for path in sorted(store_folder().glob("indexes/*")):
        yield path, "indexes, which are made again when they are needed"
    for path in sorted(store_folder().glob("corpora/*")):
        if path.stat().st_nlink == 1:  # A run's corpus.jsonl is another name for it.
            yield path, "corpus copies of deleted runs"


def _needed_by(run: Run, manifest: Manifest) -> Iterator[Path]:
    if manifest.status != "done":
        yield scratch_folder(f"run {run.folder.name}")
    for job in manifest.jobs:
        if job.adapter:
            yield adapter_folder(job.adapter)
        if model := manifest.models.get(job.system.model):
            protocol = with_makers_template(manifest.protocols[job.system.protocol], model.preset)
            yield lasting_folder() / log_name(
                model, protocol, stored_adapter(job.adapter, run) if job.adapter else None
            )


def _size(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
