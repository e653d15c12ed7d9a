"""Telling wording from settings, which programs keep in the same kinds of file."""

import re
from collections.abc import Sequence
from pathlib import Path

from secmt.common.languages import language_code

_CATALOGUE_NAME = re.compile(
    r"_?locales?|i18n|l10n|lang|translations?|(?:\w*messages|strings|\w*bundle)(?:_\w+)?",
    re.IGNORECASE,
)
_LANGUAGE_NAME = re.compile(r"(?:\w+_)??([a-z]{2}(?:[-_][A-Za-z]{2,4})?)")
_COMMAND_OR_NAME = re.compile(r"\A\S*(?:\w[/_.@:=]\w|[a-z][A-Z])\S*\Z| --?[a-z]| && |\A[./^~$@#]\S*\Z")
_IDENTIFIER = re.compile(
    r"true|false|[A-Z]+(?:-[A-Z]+)*+-\d[\d-]*|[A-Za-z0-9]++(?:_[A-Za-z0-9]++)++|[\w-]{2,}+(?:\.[\w-]{2,}+){2,}+"
    r"|/[\w.-]+/[\w./-]*|[\w./-]+\.(?:css|gif|html|jpg|json|md|png|svg|txt|xml|ya?ml)",
    re.ASCII,
)
_LEAST_SHARE = 0.7


def is_identifier(text: str) -> bool:
    """Such as `CVE-2024-3094`, `max_size` or `/css/main.css`."""
    return " " not in text and bool(_IDENTIFIER.fullmatch(text))


def is_named_as_catalogue(path: Path) -> bool:
    """By a language, or by a word such as `locales`."""
    folders, stems = path.absolute().parent.parts, path.stem.split(".")
    tags = (found[1] for name in (*stems, folders[-1]) if (found := _LANGUAGE_NAME.fullmatch(name)))
    return any(map(_CATALOGUE_NAME.fullmatch, (*stems, *folders[-2:]))) or any(map(language_code, tags))


def is_mostly_wording(path: Path, values: Sequence[object]) -> bool:
    """A lone word in lower case is taken for a setting, unless the path says otherwise."""
    texts = [value for value in values if isinstance(value, str) and _has_no_syntax(value)]
    given = sum(value not in ("", None) for value in values)
    if is_named_as_catalogue(path):
        return len(texts) >= given / 2
    return (
        sum(" " in text or not (text.isascii() and text.islower()) for text in texts) >= _LEAST_SHARE * given
    )


def _has_no_syntax(text: str) -> bool:
    return any(map(str.isalpha, text)) and not _COMMAND_OR_NAME.search(text)
