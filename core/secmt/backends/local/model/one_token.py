"""A pass over a single token, which waits for the weights to be read. In NF4 there is a quarter as much."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import bitsandbytes as bnb
import torch
from torch import Tensor

from secmt.backends.local.device import device
from secmt.backends.local.model.layers import FusedLora, Unpacked

SIBLINGS = (("q_proj", "k_proj", "v_proj"), ("gate_proj", "up_proj"))
"""Layers that are given the same input."""


class _Joined:
    """Layers as one NF4 matrix. The first to be given an input multiplies it for all."""

    def __init__(self, layers: list[Unpacked]) -> None:
        self.layers, self._widths = layers, [layer.out_features for layer in layers]
        self._codes = torch.cat([layer.codes.to(device()) for layer in layers])
        scales, state = torch.cat([layer.state.absmax for layer in layers]), layers[0].state
        shape = torch.Size([sum(self._widths), layers[0].in_features])
        self._state = bnb.functional.QuantState(
            scales, shape, state.code, state.blocksize, "nf4", state.dtype
        )
        self._input: Tensor | None = None
        self._outputs: tuple[Tensor, ...] = ()

    def forward(self, index: int, input: Tensor) -> Tensor:
        if input is not self._input:
            product: Any = bnb.matmul_4bit(input, self._codes, self._state)
            self._input, self._outputs = input, product.split(self._widths, -1)
        bias = self.layers[index].bias
        return self._outputs[index] if bias is None else self._outputs[index] + bias


class FourBitCopy:
    """The NF4 form of a model's unpacked layers, on the GPU for as long as this object lives."""

    def __init__(self, model: Any) -> None:
        self._joined = []
        for parent in model.modules():
            layers = {name: child for name, child in parent.named_children() if _suits(child)}
            for names in SIBLINGS:
                if layers.keys() >= set(names):
                    self._joined.append(_Joined([layers.pop(name) for name in names]))
            self._joined += [_Joined([layer]) for layer in layers.values()]

    @staticmethod
    def size(model: Any) -> int:
        """In bytes, or 0 if there can be none. An adapter may be in the unpacked weights alone."""
        if any(isinstance(module, FusedLora) for module in model.modules()):
            return 0
        layers: list[Any] = [module for module in model.modules() if _suits(module)]
        return sum(layer.codes.nbytes for layer in layers) * 9 // 8  # With a scale for each 64.

    @contextmanager
    def in_use(self) -> Iterator[None]:
        for joined in self._joined:
            for index, layer in enumerate(joined.layers):
                vars(layer)["forward"] = partial(joined.forward, index)
        try:
            yield
        finally:
            for joined in self._joined:
                for layer in joined.layers:
                    del vars(layer)["forward"]


def _suits(module: Any) -> Any:
    return isinstance(module, Unpacked) and module.in_features % 64 == 0
