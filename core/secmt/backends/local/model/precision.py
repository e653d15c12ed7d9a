"""Converting a loaded model's linear layers one at a time, so that it is never in memory twice."""

import ctypes
import inspect
import mmap
import re
import sys
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from secmt.backends.local.device import device
from secmt.backends.local.model.cpu_linear import to_cpu_linear
from secmt.backends.local.model.precision_int8 import to_int8


def tile_for_cpu(model: Any) -> None:
    _convert_linear_layers(model, to_cpu_linear)


def quantise_to_int8(model: Any, dtype: torch.dtype) -> None:
    """From a model on the CPU in its stored dtype, to one on the device that computes in `dtype`."""
    stored = model.dtype
    _convert_linear_layers(model, to_int8)
    for weight in model.parameters():
        if weight.dtype == stored:  # Some models keep a few in fp32 on purpose.
            weight.data = weight.data.to(dtype)
    model.config.dtype = dtype
    if device().type != "cpu":
        model.to(device())


def _convert_linear_layers(model: Any, convert: Callable[[nn.Linear], None]) -> None:
    weights = (weight for _, weight in model.named_parameters(remove_duplicate=False))
    users = Counter(weight.data_ptr() for weight in weights if not weight.is_mkldnn)
    for parent in model.modules():
        kind: type = type(parent)
        for name, layer in parent.named_children():
            if type(layer) is nn.Linear and name not in _read_directly(kind):
                original = layer.weight
                convert(layer)
                if layer.weight is not original and users[original.data_ptr()] == 1:
                    _discard(original)


@cache
def _read_directly(parent: type) -> set[str]:
    """The layers whose weight this class computes with itself, as Mamba's does. They must stay plain."""
    return set(re.findall(r"self\.(\w+)\.weight\b(?!\.(?:dtype|device|shape))", inspect.getsource(parent)))


def _discard(weight: Tensor) -> None:
    """Give its memory back. Weights are views of a mapped file, which would stay resident as a whole."""
    if sys.platform == "linux" and weight.is_contiguous():
        start = weight.data_ptr() + -weight.data_ptr() % mmap.PAGESIZE
        whole_pages = (weight.data_ptr() + weight.nbytes - start) // mmap.PAGESIZE
        if whole_pages > 0:
            size = ctypes.c_size_t(whole_pages * mmap.PAGESIZE)
            ctypes.CDLL(None).madvise(ctypes.c_void_p(start), size, mmap.MADV_DONTNEED)
