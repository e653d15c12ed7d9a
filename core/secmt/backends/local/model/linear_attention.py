"""Qwen3.5's linear attention (the gated delta rule) over packed sequences.

In place of keys and values, such a layer keeps for each sequence its last few inputs and one matrix a head.
"""

from functools import partial
from types import MethodType
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from secmt.backends.local.graphs import round_up
from secmt.backends.local.model.delta_rule import CHUNK, read_chunks, read_token
from secmt.backends.local.model.packing import Group, Packing, put_rows

FORGET = -30.0
"""A log decay that leaves nothing of the state. At a sequence's start, it shuts out the one before."""


def delta_layers(model: nn.Module) -> list[Any]:
    return [module for module in model.modules() if type(module).__name__.endswith("GatedDeltaNet")]


def state_shapes(model: nn.Module) -> dict[int, list[tuple[int, ...]]]:
    """By layer, of what one sequence keeps in fp32."""
    return {
        layer.layer_idx: [
            (layer.conv_kernel_size - 1, layer.conv_dim),
            (layer.num_v_heads, layer.head_k_dim, layer.head_v_dim),
        ]
        for layer in delta_layers(model)
    }


def accept_packing(model: nn.Module) -> None:
    for layer in delta_layers(model):
        layer.forward = MethodType(_forward, layer)


def _forward(
    layer: Any, hidden_states: Tensor, *more: Any, packing: Packing | None = None, **options: Any
) -> Any:
    if packing is None:
        return type(layer).forward(layer, hidden_states, *more, **options)
    hidden = hidden_states.squeeze(0)
    mixed, strength = layer.in_proj_qkv(hidden), layer.in_proj_b(hidden).sigmoid()
    log_decay = -layer.A_log.float().exp() * functional.softplus(
        layer.in_proj_a(hidden).float() + layer.dt_bias
    )
    if packing.states:
        sizes, states = [group.tokens for group in packing.groups], packing.states[layer.layer_idx]
        parts = zip(
            packing.groups, mixed.split(sizes), strength.split(sizes), log_decay.split(sizes), strict=True
        )
        output = torch.cat(
            [(_step if part[0].longest == 1 else _prefill)(layer, states, *part) for part in parts]
        )
    else:
        read: Any = partial(_read_examples, layer, packing)
        if mixed.requires_grad:  # Its intermediate results would outweigh all else.
            read = partial(checkpoint, read, use_reentrant=False, preserve_rng_state=False)
        output = read(mixed, strength, log_decay)
    epsilon = layer.layer_norm_epsilon * layer.head_k_dim  # As if the queries had been scaled down.
    output = functional.rms_norm(output, [layer.head_v_dim], layer.norm.weight, epsilon)
    return layer.out_proj(output.flatten(1) * functional.silu(layer.in_proj_z(hidden))).unsqueeze(0)


def _heads(layer: Any, convolved: Tensor) -> tuple[Tensor, Tensor]:
    """Queries and keys as [token, query or key, key head, channel], and values as [token, head, channel]."""
    both, value = functional.silu(convolved).split([2 * layer.key_dim, layer.value_dim], -1)
    channels = layer.head_k_dim
    to_unit_length = both.new_full([channels], channels**-0.5)
    both = both.unflatten(1, (2, -1, channels))
    both = functional.rms_norm(both, [channels], to_unit_length, eps=1e-6 / channels)
    return both, value.unflatten(1, (-1, layer.head_v_dim))


