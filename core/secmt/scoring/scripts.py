"""Which script a text is written in."""

import unicodedata
from collections import Counter
from functools import cache

_WRITTEN_WITH_HAN = {"HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC"}


@cache
def script_of(character: str) -> str:
    """The first word of a letter's Unicode name, such as `CYRILLIC`; empty for any other character."""
    if not character.isalpha():
        return ""
    name = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "").partition(" ")[0]
    return "CJK" if name in _WRITTEN_WITH_HAN else name


def lacks_script(text: str, reference: str) -> bool:
    """Against the reference, because a right translation may be mostly names and commands."""
    found, wanted = (Counter(filter(None, map(script_of, each))) for each in (text, reference))
    if not (found and wanted):
        return False
    script, letters = wanted.most_common(1)[0]
    return found[script] / found.total() < letters / wanted.total() / 2
