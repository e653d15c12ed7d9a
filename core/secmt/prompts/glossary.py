"""A user's terms, and finding them in a sentence whatever their inflection."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import Path

from msgspec import Struct

from secmt.common.language_tags import base_language, candidates
from secmt.common.languages import Pair
from secmt.errors import InputError

Term = tuple[str, str]
"""In the source language, and in the target language."""

# In these scripts no space marks where a term ends, so each character counts as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_WORD = rf"(?V1)[\w--[{_UNSPACED}]]+|[^\s\p{{Dash}}]"
_LONGEST_ACRONYM = 5
_ALIKE = str.maketrans("’ёİ", "'еI")  # Python has no single lower-case letter for the Turkish İ


class Glossary(Struct, frozen=True):
    languages: tuple[str, ...]
    entries: list[dict[str, str]]
    """A term in two or more languages. Where entries share a term, the first is preferred."""
    format: int = 1

    def finder(self, pair: Pair) -> Callable[[str], list[Term]]:
        """A function that lists a sentence's terms in order; of terms that overlap, the longest."""
        source, target = self._language(pair.source), self._language(pair.target)
        terms = [(entry[source], entry[target]) for entry in self.entries if {source, target} <= entry.keys()]
        return _Index(terms, source).find

    def _language(self, code: str) -> str:
        if len(found := candidates(code, self.languages)) != 1:
            raise InputError(
                f"The glossary has {'more than one' if found else 'no'} language for {code}: "
                f"it has {', '.join(self.languages)}.",
                f"Give it one column named {code}, or choose other directions with --pair.",
            )
        return found[0]


def read_glossary(path: Path | str) -> Glossary:
    """Read a CSV, TSV, XLSX or TBX file."""
    from secmt.formats.termbase import read_terms

    return Glossary(*read_terms(Path(path)))


def contains_term(text: str, term: str, language: str) -> bool:
    return bool(_Index([(term, "")], language).find(text))


class _Index:
    def __init__(self, terms: Iterable[Term], language: str) -> None:
        self._language = base_language(language)
        self._terms: dict[tuple[str, ...], Term] = {}
        for term in terms:
            words = tuple(word if _is_acronym(word) else word.lower() for word in _words(term[0]))
            self._terms.setdefault(words, term)
        self._beginnings = {words[:end] for words in self._terms for end in range(1, len(words) + 1)}
        self._words_by_form: dict[str, list[str]] = defaultdict(list)
        for word in dict.fromkeys(word for words in self._terms for word in words):
            for form in [word] if _is_acronym(word) else _forms(word, self._language):
                self._words_by_form[form].append(word)

    def find(self, text: str) -> list[Term]:
        readings = [self._readings(word) for word in _words(text)]
        spans = []
        for start in range(len(readings)):
            begun: list[tuple[str, ...]] = [()]
            for end in range(start, len(readings)):
                longer = ((*words, word) for words in begun for word in readings[end])
                if not (begun := [words for words in longer if words in self._beginnings]):
                    break
                spans += [(range(start, end + 1), words) for words in begun if words in self._terms]
        taken: set[int] = set()
        found = {}
        for span, words in sorted(spans, key=lambda item: -len(item[0])):
            if taken.isdisjoint(span):
                taken.update(span)
                found[span.start] = self._terms[words]
        return list(dict.fromkeys(found[start] for start in sorted(found)))

    def _readings(self, word: str) -> list[str]:
        """The glossary's words of which this may be a form, the closest first."""
        forms = (word.removesuffix("s") if _is_acronym(word[:-1]) else word, word)
        forms_and_stems = (*forms, *_forms(word.lower(), self._language))
        known = dict.fromkeys(each for form in forms_and_stems for each in self._words_by_form.get(form, ()))
        return sorted(known, key=lambda each: (each not in forms, each != word.lower()))


def _is_acronym(word: str) -> bool:
    """Acronyms keep their case, or `IT` and `IDS` would be found in "it" and "ids"."""
    return 1 < len(word) <= _LONGEST_ACRONYM and word.isupper()


def _words(text: str) -> list[str]:
    return _word_finder()(unicodedata.normalize("NFKC", text).translate(_ALIKE))


@cache
def _word_finder() -> Callable[[str], list[str]]:
    import regex

    find: Callable[[str], list[str]] = regex.compile(_WORD).findall
    return find


@lru_cache(maxsize=200_000)
def _forms(word: str, language: str) -> tuple[str, ...]:
    """Two words are one if they share a form. The word is one, as a stemmer may cut it but not its cases."""
    if stem := _stemmer(language):
        return word, stem(word)
    return word, *(word[:-cut] for cut in (1, 2, 3) if len(word) - cut >= 4)


@cache
def _stemmer(language: str) -> Callable[[str], str] | None:
    import Stemmer

    try:
        stem: Callable[[str], str] = Stemmer.Stemmer({"nb": "no"}.get(language, language), 0).stemWord
    except KeyError:
        return None
    return stem
