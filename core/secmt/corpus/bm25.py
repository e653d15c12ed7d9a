"""BM25 over word stems, and over pairs of characters in scripts that use no spaces."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
import regex
from numpy.typing import NDArray

from secmt.corpus.index_cache import Arrays

if TYPE_CHECKING:
    from scipy import sparse

_K1, _B = 1.5, 0.75
_STEM_LETTERS = 5
_MOST_POSTINGS = 50_000

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_RUN = regex.compile(rf"({_UNSPACED}+)|([\w--{_UNSPACED}]+)", regex.VERSION1)


def _terms(text: str) -> list[str]:
    terms: list[str] = []
    for unspaced, word in _RUN.findall(text):
        if word:
            terms.append(word[:_STEM_LETTERS] if word.isalpha() else word)
        else:
            terms += [unspaced[start : start + 2] for start in range(len(unspaced))]
    return terms


def _count(rows: Iterable[list[str]]) -> tuple["sparse.csr_array[np.float32]", dict[str, int]]:
    """How often each row holds each string, and the strings' columns."""
    from scipy import sparse  # which a stored index does not need

    numbering: defaultdict[str, int] = defaultdict(count().__next__)
    columns: list[int] = []
    ends = [0]
    for row in rows:
        columns.extend(map(numbering.__getitem__, row))
        ends.append(len(columns))
    content = np.ones(len(columns), np.float32), np.array(columns, np.int32), np.array(ends, np.int32)
    return sparse.csr_array(content, shape=(len(ends) - 1, len(numbering))), dict(numbering)


def build_index(texts: Sequence[str]) -> Arrays:
    """For each term, the texts that hold it and its weight in each."""
    # Cutting each distinct word into terms once, and not at every use, saves most of the time.
    words_in_texts, words = _count(map(str.split, texts))
    terms_in_words, terms = _count(map(_terms, words))
    counts = (words_in_texts @ terms_in_words).tocsc()
    lengths: NDArray[np.float32] = counts.sum(axis=1)
    texts_with_term = np.diff(counts.indptr)
    rarity = np.log1p((len(texts) - texts_with_term + 0.5) / (texts_with_term + 0.5))
    damping = _K1 * (1 - _B + _B * lengths / max(lengths.mean(), 1))
    weights = np.repeat(rarity, texts_with_term) * counts.data / (counts.data + damping[counts.indices])
    return {
        "terms": np.frombuffer(" ".join(terms).encode(), np.uint8),
        "starts": counts.indptr,
        "positions": counts.indices,
        # Whole numbers add up the same in any order, so ties fall the same way on every machine.
        "weights": np.ceil(1000 * weights).astype(np.int32),
        "size": np.array(len(texts)),
    }


class Bm25:
    def __init__(self, index: Arrays) -> None:
        self._columns = dict(zip(index["terms"].tobytes().decode().split(" "), count()))
        self._starts, self._positions, self._weights = index["starts"], index["positions"], index["weights"]
        self._size = int(index["size"])

    def scores(self, text: str) -> NDArray[np.int32]:
        """Of every text. In a large index the commonest terms, which cost most and say least, are skipped."""
        columns = {self._columns[term] for term in _terms(text) if term in self._columns}
        spans = sorted((self._starts[column + 1] - self._starts[column], column) for column in columns)
        scores = np.zeros(self._size, np.int32)
        postings = 0
        for size, column in spans:
            span = slice(self._starts[column], self._starts[column + 1])
            np.add.at(scores, self._positions[span], self._weights[span])
            if (postings := postings + size) > _MOST_POSTINGS:
                break
        return scores
