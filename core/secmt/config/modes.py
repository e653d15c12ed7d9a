"""Modes: how a system picks its examples, and whether it uses a model and an adapter."""

import tomllib
from functools import cache
from typing import Literal

import msgspec

from secmt_data import DATA


class Mode(msgspec.Struct, frozen=True):
    """Runs and adapters store this, so a new field needs a default."""

    summary: str
    examples: Literal["none", "random", "similar"] = "none"
    shots: int = 0
    adapter: bool = False
    model: bool = True
    training_shots: int | None = None
    """Where an adapter learns with fewer examples than it is later shown, since they lengthen training."""


@cache
def modes() -> dict[str, Mode]:
    return msgspec.convert(tomllib.loads((DATA / "modes.toml").read_text("utf-8")), dict[str, Mode])
