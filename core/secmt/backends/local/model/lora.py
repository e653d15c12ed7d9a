"""Putting a peft adapter on the loaded model, and taking it off again."""

import warnings
from pathlib import Path
from typing import Any

import peft
import torch
from torch import nn
from transformers.pytorch_utils import Conv1D

from secmt.backends.local.device import device
from secmt.backends.local.model.layers import fuse_lora
from secmt.config.protocol import Lora
from secmt.errors import SecmtError

_LINEAR = nn.Linear | Conv1D


def new_adapter(model: Any, settings: Lora, seed: int) -> Any:
    config = peft.LoraConfig(
        task_type="CAUSAL_LM",
        r=settings.rank,
        lora_alpha=settings.alpha,
        lora_dropout=settings.dropout,
        target_modules=_targets(model, settings.adapt_lm_head),
    )
    torch.manual_seed(seed)
    # peft warns that merging would also change embeddings tied to the head; nothing is merged here.
    with warnings.catch_warnings(action="ignore"):
        adapted = peft.get_peft_model(model, config)
    fuse_lora(model)
    return adapted


def _targets(model: Any, with_head: bool) -> list[str]:
    """The language model's linear layers: in Llama, the q, k, v, o, gate, up and down projections."""
    head, modules = model.get_output_embeddings(), dict(model.named_modules())
    wanted = set(model.get_decoder().modules()) - {head} | ({head} if with_head else set())
    paths = {path for path, module in modules.items() if module in wanted and isinstance(module, _LINEAR)}
    names = {path.rpartition(".")[2] for path in paths}
    # peft finds a bare name anywhere, such as in a tower for images or sound.
    reached = {path for path in modules if path.rpartition(".")[2] in names}
    return sorted(names if reached == paths else paths)


def load_adapter(model: Any, folder: Path) -> Any:
    config = peft.PeftConfig.from_pretrained(str(folder))
    with warnings.catch_warnings(action="ignore"):
        adapted: Any = peft.get_peft_model(model, config, low_cpu_mem_usage=True)
        try:
            outcome = adapted.load_adapter(
                str(folder), "default", torch_device=str(device()), low_cpu_mem_usage=True
            )
            if outcome.missing_keys or outcome.unexpected_keys:
                raise RuntimeError("their layers differ")
        except RuntimeError as error:
            adapted.unload()
            if isinstance(error, torch.OutOfMemoryError):
                raise
            hint = f"It was trained on {config.base_model_name_or_path}."
            raise SecmtError("The adapter does not fit this model.", hint) from error
    for name, weight in model.named_parameters():
        if "lora_" in name:
            weight.data = weight.data.to(model.dtype)
    fuse_lora(model)
    return adapted.eval().requires_grad_(False)


def save_adapter(adapted: Any, folder: Path, base_model: str, revision: str | None) -> None:
    config = adapted.peft_config["default"]
    config.base_model_name_or_path, config.revision = base_model, revision
    config.target_modules = sorted(config.target_modules)
    # By default peft would save the whole base matrix of an adapted head.
    adapted.save_pretrained(folder, save_embedding_layers=False)
