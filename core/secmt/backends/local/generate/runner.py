"""One forward pass over the sequences being generated, and their KV cache."""

from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import RepetitionPenaltyLogitsProcessor

from secmt.backends.local.device import device
from secmt.backends.local.graphs import Graphs, round_up
from secmt.backends.local.model.packing import Group, Keys, Packing

PREFIX_TOKENS = 64
"""How much of two prompts is compared for a common beginning."""


@dataclass(slots=True, eq=False)
class Sequence:
    """A sequence being generated."""

    index: int
    tokens: list[int]
    budget: int
    prompt_length: int = field(init=False)
    prefix: np.ndarray = field(init=False)
    start: int = 0
    """Its first slot in the KV cache."""
    cached: int = 0
    """How many of its tokens have their keys and values there."""

    def __post_init__(self) -> None:
        self.prompt_length = len(self.tokens)
        # Filled out with a value of its own, so that two prefixes always differ somewhere.
        self.prefix = np.full(PREFIX_TOKENS + 1, -1 - self.index, np.int32)
        self.prefix[: min(len(self.tokens), PREFIX_TOKENS)] = self.tokens[:PREFIX_TOKENS]

    @property
    def size(self) -> int:
        return self.prompt_length + self.budget

    @property
    def new_tokens(self) -> list[int]:
        return self.tokens[self.prompt_length :]


def slot_shape(model: Any) -> tuple[int, int, int, int]:
    config = model.config.get_text_config()
    heads = config.num_attention_heads
    channels = getattr(config, "head_dim", None) or config.hidden_size // heads
    return config.num_hidden_layers, 2, getattr(config, "num_key_value_heads", None) or heads, channels


def _graph_size(size: int) -> int:
    step = 32 if size <= 128 else 64
    return 4 if size <= 4 else round_up(size, step)


class ModelRunner:
    def __init__(self, model: Any, slots: int, longest: int, penalty: float, graphed: bool) -> None:
        self.slots = slots
        self._model, self._longest = model, longest
        layers, _, *head_shape = slot_shape(model)
        # One slot more, for the sequences that only fill a graph's shape.
        self._kv_cache = torch.empty(layers, 2, slots + 1, *head_shape, dtype=model.dtype, device=device())
        self._tokens = torch.zeros(slots + 1, dtype=torch.long, device=device())
        self._penalise: Any = RepetitionPenaltyLogitsProcessor(float(penalty)) if penalty != 1 else None
        self._graphs = Graphs(graphed)

    def share_prefix(self, donor: Sequence, seq: Sequence, length: int) -> None:
        source, target = slice(donor.start, donor.start + length), slice(seq.start, seq.start + length)
        self._kv_cache[:, :, target] = self._kv_cache[:, :, source]
        if self._penalise:
            self._tokens[target] = self._tokens[source]
        seq.cached = length

    def logits(self, batch: list[Sequence]) -> Tensor:
        """Read every token not yet cached, and score each sequence's next. Those with prompts come last."""
        ids, positions, slots, counts = (list[int]() for _ in range(4))
        for seq in batch:
            length = len(seq.tokens)
            ids += seq.tokens[seq.cached :]
            positions += range(seq.cached, length)
            slots += range(seq.start + seq.cached, seq.start + length)
            counts.append(length - seq.cached)
            seq.cached = length
        graphed = self._graphs.enabled and len(ids) == len(batch)
        spare = _graph_size(len(batch)) - len(batch) if graphed else 0
        per_token = torch.from_numpy(
            np.array([ids + [0] * spare, positions + [0] * spare, slots + [self.slots] * spare])
        )
        per_seq = torch.from_numpy(
            np.array(
                [
                    list(accumulate(counts + [1] * spare, initial=0)),
                    [seq.start for seq in batch] + [self.slots] * spare + [self.slots + 1],
                    [seq.cached for seq in batch] + [1] * spare + [0],
                ],
                np.int32,
            )
        )
        if graphed:
            return self._graphs.run(self._forward, per_token, per_seq)[: len(batch)]
        return self._forward(per_token.to(device()), per_seq.to(device()), counts)

    @torch.no_grad()
    def _forward(self, per_token: Tensor, per_seq: Tensor, counts: list[int] = ()) -> Tensor:
        (ids, positions, slots), (starts, first_slots, lengths) = per_token, per_seq
        # Sequences with one new token have a kernel of their own.
        size = len(starts) - 1
        decoding = next((index for index, count in enumerate(counts) if count > 1), size)
        decode, prefill = (0, decoding, decoding, 1), (decoding, size, len(ids) - decoding, max([1, *counts]))
        groups = []
        for first, end, tokens, longest in (decode, prefill):
            if tokens:
                keys = Keys(first_slots[first : end + 1], lengths[first:end], self._longest)
                groups.append(Group(tokens, starts[first : end + 1] - first, longest, keys))
        logits: Tensor = self._model(
            input_ids=ids[None],
            position_ids=positions[None],
            use_cache=False,
            logits_to_keep=starts[1:].long() - 1,
            packing=Packing(groups, self._kv_cache, slots),
        ).logits[0]
        if self._penalise:
            self._tokens[slots] = ids
            # Past a sequence's end its last token repeats, which changes nothing.
            offsets = torch.arange(self._longest, device=ids.device).minimum(lengths[:-1, None] - 1)
            logits = self._penalise(self._tokens[first_slots[:-1, None] + offsets], logits.float())
        return logits
