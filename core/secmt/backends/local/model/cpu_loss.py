"""Cross-entropy a few rows at a time, so that its copies of the logits in fp32 stay in the CPU's cache."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

ROWS_AT_ONCE = 8


class _CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: Tensor, labels: Tensor) -> Tensor:
        context.save_for_backward(logits, labels)
        parts = zip(logits.split(ROWS_AT_ONCE), labels.split(ROWS_AT_ONCE), strict=True)
        return torch.cat([cross_entropy(rows.float(), wanted, reduction="none") for rows, wanted in parts])

    @staticmethod
    def backward(context: Any, weights: Tensor) -> tuple[Tensor, None]:
        logits, labels = context.saved_tensors
        gradient = torch.empty_like(logits)
        for start in range(0, len(logits), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            errors = logits[rows].softmax(-1, dtype=torch.float32)
            errors[torch.arange(len(errors)), labels[rows]] -= 1
            gradient[rows] = errors.mul_(weights[rows, None])
        return gradient, None


def cpu_cross_entropy(logits: Tensor, labels: Tensor) -> Any:
    """Each row's loss."""
    return _CrossEntropy.apply(logits, labels)  # type: ignore[no-untyped-call]
