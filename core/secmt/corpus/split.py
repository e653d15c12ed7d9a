"""Holding segments out so that nothing left behind resembles them."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence

from secmt.corpus.segment import Segment
from secmt.corpus.similar import SegmentIndex

# What a held-out segment may cost in near-duplicates: all of them together a fifth of the segments,
# and any one of them a large family only while there is next to nothing held out.
_MOST_SACRIFICED = 0.2
_LARGE_FAMILY = 100
_FEW_HELD_OUT = 10


def draw_key(segment: Segment, seed: int) -> bytes:
    """A seeded order that depends on the texts alone, and on no library's random numbers."""
    content = "\0".join([str(seed), *sorted(segment.texts.values())])
    return hashlib.sha256(content.encode()).digest()


def draw(segments: Sequence[Segment], size: int, seed: int) -> tuple[list[Segment], list[Segment]]:
    """Return the rest, and `size` segments, however much the two resemble each other."""
    held = set(_candidates(segments, _language_counts(segments), seed)[:size])
    rest = [segment for position, segment in enumerate(segments) if position not in held]
    return rest, [segments[position] for position in sorted(held)]


def hold_out(segments: Sequence[Segment], size: int, seed: int) -> tuple[list[Segment], list[Segment]]:
    """Return the rest, and up to `size` segments with no near-duplicate among the rest.

    A small family of near-duplicates moves as one, and a large one stays. If that leaves too little to hold
    out, single members of large families are taken, and their near-duplicates are then in neither list.
    """
    if size <= 0:
        return list(segments), []
    index = SegmentIndex(segments)
    available = _language_counts(segments)
    share = max(0.5, size / max(len(segments), 1))
    room = Counter({language: round(count * share) for language, count in available.items()})
    held: set[int] = set()
    staying: set[int] = set()
    crowded: list[tuple[int, int]] = []
    for position in _candidates(segments, available, seed):
        if len(held) == size or len(crowded) > 5 * size + 100:
            break
        if position in held or position in staying or not all(map(room.get, segments[position].texts)):
            continue
        near = index.near_duplicates(segments[position])
        limit = min(max(10, size // 10), size - len(held))
        family, is_whole = _family(position, near, segments, index, staying, limit)
        needed = _language_counts(segments[member] for member in family) if is_whole else None
        if needed is not None and needed <= room:
            held |= family
            room -= needed
        else:
            staying |= family
            crowded.append((len(near), position))
    sacrificed: set[int] = set()
    if 2 * len(held) < size:
        for family_size, position in sorted(crowded)[: size - len(held)]:
            if family_size > _LARGE_FAMILY and len(held) >= _FEW_HELD_OUT:
                break
            near = index.near_duplicates(segments[position])
            if len(sacrificed | near) <= _MOST_SACRIFICED * len(segments):
                held.add(position)
                sacrificed |= near
    gone = held | sacrificed
    rest = [segment for position, segment in enumerate(segments) if position not in gone]
    return rest, [segments[position] for position in sorted(held)]


def _language_counts(segments: Iterable[Segment]) -> Counter[str]:
    return Counter(language for segment in segments for language in segment.texts)


def _candidates(segments: Sequence[Segment], available: Counter[str], seed: int) -> list[int]:
    """Segments with the most languages first, but with turns for a language that those lack."""
    keys = [(-len(segment.texts), draw_key(segment, seed)) for segment in segments]
    order = sorted(range(len(segments)), key=keys.__getitem__)
    if set(available.values()) == {len(segments)}:  # none lacks a language
        return order
    seen = dict.fromkeys(available, 0)
    turn = {}
    for position in order:
        for language in segments[position].texts:
            seen[language] += 1
        turn[position] = min(seen[language] for language in segments[position].texts)
    return sorted(order, key=turn.__getitem__)


def _family(
    first: int,
    near: set[int],
    segments: Sequence[Segment],
    index: SegmentIndex,
    staying: set[int],
    limit: int,
) -> tuple[set[int], bool]:
    """Follow near-duplicates of near-duplicates; say whether they ran out within the limit."""
    family, followed = near | {first}, {first}
    while len(family) <= limit and family.isdisjoint(staying):
        if family == followed:
            return family, True
        member = min(family - followed)
        followed.add(member)
        family |= index.near_duplicates(segments[member])
    return family, False


def without_near_duplicates(segments: Sequence[Segment], held_out: Iterable[Segment]) -> list[Segment]:
    index = SegmentIndex(segments)
    leaking: set[int] = set()
    for segment in held_out:
        leaking |= index.near_duplicates(segment)
    return [segment for position, segment in enumerate(segments) if position not in leaking]
