"""Packed attention on a CPU, as a few batched matrix products.

torch's own kernel takes one sequence a call, and in bf16 runs at a tenth of the processor's speed. Here
each sequence's new tokens are cut into bands, and bands of about the same shape are multiplied together.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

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
    """Rows of the query and of the keys, each with a row for every token and head."""

    query_rows: Tensor
    """[band, key head, query head of those that share it, token]"""
    key_rows: Tensor
    """[band, key head, key]"""
    mask: Tensor
    """[band, 1, 1, token, key]"""


def attend_on_cpu(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    group: Group,
    scale: float | None,
    window: int | None,
    softcap: float | None = None,
) -> Tensor:
    """All are [token or slot, head, channel]."""
    dtype = query.dtype if cpu_computes_in(query.dtype) else torch.float32
    (tokens, heads, channels), key_heads = query.shape, key.shape[1]
    scale = scale or channels**-0.5
    if (layout := ("cpu", window, heads, key_heads)) not in group.layouts:
        batches = [_lay_out(bands, heads, key_heads, window, dtype) for bands in _batched(group, window)]
        group.layouts[layout] = batches, _output_rows(batches)
    batches, output_rows = group.layouts[layout]
    query, key, value = (states.flatten(0, 1) for states in (query, key, value))

    def gather(states: Tensor, rows: Tensor) -> Tensor:
        matrices = len(rows) * key_heads
        return states.index_select(0, rows.view(-1)).view(matrices, -1, states.shape[-1]).to(dtype)

    outputs = []
    for batch in batches:
        scores = torch.bmm(gather(query, batch.query_rows), gather(key, batch.key_rows).mT)
        by_token = scores.view(*batch.query_rows.shape, -1)
        if softcap:
            by_token = torch.tanh(by_token * (scale / softcap))
        weights = torch.add(batch.mask, by_token, alpha=softcap or scale).softmax(-1)
        outputs.append(torch.bmm(weights.view_as(scores), gather(value, batch.key_rows)).flatten(0, 1))
    return torch.cat(outputs).index_select(0, output_rows).view(tokens, heads, -1).to(query.dtype)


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


def _lay_out(bands: list[_Band], heads: int, key_heads: int, window: int | None, dtype: torch.dtype) -> _Batch:
    """Padding repeats a band's last token and last key: other slots may hold anything, NaN included."""
    tokens, keys, first_token, first_slot, first_position = np.array(bands).T[:, :, None]
    token_numbers, key_numbers = np.minimum(np.arange(tokens.max()), tokens - 1), np.arange(keys.max())
    slots = first_slot + np.minimum(key_numbers, first_position + tokens - 1)
    tokens_back = (first_position + token_numbers)[:, :, None] - key_numbers
    seen = (tokens_back >= 0) & (tokens_back < (window or len(key_numbers)))
    query_heads = np.arange(heads).reshape(key_heads, -1, 1)
    return _Batch(
        query_rows=torch.from_numpy((first_token + token_numbers)[:, None, None] * heads + query_heads),
        key_rows=torch.from_numpy(slots[:, None] * key_heads + np.arange(key_heads)[:, None]),
        mask=torch.where(torch.from_numpy(seen), 0.0, -torch.inf).to(dtype)[:, None, None],
    )


def _output_rows(batches: list[_Batch]) -> Tensor:
    """For each row of the query, where it first is among the batches' outputs."""
    rows = np.concatenate([batch.query_rows.numpy().ravel() for batch in batches])
    return torch.from_numpy(np.unique(rows, return_index=True)[1])
