"""Packed attention as plain matrix products, for scores with a soft cap, which no kernel of torch applies."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from secmt.backends.local.graphs import round_up
from secmt.backends.local.model.packing import Group, Keys

BLOCK = 32
"""In the KV cache, each sequence begins at a multiple of this."""
BAND, TRAINING_BAND = 256, 128
"""Tokens whose scores are computed at once."""


def has_soft_cap(model: Any) -> bool:
    return bool(getattr(model.config.get_text_config(), "attn_logit_softcapping", None))


def attend_plainly(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    group: Group,
    scale: float,
    window: int | None,
    cap: float | None,
) -> Tensor:
    if group.longest == 1 and group.keys and query.is_cuda:
        return step_in_place(query, key, value, group, scale, window, cap)
    if group.states is None:
        return _attend_to_examples(query, key, value, group, scale, window, cap)
    if (layout := ("bands", window)) not in group.layouts:
        group.layouts[layout] = list(_bands(group, window, query.dtype))
    outputs = [
        _attend_to_bands(query[None, tokens], key[None, slots], value[None, slots], mask, scale, cap)
        for tokens, slots, mask in group.layouts[layout]
    ]
    return torch.cat(outputs)


def _attend_to_examples(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    group: Group,
    scale: float,
    window: int | None,
    cap: float | None,
) -> Tensor:
    """A training pass. A graph may not look at the data, so each band reaches back by the longest example."""
    reach, length = round_up(group.longest, 8), round_up(len(key), TRAINING_BAND)
    if (layout := ("examples", window)) not in group.layouts:
        first_key, own_key = _seen_keys(group, window)
        own = torch.arange(length, device=key.device).view(-1, TRAINING_BAND, 1)
        first = own.flatten().index_copy(0, own_key, first_key).view_as(own)
        keys = own[:, :1] + torch.arange(-reach, TRAINING_BAND, device=key.device)
        group.layouts[layout] = own_key, _mask((first <= keys) & (keys <= own), query.dtype)[:, None]
    own_key, mask = group.layouts[layout]

    def attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        beside_keys = query.new_zeros(length, *query.shape[1:]).index_copy_(0, own_key, query)
        key, value = (
            functional.pad(states, (0, 0, 0, 0, reach, length - len(states)))
            .unfold(0, reach + TRAINING_BAND, TRAINING_BAND)
            .movedim(-1, 1)
            for states in (key, value)
        )
        bands = beside_keys.unflatten(0, (-1, TRAINING_BAND))
        return _attend_to_bands(bands, key, value, mask, scale, cap).index_select(0, own_key)

    # Kept for the backward pass, scores would outweigh all else.
    output: Tensor = checkpoint(attend, query, key, value, use_reentrant=False, preserve_rng_state=False)
    return output


def _seen_keys(group: Group, window: int | None) -> tuple[Tensor, Tensor]:
    """The first and the last that each token sees."""
    first_key, own_key = group.key_positions()
    return first_key.maximum(own_key - window + 1) if window else first_key, own_key


def _bands(group: Group, window: int | None, dtype: torch.dtype) -> Iterator[tuple[slice, Tensor, Tensor]]:
    """Neighbouring tokens, the slots of the keys that any of them may see, and which of those each does."""
    assert group.keys
    (first_key, own_key), slots = _seen_keys(group, window), _slots(group.keys)
    size = BAND if own_key.is_cuda else 64 if group.longest > 1 else 1  # A CPU pays for each score.
    for start in range(0, group.tokens, size):
        tokens = slice(start, start + size)
        low, high = int(first_key[start]), int(own_key[tokens][-1]) + 1
        # Products are much faster with rows of aligned length.
        keys = torch.arange(low, low + round_up(high - low, 8), device=own_key.device)
        seen = (first_key[tokens, None] <= keys) & (keys <= own_key[tokens, None])
        yield tokens, slots[keys.clamp(max=high - 1)], _mask(seen, dtype)


def _slots(keys: Keys) -> Tensor:
    slots = [torch.arange(start, start + length) for start, length in keys.spans]
    return torch.cat(slots).to(keys.starts.device)


def _mask(seen: Tensor, dtype: torch.dtype) -> Tensor:
    return torch.where(seen, 0.0, -torch.inf).to(dtype)


def _weights(scores: Tensor, mask: Tensor, cap: float | None) -> Tensor:
    """`scores` are already divided by the cap."""
    return (torch.add(mask, scores.tanh(), alpha=cap) if cap else scores + mask).softmax(-1)


def _scores(query: Tensor, key: Tensor, scale: float, cap: float | None) -> Tensor:
    unscaled = query.new_empty(len(query), query.shape[1], key.shape[1])
    return unscaled.baddbmm_(query, key.mT, beta=0, alpha=scale / (cap or 1))


def _attend_to_bands(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scale: float, cap: float | None
) -> Tensor:
    """From [band, token or key, head, channel] to [token, head, channel]."""
    bands, tokens, heads, channels = query.shape
    query, key, value = (
        states.transpose(1, 2).reshape(bands * key.shape[2], -1, channels) for states in (query, key, value)
    )
    scores = _scores(query, key, scale, cap)
    weights = _weights(scores.view(bands, heads, tokens, -1), mask, cap).view_as(scores)
    return (weights @ value).view(bands, heads, tokens, -1).transpose(1, 2).flatten(0, 1)


class _Blocks(NamedTuple):
    of_sequence: Tensor
    """[sequence, its block]: where that block is in the cache."""
    owner: Tensor
    number: Tensor
    """For each block of the cache: the sequence that it belongs to, and which of that one's blocks it is."""
    ownership: Tensor
    """[sequence, block]: 1 or 0."""
    mask: Tensor


