"""Attention over sequences laid end to end with no padding, registered as the model's own."""

from dataclasses import dataclass
from functools import cached_property
from math import gcd
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

NAME = "secmt_packed"
WIDEST_HEAD = 256
"""The most channels that the flash kernel takes."""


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
    pool: Tensor | None = None
    """[layer, key or value, slot, head, channel]"""
    new_slots: Tensor | None = None
    seen: Tensor | None = None
    """With no pool: the tokens that each sequence looks back on, one sequence after another."""


def attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    packing: Packing,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    if unsupported := [name for name in ("softcap", "s_aux") if options.get(name) is not None]:
        raise NotImplementedError(f"its attention uses {unsupported[0]}")
    # [1, head, token, channel] to [token, head, channel]; squeeze, unlike an index, has a free backward.
    query, key, value = (states.squeeze(0).transpose(0, 1) for states in (query, key, value))
    if packing.pool is not None:
        keys, values = packing.pool[module.layer_idx]
        keys[packing.new_slots], values[packing.new_slots] = key, value
        key, value = keys, values
    elif packing.seen is not None:
        key, value = key.index_select(0, packing.seen), value.index_select(0, packing.seen)

    def serve(group: Group, queries: Tensor) -> Tensor:
        binds = sliding_window and sliding_window < (group.keys or group).longest
        kernel = _on_gpu if query.is_cuda else _one_by_one
        return kernel(queries, key, value, group, scaling, sliding_window if binds else None)

    if len(packing.groups) == 1:
        return serve(packing.groups[0], query).unsqueeze(0), None
    parts = query.split([group.tokens for group in packing.groups])
    return torch.cat(list(map(serve, packing.groups, parts))).unsqueeze(0), None


def _on_gpu(
    query: Tensor, key: Tensor, value: Tensor, group: Group, scale: float | None, window: int | None
) -> Tensor:
    if group.longest > 1 or window or not group.keys:
        return _flash(query, key, value, group, scale, window, causal=True)
    # The kernel computes a tile of rows for each head, and one token would leave it nearly empty. So
    # neighbouring key heads pose as one wide head, whose tile is shorter, and their query heads as its
    # rows, each with zeros in the others' channels.
    (tokens, heads, channels), key_heads = query.shape, key.shape[1]
    joined = gcd(key_heads, WIDEST_HEAD // channels)
    wide_heads = key_heads // joined
    rows = heads // wide_heads
    # [token, joined head, query head of those that share it, wide head, joined head, channel]
    wide = query.unflatten(1, (wide_heads, joined, -1)).permute(0, 3, 1, 4, 2).diag_embed(dim1=1, dim2=4)
    query, key, value = (states.reshape(-1, wide_heads, joined * channels) for states in (wide, key, value))
    group = Group(tokens * rows, group.starts * rows, rows, group.keys)
    output = _flash(query, key, value, group, scale or channels**-0.5, None, causal=False)
    return output.view_as(wide).diagonal(dim1=1, dim2=4).permute(0, 2, 4, 1, 3).flatten(1, 3)


def _flash(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    group: Group,
    scale: float | None,
    window: int | None,
    causal: bool,
) -> Tensor:
    keys = group.keys
    # The operator behind torch.nn.attention.varlen, which in torch 2.11 takes no `seqused_k`.
    output: Tensor = torch.ops.aten._flash_attention_forward(
        query,
        key,
        value,
        group.starts,
        (keys or group).starts,
        max(group.longest, 2),  # At 1, torch would regroup the heads itself, for another kernel.
        (keys or group).longest,
        0.0,
        causal,
        False,
        scale=scale,
        window_size_left=window - 1 if window else None,
        window_size_right=0 if window else None,
        seqused_k=keys.lengths if keys else None,
    )[0]
    return output


def _one_by_one(
    query: Tensor, key: Tensor, value: Tensor, group: Group, scale: float | None, window: int | None
) -> Tensor:
    """A CPU has no packed kernel, but neither does it pay much for a call."""
    query, key, value = (states.transpose(0, 1).unsqueeze(0) for states in (query, key, value))
    if group.keys:
        keys, values = ([states.narrow(2, *span) for span in group.keys.spans] for states in (key, value))
    else:
        keys, values = (list(states.split(group.lengths, 2)) for states in (key, value))
    if group.longest == 1 and not window:  # Heads that share keys pose as tokens, to read them once.
        rows = query.permute(2, 0, 1, 3).unflatten(2, (key.shape[1], -1))
        outputs = [
            scaled_dot_product_attention(*row, scale=scale) for row in zip(rows, keys, values, strict=True)
        ]
        return torch.cat(outputs).flatten(1, 2)
    outputs = []
    for queries, its_keys, its_values in zip(query.split(group.lengths, 2), keys, values, strict=True):
        new, seen = queries.shape[2], its_keys.shape[2]
        mask = None
        if window or new < seen:
            mask = (
                torch.ones(new, seen, dtype=torch.bool)
                .tril(seen - new)
                .triu(seen - new + 1 - (window or seen))
            )
        output = scaled_dot_product_attention(
            queries, its_keys, its_values, mask, is_causal=mask is None, scale=scale, enable_gqa=True
        )
        outputs.append(output.squeeze(0).transpose(0, 1))
    return torch.cat(outputs)


AttentionInterface.register(NAME, attend)
