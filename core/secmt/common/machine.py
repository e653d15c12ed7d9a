"""The hardware, as far as it shows without torch."""

import os
import subprocess
from functools import cache
from pathlib import Path

import psutil
from msgspec import Struct

from secmt.settings import read_settings


class Gpu(Struct, frozen=True):
    name: str
    memory_bytes: int

    def __str__(self) -> str:
        return f"{self.name} ({self.memory_bytes / 2**30:.0f} GiB)"


class Machine(Struct, frozen=True):
    gpus: list[Gpu]
    memory_bytes: int
    cpu_has_bf16: bool = False

    def __str__(self) -> str:
        cards = map(str, self.gpus)
        return ", ".join([*cards, f"{os.cpu_count()} CPU cores", f"{self.memory_bytes / 2**30:.0f} GiB RAM"])


@cache
def machine() -> Machine:
    return Machine(_visible_gpus(), _memory_bytes(), "avx512_bf16" in _kernel_says("/proc/cpuinfo"))


def _memory_bytes() -> int:
    """In a container, the host's total is more than may be used."""
    total, limit = int(psutil.virtual_memory().total), _kernel_says("/sys/fs/cgroup/memory.max")
    return min(total, int(limit)) if limit.isdigit() else total


def _kernel_says(path: str) -> str:
    return Path(path).read_text("ascii", "replace").strip() if Path(path).exists() else ""


def _visible_gpus() -> list[Gpu]:
    query = ["nvidia-smi", "--query-gpu=index,uuid,name,memory.total", "--format=csv,noheader,nounits"]
    try:
        listing = subprocess.run(query, capture_output=True, text=True, timeout=10, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    visible = read_settings().visible_gpus
    return [
        # A card that shares the host's memory reports none of its own.
        Gpu(name, int(mebibytes) * 2**20 if mebibytes.isdigit() else psutil.virtual_memory().total)
        for index, uuid, name, mebibytes in (line.split(", ") for line in listing.splitlines())
        if visible is None or {index, uuid} & set(visible.split(","))
    ]
