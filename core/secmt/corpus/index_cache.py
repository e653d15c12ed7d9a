"""The search indexes of large memories, kept in the store. Any of them may be deleted at any time."""

import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from secmt.common.files import replacing
from secmt.common.paths import store_folder

Arrays = dict[str, NDArray[Any]]

VERSION = 1
"""Raise it with any change to what an index holds, or to how a text is cut into terms."""
LEAST_SEGMENTS = 20_000
_MOST_KEPT = 24


def cached_index(sources: Sequence[str], targets: Sequence[str], build: Callable[[], Arrays]) -> Arrays:
    if len(sources) < LEAST_SEGMENTS:
        return build()
    key = xxhash.xxh3_128_hexdigest(msgspec.msgpack.encode((VERSION, sources, targets)))
    path = store_folder() / "indexes" / f"{key}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(path) as stored:
        return dict(stored)
    arrays = build()
    with suppress(OSError):  # A store that is full or read-only only costs time.
        with replacing(path) as temporary:
            np.savez(temporary, allow_pickle=False, **arrays)
        for old in sorted(path.parent.glob("[!.]*.npz"), key=lambda each: each.stat().st_mtime)[:-_MOST_KEPT]:
            old.unlink()
    return arrays
