"""Where output goes."""

import re
from pathlib import Path

from secmt.errors import InputError
from secmt.settings import read_settings


def artifacts_folder() -> Path:
    return read_settings().artifacts_folder


def runs_folder() -> Path:
    return artifacts_folder() / "runs"


def corpora_folder() -> Path:
    return artifacts_folder() / "corpora"


def store_folder() -> Path:
    return artifacts_folder() / "store"


def checked_name(name: str) -> str:
    """Return a run's or corpus's name if it is one plain path component."""
    if not re.fullmatch(r"\w[\w.+ -]{0,99}", name):
        raise InputError(
            f"{name!r} cannot be used as a name.",
            "Use up to 100 letters, digits, dots, dashes and underscores, starting with a letter or digit.",
        )
    return name
