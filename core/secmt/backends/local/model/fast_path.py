"""Finding out whether packed attention and CUDA graphs can serve a model."""

import warnings
from typing import Any

import torch

from secmt.backends.local.device import device, on_gpu
from secmt.backends.local.generate.runner import ModelRunner, Sequence
from secmt.backends.local.model import attention
from secmt.backends.local.model.packing import Group, Packing


@torch.no_grad()
def choose_path(model: Any) -> tuple[bool, bool, str]:
    """Use packed attention only after seeing it give this model's own logits."""
    stock = model.config._attn_implementation
    samples = [[5, 9, 14, 7, 11, 6], [8, 13, 10]]
    expected = torch.stack(
        [model(torch.tensor([ids], device=device())).logits[0, -1] for ids in samples]
    ).float()
    try:
        kinds = set(getattr(model.config.get_text_config(), "layer_types", None) or ())
        if kinds := kinds - {"full_attention", "sliding_attention"}:
            raise NotImplementedError(f"it has {kinds.pop()} layers")
        if not model.is_backend_compatible():
            raise NotImplementedError("its attention cannot be replaced")
        model.set_attn_implementation(attention.NAME)
        runner = ModelRunner(model, slots=16, longest=8, penalty=1.0, graphed=False)
        batch = [Sequence(index, ids[:-1], budget=2, start=8 * index) for index, ids in enumerate(samples)]
        runner.logits(batch)
        for seq, ids in zip(batch, samples, strict=True):
            seq.tokens.append(ids[-1])
        error = (runner.logits(batch).float() - expected).norm() / expected.norm()
        if not error < (0.15 if on_gpu() else 1e-3):
            raise NotImplementedError("packing changes its logits")
    except Exception as reason:  # Whatever stops it, the stock path still works.
        model.set_attn_implementation(stock)
        return False, False, f"padded batches ({str(reason).splitlines()[0][:120]})"
    graphed = on_gpu() and _never_waits_for_gpu(model)
    return True, graphed, "packed batches, CUDA graphs" if graphed else "packed batches"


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
