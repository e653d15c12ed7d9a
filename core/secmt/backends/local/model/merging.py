"""Adding an adapter into unpacked NF4 weights while it generates, so that it costs no time."""

from typing import Any

import torch
from torch import Tensor

from secmt.backends.local.model.layers import FusedLora, Unpacked


@torch.no_grad()
def merge_adapter(model: Any) -> None:
    """Only into layers that `unmerge_adapter` can restore exactly."""
    for number, layer in enumerate(_adapted_layers(model)):
        if isinstance(layer.base_layer, Unpacked) and layer.base_layer.can_reset:
            (name,), weight = layer.lora_A, layer.base_layer.weight
            up, down = layer.lora_B[name].weight.float(), layer.lora_A[name].weight.float()
            merged = weight.float().addmm_(up, down, alpha=layer.scaling[name])
            weight.copy_(round_stochastically(merged, seed=number))
            layer.is_in_weight = True


def unmerge_adapter(model: Any) -> None:
    for layer in _adapted_layers(model):
        if layer.is_in_weight:
            layer.base_layer.reset()
            layer.is_in_weight = False


def _adapted_layers(model: Any) -> list[Any]:
    return [module for module in model.modules() if isinstance(module, FusedLora)]


def round_stochastically(values: Tensor, seed: int) -> Tensor:
    """To values that bf16 holds, in place. Rounding to the nearest would erase a small fine-tune."""
    dropped_bits, chance = 1 << 16, torch.Generator(values.device).manual_seed(seed)
    bits = values.view(torch.int32)
    bits += torch.randint(dropped_bits, bits.shape, generator=chance, dtype=bits.dtype, device=bits.device)
    bits &= -dropped_bits
    return values
