"""What a model's files tell without loading it."""

import hashlib
import json
import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import huggingface_hub as hub
import xxhash
from safetensors import SafetensorError, safe_open

from secmt.common.files import digest
from secmt.errors import SecmtError

SETTINGS = ("*.json", "*.jinja", "*.model", "*.tiktoken", "merges.txt", "vocab.txt", "*.py")
WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")


def cached_folder(repo: str, revision: str | None) -> Path | None:
    config = hub.try_to_load_from_cache(repo, "config.json", revision=revision)
    folders = [Path(config).parent] if isinstance(config, str) else []
    if revision is None:  # A download by commit leaves no record of the branch.
        snapshots = Path(hub.constants.HF_HUB_CACHE, f"models--{repo.replace('/', '--')}", "snapshots")
        folders += sorted(snapshots.glob("*"), key=lambda folder: -folder.stat().st_mtime)
    return next(filter(is_complete, folders), None)


def is_complete(folder: Path) -> bool:
    def has_weights(name: str) -> bool:
        with suppress(OSError, ValueError):
            shards = json.loads((folder / f"{name}.index.json").read_bytes())["weight_map"].values()
            return all((folder / shard).exists() for shard in set(shards))
        return (folder / name).exists()

    has_tokenizer = any(any(folder.glob(name)) for name in ("tokenizer*", "vocab.*", "tekken.json"))
    has_model = any(has_weights(name.replace("*", "")) for name in WEIGHTS)
    return (folder / "config.json").exists() and has_tokenizer and has_model


def folder_digest(folder: Path) -> str:
    """By content, so that a moved folder is the same model and an edited one is not."""

    def fingerprint(path: Path) -> tuple[str, str]:
        with path.open("rb") as file:
            return path.name, hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()

    paths = {path for pattern in (*SETTINGS, *WEIGHTS) for path in folder.glob(pattern)}
    with ThreadPoolExecutor() as pool:
        return digest(list(pool.map(fingerprint, sorted(paths))))


def count_parameters(folder: Path) -> float:
    """From the files' headers. An old `.bin` file has none, and is taken to hold 16-bit numbers."""
    total = 0
    for path in folder.glob(WEIGHTS[0]):
        with suppress(SafetensorError), safe_open(path, "numpy") as file:  # Loading reports any damage.
            names = file.keys()
            total += sum(math.prod(file.get_slice(name).get_shape()) for name in names)
    return total or sum(path.stat().st_size for path in folder.glob(WEIGHTS[1])) / 2


def read_config(folder: Path, name: str = "config.json") -> dict[str, Any]:
    path = folder / name
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except ValueError as error:
        raise SecmtError(f"{path} is damaged: {error}.", "Fetch or save the model again.") from error


def has_experts(config: dict[str, Any]) -> bool:
    """Whether it is a mixture of experts. Each family has its own name for their number."""
    settings = config | (config.get("text_config") or {})
    counts = [count for name, count in settings.items() if name.endswith("experts")]
    return any(isinstance(count, int) and count > 1 for count in counts)


def is_translategemma(folder: Path) -> bool:
    """Known by its chat template, which takes language codes, so that any size or copy of it counts."""
    paths = [*folder.glob("chat_template.*"), *folder.glob("tokenizer_config.json")]
    return any(b"source_lang_code" in path.read_bytes() for path in paths)
