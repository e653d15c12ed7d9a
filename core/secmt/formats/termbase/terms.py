"""What a glossary's file holds, and the words in which tools give a term's status."""

import re

from msgspec import Struct

SIDES = ("source", "target")
"""Stand for the languages of a glossary that names none."""

_BANNED = re.compile(
    r"deprecated|superseded|forbidden|notrecommended|obsolete|banned|rejected|donotuse|prohibited"
)


class Forbidden(Struct, frozen=True):
    language: str
    term: str
    translating: dict[str, str]
    """The term, in other languages, that it must not translate. With none, it must never be used."""


class Terms(Struct):
    entries: list[dict[str, str]] = []
    forbidden: list[Forbidden] = []

    def add(self, texts: dict[str, str]) -> None:
        if len(entry := _tidy(texts)) > 1:
            self.entries.append(entry)

    def forbid(self, language: str, term: str, translating: dict[str, str]) -> None:
        others = {code: text for code, text in _tidy(translating).items() if code != language}
        if term.strip() and language:
            self.forbidden.append(Forbidden(language, " ".join(term.split()), others))


def is_banned(status: str) -> bool:
    return bool(_BANNED.search(re.sub(r"[\W_]", "", status.lower())))


def is_preferred(status: str) -> bool:
    return "preferred" in status.lower()


def _tidy(texts: dict[str, str]) -> dict[str, str]:
    return {code: " ".join(text.split()) for code, text in texts.items() if code and text.strip()}
