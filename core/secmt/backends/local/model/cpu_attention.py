"""Packed attention on a CPU."""

from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from secmt.backends.local.model.packing import Group


def attend_on_cpu(
    query: Tensor, key: Tensor, value: Tensor, group: Group, scale: float | None, window: int | None
) -> Tensor:
    """A CPU has no packed kernel, but neither does it pay much for a call."""
    attend = partial(scaled_dot_product_attention, scale=scale)
    query, key, value = (states.transpose(0, 1).unsqueeze(0) for states in (query, key, value))
    if group.keys:
        keys, values = ([states.narrow(2, *span) for span in group.keys.spans] for states in (key, value))
    else:
        keys, values = (list(states.split(group.lengths, 2)) for states in (key, value))
    if group.longest == 1 and not window:  # Heads that share keys pose as tokens, to read them once.
        rows = query.permute(2, 0, 1, 3).unflatten(2, (key.shape[1], -1))
        return torch.cat(list(map(attend, rows, keys, values))).flatten(1, 2)
    outputs = []
    for queries, its_keys, its_values in zip(query.split(group.lengths, 2), keys, values, strict=True):
        new, seen = queries.shape[2], its_keys.shape[2]
        mask = None
        if window or new < seen:
            tokens_back = torch.arange(seen - new, seen)[:, None] - torch.arange(seen)
            mask = (tokens_back >= 0) & (tokens_back < (window or seen))
        output = attend(queries, its_keys, its_values, mask, is_causal=mask is None, enable_gqa=True)
        outputs.append(output.squeeze(0).transpose(0, 1))
    return torch.cat(outputs)
