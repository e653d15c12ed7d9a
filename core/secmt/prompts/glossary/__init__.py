"""A user's terms: which are in a sentence, and whether its translation honours them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from msgspec import UNSET, Struct, UnsetType

from secmt.common.language_tags import candidates
from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.formats.termbase.terms import SIDES, Forbidden
from secmt.prompts.glossary.index import Term, TermIndex
from secmt.prompts.glossary.usage import TermChecker


class Glossary(Struct, frozen=True):
    languages: tuple[str, ...]
    entries: list[dict[str, str]]
    """A term in two or more languages. Where entries share a term, the first is preferred."""
    format: int = 1
    forbidden: list[Forbidden] | UnsetType = UNSET
    """Unset if there are none, so that it is no part of such a glossary's digest."""

    def finder(self, pair: Pair) -> Callable[[str], list[Term]]:
        """A function that lists a sentence's terms in order; of terms that overlap, the longest."""
        return TermIndex(self._terms(pair), pair.source).find

    def checker(self, pair: Pair) -> TermChecker:
        glossary = self.for_pairs([pair])
        source, target = map(glossary._language, pair)
        forbidden = [
            (each.translating.get(source, ""), each.term)
            for each in glossary.forbidden or ()
            if each.language == target and (source in each.translating or not each.translating)
        ]
        return TermChecker(self._terms(pair), forbidden, pair)

    def for_pairs(self, pairs: Sequence[Pair]) -> Self:
        """A glossary with no header takes its languages from the one direction that it is used for."""
        if self.languages != SIDES:
            return self
        if len(set(pairs)) != 1:
            raise InputError(
                "The glossary does not name its languages, so it serves only one direction.",
                "Give one --pair, or put a first line with the languages' codes above its columns.",
            )
        entries = [dict(zip(pairs[0], entry.values(), strict=True)) for entry in self.entries]
        return type(self)(tuple(pairs[0]), entries)

    def _terms(self, pair: Pair) -> list[Term]:
        glossary = self.for_pairs([pair])
        source, target = map(glossary._language, pair)
        return [
            (entry[source], entry[target]) for entry in glossary.entries if {source, target} <= entry.keys()
        ]

    def _language(self, code: str) -> str:
        if len(found := candidates(code, self.languages)) != 1:
            raise InputError(
                f"The glossary has {'more than one' if found else 'no'} language for {code}: "
                f"it has {', '.join(self.languages)}.",
                f"Give it one column named {code}, or choose other directions with --pair.",
            )
        return found[0]


def read_glossary(path: Path | str) -> Glossary:
    """Read a CSV, TSV, XLSX or TBX file, or OmegaT's."""
    from secmt.formats.termbase.read import read_terms

    terms = read_terms(Path(path))
    codes = [code for entry in terms.entries for code in entry]
    codes += [code for each in terms.forbidden for code in (*each.translating, each.language)]
    return Glossary(tuple(dict.fromkeys(codes)), terms.entries, forbidden=terms.forbidden or UNSET)


def joined(glossaries: Sequence[Glossary]) -> Glossary:
    """Their terms as one glossary, in which those of the first are preferred."""
    languages = tuple(dict.fromkeys(code for glossary in glossaries for code in glossary.languages))
    entries = [entry for glossary in glossaries for entry in glossary.entries]
    forbidden = [each for glossary in glossaries for each in glossary.forbidden or ()]
    return Glossary(languages, entries, forbidden=forbidden or UNSET)
