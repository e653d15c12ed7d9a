"""Where the sequences of a pass lie: end to end, with no padding."""

from dataclasses import dataclass
from functools import cached_property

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

    @cached_property
    def lengths(self) -> list[int]:
        return self.starts.diff().tolist()


@dataclass(frozen=True)
class Packing:
    groups: list[Group]
    kv_cache: Tensor | None = None
    """[layer, key or value, slot, head, channel]"""
    new_slots: Tensor | None = None
    seen: Tensor | None = None
    """With no kv_cache: the tokens that each sequence looks back on, one sequence after another."""
