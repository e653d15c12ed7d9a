"""Tiny models of the real architectures: with towers for images, and with experts."""

import pytest
import torch
from safetensors import safe_open
from transformers import AutoConfig, AutoModelForCausalLM

from secmt.backends.local import preflight
from secmt.common.machine import Gpu, Machine
from secmt.config.plan import Plan
from secmt.errors import SecmtError
from secmt.models import default, locate
from secmt.records.adapters import WEIGHTS
from secmt.records.manifest import ModelRecord
from tests import tiny

GIB = 2**30
SMALL = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
HEADS = {"num_key_value_heads": 2, "head_dim": 16}
TEXT = SMALL | HEADS | {"vocab_size": 1000}
WITH_TOWERS = {
    "gemma3": {
        "text_config": TEXT,
        "vision_config": SMALL | {"image_size": 28, "patch_size": 14},
        "mm_tokens_per_image": 4,
    },
    "gemma4": {
        "text_config": TEXT | {"vocab_size_per_layer_input": 1000, "hidden_size_per_layer_input": 8},
        "vision_config": SMALL | HEADS,
    },
}


@pytest.mark.parametrize("model_type", WITH_TOWERS)
def test_an_adapter_covers_the_language_model_alone(model_type, study, tmp_path):
    torch.manual_seed(0)
    config = AutoConfig.for_model(model_type, **WITH_TOWERS[model_type])
    AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / "model")
    tiny.make_tokenizer().save_pretrained(tmp_path / "model")
    run = study(models=(str(tmp_path / "model"),), modes=("qlora",), limit=1)
    assert run.failures == []
    with safe_open(run.manifest().jobs[0].adapter_folder / WEIGHTS, "pt") as weights:
        names = weights.keys()
    assert all(".language_model." in name for name in names)
    assert sum("q_proj.lora_A" in name for name in names) == 2


def test_a_mixture_of_experts_is_not_called_quantised(study, tmp_path):
    folder = tiny.make_model(tmp_path / "model", "mixtral", num_local_experts=4)
    run = study(models=(str(folder),), modes=("qlora",), quantization="nf4", limit=1)
    assert (run.failures, run.manifest().models["model"].quantization) == ([], "none")


@pytest.mark.parametrize(("model_type", "gibibytes"), [("mistral", 3.9), ("mixtral", 85.2)])
def test_the_memory_check_counts_what_nf4_leaves_alone(model_type, gibibytes, tmp_path, monkeypatch):
    """The defaults of these two are the real 7B and 8x7B."""
    AutoConfig.for_model(model_type).save_pretrained(tmp_path)
    monkeypatch.setattr(preflight, "on_gpu", lambda: True)
    monkeypatch.setattr(preflight, "free_memory", lambda: 3 * GIB)
    record = ModelRecord(source="it", kind="hub", revision="", quantization="nf4", dtype="bfloat16")
    with pytest.raises(SecmtError, match=f"needs {gibibytes} GiB"):
        preflight.check_model(tmp_path, record, Plan())


@pytest.mark.parametrize(
    ("card", "memory", "cuda", "expected"),
    [
        (12, 16, True, "hy-mt2-7b"),
        (8, 16, True, "hy-mt2-1.8b"),
        (24, 32, False, "smol3"),
        (0, 32, True, "smol3"),
        (0, 16, True, "HuggingFaceTB/SmolLM2-1.7B-Instruct"),
        (0, 8, True, "HuggingFaceTB/SmolLM2-360M-Instruct"),
        (0, 2, True, "smol"),
    ],
)
def test_the_default_model_follows_the_machine(card, memory, cuda, expected, monkeypatch):
    host = Machine([Gpu("RTX", card * GIB)] if card else [], memory * GIB)
    for module in (default, locate):
        monkeypatch.setattr(module, "machine", lambda: host)
    monkeypatch.setattr(default, "_torch_has_cuda", lambda: cuda)
    name, reason = default.default_model()
    assert name == expected
    assert name in reason and f"{card if card and cuda else memory} GiB" in reason
