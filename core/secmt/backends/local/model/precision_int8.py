"""Linear layers with 8-bit weights. An x86 CPU also rounds the inputs to 8 bits, and multiplies integers.

A few channels of a language model are far larger than the rest, and would leave those no precision.
So weights and inputs are both rotated first, which spreads each channel over its neighbours and leaves
their product as it was (Ashkboos et al. 2024, QuaRot).
"""

from collections.abc import Callable
from functools import cache
from math import gcd, sqrt
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from secmt.backends.local.device import cpu_computes_in, device, is_x86
from secmt.backends.local.model.cpu_linear import TYPICAL_ROWS, FrozenLinear, product

ROTATED_TOGETHER = 64
ROWS_AT_ONCE = 1024
"""Of a weight being quantised, whose copies in fp32 then stay small."""
LONGEST_ROUNDED_GRADIENT = 30_000

_NO_SHIFT = torch.zeros(1, dtype=torch.long)


class Int8Linear(FrozenLinear):
    """On any device. Saves memory only: each product widens the weight again."""

    scales: Tensor
    """One for each output channel."""

    def multiply(self, inputs: Tensor) -> Tensor:
        return product(_rotate(inputs), self._widened(inputs.dtype), self.bias)

    def input_gradient(self, gradient: Tensor) -> Tensor:
        return _rotate(product(gradient, self._widened(gradient.dtype).t()))

    def _widened(self, dtype: torch.dtype) -> Tensor:
        return self.weight * self.scales.to(dtype)[:, None]


class X86Int8Linear(Int8Linear):
    """The weight is in oneDNN's tiles."""

    offsets: Tensor
    """What undoes the shift of the inputs to unsigned integers. Without VNNI, oneDNN would sum the weights
    for this in every product."""
    transposed: Callable[[Tensor], Tensor] | None = None
    """The same product backward. It takes as much memory again, so it is kept only while training."""

    def multiply(self, inputs: Tensor) -> Tensor:
        rounded = _LATEST.rounded(inputs)
        output = _integer_product(rounded.integers, self.weight, self.scales, self.offsets, inputs.dtype)
        output *= rounded.scales
        return output if self.bias is None else output.add_(self.bias)

    def input_gradient(self, gradient: Tensor) -> Tensor:
        # A head's gradient holds one large number among many thousands, which 8 bits would round to zero.
        if self.out_features > LONGEST_ROUNDED_GRADIENT:
            return super().input_gradient(gradient)
        if self.transposed is None:
            layer: Any = nn.Linear(self.out_features, self.in_features, bias=False, device="meta")
            layer.weight = nn.Parameter(self._widened(torch.float32).t(), requires_grad=False)
            to_int8(layer)
            self.transposed = layer.multiply
        return _rotate(self.transposed(gradient))

    def _widened(self, dtype: torch.dtype) -> Tensor:
        return self.weight.to_dense().to(dtype).mul_(self.scales.to(dtype)).t()


def forget_transposed_weights(model: nn.Module) -> None:
    for layer in model.modules():
        if isinstance(layer, X86Int8Linear):
            layer.transposed = None


def to_int8(layer: nn.Linear) -> None:
    integers = torch.empty(layer.weight.shape, dtype=torch.int8, device=device())
    scales = torch.empty(layer.out_features, device=device())
    for start in range(0, layer.out_features, ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        rotated = _rotate(layer.weight[rows].to(device(), torch.float32))
        scales[rows] = rotated.abs().amax(1).clamp_(min=1e-30) / 127
        integers[rows] = rotated.div_(scales[rows, None]).round_()
    layer.__class__ = Int8Linear
    if integers.is_cpu and is_x86():
        layer.register_buffer("offsets", integers.sum(1, dtype=torch.int32) * scales * -_input_zero())
        layer.__class__, integers = X86Int8Linear, _tiled(integers)
    layer.weight = nn.Parameter(integers, requires_grad=False)
    layer.register_buffer("scales", scales)


def _rotate(rows: Tensor) -> Tensor:
    """Rotating twice gives the rows back."""
    size = gcd(rows.shape[-1], ROTATED_TOGETHER)
    return product(rows.reshape(-1, size), _hadamard(size, rows.dtype, rows.device)).view(rows.shape)


@cache
def _hadamard(size: int, dtype: torch.dtype, place: torch.device) -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix.div(sqrt(size)).to(place, dtype)


class _Rounded(NamedTuple):
    integers: Tensor
    scales: Tensor
    """One for each token, so that no token's result depends on the others in its pass."""


class _LatestInputs:
    """Attention's three projections take the same inputs in turn, as do the feed-forward's first two."""

    _inputs: Tensor | None = None
    _identity: object = None

    def rounded(self, inputs: Tensor) -> _Rounded:
        identity = inputs.data_ptr(), inputs.shape, inputs.stride(), inputs._version
        if identity != self._identity:
            # Holding the inputs keeps their address from being used again.
            self._inputs, self._identity, self._rounded = inputs.detach(), identity, _round_inputs(inputs)
        return self._rounded


_LATEST = _LatestInputs()


def _round_inputs(inputs: Tensor) -> _Rounded:
    rotated, zero = _rotate(inputs), _input_zero()
    # Two short of the range, since the division is itself rounded.
    scales = rotated.abs().amax(-1, keepdim=True).div_(zero - 2).clamp_(min=torch.finfo(inputs.dtype).tiny)
    return _Rounded(rotated.div_(scales).round_().add_(zero).to(torch.uint8), scales)


@cache
def _input_zero() -> int:
    """The integer that stands for 0. Without VNNI, sums of 8-bit products overflow, so inputs get 7 bits."""
    inputs = torch.full((TYPICAL_ROWS, 64), 255, dtype=torch.uint8)
    weight = _tiled(torch.full((64, 64), 127, dtype=torch.int8))
    sums = _integer_product(inputs, weight, torch.ones(64), torch.zeros(64), torch.float32)
    return 128 if bool((sums == 64 * 255 * 127).all()) else 64


def _tiled(integers: Tensor) -> Tensor:
    tiles: Tensor = torch.ops.onednn.qlinear_prepack(integers, [TYPICAL_ROWS, integers.shape[1]])
    return tiles


def _integer_product(
    inputs: Tensor, tiles: Tensor, scales: Tensor, offsets: Tensor, dtype: torch.dtype
) -> Tensor:
    native = dtype if cpu_computes_in(dtype) else torch.float32
    output: Tensor = torch.ops.onednn.qlinear_pointwise.default(
        inputs, 1.0, 0, tiles, scales, _NO_SHIFT, offsets, 1.0, 0, native, "none", [], ""
    )
    return output.to(dtype)
