"""Whether a translation uses the glossary's terms, and avoids the forbidden ones."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from secmt.common.languages import Pair
from secmt.prompts.glossary.index import Term, TermIndex, is_within_words, term_key


class TermUse(NamedTuple):
    term: str
    """As the glossary spells it in the source's language."""
    translations: tuple[str, ...]
    """Any of them will do. The first is preferred."""
    kept: bool


class TermChecker:
    """For one direction. A forbidden translation of the empty term is forbidden everywhere."""

    def __init__(self, terms: Sequence[Term], forbidden: Sequence[Term], pair: Pair) -> None:
        self._language = pair.target
        self._terms = TermIndex(terms, pair.source)
        self._restricted = TermIndex([term for term in forbidden if term[0]], pair.source)
        self._never = TermIndex([(target, "") for source, target in forbidden if not source], pair.target)
        self._allowed, self._forbidden = _by_term(terms), _by_term(forbidden)

    def uses(self, source: str, translation: str) -> list[TermUse]:
        """One for each term of the source that has a translation in the glossary."""
        uses = []
        for term, _ in self._terms.find(source):
            banned = self._forbidden.get(term_key(term), {})
            allowed = tuple(each for each in self._allowed[term_key(term)] if each not in banned)
            kept = any(self._holds(translation, each) for each in allowed)
            uses.append(TermUse(term, allowed, kept))
        return uses

    def forbidden(self, source: str, translation: str) -> list[Term]:
        """Each forbidden word that is used, after the term that it must not translate, if there is one."""
        found = [("", word) for word, _ in self._never.find(translation)]
        for term, _ in self._restricted.find(source):
            banned = self._forbidden[term_key(term)]
            found += [(term, each) for each in banned if _index(each, self._language).find(translation)]
        if not found:
            return []
        # "Taste" may be forbidden for "key", and yet be asked for by "button" or "shortcut key".
        asked_for = " | ".join(each for use in self.uses(source, translation) for each in use.translations)
        return [(term, word) for term, word in found if not _index(word, self._language).find(asked_for)]

    def _holds(self, text: str, term: str) -> bool:
        return bool(_index(term, self._language).find(text)) or is_within_words(text, term, self._language)


def _by_term(terms: Sequence[Term]) -> dict[tuple[str, ...], dict[str, None]]:
    translations: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    for source, target in terms:
        translations[term_key(source)][target] = None
    return translations


@lru_cache(maxsize=20_000)
def _index(term: str, language: str) -> TermIndex:
    return TermIndex([(term, "")], language)
