"""Finding out whether a metric ignores the letters of some script, as ROUGE does all but a to z."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import cycle, islice

import regex

from secmt.records.runs import Translation

_WORD = regex.compile(
    r"(?V1)[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\w--_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+"
)

ScoreOne = Callable[[str, str], dict[str, float]]
"""From an output and its reference to a metric's results."""


def words_of_any_script(text: str) -> list[str]:
    return list(_WORD.findall(text.lower()))


@cache
def _script_of(letter: str) -> str:
    """The first word of its Unicode name, such as `CYRILLIC`."""
    return unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "").partition(" ")[0]


def alphabets(rows: Iterable[Translation]) -> dict[str, str]:
    """The letters beyond a-z in the outputs and references, by script."""
    letters: dict[str, str] = defaultdict(str)
    for letter in sorted(set("".join(row.translation + row.reference for row in rows).lower())):
        if letter.isalpha() and not letter.isascii():
            letters[_script_of(letter)] += letter
    return letters


def blind_spots(score: ScoreOne, letters_by_script: dict[str, str]) -> dict[str, set[str]]:
    """By script, the results that notice lost or changed words in a-z, but not in that script."""
    control = _noticed(score, "bcdfghjklmnp")
    unnoticed = {script: control - _noticed(score, letters) for script, letters in letters_by_script.items()}
    return {script: {metric for metric, _ in missed} for script, missed in unnoticed.items() if missed}


def _noticed(score: ScoreOne, letters: str) -> set[tuple[str, str]]:
    start = "the key is not valid"
    reference, changed = (
        " ".join([start, *("".join(islice(cycle(letters), n, n + size)) for n in range(4))])
        for size in (4, 6)
    )
    perfect = score(reference, reference)
    return {
        (metric, change)
        for change, output in (("lost", start), ("changed", changed))
        for metric, value in score(output, reference).items()
        if value != perfect.get(metric)
    }
