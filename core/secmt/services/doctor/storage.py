"""The folders that results and models go to."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from huggingface_hub import constants

from secmt.common.paths import artifacts_folder
from secmt.services.doctor.finding import Finding, gibibytes


def findings() -> Iterator[Finding]:
    yield _folder("Artifacts", artifacts_folder(), "SECMT_ARTIFACTS", 5, "adapters and their checkpoints")
    yield _folder("Model cache", Path(constants.HF_HUB_CACHE), "HF_HOME", 30, "the thesis's two models")


def _folder(subject: str, folder: Path, variable: str, wanted_gibibytes: int, contents: str) -> Finding:
    elsewhere = f"or set {variable} to another folder."
    try:
        # A folder that does not exist yet can be made if the nearest one that does can be written.
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        with tempfile.TemporaryFile(dir=existing, buffering=0) as probe:
            probe.write(b"secmt")
    except OSError as error:
        fix = f"Make it a folder that you own (`sudo chown -R $USER FOLDER`) with room in it, {elsewhere}"
        return Finding(subject, "problem", f"{folder} cannot be written: {error.strerror}.", fix)
    free = shutil.disk_usage(existing).free
    detail = f"{folder} is writable, with {gibibytes(free)} of disk free"
    if free >= wanted_gibibytes * 2**30:
        return Finding(subject, "ok", detail)
    return Finding(subject, "warning", detail, f"Allow {wanted_gibibytes} GiB for {contents}, {elsewhere}")
