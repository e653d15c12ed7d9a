"""The gated delta rule: each token fades a head's matrix, and corrects what it holds for the token's key."""

import torch
from torch import Tensor

CHUNK = 64


def read_token(
    matrix: Tensor, both: Tensor, value: Tensor, strength: Tensor, log_decay: Tensor
) -> tuple[Tensor, Tensor]:
    """Change the states in place. Return what the queries read from the old ones, and what is written."""
    decay = log_decay.exp()[..., None, None]
    by_query, by_key = ((both @ matrix) * decay).unbind(2)
    update = (value - by_key) * strength[..., None]
    matrix.mul_(decay).addcmul_(both[:, :, 1, :, None], update[:, :, None])
    return by_query, update


def read_chunks(both: Tensor, value: Tensor, strength: Tensor, log_decay: Tensor) -> tuple[Tensor, Tensor]:
    """The chunked form of Yang et al., "Gated Delta Networks". Tensors are [chunk, head, token, ...]."""
    dtype, sharing = value.dtype, value.shape[1] // both.shape[2]
    both = both.unflatten(0, (-1, CHUNK)).permute(2, 0, 3, 1, 4)
    query, key = both[:, :, :, None].expand(-1, -1, -1, sharing, -1, -1).flatten(2, 3).contiguous()
    value, strength, log_decay = (
        each.unflatten(0, (-1, CHUNK)).transpose(1, 2) for each in (value, strength, log_decay)
    )
    since_start = log_decay.contiguous().cumsum(-1)
    after = torch.full((CHUNK, CHUNK), -torch.inf, device=value.device).triu(1)
    between = (since_start[..., None] - since_start[..., None, :] + after).exp()
    from_start, to_end = since_start.exp().to(dtype), between[..., -1, :].to(dtype)

    # A token's update depends on those before it in its chunk: a triangular system.
    system = (key @ key.mT) * between * strength[..., None]
    solution = torch.linalg.solve_triangular(
        system, strength.float().diag_embed(), upper=False, unitriangular=True
    )
    solution = solution.to(dtype).contiguous()
    from_values, from_state = solution @ value, (solution * from_start[..., None, :]) @ key

    # Each chunk maps the state before it to the state after it, linearly. Only this is sequential.
    lasting_key = (key * to_end[..., None]).mT
    kept = torch.eye(key.shape[-1], dtype=dtype, device=key.device) * from_start[..., -1, None, None]
    additions, transitions = lasting_key @ from_values, kept - lasting_key @ from_state
    states = [torch.zeros_like(additions[0])]
    for addition, transition in zip(additions, transitions, strict=True):
        states.append(torch.baddbmm(addition, transition, states[-1]))
    stacked = torch.stack(states)

    updates = from_values - from_state @ stacked[:-1]
    within = ((query @ key.mT) * between).to(dtype) @ updates
    output = torch.addcmul(within, query @ stacked[:-1], from_start[..., None])
    return output.transpose(1, 2).flatten(0, 1), stacked
