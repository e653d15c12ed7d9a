"""Raw outputs, appended as they finish, under a hash of all that the model was given."""

import shutil
import time
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from secmt.backends.base import Backend, Output, identity
from secmt.common.files import digest
from secmt.common.paths import store_folder
from secmt.config.protocol import Protocol
from secmt.prompts.prompter import Query
from secmt.records.adapters import Adapter

FORMAT = 1


class Stored(Struct, frozen=True):
    key: str
    output: Output
    seconds: float
    """Since the output before it, so that a job's outputs add up to its time."""


class OutputLog:
    """The outputs of one model, adapter and way of decoding: a file of `checksum JSON` lines."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> dict[str, Stored]:
        """A torn or altered line fails its checksum, and is as if never written."""
        lines = self._path.read_bytes().split(b"\n") if self._path.exists() else []
        decode = msgspec.json.Decoder(Stored).decode
        entries = (decode(line[9:]) for line in lines if line[9:] and line[:9] == _checksum(line[9:]))
        return {entry.key: entry for entry in entries}

    def append(self, entry: Stored) -> None:
        line = msgspec.json.encode(entry)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # One write, so that processes can share the file; the newline first closes any torn line.
        with self._path.open("ab") as file:
            file.write(b"\n" + _checksum(line) + line)


def _checksum(line: bytes) -> bytes:
    return b"%08x " % zlib.crc32(line)


def _folder(scratch: str | None) -> Path:
    lasting = store_folder() / f"outputs-v{FORMAT}"
    return lasting if scratch is None else lasting / f"unfinished-{digest(scratch)[:16]}"


def forget(scratch: str) -> None:
    shutil.rmtree(_folder(scratch), ignore_errors=True)


def recall_or_generate(
    translator: Backend,
    queries: Sequence[Query],
    protocol: Protocol,
    adapter: Adapter | None,
    scratch: str | None = None,
) -> Iterator[tuple[int, Stored, bool]]:
    """Yield each query's index, its entry, and whether it is new. Stored ones come first.

    With a `scratch` name, outputs are kept apart, only so that unfinished work can resume.
    """
    name = digest(identity(translator.record), protocol.prompt, protocol.decoding, adapter and adapter.digest)
    shelf = OutputLog(_folder(scratch) / f"{name}.log")
    known = shelf.read()
    missing: dict[str, list[int]] = {}
    for index, query in enumerate(queries):
        if (key := digest({"prompt": query.prompt, "source": query.source, "gauge": query.gauge})) in known:
            yield index, known[key], False
        else:
            missing.setdefault(key, []).append(index)
    if not missing:
        return

    translator.load()
    keys = list(missing)
    distinct = [queries[missing[key][0]] for key in keys]
    before = time.perf_counter()
    for position, output in translator.generate(distinct, protocol, adapter.folder if adapter else None):
        now = time.perf_counter()
        entry, before = Stored(keys[position], output, now - before), now
        if output.lasting:
            shelf.append(entry)
        for index in missing[entry.key]:
            yield index, entry, True
