"""An adapter's folder, and the record of how it was made."""

import json
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from secmt.common.files import DamagedFileError, digest, file_digest, link_file
from secmt.config.modes import Mode
from secmt.config.plan import Plan
from secmt.config.presets import preset_name, repo_name
from secmt.config.protocol import BUILT_IN, Protocol, differences, load_protocol
from secmt.errors import SecmtError
from secmt.records.manifest import ModelRecord, TrainingRecord, adapter_folder
from secmt.records.runs import Run
from secmt.records.versions import read_record

FORMAT = 1
CONFIG, WEIGHTS, RECORD = "adapter_config.json", "adapter_model.safetensors", "secmt.json"


class AdapterRecord(Struct, frozen=True, kw_only=True):
    """`secmt.json`: how the adapter was made, and so how to prompt it. No path, no corpus text."""

    format: int = FORMAT
    base_model: str
    """A Hub id, or a folder's last name."""
    base_kind: str
    base_revision: str
    quantization: str
    protocol_name: str
    protocol: Protocol
    """With the template that was used."""
    mode_name: str
    mode: Mode
    pairs: list[str]
    corpus_name: str
    corpus_hash: str
    training: TrainingRecord
    digest: str
    style: str = ""


class Adapter(Struct, frozen=True):
    folder: Path
    digest: str
    record: AdapterRecord | None = None

    def revision_of(self, model: str) -> str | None:
        """The commit that it was trained on, if `model` is its base on the Hub."""
        repo = repo_name(model)
        record = self.record
        return (
            record.base_revision
            if record and (record.base_kind, record.base_model) == ("hub", repo)
            else None
        )

    def check_base(self, model: ModelRecord) -> None:
        """A folder cannot be compared with a commit, so a local copy of a Hub model always passes."""
        if (
            (record := self.record)
            and record.base_kind == model.kind
            and record.base_revision != model.revision
        ):
            message = f"The adapter was trained on {record.base_model}, and {model.source} is not that model."
            raise SecmtError(message, "Give that model as --model.")

    def plan(self) -> Plan:
        """The model, mode and prompt that it was trained for."""
        if (record := self.record) is None:
            base = json.loads((self.folder / CONFIG).read_bytes()).get("base_model_name_or_path") or ""
            return Plan(models=(preset_name(base) or base,), modes=("qlora",))
        base = record.base_model
        name = record.protocol_name if record.protocol_name in BUILT_IN else BUILT_IN[0]
        return Plan(
            models=(f"./{base}" if record.base_kind == "folder" else preset_name(base) or base,),
            modes=(record.mode_name,),
            shots=record.mode.shots or None,
            style=record.style,
            protocols=(name,),
            overrides=differences(record.protocol, load_protocol(name)),
        )


def read_adapter_record(folder: Path) -> AdapterRecord:
    return read_record(folder / RECORD, AdapterRecord, FORMAT)


def adapter_digest(folder: Path) -> str:
    """Of what decides its outputs; publishing may rename the base model."""
    config = json.loads((folder / CONFIG).read_bytes())
    config.pop("base_model_name_or_path", None)
    config.pop("revision", None)
    return digest(config, file_digest(folder / WEIGHTS))


def link_adapter(folder: Path, place: Path) -> None:
    for name in (CONFIG, WEIGHTS, RECORD):
        if (folder / name).exists():
            link_file(folder / name, place / name)


def stored_adapter(key: str, run: Run | None = None) -> Adapter | None:
    """None unless it is whole: in the store, or else in the folder of the `run` that scored it."""
    return _whole(adapter_folder(key), key) or (_whole(run.adapter_folder(key), key) if run else None)


def _whole(folder: Path, key: str) -> Adapter | None:
    with suppress(FileNotFoundError, ValueError, DamagedFileError):
        found = adapter_digest(folder)
        if found == key:  # Someone else's, which is stored under its digest and may have no record.
            return Adapter(folder, found)
        if (record := read_adapter_record(folder)).digest == found:
            return Adapter(folder, found, record)
    return None
