"""A run's folder. Its manifest, translations and corpus are all that a report needs."""

from pathlib import Path
from typing import Self

from msgspec import Struct

from secmt.common.files import read_json_lines
from secmt.common.paths import checked_name, runs_folder
from secmt.config.plan import SystemId
from secmt.errors import InputError
from secmt.records.manifest import FORMAT, Manifest
from secmt.records.versions import read_record
from secmt.units import Fault, Stop


class Translation(Struct, frozen=True, kw_only=True, gc=False):
    """A row of `translations.jsonl`."""

    protocol: str
    model: str
    mode: str
    pair: str
    id: str
    origin: str
    source: str
    reference: str
    raw: str
    translation: str
    stop: Stop
    match: float | None
    """Similarity of the source to the nearest training segment, 0 to 100; None with no training split."""
    terms: list[tuple[str, str]] = []
    """The glossary's (source, target) terms found in the source."""
    faults: tuple[Fault, ...] | None = None
    """Why `secmt translate` would mark it for review. None if the run did not record that."""
    repaired: bool = False
    """Whether it is a later try, after a check failed on the first."""
    seed: int | None = None
    """As in its job."""

    @property
    def system(self) -> SystemId:
        return SystemId(self.protocol, self.model, self.mode)


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest_path = folder / "manifest.json"
        self.translations_path = folder / "translations.jsonl"
        self.corpus_path = folder / "corpus.jsonl"
        self.glossary_path = folder / "glossary.json"
        self.lock_path = folder.with_name(f".{folder.name}.lock")

    def adapter_folder(self, key: str) -> Path:
        """The run's own link to an adapter in the store, with which its folder can go to another machine."""
        return self.folder / "adapters" / key

    @classmethod
    def named(cls, name: str) -> Self:
        return cls(runs_folder() / checked_name(name))

    @classmethod
    def open(cls, name_or_folder: str) -> Self:
        for folder in (runs_folder() / name_or_folder, Path(name_or_folder)):
            if (run := cls(folder.absolute())).manifest_path.is_file():
                return run
        known = ", ".join(run.folder.name for run in cls.all()[:10])
        hint = f"The latest runs are {known}." if known else "Make one with `secmt run`."
        raise InputError(f"There is no run {name_or_folder!r} in {runs_folder()}.", hint)

    @classmethod
    def all(cls) -> list[Self]:
        """Newest first."""
        manifests = sorted(runs_folder().glob("*/manifest.json"), key=lambda path: -path.stat().st_mtime)
        return [cls(path.parent) for path in manifests]

    def manifest(self) -> Manifest:
        return read_record(self.manifest_path, Manifest, FORMAT)

    def translations(self) -> list[Translation]:
        """Those of the jobs that are done."""
        return read_json_lines(self.translations_path, Translation) if self.translations_path.exists() else []
