"""Finding a model by preset, Hub id or folder, and checking it before anything large is downloaded."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import huggingface_hub as hub
import xxhash
from msgspec import Struct

from secmt.common.files import digest
from secmt.common.machine import machine
from secmt.config.presets import preset_name, presets, repo_name
from secmt.errors import SecmtError
from secmt.events import Emit, ignore
from secmt.models.hub import HubUnavailableError, download, talking_to_hub
from secmt.records.runs import ModelRecord

_SETTINGS = ("*.json", "*.jinja", "*.model", "*.tiktoken", "merges.txt", "vocab.txt", "*.py")
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")


class Located(Struct, frozen=True):
    source: str
    revision: str = ""
    """The commit; empty for a folder."""
    folder: Path | None = None
    """Where all its files are, if they are on this machine."""
    parameters: float | None = None
    licence: str = ""
    gated: bool = False
    weights: str = _WEIGHTS[0]


class ModelFacts(Struct, frozen=True):
    parameters: float | None
    gated: bool
    cached: bool
    fits: bool | None
    note: str


def locate(name: str, revision: str | None = None) -> Located:
    if name not in presets() and Path(name).expanduser().is_dir():
        folder = Path(name).expanduser().resolve()
        if not _is_complete(folder):
            hint = "A model's folder holds what `save_pretrained` writes. For an adapter, use --adapter."
            raise SecmtError(f"{name} lacks config.json, the weights or the tokenizer.", hint)
        return Located(str(folder), folder=folder)
    repo = repo_name(name)
    try:
        return _ask_hub(repo, revision)
    except HubUnavailableError:
        if cached := _cached(repo, revision):
            return Located(repo, cached.name, cached)
        raise


def describe_model(name: str) -> ModelFacts:
    located = locate(name)
    fits, note = fit(located.parameters, bool(machine().gpus))
    return ModelFacts(located.parameters, located.gated, located.folder is not None, fits, note)


def model_record(located: Located, quantization: Any, dtype: str) -> ModelRecord:
    preset = preset_name(located.source)
    is_folder, config = not located.revision, _config(located)
    if stored := config.get("quantization_config"):
        if not (stored.get("load_in_4bit") and stored.get("bnb_4bit_quant_type") == "nf4"):
            message = f"{located.source} is already quantised ({stored.get('quant_method')}), and not in NF4."
            raise SecmtError(message, "Use the unquantised model, or serve this one and use --endpoint.")
        quantization = "nf4"
    return ModelRecord(
        source=located.source,
        kind="folder" if is_folder else "hub",
        revision=_folder_digest(Path(located.source)) if is_folder else located.revision,
        preset=preset,
        model_type=config.get("model_type", ""),
        licence=located.licence or (presets()[preset].licence if preset else ""),
        quantization=quantization,
        dtype=dtype,
    )


def fetch_settings(located: Located, emit: Emit) -> Path:
    """The folder, with at least the configuration and the tokenizer in it."""
    return located.folder or download(located.source, located.revision, _SETTINGS, emit)


def fetch_weights(located: Located, emit: Emit) -> Path:
    return located.folder or download(located.source, located.revision, [located.weights], emit)


def _config(located: Located) -> dict[str, Any]:
    path = fetch_settings(located, ignore) / "config.json"
    try:
        return dict(json.loads(path.read_bytes()))
    except ValueError as error:
        raise SecmtError(f"{path} is damaged: {error}.", "Fetch or save the model again.") from error


def _ask_hub(repo: str, revision: str | None) -> Located:
    with talking_to_hub(repo):
        info = hub.model_info(repo, revision=revision)
        files = [Path(file.rfilename) for file in info.siblings or () if "/" not in file.rfilename]
        weights = next((pattern for pattern in _WEIGHTS if any(file.match(pattern) for file in files)), None)
        if weights is None or Path("config.json") not in files:
            hint = "Choose a transformers model. For an adapter, use --adapter; for GGUF, --endpoint."
            raise SecmtError(f"{repo} holds no config.json with weights.", hint)
        folder = _cached(repo, info.sha)
        settings = [file for file in files if any(file.match(pattern) for pattern in _SETTINGS)]
        if folder and not all((folder / file).exists() for file in settings):
            folder = None  # Another program fetched the weights, but not the tokenizer.
        if info.gated and not folder:  # A gated model shows its description to anyone, but not its files.
            hub.get_hf_file_metadata(hub.hf_hub_url(repo, "config.json"))
    parameters = info.safetensors.total if info.safetensors else None
    licence = str(info.card_data.get("license") or "") if info.card_data else ""
    return Located(repo, info.sha or "main", folder, parameters, licence, bool(info.gated), weights)


def _cached(repo: str, revision: str | None) -> Path | None:
    config = hub.try_to_load_from_cache(repo, "config.json", revision=revision)
    folders = [Path(config).parent] if isinstance(config, str) else []
    if revision is None:  # A download by commit leaves no record of the branch.
        snapshots = Path(hub.constants.HF_HUB_CACHE, f"models--{repo.replace('/', '--')}", "snapshots")
        folders += sorted(snapshots.glob("*"), key=lambda folder: -folder.stat().st_mtime)
    return next(filter(_is_complete, folders), None)


def _is_complete(folder: Path) -> bool:
    def has_weights(name: str) -> bool:
        with suppress(OSError, ValueError):
            shards = json.loads((folder / f"{name}.index.json").read_bytes())["weight_map"].values()
            return all((folder / shard).exists() for shard in set(shards))
        return (folder / name).exists()

    has_tokenizer = any(folder.glob("tokenizer*")) or any(folder.glob("vocab.*"))
    has_model = any(has_weights(name.replace("*", "")) for name in _WEIGHTS)
    return (folder / "config.json").exists() and has_tokenizer and has_model


def _folder_digest(folder: Path) -> str:
    """By content, so that a moved folder is the same model and an edited one is not."""

    def fingerprint(path: Path) -> tuple[str, str]:
        with path.open("rb") as file:
            return path.name, hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()

    paths = {path for pattern in (*_SETTINGS, *_WEIGHTS) for path in folder.glob(pattern)}
    with ThreadPoolExecutor() as pool:
        return digest(list(pool.map(fingerprint, sorted(paths))))


def fit(parameters: float | None, on_gpu: bool) -> tuple[bool | None, str]:
    """Under the default quantisation: about 0.6 bytes a parameter in NF4, 4 on a CPU, and room to work."""
    if parameters is None:
        return None, "size unknown"
    needed = parameters * (0.6 if on_gpu else 4) + 2 * 2**30
    available = machine().gpus[0].memory_bytes if on_gpu else machine().memory_bytes
    place = "GPU memory" if on_gpu else "RAM"
    return needed <= available, f"needs about {needed / 2**30:.0f} of {available / 2**30:.0f} GiB of {place}"
