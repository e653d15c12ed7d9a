"""What a model remembers of the tokens that it has read, and how much of that fits in memory."""

from math import prod
from statistics import fmean
from typing import Any, NamedTuple

import torch

from secmt.backends.local.device import GIB, device, free_memory, on_gpu
from secmt.backends.local.graphs import round_up
from secmt.backends.local.model.linear_attention import state_shapes
from secmt.backends.local.model.plain_attention import BLOCK, has_soft_cap

BYTES_PER_LOGIT = 12
"""Logits are copied as they are capped and penalised, and each graph keeps its own."""


class Capacity(NamedTuple):
    slots: int
    """One for each token."""
    sequences: int


class KVCache:
    """The first block of slots and the first recurrent state are for rows that only fill a graph's shape."""

    def __init__(self, model: Any, capacity: Capacity) -> None:
        self.capacity = capacity
        self.block = BLOCK if has_soft_cap(model) else 1
        self.end = self.block + round_up(capacity.slots, self.block)
        layers = _attention_layers(model)
        # Plain attention reads whole blocks, so even their unused slots must hold numbers.
        allocate = torch.zeros if has_soft_cap(model) and on_gpu() else torch.empty
        self._whole = allocate(
            len(layers), 2, self.end, *_head_shape(model), dtype=model.dtype, device=device()
        )
        self.layers = dict(zip(layers, self._whole, strict=True))
        self.tokens = torch.zeros(self.end, dtype=torch.long, device=device())
        self.states = {
            layer: [torch.zeros(1 + capacity.sequences, *shape, device=device()) for shape in shapes]
            for layer, shapes in state_shapes(model).items()
        }

    def copy(self, source: int, target: int, length: int) -> None:
        self._whole[:, :, target : target + length] = self._whole[:, :, source : source + length]
        self.tokens[target : target + length] = self.tokens[source : source + length]


def affordable(model: Any, wanted: Capacity, sizes: list[int], share: float) -> Capacity:
    """As much of `wanted` as fits in `share` of the free memory, for sequences of these sizes."""
    slot_bytes = len(_attention_layers(model)) * 2 * prod(_head_shape(model)) * model.dtype.itemsize
    state_bytes = sum(4 * prod(shape) for shapes in state_shapes(model).values() for shape in shapes)
    sequence_bytes = state_bytes + BYTES_PER_LOGIT * model.config.get_text_config().vocab_size
    # A pass needs room for its activations, and on a CPU other programs need some too.
    room = (free_memory() - GIB * (2 if state_bytes else 1)) * share * (1 if on_gpu() else 0.5)
    fitting = room / (sequence_bytes + slot_bytes * fmean(sizes))
    if not state_bytes:  # The shorter ones, which come last, fit in greater numbers.
        fitting *= 1.5
    sequences = max(min(wanted.sequences, int(fitting)), 1)
    slots = min(wanted.slots, int((room - sequences * sequence_bytes) / slot_bytes))
    return Capacity(max(slots, *sizes), sequences)


def _attention_layers(model: Any) -> list[int]:
    recurrent = state_shapes(model)
    return [
        layer for layer in range(model.config.get_text_config().num_hidden_layers) if layer not in recurrent
    ]


def _head_shape(model: Any) -> tuple[int, int]:
    config = model.config.get_text_config()
    heads = config.num_attention_heads
    channels = getattr(config, "head_dim", None) or config.hidden_size // heads
    return getattr(config, "num_key_value_heads", None) or heads, channels
