"""The one file from which a training resumes."""

import zipfile
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from secmt.common.files import replacing
from secmt.common.rank import Rank


class Checkpoint:
    def __init__(self, path: Path, rank: Rank) -> None:
        self._path, self._rank = path, rank
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def load(self) -> Any:
        """None if there is none, or if it is damaged, which torch.load would not always notice."""
        with suppress(Exception), zipfile.ZipFile(self._path) as archive:
            if archive.testzip() is None:
                return torch.load(self._path, map_location="cpu", weights_only=True)
        return None

    def save(self, state: dict[str, Any]) -> None:
        """Training goes on while the file is written."""
        if self._rank.is_main:
            self.wait()
            copied = tree_map_only(torch.Tensor, _copy_to_cpu, state)
            self._writing = self._writer.submit(self._write, copied)

    def wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _write(self, state: dict[str, Any]) -> None:
        with replacing(self._path) as temporary, temporary.open("wb") as file:
            torch.save(state, file)


def _copy_to_cpu(tensor: torch.Tensor) -> torch.Tensor:
    # Pinned memory copies several times faster, and torch keeps it for the next save.
    pinned = torch.cuda.is_initialized()
    return torch.empty(tensor.shape, dtype=tensor.dtype, device="cpu", pin_memory=pinned).copy_(tensor)
