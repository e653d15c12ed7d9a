"""Faster layers that compute what the stock ones do."""

from typing import Any

import bitsandbytes as bnb
import torch
from peft.tuners import lora
from torch import Tensor, nn
from torch.nn import functional

from secmt.backends.local.model.rotary import fuse_rotation


class _Branch(torch.autograd.Function):
    """Passes x on beside x @ down.T, so that one product can add its gradient to the base layer's."""

    @staticmethod
    def forward(context: Any, rows: Tensor, down: Tensor) -> Any:
        context.save_for_backward(rows, down)
        return rows, functional.linear(rows, down)

    @staticmethod
    def backward(context: Any, from_base: Tensor, from_adapter: Tensor) -> Any:
        rows, down = context.saved_tensors
        return from_base.addmm_(from_adapter, down), from_adapter.t() @ rows


class FusedLora(lora.Linear):
    """peft's layer, with its scaling and sum folded into the second product. The weights stay unmerged."""

    def forward(self: Any, x: Tensor, *args: Any, **kwargs: Any) -> Any:
        (name,) = self.lora_A
        rows = x.flatten(0, -2)
        dropout, down = self.lora_dropout[name], self.lora_A[name].weight
        if rows.requires_grad and isinstance(dropout, nn.Identity):
            rows, low_rank = _Branch.apply(rows, down)  # type: ignore[no-untyped-call]
        else:
            low_rank = functional.linear(dropout(rows), down)
        output: Tensor = self.base_layer(rows)
        output.addmm_(low_rank, self.lora_B[name].weight.t(), alpha=self.scaling[name])
        return output.unflatten(0, x.shape[:-1])


def fuse_lora(model: Any) -> None:
    for module in model.modules():
        if type(module) in (lora.Linear, lora.Linear4bit) and not (
            module.lora_variant or any(module.lora_bias.values())
        ):
            module.__class__ = FusedLora


def dequantise(model: nn.Module, dtype: torch.dtype) -> None:
    """Unpack NF4 weights once, to the very values that bitsandbytes would compute on every pass."""
    for name in [name for name, module in model.named_modules() if isinstance(module, bnb.nn.Linear4bit)]:
        packed: Any = model.get_submodule(name)
        dense = nn.Linear(packed.in_features, packed.out_features, bias=False, device="meta")
        weight = bnb.functional.dequantize_4bit(packed.weight.data, packed.weight.quant_state)
        dense.weight, dense.bias = nn.Parameter(weight.to(dtype), requires_grad=False), packed.bias
        model.set_submodule(name, dense)
        del packed.weight  # It points back at its layer, so would hold its memory until a full collection.


def speed_up(model: Any) -> None:
    for name, module in list(model.named_modules()):
        if fused := _fused_norm(module):
            model.set_submodule(name, fused)
        elif hasattr(module, "rope_type"):
            fuse_rotation(module)
            # A dynamic one changes only past the model's context, which is never reached, but checks
            # on every pass, and so rules graphs out.
            if module.rope_type == "dynamic":
                module.rope_type = "default"


def _fused_norm(module: nn.Module) -> nn.RMSNorm | None:
    """torch's one-kernel norm, if it gives what this one does."""
    weight, epsilon = getattr(module, "weight", None), getattr(module, "variance_epsilon", None)
    if not (type(module).__name__.endswith("RMSNorm") and isinstance(weight, nn.Parameter) and epsilon):
        return None
    if not weight.is_cuda or "Gated" in type(module).__name__:
        return None
    fused = nn.RMSNorm(list(weight.shape), epsilon, device="meta")
    fused.weight = weight
    sample = torch.randn(2, *weight.shape, dtype=weight.dtype, device=weight.device)
    return fused if torch.allclose(fused(sample), module(sample), rtol=0.02, atol=1e-3) else None
