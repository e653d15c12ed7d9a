"""Whether a translation is in the language that was asked for."""

from collections.abc import Iterator
from functools import cache

import regex

from secmt.common.language_tags import base_language
from secmt.common.languages import language_name
from secmt.pipeline.checks.candidate import WORD, Candidate
from secmt.pipeline.checks.identify import other_language
from secmt.units import Fault

COPY = "copy of the source"
WRONG_SCRIPT = "wrong script"
WRONG_LANGUAGE = "wrong language"
MIXED_SCRIPTS = "mixed scripts"


_SCRIPTS = {"Hans": ["Hani"], "Hant": ["Hani"], "Jpan": ["Hani", "Hira", "Kana"], "Kore": ["Hang", "Hani"]}
_LOOK_ALIKES = regex.compile(r"\p{Latin}[\p{Cyrillic}\p{Greek}]|[\p{Cyrillic}\p{Greek}]\p{Latin}")
_USAGE_LINE = regex.compile(r"\[-|\[\[!|\] \[|\w \[?<\w|\.\.\.\]| \| |^\s*[a-z][\w -]* (?:--?\w|\[)")
_TWO_WORDS = regex.compile(r"(?<![\w-])\p{L}\p{Ll}+ \p{Ll}{2,}(?![\w-])")
_LABEL = regex.compile(r"\W*[_&]?\p{Lu}\p{Ll}{5,}\W*|\W*[_&]?\p{Lu}\p{Ll}+(?: \p{L}\p{Ll}+){1,4}\W*")
_THREE_WORDS = regex.compile(r"(?<![\w-])\p{L}+,? \p{Ll}+,? \p{L}\p{Ll}|\p{L}\p{Ll}+ \p{L}\p{Ll}+[.!?]\s*$")
_SIX_WORDS = regex.compile(r"(?<![^\s])\p{L}\p{Ll}*(?: \p{Ll}+){5,}\b")
_ONE_LANGUAGES_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Greek}\p{Thai}ー ]+")
"""The script says all that the identifier could."""
_ACCENTED_LATIN = regex.compile(r"\b(?=[a-z]*[à-ž])[a-zà-ž]{4,}\b")
_LATIN = regex.compile(r"\p{Latin}+")


def check_copy(candidate: Candidate) -> Iterator[Fault]:
    source, target = map(base_language, candidate.pair)
    words, new_words = candidate.words, candidate.new_words
    if source == target or len(new_words) == len(words) or _USAGE_LINE.search(candidate.text):
        return
    name = language_name(candidate.pair.target)
    if not new_words:
        if _needs_translating(candidate):
            yield Fault(COPY, f"it must be in {name}")
    elif candidate.source.strip() in candidate.text and _THREE_WORDS.search(candidate.source_prose):
        yield Fault(COPY, f"it must be only in {name}, without the source")
    elif copied := [run for run in _SIX_WORDS.findall(candidate.prose) if run in candidate.source]:
        yield Fault(COPY, f"“{copied[0]}” must be in {name}")
    elif 3 * len(new_words) <= len(words) and _is_reworded_source(candidate):
        yield Fault(COPY, f"most of it is not in {name}")


def check_language(candidate: Candidate) -> Iterator[Fault]:
    """Names and terms that are kept from the source say nothing about it, so only new words count."""
    if not (new_words := candidate.new_words):
        return
    target, new_text = candidate.pair.target, " ".join(new_words)
    own_letter, foreign_letters = _letters_of(target)
    if foreign := [each for each in foreign_letters.findall(new_text) if each not in candidate.source]:
        yield Fault(WRONG_SCRIPT, f"{' '.join(foreign[:3])} is not {language_name(target)}")
    elif not own_letter.search(candidate.prose):
        shortest = 2 if len(candidate.words) > 1 else 5
        has_ordinary_word = any(len(word) >= shortest and not word.isupper() for word in new_words)
        if has_ordinary_word and not _USAGE_LINE.search(candidate.source):
            yield Fault(WRONG_SCRIPT, f"it must be in {language_name(target)}")
    elif not own_letter.match("a") and (accented := _ACCENTED_LATIN.search(new_text)):
        yield Fault(WRONG_SCRIPT, f"{accented[0]} is not {language_name(target)}")
    elif _ONE_LANGUAGES_SCRIPT.fullmatch(new_text):
        return
    elif other := other_language(new_text, base_language(target)):
        yield Fault(WRONG_LANGUAGE, f"it seems to be {language_name(other)}, not {language_name(target)}")


def check_mixed_scripts(candidate: Candidate) -> Iterator[Fault]:
    """A Latin c in a Cyrillic word looks right, but no search finds it. A name may take a native ending."""
    if candidate.text.isascii() or not _LOOK_ALIKES.search(candidate.prose):
        return
    for word in candidate.words:
        if len(word) > 2 and _LOOK_ALIKES.search(word) and word not in candidate.source:
            stem = _LATIN.match(word)
            if not (stem and regex.search(rf"[%\\]{stem[0]}|\b(?=\w\w){stem[0]}s?\b", candidate.source)):
                yield Fault(MIXED_SCRIPTS, f"{word} has letters of two alphabets")


def _is_reworded_source(candidate: Candidate) -> bool:
    source, target = map(base_language, candidate.pair)
    if not _THREE_WORDS.search(candidate.prose) or not _letters_of(target)[0].search(
        "".join(candidate.words)
    ):
        return False
    return other_language(" ".join(candidate.words), target) == source


def _needs_translating(candidate: Candidate) -> bool:
    """A name, a command or a loan word may stay as it is, the more so in the target's own script."""
    uses = candidate.terms.uses(candidate.source, candidate.text) if candidate.terms else []
    if any(" ".join(candidate.words) in use.translations for use in uses):
        return False
    own_letter, foreign_letters = _letters_of(candidate.pair.target)
    if own_letter.search(candidate.prose):
        return bool(_THREE_WORDS.search(candidate.prose))
    if _LABEL.fullmatch(candidate.text):
        return True
    return any(pattern.search(candidate.prose) for pattern in (_TWO_WORDS, _THREE_WORDS, foreign_letters))


@cache
def _letters_of(language: str) -> tuple["regex.Pattern[str]", "regex.Pattern[str]"]:
    """A letter of the language's script, and letters that are neither that nor Latin nor symbols."""
    import langcodes

    script = langcodes.get(language).maximize().script or "Latn"
    own = "".join(rf"\p{{Script={each}}}" for each in _SCRIPTS.get(script, [script]))
    try:
        return regex.compile(f"[{own}]"), regex.compile(rf"(?V1)[\p{{L}}--[{own}\p{{Latin}}\p{{Common}}μΩ]]+")
    except regex.error:  # Unicode has no such script, so any letter will do.
        return WORD, regex.compile("(?!)")
