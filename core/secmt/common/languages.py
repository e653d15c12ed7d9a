"""Language codes and directions.

A code is BCP 47 with underscores (`en`, `pt_BR`, `zh_Hant`), so that a dash always separates a pair.
"""

from functools import cache
from typing import NamedTuple, Self

from secmt.errors import InputError

_THESIS_LANGUAGES = {"en": "English", "ru": "Russian", "es": "Spanish"}


class Pair(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"

    @classmethod
    def parse(cls, text: str) -> Self:
        codes = [language_code(part) for part in text.split("-")]
        if len(codes) != 2 or codes[0] is None or codes[1] is None or codes[0] == codes[1]:
            raise InputError(
                f"{text!r} is not a direction.", "Write two language codes, as in en-ru or en-pt_BR."
            )
        return cls(codes[0], codes[1])


@cache
def language_code(tag: str) -> str | None:
    """The standard spelling of a tag such as `EN`, `en-us` or `eng`; None if it names no language."""
    if tag in _THESIS_LANGUAGES:  # spares the usual run the loading of the language tables
        return tag
    import langcodes

    if not tag.isascii() or not langcodes.tag_is_valid(tag) or langcodes.get(tag).language is None:
        return None
    return langcodes.standardize_tag(tag).replace("-", "_")


@cache
def language_name(code: str) -> str:
    """The name in English, as prompts use it."""
    if code in _THESIS_LANGUAGES:
        return _THESIS_LANGUAGES[code]
    import langcodes

    return langcodes.get(code).display_name("en")


def language_fields(pair: Pair) -> dict[str, str]:
    """What a prompt's template may say of its languages."""
    fields = {}
    for side, code in zip(("source", "target"), pair, strict=True):
        fields[f"{side}_language"] = language_name(code)
        fields[f"{side}_base_language"] = language_name(code.partition("_")[0])
        fields[f"{side}_tag"] = code.replace("_", "-")
    return fields
