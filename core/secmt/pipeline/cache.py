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
from secmt.prompts.answer import has_run_on
from secmt.prompts.prompter import Query
from secmt.prompts.render import Prompt
from secmt.records.adapters import Adapter
from secmt.records.manifest import ModelRecord
from secmt.records.versions import without_defaults

FORMAT = 1


class Stored(Struct, frozen=True):
    key: str
    output: Output
    seconds: float
    """Since the output before it, so that a job's outputs add up to its time."""
    makers_tokens: bool = False
    """Whether the prompt is known to have been tokenised as the model's makers do it."""


class _QueryKey(Struct):
    """What of a query decides its output."""

    prompt: Prompt
    source: str
    gauge: tuple[str, str] | None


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


def lasting_folder() -> Path:
    return store_folder() / f"outputs-v{FORMAT}"


def scratch_folder(name: str) -> Path:
    """For outputs that are kept only so that unfinished work can resume."""
    return lasting_folder() / f"unfinished-{digest(name)[:16]}"


def forget(scratch: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)


def log_name(model: ModelRecord, protocol: Protocol, adapter: Adapter | None) -> str:
    settings = without_defaults(protocol.prompt), without_defaults(protocol.decoding)
    return f"{digest(identity(model), *settings, adapter and adapter.digest)}.log"


def recall_or_generate(
    backend: Backend,
    queries: Sequence[Query],
    protocol: Protocol,
    adapter: Adapter | None,
    folder: Path | None = None,
) -> Iterator[tuple[int, Stored, bool]]:
    """Yield each query's index, its entry, and whether it is new. With no `folder`, nothing is stored."""
    log = OutputLog(folder / log_name(backend.record, protocol, adapter)) if folder else None
    keys = [digest(_QueryKey(query.prompt, query.source, query.gauge)) for query in queries]
    known = _still_right(log.read(), dict(zip(keys, queries, strict=True)), backend, protocol) if log else {}
    missing: dict[str, list[int]] = {}
    for index, key in enumerate(keys):
        if key in known:
            yield index, known[key], False
        else:
            missing.setdefault(key, []).append(index)
    if not missing:
        return

    backend.load()
    keys = list(missing)
    distinct = [queries[missing[key][0]] for key in keys]
    before = time.perf_counter()
    for position, output in backend.generate(distinct, protocol, adapter.folder if adapter else None):
        now = time.perf_counter()
        entry, before = Stored(keys[position], output, now - before, makers_tokens=True), now
        if log and output.lasting:
            log.append(entry)
        for index in missing[entry.key]:
            yield index, entry, True


def _still_right(
    stored: dict[str, Stored], queries: dict[str, Query], backend: Backend, protocol: Protocol
) -> dict[str, Stored]:
    """The first release stopped some outputs too early, and tokenised some prompts wrongly."""
    kept = {key: stored[key] for key in queries if key in stored}
    if doubtful := [key for key, entry in kept.items() if not entry.makers_tokens]:
        mistokenised = backend.was_mistokenised([queries[key].prompt for key in doubtful], protocol.prompt)
        for key, is_wrong in zip(doubtful, mistokenised, strict=True):
            output, source = kept[key].output, queries[key].source
            if is_wrong or (
                output.stop == "translation-ended" and not has_run_on(output.raw, source, protocol.decoding)
            ):
                del kept[key]
    return kept
