"""What the engine's tests share. They run on a GPU where there is one, and are exact on a CPU."""

import pytest
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForCausalLM

from secmt.backends import open_backend
from secmt.backends.local.device import compute_dtype, device, on_gpu
from secmt.common.languages import Pair
from secmt.config.modes import modes
from secmt.config.plan import Plan, SystemId
from secmt.config.protocol import load_protocol
from secmt.corpus.segment import Segment
from secmt.events import ignore
from secmt.prompts.prompter import Prompter
from secmt.prompts.training_set import TrainingExample
from secmt.settings import read_settings
from tests import tiny

JOB = SystemId("corrected", "tiny", "qlora")
EN_ES = Pair("en", "es")
exact = pytest.mark.skipif(on_gpu(), reason="only fp32 on a CPU repeats to the token")
TOLERANCE = 0.06 if on_gpu() else 1e-4
LINEAR_ATTENTION = {
    "layer_types": ["linear_attention", "full_attention"],
    "head_dim": 32,
    "linear_key_head_dim": 16,
    "linear_value_head_dim": 16,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 4,
}


def backend(folder, quantization="none"):
    return open_backend(str(folder), Plan(quantization=quantization), read_settings(), ignore)


def stock_model(folder):
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=compute_dtype(), attn_implementation="eager")
    return model.to(device())


def queries(count, mode="zero-shot"):
    segments = [Segment(str(number), row) for number, row in enumerate(tiny.short_rows(60))]
    sources = [segment.texts["en"] for segment in segments[:count]]
    template = load_protocol("corrected").prompt.template
    return Prompter(segments[30:], EN_ES, None, 0).queries(sources, template, modes()[mode])


def training_examples(count):
    return [
        TrainingExample(query.prompt, row["es"])
        for query, row in zip(queries(count), tiny.short_rows(count), strict=True)
    ]


def outputs(model, asked, protocol, adapter=None):
    return [
        output for _, output in sorted(model.generate(asked, protocol, adapter), key=lambda item: item[0])
    ]


def stock_tokens(model, prompt, count, penalty=1.0):
    ids = torch.tensor([prompt], device=device())
    generated = model.generate(
        input_ids=ids, max_new_tokens=count, do_sample=False, repetition_penalty=penalty
    )
    return generated[0, len(prompt) :].tolist()


def stock_loss(model, examples):
    ids = pad_sequence([torch.tensor(example.tokens) for example in examples], True, -100).to(device())
    labels = ids.clone()
    for row, example in enumerate(examples):
        labels[row, : example.first_scored] = -100
    return model(input_ids=ids.clamp(min=0), labels=labels, use_cache=False).loss


def gap(ours, stock):
    return float((ours.float() - stock.float()).norm() / stock.float().norm())
