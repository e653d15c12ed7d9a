"""The device that this process computes on, and its memory."""

import gc
from functools import cache

import psutil
import torch

from secmt.common.rank import Rank

GIB = 2**30


def use_device(rank: Rank, memory_gib: float | None) -> None:
    """Compute on this rank's GPU, if there is one, and take no more of it than `memory_gib`."""
    if on_gpu():
        torch.cuda.set_device(rank.device)
        share = memory_gib * GIB / torch.cuda.mem_get_info()[1] if memory_gib else 1.0
        torch.cuda.set_per_process_memory_fraction(min(share, 1.0))
        torch.backends.cuda.enable_cudnn_sdp(False)  # cuDNN plans anew for every sequence length.


def device() -> torch.device:
    return torch.device("cuda", torch.cuda.current_device()) if on_gpu() else torch.device("cpu")


def matching_gpus() -> list[int]:
    """Those of the first card's kind: another might compute in another dtype, or not hold the model."""
    count = torch.cuda.device_count() if on_gpu() else 0
    names = [torch.cuda.get_device_name(index) for index in range(count)]
    return [index for index, name in enumerate(names) if name == names[0]]


@cache
def on_gpu() -> bool:
    return torch.cuda.is_available()


def compute_dtype() -> torch.dtype:
    if not on_gpu():
        return torch.float32
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def most_pass_tokens() -> int:
    """Larger passes are no faster."""
    return 4096 if on_gpu() else 1024


def release_memory() -> None:
    gc.collect()
    if on_gpu():
        torch.cuda.empty_cache()


def free_memory() -> int:
    if not on_gpu():
        return int(psutil.virtual_memory().available)
    torch.cuda.empty_cache()
    free, total = torch.cuda.mem_get_info()
    allowed = int(total * torch.cuda.get_per_process_memory_fraction())
    return min(free, allowed - torch.cuda.memory_reserved())


def reset_peak_memory() -> None:
    if on_gpu():
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()


def peak_memory() -> int:
    """On a CPU, the memory in use now; callers keep the largest."""
    if on_gpu():  # What graphs hold counts as reserved, not as allocated.
        return int(torch.cuda.memory_stats_as_nested_dict()["reserved_bytes"]["all"]["peak"])
    return int(psutil.Process().memory_info().rss)
