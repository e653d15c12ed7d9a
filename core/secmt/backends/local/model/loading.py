"""Loading a base model, and finding out which path can serve it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bitsandbytes as bnb
import torch
import transformers
from transformers import AutoModelForCausalLM, BitsAndBytesConfig

from secmt.backends.local.device import GIB, compute_dtype, cpu_computes_in, device, free_memory, on_gpu
from secmt.backends.local.model.chat_tokenizer import load_tokenizer
from secmt.backends.local.model.fast_path import choose_path, stock_reference
from secmt.backends.local.model.layers import dequantise
from secmt.backends.local.model.precision import quantise_to_int8, tile_for_cpu
from secmt.backends.local.model.tokens import Encoder
from secmt.errors import SecmtError

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@dataclass(frozen=True)
class Loaded:
    model: Any
    encoder: Encoder
    parameters: int
    context: int
    packed: bool
    graphed: bool
    path: str
    """Both of those in words."""


def nf4(dtype: torch.dtype | None = None) -> BitsAndBytesConfig:
    return BitsAndBytesConfig(
        load_in_4bit=True,
        bnb_4bit_quant_type="nf4",
        bnb_4bit_use_double_quant=True,
        bnb_4bit_compute_dtype=dtype or compute_dtype(),
    )


def load(folder: Path, quantization: str, trust_remote_code: bool, dtype: torch.dtype) -> Loaded:
    tokenizer = load_tokenizer(folder, trust_remote_code)
    result: Any = AutoModelForCausalLM.from_pretrained(
        folder,
        # For int8 the weights stay in their files, as they are, until each layer's turn comes.
        dtype="auto" if quantization == "int8" else dtype,
        device_map={"": "cpu" if quantization == "int8" else device()},
        trust_remote_code=trust_remote_code,
        output_loading_info=True,
        **({"quantization_config": nf4(dtype)} if quantization == "nf4" else {}),
    )
    model, outcome = result
    if missing := sorted(outcome["missing_keys"]):  # transformers would fill them with random numbers
        raise SecmtError(f"{folder} has no weights for {missing[0]}.", "Fetch or save the model again.")
    model.eval().requires_grad_(False)
    parameters = count_parameters(model)
    if quantization == "int8":  # Its weights differ by design, so they are part of the reference.
        quantise_to_int8(model, dtype)
    elif not (on_gpu() or cpu_computes_in(dtype)):  # The stock layers would take minutes over it.
        tile_for_cpu(model)
    reference = stock_reference(model, tokenizer)
    if _has_room_to_dequantise(model):
        dequantise(model, dtype)
    if not on_gpu():
        tile_for_cpu(model)
    encoder = Encoder(tokenizer, model.generation_config.eos_token_id)
    context = getattr(model.config.get_text_config(), "max_position_embeddings", None) or 2048
    return Loaded(model, encoder, parameters, context, *choose_path(model, reference))


def _packed_weights(model: Any) -> int:
    layers = (module for module in model.modules() if isinstance(module, bnb.nn.Linear4bit))
    return sum(layer.in_features * layer.out_features for layer in layers)


def count_parameters(model: Any) -> int:
    """As the thesis counts them: two packed 4-bit weights make one."""
    unpacked = (weight for weight in model.parameters() if not isinstance(weight, bnb.nn.Params4bit))
    return int(sum(weight.numel() for weight in unpacked)) + _packed_weights(model) // 2


def _has_room_to_dequantise(model: Any) -> bool:
    """Dense weights are faster as long as they leave room for good batches, and for a training step."""
    weights = _packed_weights(model)
    growth = weights * (model.dtype.itemsize - 0.5)
    # On a CPU, bitsandbytes repacks 4-bit weights for a kernel that cannot train.
    return not on_gpu() or free_memory() - growth > max(weights * 1.2, 3 * GIB)
