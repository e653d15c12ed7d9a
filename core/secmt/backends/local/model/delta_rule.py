"""The gated delta rule: each token fades a head's matrix, and corrects what it holds for the token's key."""

from typing import Any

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
    solution = _Inverse.apply(system, dtype) * strength[..., None, :]  # type: ignore[no-untyped-call]
    from_values, from_state = solution @ value, (solution * -from_start[..., None, :]) @ key

    # Each chunk maps the state before it to the state after it, linearly. Only this is sequential.
    lasting_key, decays = (key * to_end[..., None]).mT, from_start[..., -1]
    states = _States.apply(decays, lasting_key, from_state, from_values)  # type: ignore[no-untyped-call]
    before = states[:-1]

    updates = from_values + from_state @ before
    within = ((query @ key.mT) * between).to(dtype) @ updates
    output = torch.addcmul(within, query @ before, from_start[..., None])
    return output.transpose(1, 2).flatten(0, 1), states


class _Inverse(torch.autograd.Function):
    """Of triangular matrices with ones on their diagonal. Its gradient needs no second solving."""

    @staticmethod
    def forward(context: Any, system: Tensor, dtype: torch.dtype) -> Tensor:
        identity = torch.eye(CHUNK, device=system.device)
        inverse: Tensor = torch.linalg.solve_triangular(system, identity, upper=False, unitriangular=True)
        inverse = inverse.to(dtype, memory_format=torch.contiguous_format)
        context.save_for_backward(inverse)
        return inverse

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        (inverse,) = context.saved_tensors
        return (inverse.mT @ gradient @ inverse.mT).tril_(-1).neg_(), None


class _States(torch.autograd.Function):
    """From zero, each state is (decay + key @ from_state) @ the one before + key @ from_values.

    Left to autograd, each chunk would take four kernels backward, where this takes one.
    """

    @staticmethod
    def forward(context: Any, decays: Tensor, key: Tensor, from_state: Tensor, from_values: Tensor) -> Tensor:
        transitions = key @ from_state
        transitions.diagonal(dim1=-2, dim2=-1).add_(decays[..., None])
        states = key.new_empty(len(key) + 1, *key.shape[1:3], from_values.shape[-1])
        states[0] = 0
        torch.matmul(key, from_values, out=states[1:])
        for chunk in range(1, len(key)):
            states[chunk + 1].baddbmm_(transitions[chunk], states[chunk])
        context.save_for_backward(key, from_state, from_values, transitions, states)
        return states

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, ...]:
        key, from_state, from_values, transitions, states = context.saved_tensors
        of_states = gradient[1:].clone()
        for chunk in range(len(key) - 1, 0, -1):
            of_states[chunk - 1].baddbmm_(transitions[chunk].mT, of_states[chunk])
        of_transitions = of_states @ states[:-1].mT
        of_decays = of_transitions.diagonal(dim1=-2, dim2=-1).sum(-1)
        of_key = from_state @ of_transitions.mT + from_values @ of_states.mT
        return of_decays, of_key.mT, key.mT @ of_transitions, key.mT @ of_states
