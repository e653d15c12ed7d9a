"""Attention over sequences laid end to end with no padding, registered as the model's own."""

from math import gcd
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

from secmt.backends.local.model.cpu_attention import attend_on_cpu
from secmt.backends.local.model.packing import Group, Packing

NAME = "secmt_packed"
WIDEST_HEAD = 256
"""The most channels that the flash kernel takes."""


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
    if packing.kv_cache is not None:
        keys, values = packing.kv_cache[module.layer_idx]
        keys[packing.new_slots], values[packing.new_slots] = key, value
        key, value = keys, values
    elif packing.seen is not None:
        key, value = key.index_select(0, packing.seen), value.index_select(0, packing.seen)

    def serve(group: Group, queries: Tensor) -> Tensor:
        binds = sliding_window and sliding_window < (group.keys or group).longest
        kernel = _on_gpu if query.is_cuda else attend_on_cpu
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


AttentionInterface.register(NAME, attend)
