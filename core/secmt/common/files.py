"""Writing files so that a crash leaves the old content or the new, and reading stored ones."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from secmt.errors import SecmtError

T = TypeVar("T")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def remove_leftovers(folder: Path) -> None:
    """Temporary files of killed processes. The caller holds the folder's lock."""
    for path in folder.rglob(".[0-9]*.*"):
        path.unlink(missing_ok=True)


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


def link_file(source: Path, path: Path) -> None:
    """Give a file a second name, which takes no room; or copy it, where the file system has no such thing."""
    if not (path.exists() and path.samefile(source)):
        with replacing(path) as temporary:
            try:
                temporary.hardlink_to(source)
            except OSError:
                shutil.copyfile(source, temporary)


def write_json(path: Path, value: object) -> None:
    write_file(path, msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def write_json_lines(path: Path, rows: Iterable[object]) -> None:
    write_file(path, msgspec.json.Encoder().encode_lines(rows))


class DamagedFileError(SecmtError):
    """A file that secmt wrote no longer reads back."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path} is damaged: {cause}.", "Run the command that made it again.")


def read_json(path: Path, schema: type[T]) -> T:
    try:
        return msgspec.json.decode(path.read_bytes(), type=schema)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedFileError(path, error) from error


def read_json_lines(path: Path, schema: type[T]) -> list[T]:
    try:
        return msgspec.json.Decoder(schema).decode_lines(path.read_bytes())
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedFileError(path, error) from error


def digest(*values: object) -> str:
    """A stable hash of anything that JSON can hold."""
    return hashlib.sha256(msgspec.json.encode(values, order="deterministic")).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
