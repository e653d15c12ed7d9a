"""Packed attention on a CPU, as a few batched matrix products.

torch's own kernel takes one sequence a call, and in bf16 runs at a tenth of the processor's speed. Here
each sequence's new tokens are cut into bands, and bands of about the same shape are multiplied together.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from secmt.backends.local.device import cpu_computes_in
from secmt.backends.local.graphs import round_up
from secmt.backends.local.model.packing import Group

BAND_TOKENS = 64
KEYS_STEP = 32
"""A band's keys begin and end at multiples of this, so that its sums are the same in any batch."""
KEY_COST = 12
"""Copying a key and its value takes as long as scoring them for this many tokens."""
BATCH_COST = 8_000
"""What starting one more batch costs, in scores. So much may be spent on padding to avoid it."""
LARGEST_BATCH = 120_000
"""In scores. A larger one would not stay in the processor's cache."""
MANY_ROWS = 8192


class _Band(NamedTuple):
    """Neighbouring tokens of one sequence, and the range of its keys that they see."""

    tokens: int
    keys: int
    first_token: int
    """In the group."""
    first_slot: int
    first_position: int
    """The first token's own place among these keys."""


class _Batch(NamedTuple):
    """Which rows to multiply, of states that have a row for every token and head."""

    query_rows: Tensor
    """In the order band, head, token."""
    key_rows: Tensor
    """In the order band, key head, key."""
    mask: Tensor
    """[band, 1, token, key]"""


def attend_on_cpu(
    query: Tensor, key: Tensor, value: Tensor, group: Group, scale: float, window: int | None
) -> Tensor:
    """All are [token or slot, head, channel]."""
    dtype = query.dtype if cpu_computes_in(query.dtype) else torch.float32
    (tokens, heads, _), key_heads = query.shape, key.shape[1]
    if (layout := ("cpu", window, heads, key_heads)) not in group.layouts:
        batches = [_lay_out(bands, heads, key_heads, window, dtype) for bands in _batched(group, window)]
        group.layouts[layout] = batches, _output_rows(batches)
    batches, output_rows = group.layouts[layout]
    query, key, value = query.flatten(0, 1), key.flatten(0, 1), value.flatten(0, 1)

    outputs = []
    for query_rows, key_rows, mask in batches:
        bands, _, band_tokens, keys = mask.shape
        matrices = bands * key_heads
        queries = _gather(query, query_rows, matrices, dtype)
        scores = torch.bmm(queries, _gather(key, key_rows, matrices, dtype).mT)
        weights = torch.add(mask, scores.view(bands, heads, band_tokens, keys), alpha=scale).softmax(-1)
        output = torch.bmm(weights.view_as(scores), _gather(value, key_rows, matrices, dtype))
        outputs.append(output.flatten(0, 1))
    return torch.cat(outputs).index_select(0, output_rows).view(tokens, heads, -1).to(query.dtype)


def _gather(states: Tensor, rows: Tensor, matrices: int, dtype: torch.dtype) -> Tensor:
    if states.requires_grad or len(rows) < MANY_ROWS:
        gathered = states.index_select(0, rows)
    else:  # Bags of one row each: unlike index_select, this kernel fetches rows ahead of their turn.
        gathered = embedding_bag(rows[:, None], states, mode="sum")
    return gathered.view(matrices, -1, states.shape[1]).to(dtype)


def _bands(group: Group, window: int | None) -> Iterator[_Band]:
    starts = group.starts.tolist()
    spans = group.keys.spans if group.keys else zip(starts, group.lengths, strict=False)
    for start, new, (slot, length) in zip(starts, group.lengths, spans, strict=False):
        for done in range(0, new, BAND_TOKENS):
            tokens, position = min(BAND_TOKENS, new - done), length - new + done
            unseen = max(position + 1 - window, 0) // KEYS_STEP * KEYS_STEP if window else 0
            keys = round_up(position + tokens - unseen, KEYS_STEP)
            yield _Band(tokens, keys, start + done, slot + unseen, position - unseen)


def _batched(group: Group, window: int | None) -> Iterator[list[_Band]]:
    """Each band of a batch is padded to the most tokens and the most keys that any has."""
    batch: list[_Band] = []
    tokens = keys = needed = 0
    for band in sorted(_bands(group, window), key=lambda band: (-round_up(band.tokens, 16), -band.keys)):
        tokens, keys = max(tokens, band.tokens), max(keys, band.keys)
        needed += _cost(band.tokens, band.keys)
        padded = (len(batch) + 1) * _cost(tokens, keys)
        if batch and (padded - needed > BATCH_COST or padded > LARGEST_BATCH):
            yield batch
            batch, tokens, keys, needed = [], band.tokens, band.keys, _cost(band.tokens, band.keys)
        batch.append(band)
    yield batch


def _cost(tokens: int, keys: int) -> int:
    return (tokens + KEY_COST) * keys


def _lay_out(
    bands: list[_Band], heads: int, key_heads: int, window: int | None, dtype: torch.dtype
) -> _Batch:
    """Padding repeats a band's last token and last key: other slots may hold anything, NaN included."""
    tokens, keys, first_token, first_slot, first_position = np.array(bands).T[:, :, None]
    token_numbers, key_numbers = np.minimum(np.arange(tokens.max()), tokens - 1), np.arange(keys.max())
    slots = first_slot + np.minimum(key_numbers, first_position + tokens - 1)
    tokens_back = (first_position + token_numbers)[:, :, None] - key_numbers
    seen = (tokens_back >= 0) & (tokens_back < (window or len(key_numbers)))
    query_heads = np.arange(heads)[:, None]
    return _Batch(
        query_rows=torch.from_numpy((first_token + token_numbers)[:, None] * heads + query_heads).flatten(),
        key_rows=torch.from_numpy(slots[:, None] * key_heads + np.arange(key_heads)[:, None]).flatten(),
        mask=torch.where(torch.from_numpy(seen), 0.0, -torch.inf).to(dtype)[:, None],
    )


def _output_rows(batches: list[_Batch]) -> Tensor:
    """For each row of the query, where it first is among the batches' outputs."""
    rows = np.concatenate([batch.query_rows.numpy() for batch in batches])
    return torch.from_numpy(np.unique(rows, return_index=True)[1])
