"""RMS norm for bf16 on a CPU. The stock one makes four copies of its input in fp32."""

from typing import Any

import torch
from torch import Tensor, nn


def _normalise(states: Tensor, weight: Tensor, epsilon: float) -> tuple[Tensor, Tensor]:
    """The output, and one over each row's root mean square."""
    length = torch.linalg.vector_norm(states, dim=-1, keepdim=True).float()
    factor = length.square_().div_(len(weight)).add_(epsilon).rsqrt_().to(states.dtype)
    return (states * factor).mul_(weight), factor


class _Norm(torch.autograd.Function):
    """For a frozen weight."""

    @staticmethod
    def forward(context: Any, states: Tensor, weight: Tensor, epsilon: float) -> Tensor:
        output, factor = _normalise(states, weight, epsilon)
        context.save_for_backward(states, weight, factor)
        return output

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        states, weight, factor = context.saved_tensors
        gradient, unit = gradient * weight, states * factor
        along_row = (gradient * unit).sum(-1, keepdim=True)
        return gradient.addcmul_(unit, along_row, value=-1 / len(weight)).mul_(factor), None, None


class CpuRMSNorm(nn.RMSNorm):
    eps: float

    def forward(self, x: Tensor) -> Any:
        if x.requires_grad:
            return _Norm.apply(x, self.weight, self.eps)  # type: ignore[no-untyped-call]
        return _normalise(x, self.weight, self.eps)[0]
