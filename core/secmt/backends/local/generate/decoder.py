"""One forward pass over the sequences being generated, and the pool that holds their keys and values."""

from collections.abc import Sequence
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

HEAD_TOKENS = 64
"""How much of two prompts is compared for a common beginning."""


@dataclass(slots=True, eq=False)
class Row:
    """A sequence being generated."""

    index: int
    tokens: list[int]
    budget: int
    prompt_length: int = field(init=False)
    head: np.ndarray = field(init=False)
    start: int = 0
    """Its first slot in the pool."""
    cached: int = 0
    """How many of its tokens have their keys and values there."""

    def __post_init__(self) -> None:
        self.prompt_length = len(self.tokens)
        # Filled out with a value of its own, so that two heads always differ somewhere.
        self.head = np.full(HEAD_TOKENS + 1, -1 - self.index, np.int32)
        self.head[: min(len(self.tokens), HEAD_TOKENS)] = self.tokens[:HEAD_TOKENS]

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


def _graph_rows(rows: int) -> int:
    return round_up(rows, 4 if rows <= 4 else 32 if rows <= 128 else 64)


class Decoder:
    def __init__(self, model: Any, slots: int, longest: int, penalty: float, graphed: bool) -> None:
        self.slots = slots
        self._model, self._longest = model, longest
        layers, _, *head_shape = slot_shape(model)
        # One slot more, for the rows that only fill a graph's shape.
        self._pool = torch.empty(layers, 2, slots + 1, *head_shape, dtype=model.dtype, device=device())
        self._tokens = torch.zeros(slots + 1, dtype=torch.long, device=device())
        self._penalise: Any = RepetitionPenaltyLogitsProcessor(float(penalty)) if penalty != 1 else None
        self._graphs = Graphs(graphed)

    def share_beginning(self, donor: Row, row: Row, length: int) -> None:
        source, target = slice(donor.start, donor.start + length), slice(row.start, row.start + length)
        self._pool[:, :, target] = self._pool[:, :, source]
        if self._penalise:
            self._tokens[target] = self._tokens[source]
        row.cached = length

    def logits(self, rows: Sequence[Row]) -> Tensor:
        """Read every token not yet cached, and score each row's next. Rows with prompts come last."""
        ids, positions, slots, counts = (list[int]() for _ in range(4))
        for row in rows:
            length = len(row.tokens)
            ids += row.tokens[row.cached :]
            positions += range(row.cached, length)
            slots += range(row.start + row.cached, row.start + length)
            counts.append(length - row.cached)
            row.cached = length
        graphed = self._graphs.enabled and len(ids) == len(rows)
        spare = _graph_rows(len(rows)) - len(rows) if graphed else 0
        per_token = torch.from_numpy(
            np.array([ids + [0] * spare, positions + [0] * spare, slots + [self.slots] * spare])
        )
        per_row = torch.from_numpy(
            np.array(
                [
                    list(accumulate(counts + [1] * spare, initial=0)),
                    [row.start for row in rows] + [self.slots] * spare + [self.slots + 1],
                    [row.cached for row in rows] + [1] * spare + [0],
                ],
                np.int32,
            )
        )
        if graphed:
            return self._graphs.run(self._forward, per_token, per_row)[: len(rows)]
        return self._forward(per_token.to(device()), per_row.to(device()), counts)

    @torch.no_grad()
    def _forward(self, per_token: Tensor, per_row: Tensor, counts: Sequence[int] = ()) -> Tensor:
        (ids, positions, slots), (starts, first_slots, lengths) = per_token, per_row
        # Rows with one new token have a kernel of their own.
        rows = len(starts) - 1
        stepping = next((index for index, count in enumerate(counts) if count > 1), rows)
        groups = [
            Group(
                tokens,
                starts[first : end + 1] - first,
                longest,
                Keys(first_slots[first : end + 1], lengths[first:end], self._longest),
            )
            for first, end, tokens, longest in (
                (0, stepping, stepping, 1),
                (stepping, rows, len(ids) - stepping, max(counts, default=1)),
            )
            if tokens
        ]
        logits: Tensor = self._model(
            input_ids=ids[None],
            position_ids=positions[None],
            use_cache=False,
            logits_to_keep=starts[1:].long() - 1,
            packing=Packing(groups, self._pool, slots),
        ).logits[0]
        if self._penalise:
            self._tokens[slots] = ids
            # Past a row's end its last token repeats, which changes nothing.
            offsets = torch.arange(self._longest, device=ids.device).minimum(lengths[:-1, None] - 1)
            logits = self._penalise(self._tokens[first_slots[:-1, None] + offsets], logits.float())
        return logits
