"""What a process must have set before it imports torch."""

import gc
import logging
import os
import sys


def prepare_process() -> None:
    # Read when CUDA starts. Without it, memory freed by one phase is too fragmented for the next.
    if not {"PYTORCH_ALLOC_CONF", "PYTORCH_CUDA_ALLOC_CONF"} & set(os.environ):
        os.environ["PYTORCH_ALLOC_CONF"] = "expandable_segments:True"
    # torch would hand some operations to Triton, which needs a C compiler.
    os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")

    # With torch and transformers imported, a full collection takes 0.25 s; by default they come often.
    gc.set_threshold(100_000)

    # Unasked, transformers and bitsandbytes download kernels from the Hub and run them.
    os.environ["USE_HUB_KERNELS"] = "NO"
    sys.modules.setdefault("kernels", None)  # type: ignore[arg-type]
    logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
