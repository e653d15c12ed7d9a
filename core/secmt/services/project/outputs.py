"""Writing into a user's folders without destroying anything."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from secmt.common.files import replacing
from secmt.common.paths import corpora_folder, runs_folder, store_folder
from secmt.errors import InputError
from secmt.records.projects import (
    OutputRecord,
    fingerprint,
    projects_folder,
    read_record,
    stored_path,
    write_record,
)

FORCE_HINT = "Give --out another name, or add --force to replace it. A copy is then kept."


class Guard:
    """Refuses, even under --force, an output that is an input or lies in one of secmt's own folders."""

    def __init__(self, in_use: Iterable[Path]) -> None:
        own = [corpora_folder(), runs_folder(), store_folder(), projects_folder()]
        self._places = {path.resolve() for path in (*own, *in_use)}
        # A hard link, or another spelling on a file system that ignores case, is the same file too.
        self._files = {_identity(path) for path in self._places if path.is_file()}

    def check(self, out: Path) -> None:
        real = out.resolve()
        if self._places.intersection([real, *real.parents]) or (
            real.is_file() and _identity(real) in self._files
        ):
            raise InputError(f"{out} is in use, and is never overwritten.", "Give --out another name.")
        if out.exists() and not out.is_file():
            raise InputError(f"{out} is not a file.", "Give --out a file's name.")
        folder = next(parent for parent in real.parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"{out} cannot be written in {folder}.", "Give --out another place.")


def write_own(path: Path, content: bytes, force: bool = False, in_use: Iterable[Path] = ()) -> None:
    """Write a file that replaces only one that secmt wrote and nobody has edited, or any with `force`."""
    Guard(in_use).check(path)
    if (existing := read_existing(path)) and existing != content and not is_own(existing, read_record(path)):
        if not force:
            raise InputError(f"{path} exists, and is not as secmt wrote it.", FORCE_HINT)
        keep_copy(path, existing)
    write_output(path, content)
    write_record(OutputRecord(out=stored_path(path), digest=fingerprint(content)))


def read_existing(out: Path) -> bytes:
    return out.read_bytes() if out.exists() else b""


def is_own(content: bytes, record: OutputRecord | None) -> bool:
    return record is not None and record.digest == fingerprint(content) and not record.has_persons_work


def write_output(out: Path, content: bytes) -> None:
    """A link stays a link, and a file keeps its permissions and owner."""
    real = out.resolve()
    with replacing(real) as temporary:
        earlier = real.stat() if real.exists() else None
        temporary.touch(0o600 if earlier else 0o666)
        temporary.write_bytes(content)
        if earlier:
            with suppress(PermissionError):
                os.chown(temporary, earlier.st_uid, earlier.st_gid)
            shutil.copymode(real, temporary)


def keep_copy(out: Path, content: bytes) -> Path:
    """Of a file that is about to lose something that a person wrote."""
    copy = projects_folder() / "replaced" / fingerprint(content) / out.name
    with replacing(copy) as temporary:
        temporary.write_bytes(content)
        shutil.copymode(out, temporary)
    return copy


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
