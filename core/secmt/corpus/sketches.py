"""Finding which long texts share passages, from a sample of a fixed size of each (MinHash)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# Short pieces survive an edit in every other word. Long ones tell apart texts with a small vocabulary.
_PIECE_LENGTHS = (8, 32)
_PIECES_OF_EACH_LENGTH = 128
_LEAST_SHARED = 0.03
_MOST_SHIFT = 0.2
"""Of a text's length: a near-duplicate cannot have a passage further away than this."""
_ODD_MULTIPLIER = np.uint32(0x9E3779B1)


def _sketch(text: str) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    """The lowest hashes of the text's pieces, and where each of those pieces first stands."""
    hashes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    length, samples = 1, []
    while length < max(_PIECE_LENGTHS):
        # Two pieces side by side make one of twice the length.
        hashes = (hashes[:-length] * _ODD_MULTIPLIER + hashes[length:]) * _ODD_MULTIPLIER
        hashes ^= hashes >> 15
        length *= 2
        if length in _PIECE_LENGTHS:
            placed = np.sort(hashes.astype(np.uint64) << 32 | np.arange(len(hashes), dtype=np.uint64))
            is_first = np.concatenate([[True], placed[1:] >> 32 != placed[:-1] >> 32])
            samples.append(placed[is_first][:_PIECES_OF_EACH_LENGTH])
    sample = np.concatenate(samples)
    return (sample >> 32).astype(np.uint32), sample.astype(np.int32)


class Sketches:
    """Of texts that are longer than a piece."""

    def __init__(self, texts: Sequence[str]) -> None:
        hashes, places = zip(*map(_sketch, texts), strict=True)
        owners = np.repeat(np.arange(len(texts), dtype=np.int32), list(map(len, hashes)))
        every_hash = np.concatenate(hashes)
        order = np.argsort(every_hash)
        self._hashes, self._owners = every_hash[order], owners[order]
        self._places, self._size = np.concatenate(places)[order], len(texts)

    def related(self, text: str) -> NDArray[np.intp]:
        """The positions of the texts that have its pieces in about its places, those with the most first."""
        hashes, places = _sketch(text)
        starts, ends = (np.searchsorted(self._hashes, hashes, side) for side in ("left", "right"))
        postings = np.concatenate([np.arange(start, end) for start, end in zip(starts, ends, strict=True)])
        shifts = np.abs(self._places[postings] - np.repeat(places, ends - starts))
        shared = np.bincount(self._owners[postings[shifts <= _MOST_SHIFT * len(text)]], minlength=self._size)
        related = np.flatnonzero(shared >= _LEAST_SHARED * len(hashes))
        return related[np.argsort(-shared[related], kind="stable")]