def _step(
    layer: Any, states: list[Tensor], group: Group, mixed: Tensor, strength: Tensor, log_decay: Tensor
) -> Tensor:
    """One more token for each sequence."""
    assert group.states is not None
    (recent, matrices), places = states, group.states.long()
    window = torch.cat([recent[places], mixed[:, None].float()], 1)
    recent[places] = window[:, 1:]
    both, value = _heads(layer, (window * layer.conv1d.weight[:, 0].t()).sum(1))
    both = both.transpose(1, 2).repeat_interleave(layer.num_v_heads // layer.num_k_heads, 1)

    # With most states in use, moving them would cost more than stepping the idle ones too.
    if 2 * len(places) > len(matrices):
        spread = [
            each.new_zeros(len(matrices), *each.shape[1:]).index_copy_(0, places, each)
            for each in (both, value, strength, log_decay)
        ]
        by_query, update = (each[places] for each in read_token(matrices, *spread))
    else:
        theirs = matrices.index_select(0, places)
        by_query, update = read_token(theirs, both, value, strength, log_decay)
        put_rows(matrices, places, theirs)
    query, key = both.unbind(2)
    output: Tensor = by_query + update * (query * key).sum(-1, keepdim=True)
    return output.to(mixed.dtype)


class _Row(NamedTuple):
    """Sequences in a row of whole chunks, each followed by padding that the convolution cannot cross."""

    tokens: Tensor
    positions: Tensor
    """For each place in the row: which token of the pass is there, and its position, or -1 for padding."""
    places: Tensor
    """For each token of the pass, its place."""


def _prefill(
    layer: Any, states: list[Tensor], group: Group, mixed: Tensor, strength: Tensor, log_decay: Tensor
) -> Tensor:
    """Each sequence is padded to whole chunks, so that its last state is that of a chunk."""
    assert group.states is not None
    if "row" not in group.layouts:
        gap = layer.conv_kernel_size - 1
        positions = torch.cat(
            [
                functional.pad(torch.arange(n), (0, round_up(n + gap, CHUNK) - n), value=-1)
                for n in group.lengths
            ]
        )
        is_token = positions >= 0
        row = (is_token.cumsum(0) - 1, positions, is_token.nonzero()[:, 0])
        group.layouts["row"] = _Row(*(each.to(mixed.device) for each in row))
    layout: _Row = group.layouts["row"]
    output, chunk_states = _read_row(layer, layout, mixed, strength, log_decay)

    (recent, matrices), places, ends = states, group.states.long(), group.starts[1:].long()
    latest = ends[:, None] + torch.arange(-recent.shape[1], 0, device=ends.device)
    recent[places] = (mixed[latest.clamp(min=0)] * (latest >= group.starts[:-1, None])[..., None]).float()
    matrices[places] = chunk_states[layout.places[ends - 1] // CHUNK + 1].float()
    return output


def _read_examples(
    layer: Any, packing: Packing, mixed: Tensor, strength: Tensor, log_decay: Tensor
) -> Tensor:
    """A training pass. Tokens that examples share are read once for each."""
    (group,) = packing.groups
    if "row" not in group.layouts:
        gap, starts = layer.conv_kernel_size - 1, (group.keys or group).starts.long()
        length = group.tokens if packing.seen is None else len(packing.seen)
        row_starts = starts + gap * torch.arange(len(starts), device=starts.device)
        places = torch.arange(round_up(length + gap * len(starts), CHUNK), device=starts.device)
        example = torch.searchsorted(row_starts[:-1], places, right=True) - 1
        positions = places - row_starts[example]
        tokens = (starts[example] + positions).clamp(max=length - 1)
        own = group.key_positions()[1]
        group.layouts["row"] = _Row(
            tokens=tokens if packing.seen is None else packing.seen[tokens],
            positions=positions.where(positions < starts.diff()[example], -1),
            places=own + gap * (torch.searchsorted(starts, own, right=True) - 1),
        )
    return _read_row(layer, group.layouts["row"], mixed, strength, log_decay)[0]


def _read_row(
    layer: Any, row: _Row, mixed: Tensor, strength: Tensor, log_decay: Tensor
) -> tuple[Tensor, Tensor]:
    """Each token's output, and the state before each chunk and after the last."""
    positions, reach = row.positions[:, None], layer.conv_kernel_size - 1
    rows = functional.pad((row.tokens + 1) * (row.positions >= 0), (reach, 0))  # Row 0 is all zeros.
    inputs = functional.pad(mixed, (0, 0, 1, 0)).index_select(0, rows)
    # As an image one pixel high with its channels last, which is how the row lies.
    image, taps = inputs[None, None].permute(0, 3, 1, 2), layer.conv1d.weight[:, :, None]
    convolved = functional.conv2d(image, taps, groups=len(taps)).permute(0, 2, 3, 1).flatten(0, 2)
    strength = strength.index_select(0, row.tokens) * (positions >= 0)
    log_decay = torch.where(positions == 0, FORGET, log_decay.index_select(0, row.tokens) * (positions > 0))
    output, states = read_chunks(*_heads(layer, convolved), strength, log_decay.clamp(min=FORGET))
    return output.index_select(0, row.places), states
