"""Finding the segments whose source is most like a text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from secmt.common.languages import Pair
from secmt.corpus.segment import Segment
from secmt.corpus.similar import NEAR_DUPLICATE, similarities

if TYPE_CHECKING:
    from secmt.corpus.bm25 import Bm25

_SHORTLIST = 100


class Match(NamedTuple):
    source: str
    target: str
    similarity: float
    """Of the source to the text that was looked up, from 0 to 100."""


class MatchIndex:
    """Holds each distinct source and target once."""

    def __init__(self, segments: Iterable[Segment], pair: Pair) -> None:
        uses = Counter((segment.texts[pair.source], segment.texts[pair.target]) for segment in segments)
        self._units = [unit for unit, _ in uses.most_common()]
        self._lowered = np.array([source.lower() for source, _ in self._units], object)
        self._by_source: dict[str, tuple[int, ...]] = {}
        for position, (source, _) in enumerate(self._units):
            self._by_source[source] = (*self._by_source.get(source, ()), position)

    @cached_property
    def _index(self) -> "Bm25":
        from secmt.corpus.bm25 import Bm25

        return Bm25(self._lowered.tolist())

    def matches(self, text: str, count: int, skip_near_duplicates: bool = False) -> list[Match]:
        if count <= 0 or not self._units:
            return []
        own = self._by_source.get(text, ())
        relevance = self._index.scores(text.lower())
        found: dict[int, Match] = {}
        for shortlist in _shortlists(relevance, max(_SHORTLIST, count)):
            positions = np.union1d(shortlist, np.array(own, np.intp))
            similarity = similarities(text.lower(), self._lowered[positions].tolist())
            if skip_near_duplicates:
                distant = similarity < NEAR_DUPLICATE
                targets = [self._units[position][1].lower() for position in positions[distant].tolist()]
                likeness = [similarities(self._units[position][1].lower(), targets) for position in own]
                distant[distant] = np.max(likeness, axis=0, initial=0) < NEAR_DUPLICATE
                positions, similarity = positions[distant], similarity[distant]
            for place in _ranking(similarity, relevance[positions], np.isin(positions, own)):
                source, target = self._units[positions[place]]
                found.setdefault(positions[place], Match(source, target, float(similarity[place])))
                if len(found) == count:
                    return list(found.values())
        return list(found.values())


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
