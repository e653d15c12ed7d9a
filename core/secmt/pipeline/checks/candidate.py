"""What every check is given."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

import regex

from secmt.common.languages import Pair
from secmt.formats import icu
from secmt.formats.placeholders import prose
from secmt.formats.placeholders.variables import ICU_CHOICE
from secmt.prompts.answer.shape import length_in_letters
from secmt.prompts.glossary.usage import TermChecker
from secmt.units import Unit

WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")


class Candidate:
    """A translation to be checked, with what several checks need to know of it."""

    def __init__(self, unit: Unit, text: str, pair: Pair, terms: TermChecker | None) -> None:
        self.terms = terms
        self.unit, self.source, self.text, self.pair = unit, unit.source, text, pair
        self.has_branches = bool(ICU_CHOICE.search(unit.source))
        """If so, it may say things more or less often than its source: languages differ in plurals."""
        self.source_prose, self.prose = self._prose(unit.source), self._prose(text)
        self.words: list[str] = WORD.findall(self.prose)
        known = set(WORD.findall(self.source_prose.lower()))
        self.new_words = [word for word in self.words if word.lower() not in known]
        added_letters = length_in_letters(text) - length_in_letters(unit.source)
        self.growth = 1 + added_letters / (length_in_letters(self.source_prose) + 10)
        """The length of its prose over the source's, with 10 letters added to each: short texts vary most."""

    def _prose(self, text: str) -> str:
        if self.has_branches:
            with suppress(icu.IcuError):
                message = icu.parse(text, quoting=False)
                branches = (branch for each in icu.arguments(message) for branch in each.branches.values())
                text = " ".join(part for part in chain(message, *branches) if isinstance(part, str))
        return prose(text, self.unit.syntax)


def differences(wanted: Iterable[str], found: Iterable[str]) -> Iterator[str]:
    """In words, what is missing, what is added, and what is there too often or too seldom."""
    wanted_counts, found_counts = Counter(wanted), Counter(found)
    for item in wanted_counts | found_counts:
        if not found_counts[item]:
            yield f"{item} is missing"
        elif not wanted_counts[item]:
            yield f"{item} is not in the source"
        elif found_counts[item] != wanted_counts[item]:
            yield f"{item} is there {_times(found_counts[item])} instead of {_times(wanted_counts[item])}"


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
