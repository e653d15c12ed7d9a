"""Matrix products on a CPU."""

from typing import Any

import torch
from torch import Tensor, nn


class _OneDnnProduct(torch.autograd.Function):
    """x @ weight.T for a frozen weight. torch's default for fp32 is MKL, which halves an AMD CPU's speed."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Any:
        context.weight = weight
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        to_inputs = torch.ops.mkldnn._linear_pointwise(gradient, context.weight.t(), None, "none", [], "")
        return to_inputs, None, None


class FrozenCpuLinear(nn.Linear):
    def forward(self, input: Tensor) -> Any:
        return _OneDnnProduct.apply(input, self.weight, self.bias)  # type: ignore[no-untyped-call]


def speed_up_linear_layers(model: nn.Module) -> None:
    for module in model.modules():
        if type(module) is nn.Linear and module.weight.is_cpu and torch.backends.mkldnn.is_available():
            module.__class__ = FrozenCpuLinear
