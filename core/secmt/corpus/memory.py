"""A translation memory for one direction, and how far each of its matches can be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from secmt.common.directions import in_corpus_codes
from secmt.common.language_tags import base_language, same_locale
from secmt.common.languages import Pair, language_name
from secmt.corpus.clean import normalise
from secmt.corpus.search import ExactIndex, Match, MatchIndex
from secmt.corpus.segment import Segment, covering
from secmt.formats.stand_ins import is_stand_in
from secmt.units import Draft, Fault, Unit

__all__ = ["Match", "Memory"]

CLOSE = 75
"""The similarity below which CAT tools, too, offer no match."""

OTHER_REGION = "memory match from another region"
OTHER_CONTEXT = "memory match from another context"
RIVALS = "the memory has several translations"
INEXACT = "inexact memory match"
NO_MATCH = "no close match in the memory"

_MATCHES_TRIED = 10
_RIVALS_SHOWN = 3


class Memory:
    """It is asked for a direction as the user wrote it; `pair` is that direction in the segments' codes."""

    def __init__(self, segments: Iterable[Segment], asked_pair: Pair) -> None:
        segments = list(segments)
        self._asked_pair = self.pair = asked_pair
        self._segments = covering(segments, asked_pair)
        if not self._segments:
            languages = sorted({code for segment in segments for code in segment.texts})
            self.pair = in_corpus_codes(asked_pair, languages)
            self._segments = covering(segments, self.pair)
        self._given_corrections: Sequence[Segment] = ()
        self._corrections: Memory | None = None

    def set_corrections(self, corrections: Sequence[Segment]) -> None:
        """They come before the memory's own segments, whose index is kept. The same list again is free."""
        if corrections is not self._given_corrections:
            self._given_corrections = corrections
            usable = covering(corrections, self.pair)
            self._corrections = Memory(usable, self.pair) if usable else None

    def exact(self, unit: Unit) -> Draft | None:
        """The best translation of this very source. It has faults unless it may stand as final."""
        segments = self._with_source(normalise(unit.source))
        if not segments:
            return None
        segments = _closest_in_context(segments, unit.context)
        best, *rivals = self._ranked_targets(segments)
        faults = self._region_faults()
        if segments[0].context != unit.context:
            chosen = next(segment for segment in segments if segment.texts[self.pair.target] == best)
            detail = f"it was approved for “{chosen.context}”" if chosen.context else "it has none"
            faults.append(Fault(OTHER_CONTEXT, detail))
        if rivals:
            more = f" and {len(rivals) - _RIVALS_SHOWN} more" if len(rivals) > _RIVALS_SHOWN else ""
            shown = ", ".join(f"“{rival}”" for rival in rivals[:_RIVALS_SHOWN])
            faults.append(Fault(RIVALS, f"also {shown}{more}"))
        return Draft(best, from_memory=True, faults=tuple(faults), raw=best, stop="memory")

    def nearest(self, unit: Unit) -> Draft:
        """The translation of a close source, for review. Never an unrelated one: it may be confidential."""
        if exact := self.exact(unit):
            return exact
        (matches,) = self.search([unit.source], _MATCHES_TRIED)
        for match in matches:
            if match.similarity >= CLOSE and (segments := self._with_source(match.source)):
                best = self._ranked_targets(_closest_in_context(segments, unit.context))[0]
                faults = (Fault(INEXACT, f"{min(int(match.similarity), 99)}%"), *self._region_faults())
                return Draft(best, from_memory=True, faults=faults, raw=best, stop="memory")
        return Draft("", faults=(Fault(NO_MATCH),), stop="memory")

    def search(
        self, texts: Sequence[str], count: int, skip_near_duplicates: bool = False
    ) -> list[list[Match]]:
        """The `count` best matches of each text, best first.

        `skip_near_duplicates` is for training prompts. It leaves out matches that resemble the text, or whose
        translation resembles the text's own, since either would give the answer away.
        """
        if count <= 0 or not self._segments:
            return [[] for _ in texts]
        found = [self._index.matches(normalise(text), count, skip_near_duplicates) for text in texts]
        if not self._corrections:
            return found
        corrected = self._corrections.search(texts, count, skip_near_duplicates)
        return [self._with_corrections(*both)[:count] for both in zip(found, corrected, strict=True)]

    def _with_corrections(self, matches: list[Match], corrections: list[Match]) -> list[Match]:
        """A corrected match gives its new translation, and a close correction passes less similar matches."""
        merged = [self._corrected(match) for match in matches]
        for correction in corrections:
            if correction.similarity >= CLOSE:
                behind = (n for n, match in enumerate(merged) if match.similarity <= correction.similarity)
                merged.insert(next(behind, len(merged)), correction)
        return list(dict.fromkeys(merged))

    def _corrected(self, match: Match) -> Match:
        segments = self._with_source(match.source)
        current = [segment.texts[self.pair.target] for segment in segments]
        return match._replace(target=current[0]) if current and match.target not in current else match

    def _with_source(self, source: str) -> list[Segment]:
        """Without what a correction has replaced."""
        added = self._corrections._own_segments(source) if self._corrections else []
        segments = [*added, *self._own_segments(source)]
        corrections = [each for each in segments if each.correction and self.pair.target in each.changed]
        for correction in sorted(corrections, key=self._date, reverse=True):
            if correction in segments:
                segments = [correction, *(each for each in segments if not self._replaces(correction, each))]
        return [segment for segment in segments if not self._is_stand_in(segment)]

    def _replaces(self, correction: Segment, segment: Segment) -> bool:
        return segment.context == correction.context and self._date(segment) <= self._date(correction)

    def _date(self, segment: Segment) -> str:
        return segment.changed.get(self.pair.target) or max(segment.changed.values(), default="")

    def _is_stand_in(self, segment: Segment) -> bool:
        """An import leaves these out, but a given test set or an older corpus may hold them."""
        source, target = self.pair
        if segment.correction or base_language(source) == base_language(target):
            return False
        return is_stand_in(segment.texts[source], segment.texts[target])

    def _ranked_targets(self, segments: list[Segment]) -> list[str]:
        """The newest first, then the commonest, then the first in the memory."""
        newest: dict[str, str] = defaultdict(str)
        uses: dict[str, int] = defaultdict(int)
        for segment in segments:
            target = segment.texts[self.pair.target]
            newest[target] = max(newest[target], self._date(segment))
            uses[target] += segment.uses
        return sorted(uses, key=lambda target: (newest[target], uses[target]), reverse=True)

    def _region_faults(self) -> list[Fault]:
        held, asked = self.pair.target, self._asked_pair.target
        if same_locale(held, asked):
            return []
        return [Fault(OTHER_REGION, f"the memory is in {language_name(held)}, not {language_name(asked)}")]

    def _own_segments(self, source: str) -> list[Segment]:
        return [self._segments[position] for position in self._exact.positions(source)]

    def _texts(self, language: str) -> list[str]:
        return [segment.texts[language] for segment in self._segments]

    @cached_property
    def _exact(self) -> ExactIndex:
        return ExactIndex(self._texts(self.pair.source))

    @cached_property
    def _index(self) -> MatchIndex:
        return MatchIndex(self._texts(self.pair.source), self._texts(self.pair.target))


def _closest_in_context(segments: list[Segment], context: str) -> list[Segment]:
    """Those of this context, else those with none, else all."""
    for wanted in (context, ""):
        if found := [segment for segment in segments if segment.context == wanted]:
            return found
    return segments
