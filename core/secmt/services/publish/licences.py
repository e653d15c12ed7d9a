"""Licences: their names as the Hub knows them, and the texts that must go with a publication."""

from collections.abc import Iterable
from pathlib import Path

from huggingface_hub import hf_hub_download

from secmt.config.presets import presets
from secmt.corpus.upstream import Credit
from secmt.errors import SecmtError
from secmt.models.hub import talking_to_hub
from secmt.records.manifest import ModelRecord

PUBLISHERS_FOLDER = "licences/"

_LLAMA_2_AGREEMENT = ("LICENSE.txt", "USE_POLICY.md")
LLAMA_2_FILES = frozenset({*_LLAMA_2_AGREEMENT, "Notice"})
LLAMA_2_NOTICE = (
    "Llama 2 is licensed under the LLAMA 2 Community License, "
    "Copyright (c) Meta Platforms, Inc. All Rights Reserved."
)
"""The wording that section 1.b.iii of the agreement prescribes."""

# The Hub rejects a card whose licence is not on its list.
_ON_THE_HUB = {
    "apache-2.0",
    "mit",
    "gpl-2.0",
    "gpl-3.0",
    "cc0-1.0",
    "cc-by-4.0",
    "cc-by-sa-3.0",
    "cc-by-sa-4.0",
}


def hub_licences(spdx_names: Iterable[str]) -> list[str]:
    names = {name.lower().removesuffix("-or-later").removesuffix("-only") for name in spdx_names}
    return sorted({name if name in _ON_THE_HUB else "other" if name else "unknown" for name in names})


def publishers_files(credits: Iterable[Credit]) -> dict[str, bytes]:
    return {f"{PUBLISHERS_FOLDER}{credit.origin}.txt": credit.licence_text.encode() for credit in credits}


def base_model_files(model: ModelRecord, token: str | None) -> dict[str, bytes]:
    """For Llama 2, the agreement as the base model holds it, and the notice that it asks for."""
    if model.kind == "folder":
        paths = [Path(model.source, name) for name in _LLAMA_2_AGREEMENT]
        if not paths[0].is_file() or b"LLAMA 2 COMMUNITY LICENSE" not in paths[0].read_bytes()[:200]:
            return {}
    elif model.licence == "llama2":
        paths = [_fetch_agreement(model.source, name, token) for name in _LLAMA_2_AGREEMENT]
    else:
        return {}
    return {"Notice": f"{LLAMA_2_NOTICE}\n".encode(), **{path.name: path.read_bytes() for path in paths}}


def _fetch_agreement(repo: str, name: str, token: str | None) -> Path:
    try:
        with talking_to_hub(repo):
            return Path(hf_hub_download(repo, name, token=token))
    except SecmtError as error:
        if repo != (original := presets()["llama2"].repo):  # Models made from it often leave the files out.
            return _fetch_agreement(original, name, token)
        message = f"Llama 2's {name} must go with this adapter, and could not be fetched. {error.message}"
        raise SecmtError(message, error.hint) from error
