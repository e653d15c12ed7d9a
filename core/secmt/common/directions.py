"""Which directions of a corpus a user means."""

from collections.abc import Sequence
from itertools import permutations

from secmt.common.language_tags import candidates
from secmt.common.languages import Pair


def usual_directions(languages: Sequence[str]) -> list[Pair]:
    """All among up to three languages; with more, from the first to each other."""
    pairs = [Pair(*pair) for pair in permutations(languages, 2)]
    return pairs if len(languages) <= 3 else [pair for pair in pairs if pair.source == languages[0]]


def in_corpus_codes(pair: Pair, languages: Sequence[str]) -> Pair:
    """`en_US-fr` means `en-fr_CA` in a corpus that has no other English or French."""
    found = [candidates(code, languages) for code in pair]
    return Pair(*(codes[0] if len(codes) == 1 else code for code, codes in zip(pair, found, strict=True)))
