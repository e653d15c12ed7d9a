"""The device that this process computes on, and its memory."""

import gc
import os
from functools import cache

import psutil
import torch

from secmt import team

GIB = 2**30
MEMORY_LIMIT_VARIABLE = "SECMT_GPU_MEMORY_GIB"


@cache
def device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    chosen = torch.device("cuda", team.DEVICE)
    torch.cuda.set_device(chosen)
    torch.cuda.set_per_process_memory_fraction(_allowance() / torch.cuda.mem_get_info()[1])
    torch.backends.cuda.enable_cudnn_sdp(False)  # cuDNN plans anew for every sequence length.
    return chosen


def matching_gpus() -> list[int]:
    """Those of the first card's kind: another might compute in another dtype, or not hold the model."""
    names = [
        torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count() if on_gpu() else 0)
    ]
    return [index for index, name in enumerate(names) if name == names[0]]


def on_gpu() -> bool:
    return device().type == "cuda"


def compute_dtype() -> torch.dtype:
    if not on_gpu():
        return torch.float32
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def most_pass_tokens() -> int:
    """Larger passes are no faster."""
    return 4096 if on_gpu() else 1024


def _allowance() -> int:
    total = torch.cuda.mem_get_info()[1]
    return int(min(total, float(os.environ.get(MEMORY_LIMIT_VARIABLE) or "inf") * GIB))


def release_memory() -> None:
    gc.collect()
    if on_gpu():
        torch.cuda.empty_cache()


def free_memory() -> int:
    if not on_gpu():
        return int(psutil.virtual_memory().available)
    torch.cuda.empty_cache()
    return min(torch.cuda.mem_get_info()[0], _allowance() - torch.cuda.memory_reserved())


def reset_peak_memory() -> None:
    if on_gpu():
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()


def peak_memory() -> int:
    """On a CPU, the memory in use now; callers keep the largest."""
    if on_gpu():  # What graphs hold counts as reserved, not as allocated.
        return int(torch.cuda.memory_stats_as_nested_dict()["reserved_bytes"]["all"]["peak"])
    return int(psutil.Process().memory_info().rss)
