"""Where the sequences of a pass lie: end to end, with no padding."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import torch
from torch import Tensor


@dataclass(frozen=True)
class Keys:
    """Where the keys and values lie of sequences that also look back on tokens read elsewhere."""

    starts: Tensor
    lengths: Tensor
    longest: int

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return list(zip(self.starts.tolist(), self.lengths.tolist(), strict=False))


@dataclass(frozen=True)
class Group:
    """Sequences that one kernel serves."""

    tokens: int
    starts: Tensor
    """Where each sequence's tokens begin, and then where the last ends."""
    longest: int
    keys: Keys | None = None
    states: Tensor | None = None
    """Each sequence's place among the recurrent states."""
    layouts: dict[object, Any] = field(default_factory=dict)
    """What the first layer of a kind works out from the above, for the others to use."""

    @cached_property
    def lengths(self) -> list[int]:
        return self.starts.diff().tolist()

    def key_positions(self) -> tuple[Tensor, Tensor]:
        """With all sequences' keys end to end: for each token, where its sequence's begin, and its own is."""
        lengths = self.keys.lengths if self.keys else self.starts.diff()
        key_ends = lengths.cumsum(0)
        tokens = torch.arange(self.tokens, device=lengths.device)
        sequence = torch.searchsorted(self.starts[1:].long(), tokens, right=True)
        return (key_ends - lengths)[sequence], tokens + (key_ends - self.starts[1:])[sequence]


@dataclass(frozen=True)
class Packing:
    groups: list[Group]
    kv_cache: dict[int, Tensor] | None = None
    """By layer: [key or value, slot, head, channel]"""
    new_slots: Tensor | None = None
    seen: Tensor | None = None
    """With no kv_cache: the tokens that each sequence looks back on, one sequence after another."""
    states: dict[int, list[Tensor]] | None = None
    """By layer: the recurrent states of a model that has them."""


def put_rows(target: Tensor, index: Tensor, rows: Tensor) -> None:
    """`target[index] = rows`. A GPU copies element by element, so they pose as the widest kind there is."""
    target, rows = target.flatten(1), rows.flatten(1)
    if target.is_cuda and target.stride(0) * target.itemsize % 16 == 0 and rows.stride(1) == 1:
        target, rows = target.view(torch.complex128), rows.view(torch.complex128)
    target[index] = rows
