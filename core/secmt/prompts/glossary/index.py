"""Finding terms in a sentence, whatever their inflection."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from secmt.common.language_tags import base_language

Term = tuple[str, str]
"""In the source language, and in the target language."""

# In these scripts no space marks where a term ends, so each character counts as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_WORD = rf"(?V1)[\w--[{_UNSPACED}]]+|[^\s\p{{Dash}}]"
_LONGEST_ACRONYM = 5
_SHORTEST_INNER_TERM = 5
"""A shorter one is inside too many other words: ключ is in включить."""
_ALIKE = str.maketrans("’ёİ", "'еI")  # Python has no single lower-case letter for the Turkish İ


class TermIndex:
    def __init__(self, terms: Iterable[Term], language: str) -> None:
        self._language = base_language(language)
        self._terms: dict[tuple[str, ...], Term] = {}
        for term in terms:
            self._terms.setdefault(term_key(term[0]), term)
        self._beginnings = {words[:end] for words in self._terms for end in range(1, len(words) + 1)}
        self._words_by_form: dict[str, list[str]] = defaultdict(list)
        for word in dict.fromkeys(word for words in self._terms for word in words):
            for form in [word] if _is_acronym(word) else _forms(word, self._language):
                self._words_by_form[form].append(word)

    def find(self, text: str) -> list[Term]:
        if not self._terms:
            return []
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


def term_key(term: str) -> tuple[str, ...]:
    """The same for all spellings of a term."""
    return tuple(word if _is_acronym(word) else word.lower() for word in _words(term))


def is_within_words(text: str, term: str, language: str) -> bool:
    """Whether the stems of a term are there with a prefix or in a compound: отредактировать, Dateiname."""
    stems = [min(_forms(word.lower(), base_language(language)), key=len) for word in _words(term)]
    if len(term) < _SHORTEST_INNER_TERM or sum(map(len, stems)) < _SHORTEST_INNER_TERM - 1:
        return False
    words = " ".join(_words(text)).lower()
    pattern = r"\w{0,5} ?".join(re.escape(_unmarked(stem)) for stem in stems)
    return bool(re.search(pattern, _unmarked(words)))


def _unmarked(text: str) -> str:
    """Stemmers drop accents and umlauts."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.replace("ß", "ss")))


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
