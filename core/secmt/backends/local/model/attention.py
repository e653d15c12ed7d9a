"""Attention over sequences laid end to end with no padding, registered as the model's own."""

from functools import cache
from math import gcd
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

from secmt.backends.local.model.cpu_attention import attend_on_cpu
from secmt.backends.local.model.packing import Group, Packing, put_rows
from secmt.backends.local.model.plain_attention import attend_plainly

NAME = "secmt_packed"
WIDEST_HEAD = 256
"""The most channels that the flash kernel takes."""
FEW_SEQUENCES = 4
"""Told that each has one token, torch splits their keys over the GPU. With more sequences, that is slower."""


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
    softcap: float | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    if options.get("s_aux") is not None:
        raise NotImplementedError("its attention has sinks")
    # [1, head, token, channel] to [token, head, channel]; squeeze, unlike an index, has a free backward.
    query, key, value = (states.squeeze(0).transpose(0, 1) for states in (query, key, value))
    if packing.kv_cache is not None and packing.new_slots is not None:
        keys, values = packing.kv_cache[module.layer_idx]
        put_rows(keys, packing.new_slots, key)
        put_rows(values, packing.new_slots, value)
        key, value = keys, values
    elif packing.seen is not None:
        key, value = key.index_select(0, packing.seen), value.index_select(0, packing.seen)

    def serve(group: Group, queries: Tensor) -> Tensor:
        binds = sliding_window and sliding_window < (group.keys or group).longest
        window = sliding_window if binds else None
        arguments = queries, key, value, group, scaling or query.shape[-1] ** -0.5, window
        if softcap:
            return attend_plainly(*arguments, softcap)
        if not query.is_cuda:
            return attend_on_cpu(*arguments)
        if has_flash(query.dtype) and query.shape[-1] <= WIDEST_HEAD:
            return _attend_with_flash(*arguments)
        if window and query.requires_grad:  # The memory-efficient kernel's backward pass knows no window.
            return attend_plainly(*arguments, None)
        return _attend_memory_efficiently(*arguments)

    if len(packing.groups) == 1:
        return serve(packing.groups[0], query).unsqueeze(0), None
    parts = query.split([group.tokens for group in packing.groups])
    return torch.cat(list(map(serve, packing.groups, parts))).unsqueeze(0), None


@cache
def has_flash(dtype: torch.dtype) -> bool:
    """The flash kernel needs 16 bits, and Ampere or later."""
    return dtype.itemsize == 2 and torch.cuda.get_device_capability() >= (8, 0)


def _attend_with_flash(
    query: Tensor, key: Tensor, value: Tensor, group: Group, scale: float, window: int | None
) -> Tensor:
    if group.longest > 1 or window or not group.keys or group.tokens <= FEW_SEQUENCES:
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
    output = _flash(query, key, value, group, scale, None, causal=False)
    return output.view_as(wide).diagonal(dim1=1, dim2=4).permute(0, 2, 4, 1, 3).flatten(1, 3)


def _flash(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    group: Group,
    scale: float,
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
        group.longest if group.tokens <= FEW_SEQUENCES else max(group.longest, 2),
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


def _attend_memory_efficiently(
    query: Tensor, key: Tensor, value: Tensor, group: Group, scale: float, window: int | None
) -> Tensor:
    """For cards before Ampere, and for fp32. This kernel wants a key head for each query head."""
    sharing = query.shape[1] // key.shape[1]
    by_key_head = query.unflatten(1, (-1, sharing))
    if group.longest == 1 and not window:  # Heads that share keys pose as tokens, to read them once.
        rows = by_key_head.transpose(1, 2).flatten(0, 1)
        group = Group(len(rows), group.starts * sharing, sharing, group.keys)
        output = _memory_efficient(rows, key, value, group, scale, None, causal=False)
        return torch.unflatten(output, 0, (-1, sharing)).transpose(1, 2).flatten(1, 2)
    if len(key) < 2 * len(query):  # The keys are few enough to copy, which a whole KV cache's are not.
        key, value = (states[:, :, None].expand(-1, -1, sharing, -1).flatten(1, 2) for states in (key, value))
        return _memory_efficient(query, key, value, group, scale, window, causal=True)
    parts = [
        _memory_efficient(part, key, value, group, scale, window, causal=True)
        for part in by_key_head.unbind(2)
    ]
    return torch.stack(parts, 2).flatten(1, 2)


def _memory_efficient(
    query: Tensor, key: Tensor, value: Tensor, group: Group, scale: float, window: int | None, causal: bool
) -> Tensor:
    keys, causal_from_bottom_right = group.keys, 2
    output: Tensor = torch.ops.aten._efficient_attention_forward(
        query.unsqueeze(0),
        key.unsqueeze(0),
        value.unsqueeze(0),
        bias=None,
        cu_seqlens_q=group.starts,
        cu_seqlens_k=(keys or group).starts,
        max_seqlen_q=min(group.longest, len(query)),
        max_seqlen_k=min((keys or group).longest, len(key)),
        dropout_p=0.0,
        custom_mask_type=causal_from_bottom_right if causal else 0,
        compute_log_sumexp=query.requires_grad or value.requires_grad,
        scale=scale,
        seqlen_k=keys.lengths if keys else None,
        window_size=window,
    )[0]
    return output.squeeze(0)


AttentionInterface.register(NAME, attend)
