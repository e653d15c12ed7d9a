"""The hardware, as far as it shows without torch."""

import os
import subprocess
from functools import cache

import psutil
from msgspec import Struct

from secmt.settings import read_settings


class Gpu(Struct, frozen=True):
    name: str
    memory_bytes: int


class Machine(Struct, frozen=True):
    gpus: list[Gpu]
    memory_bytes: int

    def __str__(self) -> str:
        cards = [f"{gpu.name} ({gpu.memory_bytes / 2**30:.0f} GiB)" for gpu in self.gpus]
        return ", ".join([*cards, f"{os.cpu_count()} CPU cores", f"{self.memory_bytes / 2**30:.0f} GiB RAM"])


@cache
def machine() -> Machine:
    return Machine(_visible_gpus(), psutil.virtual_memory().total)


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
