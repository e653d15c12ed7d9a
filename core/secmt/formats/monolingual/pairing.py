"""Pairing a file's passages with those of its translated twin, where nothing speaks against it.

Two sections of one shape may still differ: a glossary is sorted anew, or a step is added and another dropped.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import sqrt

from secmt.formats.monolingual.outline import HEADINGS
from secmt.formats.monolingual.passage import Passage
from secmt.formats.xml.inline import TOKEN

Pairs = Sequence[tuple[Passage, Passage]]

_LANDMARK = re.compile(r"\d+(?:\.\d+)*|[A-Z]{2,}|[^\W\d_]{5,}")
_LETTER = re.compile(r"[^\W\d_]")
_LENGTH_VARIANCE = 6.8
"""For each character of a source, in the length of its translation (Gale and Church, 1993)."""
_MOST_DEVIATIONS = 3.5
_FEWEST_SORTED = 3


def paired_texts(sources: Sequence[Passage], twins: Sequence[Passage], any_codes: bool) -> list[str | None]:
    by_key = {twin.key: twin for twin in twins if not twin.is_ambiguous and twin.inline.text.strip()}
    pairs = [(each, by_key[each.key]) for each in sources if each.key in by_key and not each.is_ambiguous]
    by_position = [pair for pair in pairs if pair[0].section is not None and not pair[0].is_attribute]
    doubted = {
        passage.section
        for find in (_moved, _of_unlikely_length, _sorted_anew)
        for passage in find(by_position)
    }
    texts = {
        source.key: twin.inline.numbered_like(source.inline)
        for source, twin in pairs
        if source.section not in doubted and (any_codes or twin.inline.has_codes_of(source.inline))
    }
    return [texts.get(source.key) for source in sources]


def _moved(pairs: Pairs) -> Iterator[Passage]:
    """Those that share more rare numbers, names and links with another passage's twin than with their own."""
    in_source = _landmarks([source for source, _ in pairs])
    in_twin = _landmarks([twin for _, twin in pairs])
    shared = Counter((at, in_twin[mark]) for mark, at in in_source.items() if mark in in_twin)
    for (here, there), count in shared.items():
        if count > max(shared[here, here], shared[there, there]):
            yield from (pairs[here][0], pairs[there][0])


def _landmarks(passages: Sequence[Passage]) -> dict[str, int]:
    """What may be the same in any language and is in just one passage, with that passage's index."""
    places = defaultdict(set)
    for at, passage in enumerate(passages):
        words = _LANDMARK.findall(TOKEN.sub(" ", passage.inline.text))
        for mark in (*map(str.casefold, words), *passage.inline.markup_identities()):
            places[mark].add(at)
    return {mark: min(found) for mark, found in places.items() if len(found) == 1}


def _of_unlikely_length(pairs: Pairs) -> Iterator[Passage]:
    lengths = [(len(source.inline.text), len(twin.inline.text)) for source, twin in pairs]
    if lengths:
        ratio = sum(twin for _, twin in lengths) / sum(source for source, _ in lengths)
        for (passage, _), (source, twin) in zip(pairs, lengths, strict=True):
            deviation = sqrt(_LENGTH_VARIANCE * (source + twin / ratio) / 2)
            if abs(twin / ratio - source) > _MOST_DEVIATIONS * deviation:
                yield passage


def _sorted_anew(pairs: Pairs) -> Iterator[Passage]:
    """Those of a list, a column or a level of headings that is in alphabetical order in both languages."""
    lists = defaultdict(list)
    for source, twin in pairs:
        lists[source.kind, None if source.kind in HEADINGS else source.section].append((source, twin))
    for items in lists.values():
        sources, twins = ([_initial(passage) for passage in side] for side in zip(*items, strict=True))
        if sources != twins and _is_alphabetical(sources) and _is_alphabetical(twins):
            yield from (source for source, _ in items)


def _initial(passage: Passage) -> str:
    letter = _LETTER.search(TOKEN.sub("", passage.inline.text))
    return letter[0].casefold() if letter else ""


def _is_alphabetical(initials: Sequence[str]) -> bool:
    """Nearly so, since each language has its own place for some letters."""
    steps_back = sum(one > following for one, following in pairwise(initials))
    return len(set(initials)) >= _FEWEST_SORTED and steps_back <= len(initials) // 8
