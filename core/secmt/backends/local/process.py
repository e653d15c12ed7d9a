"""What a process must have set before it imports torch."""

import gc
import logging
import os
import platform
import sys
from pathlib import Path


def prepare_process() -> None:
    # Read when CUDA starts. Without it, memory freed by one phase is too fragmented for the next.
    chosen_by_user = os.environ.get("PYTORCH_ALLOC_CONF") or os.environ.get("PYTORCH_CUDA_ALLOC_CONF")
    # Windows lacks it, and under WSL2 it fails the first allocation.
    if not chosen_by_user and sys.platform == "linux" and "microsoft" not in platform.release().lower():
        os.environ["PYTORCH_ALLOC_CONF"] = "expandable_segments:True"
    # torch would hand some operations to Triton, which needs a C compiler.
    os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
    _let_idle_threads_sleep()
    if Path("/sys/kernel/mm/transparent_hugepage").exists():
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # Large tensors then take fewer page faults.

    # With torch and transformers imported, a full collection takes 0.25 s; by default they come often.
    gc.set_threshold(100_000)

    # Unasked, transformers and bitsandbytes download kernels from the Hub and run them.
    os.environ["USE_HUB_KERNELS"] = "NO"
    sys.modules.setdefault("kernels", None)  # type: ignore[arg-type]
    logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)


def _let_idle_threads_sleep() -> None:
    """By default they spin for milliseconds, on the core that a thread displaced by another program needs.

    Sleeping at once would cost a wake-up for each small operation, so they still spin across short gaps.
    """
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "10000")  # GNU's OpenMP, on Linux
        os.environ.setdefault("KMP_BLOCKTIME", "0")  # LLVM's and Intel's, in milliseconds
