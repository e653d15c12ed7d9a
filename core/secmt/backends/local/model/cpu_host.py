"""What Linux lets this process have of the machine, and how its allocator treats freed memory."""

import ctypes
import platform
from pathlib import Path

import psutil

from secmt.common.machine import machine

CGROUP = Path("/sys/fs/cgroup")
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # From malloc.h


def cpu_quota() -> int | None:
    """How many whole cores' time a container may use, if it has a limit, as from `docker run --cpus`."""
    words = _read("cpu.max") or _read("cpu/cpu.cfs_quota_us") + _read("cpu/cpu.cfs_period_us")
    return max(int(words[0]) // int(words[1]), 1) if words and words[0].isdigit() else None


def free_ram() -> int:
    """Within a container's limit too, which the system's own figure ignores."""
    own = psutil.Process().memory_info()
    mapped_files = getattr(own, "shared", 0)  # The system takes these back when it needs to.
    return int(min(psutil.virtual_memory().available, machine().memory_bytes - own.rss + mapped_files))


def keep_freed_memory() -> None:
    """By default each layer's activations go back to the system, and the next layer's are mapped anew."""
    if _GLIBC:
        _GLIBC.mallopt(_MMAP_THRESHOLD, 32 * 2**20)
        _GLIBC.mallopt(_TRIM_THRESHOLD, 2**30)
        _GLIBC.mallopt(_ARENA_MAX, 1)  # A thread's own arena would ignore that threshold.


def return_freed_memory() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def _read(name: str) -> list[str]:
    """Version 2 of cgroups has its files at the top, and version 1 in folders."""
    return (CGROUP / name).read_text().split() if (CGROUP / name).exists() else []
