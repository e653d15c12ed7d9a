"""Finding the segments whose source is most like a text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from secmt.corpus.bm25 import Bm25, build_index
from secmt.corpus.index_cache import Arrays, cached_index
from secmt.corpus.similar import NEAR_DUPLICATE, similarities

_SHORTLIST = 100


class Match(NamedTuple):
    source: str
    target: str
    similarity: float
    """Of the source to the text that was looked up, from 0 to 100."""


class ExactIndex:
    """Where each text stands in a list. Sorted hashes take a fifth of the time that a dict of lists does."""

    def __init__(self, texts: Sequence[str]) -> None:
        hashes = np.fromiter(map(hash, texts), np.int64, len(texts))
        self._texts, self._order = texts, np.argsort(hashes)
        self._hashes = hashes[self._order]

    def positions(self, text: str) -> list[int]:
        start, end = (self._hashes.searchsorted(hash(text), side) for side in ("left", "right"))
        return sorted(
            position for position in self._order[start:end].tolist() if self._texts[position] == text
        )


class MatchIndex:
    """Holds each distinct source and target once, the commonest first."""

    def __init__(self, sources: list[str], targets: list[str]) -> None:
        index = cached_index(sources, targets, lambda: _build(sources, targets))
        self._sources, self._targets = (
            np.array(texts, object)[index["distinct"]] for texts in (sources, targets)
        )
        self._exact, self._index = ExactIndex(self._sources.tolist()), Bm25(index)

    def matches(self, text: str, count: int, skip_near_duplicates: bool = False) -> list[Match]:
        own = self._exact.positions(text)
        relevance = self._index.scores(text.lower())
        found: dict[int, Match] = {}
        for shortlist in _shortlists(relevance, max(_SHORTLIST, count)):
            positions = np.union1d(shortlist, np.array(own, np.intp))
            similarity = similarities(text.lower(), _lowered(self._sources[positions]))
            if skip_near_duplicates:
                distant = similarity < NEAR_DUPLICATE
                targets = _lowered(self._targets[positions[distant]])
                likeness = [similarities(self._targets[position].lower(), targets) for position in own]
                distant[distant] = np.max(likeness, axis=0, initial=0) < NEAR_DUPLICATE
                positions, similarity = positions[distant], similarity[distant]
            for place in _ranking(similarity, relevance[positions], np.isin(positions, own)):
                source, target = self._sources[positions[place]], self._targets[positions[place]]
                found.setdefault(positions[place], Match(source, target, float(similarity[place])))
                if len(found) == count:
                    return list(found.values())
        return list(found.values())


def _build(sources: list[str], targets: list[str]) -> Arrays:
    firsts: dict[tuple[str, str], int] = {}
    uses = Counter(map(firsts.setdefault, zip(sources, targets, strict=True), range(len(sources))))
    distinct = sorted(uses, key=uses.__getitem__, reverse=True)
    return {"distinct": np.array(distinct, np.int32), **build_index([sources[n].lower() for n in distinct])}


def _lowered(texts: NDArray[np.object_]) -> list[str]:
    return list(map(str.lower, texts.tolist()))


def _ranking(
    similarity: NDArray[np.float64], relevance: NDArray[np.int32], is_exact: NDArray[np.bool]
) -> NDArray[np.intp]:
    """Exact matches, then near-duplicates by similarity, then the rest by similarity and BM25 alike."""
    blend = similarity / 100 + relevance / relevance.max(initial=1)
    return np.lexsort((-blend, -np.where(similarity >= NEAR_DUPLICATE, similarity, 0), ~is_exact))


def _shortlists(relevance: NDArray[np.int32], size: int) -> Iterator[NDArray[np.intp]]:
    """The most relevant texts. For a caller that skips them: samples from ever further down, then all."""
    related = np.flatnonzero(relevance > 0)
    # Earlier texts win ties, which leaves the partition no choice of its own.
    keys = related - relevance[related].astype(np.int64) * len(relevance)
    depth = size
    while depth < len(related):
        yield _sample(np.sort(np.partition(keys, depth)[:depth] % len(relevance)), 4 * size)
        depth *= 4
    everything = np.arange(len(relevance))
    yield np.concatenate([_sample(related, 4 * size), _sample(everything, size)])
    yield everything


def _sample(positions: NDArray[np.intp], size: int) -> NDArray[np.intp]:
    return positions[:: max(1, len(positions) // size)]
