"""Cross-entropy a few rows at a time.

The stock one makes three copies of all the logits in fp32, which with a large vocabulary outweigh the
activations of every layer.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


def _row_groups(logits: Tensor) -> list[slice]:
    """Small enough for a CPU's cache, or large enough to keep a GPU busy."""
    size = 8 if logits.is_cpu else 128
    return [slice(start, start + size) for start in range(0, len(logits), size)]


class _CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: Tensor, labels: Tensor) -> Tensor:
        losses = logits.new_empty(len(logits), dtype=torch.float32)
        for rows in _row_groups(logits):
            losses[rows] = functional.cross_entropy(logits[rows].float(), labels[rows], reduction="none")
        context.save_for_backward(logits, labels[:, None], losses[:, None])
        return losses

    @staticmethod
    def backward(context: Any, weights: Tensor) -> tuple[Tensor, None]:
        """Each probability times its row's weight is one exponential, since no weight is negative."""
        (logits, labels, losses), weights = context.saved_tensors, weights[:, None]
        offsets = weights.log() - losses - logits.gather(1, labels)
        gradient = torch.empty_like(logits)
        for rows in _row_groups(logits):
            torch.exp(logits[rows] + offsets[rows], out=gradient[rows])
        each_row = torch.arange(len(logits), device=logits.device)[:, None]
        gradient[each_row, labels] = (weights * losses.neg().expm1()).to(logits.dtype)
        return gradient, None


def cross_entropy(logits: Tensor, labels: Tensor) -> Any:
    """Each row's loss, to be summed with weights of 0 or more."""
    return _CrossEntropy.apply(logits, labels)  # type: ignore[no-untyped-call]
