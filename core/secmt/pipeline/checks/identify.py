"""Telling a text's language, with py3langid, which is loaded when it is first needed."""

import math
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from secmt.common.language_tags import base_language

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

LONGEST_SAMPLE = 300
FEWEST_LETTERS = 15
"""Of a text whose language can be told."""
SURE_MARGIN = 12
"""By how much another language's log probability must exceed the target's."""

# The identifier confuses the languages within each group, or knows them by another code.
_CLOSE_LANGUAGES = (
    {"tl", "fil"},
    {"no", "nb", "nn", "da"},
    {"bs", "hr", "sr", "cnr"},
    {"id", "ms"},
    {"hi", "mr", "ne", "bho", "mai"},
    {"zh", "yue", "wuu"},
    {"ar", "ary", "arz"},
)


def likeliest_language(text: str, among: Sequence[str]) -> tuple[str, float]:
    """One of these codes, and its probability. That is 0 if the identifier knows none of them."""
    ranking = dict(_identifier().rank(text[:LONGEST_SAMPLE]))
    scores = {}
    for code in among:
        language = base_language(code)
        known = [ranking[each] for each in _with_close_ones(language) if each in ranking]
        if known:
            scores[code] = ranking.get(language, max(known))
    if not scores:
        return among[0], 0.0
    best = max(scores, key=scores.__getitem__)
    # As py3langid does: raw scores grow with the text, and would make every answer look certain.
    temperature = math.sqrt(len(text[:LONGEST_SAMPLE].encode(errors="replace")) or 1)
    return best, 1 / sum(math.exp((score - scores[best]) / temperature) for score in scores.values())


def other_language(text: str, target: str) -> str:
    """The language that the text is surely in, if that is not the target's."""
    if len(text) < FEWEST_LETTERS or text.istitle():  # Names are no evidence.
        return ""
    accepted = _with_close_ones(target)
    identifier = _identifier()
    best, best_score = identifier.classify(text[:LONGEST_SAMPLE])
    if best in accepted or best == "zxx":  # no language at all
        return ""
    scores = [score for language, score in identifier.rank(text[:LONGEST_SAMPLE]) if language in accepted]
    return str(best) if scores and best_score - scores[0] > SURE_MARGIN else ""


def _with_close_ones(language: str) -> set[str]:
    return next((group for group in _CLOSE_LANGUAGES if language in group), {language})


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
