"""Finding a model by preset, Hub id or folder, and checking it before anything large is downloaded."""

from pathlib import Path
from typing import Any

import huggingface_hub as hub
from msgspec import Struct

from secmt.common.machine import machine
from secmt.config.presets import preset_name, presets, repo_name
from secmt.errors import SecmtError
from secmt.events import Emit, ignore
from secmt.models.folder import (
    SETTINGS,
    WEIGHTS,
    cached_folder,
    count_parameters,
    folder_digest,
    has_experts,
    is_complete,
    is_translategemma,
    read_config,
)
from secmt.models.hub import HubUnavailableError, download, talking_to_hub
from secmt.records.manifest import ModelRecord


class Located(Struct, frozen=True):
    source: str
    revision: str = ""
    """The commit; empty for a folder."""
    folder: Path | None = None
    """Where all its files are, if they are on this machine."""
    parameters: float | None = None
    licence: str = ""
    gated: bool = False
    weights: str = WEIGHTS[0]


class ModelFacts(Struct, frozen=True):
    parameters: float | None
    gated: bool
    cached: bool
    fits: bool | None
    note: str


def locate(name: str, revision: str | None = None) -> Located:
    if name not in presets() and Path(name).expanduser().is_dir():
        folder = Path(name).expanduser().resolve()
        if not is_complete(folder):
            hint = "A model's folder holds what `save_pretrained` writes. For an adapter, use --adapter."
            raise SecmtError(f"{name} lacks config.json, the weights or the tokenizer.", hint)
        return Located(str(folder), folder=folder, parameters=count_parameters(folder))
    repo = repo_name(name)
    try:
        return _ask_hub(repo, revision)
    except HubUnavailableError:
        if cached := cached_folder(repo, revision):
            return Located(repo, cached.name, cached, count_parameters(cached))
        raise


def describe_model(name: str) -> ModelFacts:
    located = locate(name)
    folder = located.folder or download(located.source, located.revision, ["config.json"], ignore)
    fits, note = fit(located.parameters, bool(machine().gpus), not has_experts(read_config(folder)))
    return ModelFacts(located.parameters, located.gated, located.folder is not None, fits, note)


def model_record(located: Located, quantization: Any, dtype: str) -> ModelRecord:
    folder = fetch_settings(located, ignore)
    is_folder, config = not located.revision, read_config(folder)
    preset = "translategemma" if is_translategemma(folder) else preset_name(located.source)
    if has_experts(config):  # They are nearly all of its weights, and only linear layers can be quantised.
        quantization = "none"
    if stored := config.get("quantization_config"):
        if not (stored.get("load_in_4bit") and stored.get("bnb_4bit_quant_type") == "nf4"):
            message = f"{located.source} is already quantised ({stored.get('quant_method')}), and not in NF4."
            raise SecmtError(message, "Use the unquantised model, or serve this one and use --endpoint.")
        quantization = "nf4"
    return ModelRecord(
        source=located.source,
        kind="folder" if is_folder else "hub",
        revision=folder_digest(Path(located.source)) if is_folder else located.revision,
        preset=preset,
        model_type=config.get("model_type", ""),
        licence=located.licence or (presets()[preset].licence if preset else ""),
        quantization=quantization,
        dtype=dtype,
    )


def fetch_settings(located: Located, emit: Emit) -> Path:
    """The folder, with at least the configuration and the tokenizer in it."""
    return located.folder or download(located.source, located.revision, SETTINGS, emit)


def fetch_weights(located: Located, emit: Emit) -> Path:
    return located.folder or download(located.source, located.revision, [located.weights], emit)


def _ask_hub(repo: str, revision: str | None) -> Located:
    with talking_to_hub(repo):
        info = hub.model_info(repo, revision=revision)
        files = [Path(file.rfilename) for file in info.siblings or () if "/" not in file.rfilename]
        weights = next((pattern for pattern in WEIGHTS if any(file.match(pattern) for file in files)), None)
        if weights is None or Path("config.json") not in files:
            hint = "Choose a transformers model. For an adapter, use --adapter; for GGUF, --endpoint."
            raise SecmtError(f"{repo} holds no config.json with weights.", hint)
        folder = cached_folder(repo, info.sha)
        settings = [file for file in files if any(file.match(pattern) for pattern in SETTINGS)]
        if folder and not all((folder / file).exists() for file in settings):
            folder = None  # Another program fetched the weights, but not the tokenizer.
        if info.gated and not folder:  # A gated model shows its description to anyone, but not its files.
            hub.get_hf_file_metadata(hub.hf_hub_url(repo, "config.json"))
    parameters = info.safetensors.total if info.safetensors else None
    licence = str(info.card_data.get("license") or "") if info.card_data else ""
    return Located(repo, info.sha or "main", folder, parameters, licence, bool(info.gated), weights)


def fit(parameters: float | None, on_gpu: bool, quantisable: bool = True) -> tuple[bool | None, str]:
    if parameters is None:
        return None, "size unknown"
    needed = memory_needed(parameters, on_gpu, quantisable)
    available = machine().gpus[0].memory_bytes if on_gpu else machine().memory_bytes
    place = "GPU memory" if on_gpu else "RAM"
    return needed <= available, f"needs about {needed / 2**30:.0f} of {available / 2**30:.0f} GiB of {place}"


def memory_needed(parameters: float, on_gpu: bool, quantisable: bool = True) -> float:
    """Roughly, in the default precision, with room to work."""
    gpu_bytes = 0.6 if quantisable else 2
    cpu_bytes = 2 if machine().cpu_has_bf16 else 4
    return parameters * (gpu_bytes if on_gpu else cpu_bytes) + 2 * 2**30
