"""Adapters that were made elsewhere."""

import shutil
from pathlib import Path

from secmt.common.files import replacing
from secmt.errors import InputError
from secmt.events import Emit
from secmt.models.hub import download
from secmt.records.adapters import (
    CONFIG,
    RECORD,
    WEIGHTS,
    Adapter,
    adapter_digest,
    read_adapter_record,
    stored_adapter,
)
from secmt.records.manifest import adapter_folder


def fetch_adapter(name: str, emit: Emit) -> Adapter:
    """From a folder or the Hub."""
    folder = Path(name) if Path(name).is_dir() else download(name, None, [CONFIG, WEIGHTS, RECORD], emit)
    try:
        found = adapter_digest(folder)
    except (FileNotFoundError, ValueError) as error:
        hint = f"An adapter holds {CONFIG} and {WEIGHTS}."
        raise InputError(f"{name} is not an adapter: {error}.", hint) from error
    return Adapter(folder, found, read_adapter_record(folder) if (folder / RECORD).exists() else None)


def keep_adapter(adapter: Adapter) -> Adapter:
    """Copy it into the store, so that a run can later translate with what it scored."""
    folder = adapter_folder(adapter.digest)
    if not stored_adapter(adapter.digest):
        for name in (RECORD, CONFIG, WEIGHTS):
            if (adapter.folder / name).exists():
                with replacing(folder / name) as temporary:
                    shutil.copyfile(adapter.folder / name, temporary)
    return Adapter(folder, adapter.digest, adapter.record)
