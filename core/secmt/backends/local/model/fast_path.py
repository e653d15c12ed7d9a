"""Finding out whether packed attention and CUDA graphs can serve a model."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import signature
from typing import Any, NamedTuple

import bitsandbytes as bnb
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from secmt.backends.local.device import device, on_gpu
from secmt.backends.local.generate.kv_cache import Capacity, KVCache
from secmt.backends.local.generate.runner import ModelRunner
from secmt.backends.local.generate.scheduler import Scheduler
from secmt.backends.local.generate.sequence import Sequence
from secmt.backends.local.model import attention
from secmt.backends.local.model.layers import speed_up
from secmt.backends.local.model.linear_attention import accept_packing, delta_layers
from secmt.backends.local.model.packing import Group, Packing
from secmt.backends.local.model.plain_attention import BLOCK, has_soft_cap
from secmt_data import DATA

LENGTHS = (400, 260, 170, 110, 70, 30) if on_gpu() else (70, 20)
"""Of the texts that are compared, in tokens. On a CPU, longer ones would add many seconds to loading."""
STEPS = 2
"""The last tokens of each are read one at a time."""
NOISE_MARGIN = 1.5
"""Two sets of rounding errors are never equally large: correct paths measure 0.95 to 1.2 times the noise."""


class Reference(NamedTuple):
    texts: list[list[int]]
    logits: Tensor
    """[text, step, token], with each text read whole and alone."""
    noise: float
    """How far from those the same model is when it reads them as `generate` does a batch."""


@torch.no_grad()
def stock_reference(model: Any, tokenizer: Any) -> Reference:
    """Call this before changing anything in the model."""
    texts = _sample_texts(tokenizer, getattr(model.config.get_text_config(), "max_position_embeddings", None))
    if has_soft_cap(model):  # Some releases of transformers leave the cap out under their default.
        model.set_attn_implementation("eager")
    with _four_bit_weights_kept(model):
        alone = [
            model(torch.tensor([text], device=device())).logits[0, -1 - STEPS :].float() for text in texts
        ]
        logits = torch.stack(alone)
        return Reference(texts, logits, noise=_distance(_batched_logits(model, texts), logits))


@torch.no_grad()
def choose_path(model: Any, reference: Reference) -> tuple[bool, bool, str]:
    """Whether the model is packed and graphed, and that in words. It is, if it then gives its own logits."""
    stock_attention, undo_speed_up = model.config._attn_implementation, speed_up(model)
    try:
        kinds = set(getattr(model.config.get_text_config(), "layer_types", None) or ())
        kinds -= {"full_attention", "sliding_attention", "linear_attention" if delta_layers(model) else None}
        if kinds:
            raise NotImplementedError(f"it has {kinds.pop()} layers")
        model.set_attn_implementation(attention.NAME)
        accept_packing(model)
        distance = _distance(packed_logits(model, reference.texts), reference.logits)
        if not distance <= tolerance(model, reference):
            raise NotImplementedError(f"packing changes its logits by {distance:.1%}")
    except Exception as reason:  # Whatever stops it, the stock path still works.
        model.set_attn_implementation(stock_attention)
        undo_speed_up()
        return False, False, f"padded batches ({(str(reason) or repr(reason)).splitlines()[0][:120]})"
    graphed = on_gpu() and _never_waits_for_gpu(model)
    return True, graphed, "packed batches, CUDA graphs" if graphed else "packed batches"


def tolerance(model: Any, reference: Reference) -> float:
    """The stock model's own noise, with room for chance. Its batches may round alike, so there is a floor."""
    if any(weight.dtype == torch.int8 for weight in model.parameters()):
        floor = 0.08  # One input rounded the other way changes all later roundings.
    else:
        floor = max((4 if on_gpu() else 6) * torch.finfo(model.dtype).eps, 1e-4)
    return max(NOISE_MARGIN * reference.noise, floor)


def packed_logits(model: Any, texts: list[list[int]], graphed: bool = False) -> Tensor:
    batch = [Sequence(text[:-STEPS], budget=STEPS + 1) for text in texts]
    cache = KVCache(model, Capacity(sum(seq.size + BLOCK for seq in batch), len(batch)))
    scheduler, runner = Scheduler(), ModelRunner(model, cache, penalty=1.0, graphed=graphed)
    scheduler.add(batch)
    scheduler.admit(cache, most_tokens=cache.end, worthwhile_tokens=0)
    logits = [runner.logits(batch).to(torch.float32, copy=True)]
    for step in range(-STEPS, 0):
        for seq, text in zip(batch, texts, strict=True):
            seq.tokens.append(text[step])
        logits.append(runner.logits(batch).to(torch.float32, copy=True))
    return torch.stack(logits, 1)


def _batched_logits(model: Any, texts: list[list[int]]) -> Tensor:
    ids = pad_sequence([torch.tensor(text) for text in texts], True, -1, "left").to(device())

    def next_token_of_text(row: int, so_far: Tensor) -> list[int]:
        return [texts[row][min(len(so_far) - ids.shape[1], -1)]]

    # Given as an index, since torch multiplies a slice by copying the whole head for each row.
    can_keep = "logits_to_keep" in signature(model.forward).parameters
    last_only = {"logits_to_keep": torch.tensor([-1], device=device())} if can_keep else {}
    output = model.generate(
        input_ids=ids[:, :-STEPS].clamp(min=0),
        attention_mask=(ids[:, :-STEPS] >= 0).long(),
        max_new_tokens=STEPS + 1,
        do_sample=False,
        num_beams=1,
        prefix_allowed_tokens_fn=next_token_of_text,
        output_logits=True,
        return_dict_in_generate=True,
        **last_only,
    )
    return torch.stack(output.logits, 1)


def _sample_texts(tokenizer: Any, context: int | None) -> list[list[int]]:
    rows = [json.loads(line) for line in (DATA / "sample.jsonl").read_text("utf-8").splitlines()]
    texts = []
    for number, length in enumerate(LENGTHS):
        text = "\n".join(f"{row['en']}\n{row['es']}" for row in rows[20 * number : 20 * number + 20])
        tokens = tokenizer(text)["input_ids"]
        texts.append(tokens[: min(length, context or length)])
    return texts


def _distance(logits: Tensor, expected: Tensor) -> float:
    return float((logits - expected).norm() / expected.norm())


@contextmanager
def _four_bit_weights_kept(model: Any) -> Iterator[None]:
    """On a CPU, a pass that is not for training has bitsandbytes repack them for good."""
    layers = [module for module in model.modules() if isinstance(module, bnb.nn.Linear4bit)]
    for layer in layers:
        layer.train()
    try:
        yield
    finally:
        for layer in layers:
            layer.eval()


def _never_waits_for_gpu(model: Any) -> bool:
    """A pass that reads a value back, as routing among experts may, cannot be a graph."""
    ids = torch.zeros(1, 2, dtype=torch.long, device=device())
    starts = torch.tensor([0, 2], dtype=torch.int32, device=device())
    packing = Packing([Group(2, starts, 2)])
    with warnings.catch_warnings(action="ignore"):  # torch calls this check a prototype.
        torch.cuda.set_sync_debug_mode("error")
    try:
        model(input_ids=ids, position_ids=ids, use_cache=False, packing=packing)
    except RuntimeError:
        return False
    finally:
        torch.cuda.set_sync_debug_mode("default")
    return True
