"""Rotary position embedding in one to three kernels, where transformers' function takes five."""

import sys
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.hooks import RemovableHandle

_MARK = "secmt_fused"
MOST_MATRIX_ELEMENTS = 2**23


class _Rotation(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        context.angles = cos, sin.chunk(2, -1)[::-1]
        return _rotate(states, cos, sin.chunk(2, -1), 1)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        cos, sin = context.angles
        return _rotate(gradient, cos, sin, -1), None, None


def _rotate(states: Tensor, cos: Tensor, sin: tuple[Tensor, ...], direction: int) -> Tensor:
    """Channel i turns with channel i + half, by one angle."""
    half, rotated = states.shape[-1] // 2, states * cos
    rotated[..., :half].addcmul_(states[..., half:], sin[0], value=-direction)
    rotated[..., half:].addcmul_(states[..., :half], sin[1], value=direction)
    return rotated


def _rotate_by_matrix(states: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """One kernel, for a small pass, whose time goes by their number. All layers share the matrices."""
    if (matrices := vars(cos).get("matrices")) is None:
        channels = cos.shape[-1]
        same = torch.eye(channels, dtype=cos.dtype, device=cos.device)
        turned = torch.cat([-same[:, channels // 2 :], same[:, : channels // 2]], 1)
        matrices = vars(cos)["matrices"] = torch.addcmul(same * cos[0, :, None], turned, sin[0, :, None])
    return torch.bmm(states[0].transpose(0, 1), matrices.to(states.dtype)).transpose(0, 1).unsqueeze(0)


def _fused(query: Tensor, key: Tensor, cos: Tensor, sin: Tensor) -> tuple[Tensor, Tensor]:
    if query.requires_grad or key.requires_grad:
        rotate: Any = _Rotation.apply
        return rotate(query, cos[:, None], sin[:, None]), rotate(key, cos[:, None], sin[:, None])
    if cos.is_cuda and len(cos) == 1 and cos.numel() * cos.shape[-1] <= MOST_MATRIX_ELEMENTS:
        return _rotate_by_matrix(query, cos, sin), _rotate_by_matrix(key, cos, sin)
    cos, halves = cos[:, None], sin[:, None].chunk(2, -1)
    return _rotate(query, cos, halves, 1), _rotate(key, cos, halves, 1)


def fuse_rotation(embedding: nn.Module) -> RemovableHandle | None:
    """Replace the function that this embedding's model applies it with, if the two agree.

    That function is shared by every model of the class, so the new one acts only on marked angles.
    """
    source: Any = sys.modules[type(embedding).__module__]
    stock = getattr(source, "apply_rotary_pos_emb", None)
    states, angles = torch.randn(1, 2, 3, 8), torch.randn(1, 3, 8)
    sample = (states, states, angles.cos(), angles.sin())
    try:
        if stock is None or not torch.allclose(stock(*sample)[0], _fused(*sample)[0], atol=1e-5):
            return None
    except (TypeError, ValueError, RuntimeError):  # It takes other arguments.
        return None

    def apply(query: Tensor, key: Tensor, cos: Tensor, sin: Tensor, *more: Any, **options: Any) -> Any:
        if hasattr(cos, _MARK) and cos.shape[-1] == query.shape[-1] and not (more or options):
            return _fused(query, key, cos, sin)
        return stock(query, key, cos, sin, *more, **options)

    if stock.__module__ != __name__:
        source.apply_rotary_pos_emb = apply
    return embedding.register_forward_hook(lambda module, inputs, angles: setattr(angles[0], _MARK, True))
