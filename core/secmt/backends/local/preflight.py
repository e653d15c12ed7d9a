"""Checks on a model that need only its small files, and so come before its weights are fetched."""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import nn
from transformers import MODEL_FOR_CAUSAL_LM_MAPPING as CAUSAL_MODELS
from transformers import AutoConfig, AutoModelForCausalLM

from secmt.backends.local.device import GIB, free_memory, on_gpu
from secmt.backends.local.model.chat_tokenizer import load_tokenizer
from secmt.backends.local.model.tokens import Encoder
from secmt.common.languages import Pair
from secmt.config.plan import Plan
from secmt.config.presets import with_makers_template
from secmt.errors import SecmtError
from secmt.models.folder import has_experts, read_config
from secmt.prompts.render import render
from secmt.records.manifest import ModelRecord

_BYTES_PER_LINEAR_WEIGHT = {"nf4": 0.53, "int8": 1.05}
"""With their scales."""


def check_model(folder: Path, model: ModelRecord, plan: Plan, cards: int = 1) -> None:
    """`cards` is how many GPUs the weights may be sharded over."""
    transformers.logging.set_verbosity_error()
    needed, free = weight_bytes(folder, model, plan.trust_remote_code), free_memory() * cards
    if needed > free:
        raise _too_large(folder, model, needed, free)


def fits_one_card(folder: Path, model: ModelRecord, plan: Plan) -> bool:
    """With room to work."""
    return weight_bytes(folder, model, plan.trust_remote_code) + 2 * GIB <= free_memory()


def check_chat_template(folder: Path, model: ModelRecord, plan: Plan) -> None:
    """On a prompt of each shape that the plan will give it."""
    encoder = Encoder(load_tokenizer(folder, plan.trust_remote_code), [0])
    for protocol in plan.labelled_protocols().values():
        prompting = with_makers_template(protocol, model.preset).prompt
        for mode in (plan.mode(name) for name in plan.modes if plan.mode(name).model):
            examples = [("Yes.", "Sí.")] * mode.shots
            encoder.prompts([render(prompting.template, Pair("en", "es"), "No.", examples)], prompting)


def weight_bytes(folder: Path, model: ModelRecord, trust_remote_code: bool) -> float:
    """Counted on an empty copy, since embeddings and experts are never quantised."""
    empty = _empty_model(folder, model.source, trust_remote_code)
    size = getattr(torch, model.dtype).itemsize
    linear_size = _BYTES_PER_LINEAR_WEIGHT.get(model.quantization, size)
    if model.quantization == "nf4" and not on_gpu():  # It is unpacked there.
        linear_size = size
    head = empty.get_output_embeddings()
    layers = [layer for layer in empty.modules() if isinstance(layer, nn.Linear) and layer is not head]
    linear = sum(layer.weight.numel() for layer in layers)
    return float(linear * linear_size + (empty.num_parameters() - linear) * size)


def _empty_model(folder: Path, name: str, trust_remote_code: bool) -> Any:
    settings = read_config(folder)
    model_type = settings.get("model_type", "")
    known = model_type in transformers.CONFIG_MAPPING
    if "auto_map" in settings and not known:
        if not trust_remote_code:
            hint = "Read that code, and if you trust it, pass --trust-remote-code."
            raise SecmtError(f"{name} runs code from its own repository.", hint)
    elif not known or transformers.CONFIG_MAPPING[model_type] not in CAUSAL_MODELS:
        message = f"{name} is of type {model_type!r}, not a causal model that transformers knows."
        raise SecmtError(message, "Choose a decoder-only model, or serve this one and use --endpoint.")
    config = AutoConfig.from_pretrained(folder, trust_remote_code=trust_remote_code)
    with torch.device("meta"):
        return AutoModelForCausalLM.from_config(config, trust_remote_code=trust_remote_code)


def _too_large(folder: Path, model: ModelRecord, needed: float, free: float) -> SecmtError:
    place = "on the GPU" if on_gpu() else "and PyTorch sees no GPU"
    message = f"{model.source} needs {needed / GIB:.1f} GiB, but {free / GIB:.1f} GiB are free {place}."
    if has_experts(read_config(folder)):
        remedy = "Its experts cannot be quantised here: serve it and use --endpoint"
    elif model.quantization == "none":
        remedy = f"Try --quantization {'nf4' if on_gpu() else 'int8'}"
    else:
        remedy = "Serve it and use --endpoint"
    return SecmtError(message, f"{remedy}, or choose a smaller model. `secmt doctor` checks the machine.")
