"""Faster layers that compute what the stock ones do."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import bitsandbytes as bnb
import torch
from peft.tuners import lora
from torch import Tensor, nn
from torch.nn import functional

from secmt.backends.local.model.cpu_norm import CpuRMSNorm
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
    """peft's layer, with its scaling and sum folded into the second product."""

    is_in_weight = False
    """Whether the base layer's weight has the adapter added to it."""

    def forward(self: Any, x: Tensor, *args: Any, **kwargs: Any) -> Any:
        if self.is_in_weight:
            return self.base_layer(x)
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


class Unpacked(nn.Linear):
    """An NF4 layer, holding the very values that bitsandbytes would compute on every pass."""

    def __init__(self, packed: Any, dtype: torch.dtype) -> None:
        super().__init__(packed.in_features, packed.out_features, bias=False, device="meta")
        codes, state = packed.weight.data, packed.weight.quant_state
        weight = bnb.functional.dequantize_4bit(codes, state).to(dtype)
        self.weight, self.bias = nn.Parameter(weight, requires_grad=False), packed.bias
        self.codes, self._state = codes.cpu(), state
        """The NF4 form stays in the computer's own memory."""

    @property
    def state(self) -> Any:
        return _with_plain_scales(self._state)

    @property
    def can_reset(self) -> bool:
        return self.weight.dtype == torch.bfloat16

    def reset(self) -> None:
        self.weight.copy_(bnb.functional.dequantize_4bit(self.codes.to(self.weight.device), self._state))


def dequantise(model: nn.Module, dtype: torch.dtype) -> None:
    for name in [name for name, module in model.named_modules() if isinstance(module, bnb.nn.Linear4bit)]:
        packed: Any = model.get_submodule(name)
        dense: nn.Linear = Unpacked(packed, dtype)
        if dense.weight.is_cpu:  # There it is made over once more, as any plain layer is.
            dense.__class__ = nn.Linear
            del dense.codes
        model.set_submodule(name, dense)
        del packed.weight  # It points back at its layer, so would hold its memory until a full collection.


def _with_plain_scales(state: Any) -> Any:
    """Double quantisation packs the scales too, and unpacking those takes two kernels of every product."""
    if not state.nested:
        return state
    scales = bnb.functional.dequantize_blockwise(state.absmax, state.state2) + state.offset
    return bnb.functional.QuantState(
        scales, state.shape, state.code, state.blocksize, state.quant_type, state.dtype
    )


def speed_up(model: Any) -> Callable[[], None]:
    """Return what undoes it."""
    changes = ExitStack()
    for name, module in list(model.named_modules()):
        if fused := _fused_norm(module):
            model.set_submodule(name, fused)
            changes.callback(model.set_submodule, name, module)
        elif isinstance(module, bnb.nn.Linear4bit):
            weight: Any = module.weight
            weight.quant_state = module.quant_state = _with_plain_scales(weight.quant_state)
        elif hasattr(module, "rope_type"):
            if hook := fuse_rotation(module):
                changes.enter_context(hook)
            # A dynamic one changes only past the model's context, which is never reached, but checks
            # on every pass, and so rules graphs out.
            if module.rope_type == "dynamic":
                module.rope_type = "default"
    return changes.close


def _fused_norm(module: nn.Module) -> nn.RMSNorm | None:
    """torch's one-kernel norm, if it gives what this one does."""
    kind, weight = type(module).__name__, getattr(module, "weight", None)
    epsilon = getattr(module, "variance_epsilon", None) or getattr(module, "eps", None)
    if not (kind.endswith("RMSNorm") and isinstance(weight, nn.Parameter) and epsilon):
        return None
    if (
        not (weight.is_cuda or weight.dtype == torch.bfloat16)
        or "Gated" in kind
        or isinstance(module, nn.RMSNorm)
    ):
        return None
    fused = (nn.RMSNorm if weight.is_cuda else CpuRMSNorm)(list(weight.shape), epsilon, device="meta")
    sample = torch.randn(2, *weight.shape, generator=torch.Generator().manual_seed(0)).to(weight)
    for scale in (weight, 1 + weight):  # Gemma and Qwen3.5 store the scale less one.
        fused.weight = nn.Parameter(scale, requires_grad=False)
        if torch.allclose(fused(sample), module(sample), rtol=0.02, atol=1e-3):
            return fused
    return None
