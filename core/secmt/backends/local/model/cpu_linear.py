"""Linear layers with frozen weights on a CPU, through oneDNN. torch's default, MKL, halves AMD's speed."""

from typing import Any, Self

import torch
from torch import Tensor, nn

from secmt.backends.local.device import cpu_computes_in, is_x86

HAS_ONEDNN = torch.backends.mkldnn.is_available()
TYPICAL_ROWS = 16
"""A hint for oneDNN's choice of layout."""


def product(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """inputs @ weight.T + bias, with no gradient."""
    if not (inputs.is_cpu and HAS_ONEDNN):
        return nn.functional.linear(inputs, weight, bias)
    if not cpu_computes_in(inputs.dtype):  # Widening is many times faster than torch's emulation.
        wide_bias = None if bias is None else bias.float()
        return product(inputs.float(), weight.float(), wide_bias).to(inputs.dtype)
    if inputs.dtype == torch.bfloat16 and inputs.numel() == inputs.shape[-1]:
        # A lone row would get a kernel that sums in another order, and so a result that depends on the batch.
        return product(inputs.expand(2, *inputs.shape), weight, bias)[0]
    output: Tensor = torch.ops.mkldnn._linear_pointwise.default(inputs, weight, bias, "none", [], "")
    return output


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: "FrozenLinear") -> Tensor:
        context.layer = layer
        return layer.multiply(inputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.layer.input_gradient(gradient), None


class FrozenLinear(nn.Linear):
    """A layer whose weight never learns, and so may be kept in any form. peft still adapts it."""

    def forward(self, input: Tensor) -> Any:
        if input.requires_grad:
            return _FrozenProduct.apply(input, self)  # type: ignore[no-untyped-call]
        return self.multiply(input)

    def multiply(self, inputs: Tensor) -> Tensor:
        return product(inputs, self.weight, self.bias)

    def input_gradient(self, gradient: Tensor) -> Tensor:
        return product(gradient, self.weight.to_dense().t())


class CpuLinear(FrozenLinear):
    """Keeps its weight in oneDNN's tiles, into which each product would otherwise copy it first."""

    def train(self, mode: bool = True) -> Self:
        """The backward pass reads the weight transposed, and tiles cannot be read so."""
        tiled = not mode and is_x86() and cpu_computes_in(self.weight.dtype)
        if tiled and not self.weight.is_mkldnn:
            tiles = torch.ops.mkldnn._reorder_linear_weight(self.weight, TYPICAL_ROWS)
            self.weight = nn.Parameter(tiles, requires_grad=False)
        elif self.weight.is_mkldnn and not tiled:
            self.weight = nn.Parameter(self.weight.to_dense(), requires_grad=False)
        return super().train(mode)


def to_cpu_linear(layer: nn.Linear) -> None:
    layer.__class__ = CpuLinear
    layer.eval()
