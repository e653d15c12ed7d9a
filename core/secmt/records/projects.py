"""What secmt wrote into a file, so that a later run can tell its own drafts from a person's work."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from secmt.common.files import DamagedFileError, read_json, write_file
from secmt.common.paths import artifacts_folder
from secmt.units import Draft, Fault


class StoredDraft(Struct, frozen=True, omit_defaults=True):
    text: str
    from_memory: bool = False
    faults: tuple[tuple[str, str, bool], ...] = ()
    approved: bool = False

    @classmethod
    def of(cls, draft: Draft) -> "StoredDraft":
        faults = tuple((fault.kind, fault.detail, fault.breaking) for fault in draft.faults)
        return cls(draft.text, draft.from_memory, faults, draft.approved)

    def restored(self) -> Draft:
        faults = tuple(Fault(*fault) for fault in self.faults)
        return Draft(self.text, self.from_memory, faults, approved=self.approved)


class Entry(Struct, frozen=True, omit_defaults=True, gc=False):
    """One unit. Its texts are held as fingerprints, unless it is for review."""

    source: str
    target: str
    by_person: bool = False
    draft: StoredDraft | None = None
    is_withheld: bool = False
    """Whether its draft was kept out of the file."""
    was_answered: bool = False
    """Whether a model wrote anything for a draft that was kept out. It would write the same again."""


class OutputRecord(Struct, frozen=True, kw_only=True):
    format: int = 1
    out: str
    digest: str
    source: str | None = None
    """The file that was translated. Like `out`, it is relative to the artifacts, so a project can move."""
    source_digest: str = ""
    pair: str = ""
    system: str = ""
    frame: str = ""
    """The fingerprint of all that is around a monolingual file's texts."""
    has_persons_work: bool = False
    entries: dict[str, Entry] = {}


def fingerprint(content: str | bytes) -> str:
    return hashlib.blake2b(
        content.encode() if isinstance(content, str) else content, digest_size=10
    ).hexdigest()


def text_fingerprint(text: str) -> str:
    """Tools wrap and indent a text anew without changing it."""
    return fingerprint(" ".join(text.split()))


def projects_folder() -> Path:
    return artifacts_folder() / "projects"


def stored_path(path: Path) -> str:
    return os.path.relpath(os.path.realpath(path), os.path.realpath(artifacts_folder()))


def restored_path(stored: str) -> Path:
    return (artifacts_folder().resolve() / stored).resolve()


def read_record(out: Path) -> OutputRecord | None:
    return _read(_record_path(stored_path(out)))


def all_records() -> Iterator[OutputRecord]:
    return filter(None, map(_read, projects_folder().glob("*.json")))


def write_record(record: OutputRecord) -> None:
    write_file(_record_path(record.out), msgspec.json.encode(record))


def _record_path(stored_out: str) -> Path:
    return projects_folder() / f"{fingerprint(os.fsencode(stored_out))}.json"


def _read(path: Path) -> OutputRecord | None:
    """With no record, all that a file holds is taken for a person's work, which is the safe side."""
    try:
        return read_json(path, OutputRecord)
    except (FileNotFoundError, DamagedFileError):
        return None
