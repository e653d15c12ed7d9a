"""What the package knows of the publishers' files, and where their copies are kept."""

import csv
from collections.abc import Container
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Literal

import msgspec
import platformdirs
from msgspec import Struct

from secmt.settings import read_settings

LANGUAGES = ("en", "ru", "es")

_DATA = resources.files("secmt_data") / "upstream"


class File(Struct, frozen=True):
    """A row of `manifest.tsv`."""

    source: str
    repo: str
    commit: str
    path: str
    lang: str
    bytes: int
    sha256: str
    licence: str

    @property
    def address(self) -> str:
        return f"{self.repo}/{self.commit}/{self.path}"

    @property
    def is_licence(self) -> bool:
        return self.lang == "-"


class Publisher(Struct, frozen=True, forbid_unknown_fields=True):
    markup: Literal["xml", "markdown"]
    credit: str
    mismatched: frozenset[str] = frozenset()


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    origins: list[str]
    hash: str
    size: int | None = None
    test_size: int | None = None


class Recipes(Struct, frozen=True, forbid_unknown_fields=True):
    corpora: dict[str, Recipe]
    publishers: dict[str, Publisher]


@cache
def recipes() -> Recipes:
    return msgspec.toml.decode((_DATA / "corpora.toml").read_bytes(), type=Recipes)


def listed_files(origins: Container[str]) -> list[File]:
    rows = csv.DictReader((_DATA / "manifest.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    return [msgspec.convert(row, File, strict=False) for row in rows if row["source"] in origins]


def cache_folder() -> Path:
    return Path(read_settings().cache_home or platformdirs.user_cache_dir()) / "secmt"


def built_path(name: str) -> Path:
    return cache_folder() / "corpora" / f"{name}-{recipes().corpora[name].hash[:16]}.corpus"