def _blocks(keys: Keys, count: int, window: int | None, dtype: torch.dtype) -> _Blocks:
    first, lengths = keys.starts[:-1, None].long() // BLOCK, keys.lengths[:, None]
    most_blocks = -(-keys.longest // BLOCK)
    numbers = torch.arange(count, device=first.device) - first
    owned = (numbers >= 0) & (numbers * BLOCK < lengths)
    owner = owned.int().argmax(0)
    tokens_back = lengths - 1 - torch.arange(most_blocks * BLOCK, device=first.device)
    return _Blocks(
        of_sequence=(first + torch.arange(most_blocks, device=first.device)).clamp(max=count - 1),
        owner=owner,
        number=numbers.gather(0, owner[None])[0].clamp(0, most_blocks - 1),
        ownership=owned.to(dtype),
        mask=_mask((tokens_back >= 0) & (tokens_back < (window or keys.longest)), dtype)[:, None, None],
    )


def step_in_place(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    group: Group,
    scale: float,
    window: int | None,
    cap: float | None,
) -> Tensor:
    """One token for each sequence. Gathering their keys would move three times the bytes that reading does.

    So each block of the cache is multiplied where it lies, by its owner's query. That pairs every query
    head with every key head, at no cost beside the reading, and the pairs that belong together are kept.
    """
    assert group.keys
    (_, heads, channels), key_heads, count = query.shape, key.shape[1], len(key) // BLOCK
    if (layout := ("blocks", window)) not in group.layouts:
        group.layouts[layout] = _blocks(group.keys, count, window, query.dtype)
    blocks: _Blocks = group.layouts[layout]
    key, value = (states.view(count, BLOCK * key_heads, channels) for states in (key, value))

    pairs = _scores(query.contiguous()[blocks.owner], key, scale, cap).view(
        count, key_heads, -1, BLOCK, key_heads
    )
    scores = (
        pairs.diagonal(dim1=1, dim2=4).permute(0, 3, 1, 2).contiguous()
    )  # [block, key head, query head, slot]
    by_sequence = scores[blocks.of_sequence].permute(0, 2, 3, 1, 4).flatten(3)
    weights = _weights(by_sequence, blocks.mask, cap).unflatten(3, (-1, BLOCK))
    by_block = weights[blocks.owner, :, :, blocks.number].permute(0, 2, 3, 1)
    parts = by_block.diag_embed(dim1=1, dim2=4).reshape(count, heads, -1) @ value
    return torch.mm(blocks.ownership, parts.flatten(1)).view_as(query)
