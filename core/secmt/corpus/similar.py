"""How alike two texts are, and the search for a text's near-duplicates."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import LCSseq

from secmt.corpus.segment import Segment
from secmt.corpus.sketches import Sketches

NEAR_DUPLICATE = 90

_LETTER_CLASSES = 32  # one each for the letters of the Latin or Cyrillic alphabet
_CHARACTERS_AT_ONCE = 2**19

_STRETCH = (200 - NEAR_DUPLICATE) / NEAR_DUPLICATE
"""A near-duplicate is at most this many times as long, or as short."""
_LONG = 300
_MOST_CHARACTER_PAIRS = 10**8  # about 2 ms of comparing
_UNRELATED = 70
_COMPARED_AT_ONCE = 4


def similarities(text: str, others: Sequence[str]) -> NDArray[np.float64]:
    """From 0 to 100: the share of two texts' characters that they have in common, in order.

    This is rapidfuzz's `fuzz.ratio`, in arithmetic that is exact at the threshold. Pass lower-case texts.
    """
    common = process.cdist([text], others, scorer=LCSseq.similarity, dtype=np.int64)[0]
    lengths = np.fromiter(map(len, others), np.int64, len(others))
    return np.asarray(200 * common / np.maximum(lengths + len(text), 1), np.float64)


def _letter_counts(texts: Sequence[str]) -> NDArray[np.intp]:
    letters = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32) % _LETTER_CLASSES
    cells = np.repeat(np.arange(len(texts)) * _LETTER_CLASSES, [len(text) for text in texts]) + letters
    return np.bincount(cells, minlength=len(texts) * _LETTER_CLASSES).reshape(-1, _LETTER_CLASSES).T


class TextIndex:
    """Lengths and letter counts rule out nearly all sentences, and never a near-duplicate.

    Paragraphs all have much the same letters, and comparing two costs the product of their lengths.
    Where that would be slow, only those that share passages are compared.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        lowered = np.array([text.lower() for text in texts], object)
        lengths = np.fromiter(map(len, lowered), np.int32, len(lowered))
        self._positions = np.argsort(lengths, kind="stable")[np.count_nonzero(lengths == 0) :]
        self._texts, self._lengths = lowered[self._positions], lengths[self._positions]
        dtype = np.min_scalar_type(2 * int(lengths.max(initial=0)))
        self._counts = np.empty((_LETTER_CLASSES, len(self._texts)), dtype)
        batches = np.cumsum(self._lengths, dtype=np.int64) // _CHARACTERS_AT_ONCE
        for start, end in pairwise([0, *np.flatnonzero(np.diff(batches)) + 1, len(batches)]):
            if start < end:
                self._counts[:, start:end] = _letter_counts(self._texts[start:end].tolist())
        self._first_long = int(np.searchsorted(self._lengths, int(_LONG / _STRETCH)))

    def near_duplicates(self, text: str) -> NDArray[np.intp]:
        """Their positions among the indexed texts."""
        text = text.lower()
        bounds = np.array([len(text) / _STRETCH, len(text) * _STRETCH + 2], np.int32)
        start, end = np.searchsorted(self._lengths, bounds)
        dtype = self._counts.dtype
        shared = np.minimum(self._counts[:, start:end], _letter_counts([text]).astype(dtype)).sum(0, dtype)
        possible = shared * np.int32(200) >= (self._lengths[start:end] + len(text)) * NEAR_DUPLICATE
        candidates = start + np.flatnonzero(possible)
        if len(text) >= _LONG and len(candidates) * len(text) ** 2 > _MOST_CHARACTER_PAIRS:
            return np.asarray(self._positions[self._near_by_passages(text, candidates)])
        near = similarities(text, self._texts[candidates].tolist()) >= NEAR_DUPLICATE
        return np.asarray(self._positions[candidates[near]])

    def _near_by_passages(self, text: str, candidates: NDArray[np.intp]) -> list[int]:
        """Compare with those that share the most, and go on until a whole batch is unrelated."""
        related = self._first_long + self._sketches.related(text)
        related = related[np.isin(related, candidates)]
        near: list[int] = []
        for start in range(0, len(related), _COMPARED_AT_ONCE):
            batch = related[start : start + _COMPARED_AT_ONCE]
            similarity = similarities(text, self._texts[batch].tolist())
            near += batch[similarity >= NEAR_DUPLICATE].tolist()
            if similarity.max() < _UNRELATED:
                break
        return near

    @cached_property
    def _sketches(self) -> Sketches:
        return Sketches(self._texts[self._first_long :].tolist())


class SegmentIndex:
    """Two segments are near-duplicates if their texts are in any one language."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self._indexes = {
            language: TextIndex([segment.texts.get(language, "") for segment in segments])
            for language in {language for segment in segments for language in segment.texts}
        }

    def near_duplicates(self, segment: Segment) -> set[int]:
        found: set[int] = set()
        for language in segment.texts.keys() & self._indexes.keys():
            found.update(self._indexes[language].near_duplicates(segment.texts[language]).tolist())
        return found
