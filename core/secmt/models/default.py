"""The model for a run that names none."""

import runpy
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from secmt.common.machine import machine
from secmt.config.presets import presets
from secmt.models.locate import memory_needed

_NO_PRESETS = {"HuggingFaceTB/SmolLM2-1.7B-Instruct": 1.71e9, "HuggingFaceTB/SmolLM2-360M-Instruct": 362e6}
"""With their parameters."""
_FOR_A_GPU = ("hy-mt2-7b", "hy-mt2-1.8b")
_FOR_A_CPU = ("smol3", *_NO_PRESETS, "smol")
USABLE_SHARE = 0.7
"""Of the memory. The rest is for training and for other programs."""


class Choice(NamedTuple):
    name: str
    reason: str


def default_model() -> Choice:
    host = machine()
    if host.gpus and _torch_has_cuda():
        card = host.gpus[0]
        name = _largest(_FOR_A_GPU, card.memory_bytes, on_gpu=True)
        why = f"it is made for translation, and its size suits the {card}"
    else:
        name = _largest(_FOR_A_CPU, host.memory_bytes, on_gpu=False)
        lack = "torch was built without CUDA" if host.gpus else "there is no NVIDIA GPU"
        why = f"{lack}, and it is the largest SmolLM that fits {host.memory_bytes / 2**30:.0f} GiB of RAM"
    return Choice(name, f"Using {name}: {why}. Choose another with --model.")


def _largest(names: tuple[str, ...], memory_bytes: int, on_gpu: bool) -> str:
    for name in names:
        parameters = _NO_PRESETS.get(name) or presets()[name].parameters
        if memory_needed(parameters, on_gpu) <= memory_bytes * USABLE_SHARE:
            return name
    return names[-1]


def _torch_has_cuda() -> bool:
    """From its file of versions, since importing torch takes seconds."""
    torch = find_spec("torch")
    assert torch and torch.origin
    return runpy.run_path(str(Path(torch.origin).with_name("version.py")))["cuda"] is not None
