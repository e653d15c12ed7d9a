"""The device that this process computes on, and its memory."""

import gc
import platform
from functools import cache

import psutil
import torch

from secmt.backends.local.model import cpu_host
from secmt.common.rank import Rank
from secmt.config.plan import Dtype

GIB = 2**30
TINY_MODEL = 20_000_000
"""With fewer parameters, a CPU's time goes to Python, and a narrower dtype would only lose precision."""


def use_device(rank: Rank, memory_gib: float | None) -> None:
    """Compute on this rank's GPU, if there is one, and take no more of it than `memory_gib`."""
    if quota := cpu_host.cpu_quota():  # Threads past it would spend it early, and then all be stopped.
        torch.set_num_threads(min(torch.get_num_threads(), quota))
    if on_gpu():
        torch.cuda.set_device(rank.device)
        share = memory_gib * GIB / torch.cuda.mem_get_info()[1] if memory_gib else 1.0
        torch.cuda.set_per_process_memory_fraction(min(share, 1.0))
        torch.backends.cuda.enable_cudnn_sdp(False)  # cuDNN plans anew for every sequence length.
    else:
        cpu_host.keep_freed_memory()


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


def compute_dtype(asked: Dtype = "auto", parameters: float | None = 0) -> torch.dtype:
    """`auto` is the fastest that the hardware computes in, for a model of so many parameters."""
    if asked != "auto":
        return {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}[asked]
    if on_gpu():
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    is_tiny = parameters is not None and parameters < TINY_MODEL
    return torch.bfloat16 if cpu_computes_in(torch.bfloat16) and not is_tiny else torch.float32


@cache
def is_x86() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64") and torch.backends.mkldnn.is_available()


@cache
def cpu_computes_in(dtype: torch.dtype) -> bool:
    """With instructions of its own. Emulated, bf16 is many times slower than fp32."""
    if dtype == torch.bfloat16 and is_x86():
        allowed_by_onednn = torch.ops.mkldnn._is_mkldnn_bf16_supported()
        return bool(allowed_by_onednn and torch.cpu.get_capabilities().get("avx512_bf16"))
    return dtype == torch.float32


def most_pass_tokens(training: bool = False) -> int:
    """Larger passes are no faster.

    A CPU generates in passes that only just keep its cores busy. Running sequences then advance while
    prompts are read, and fewer passes are left at the end that only wait for the weights.
    """
    if on_gpu():
        return 4096
    return 2048 if training else min(max(128 * torch.get_num_threads(), 256), 1024)


def release_memory() -> None:
    gc.collect()
    if on_gpu():
        torch.cuda.empty_cache()
    else:
        cpu_host.return_freed_memory()


def free_memory() -> int:
    if not on_gpu():
        return cpu_host.free_ram()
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
