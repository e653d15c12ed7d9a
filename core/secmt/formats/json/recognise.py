"""Telling a message catalogue from the other JSON of a project, which translating would break."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from secmt.common.languages import language_code

Dialect = Literal["arb", "webextension", "i18next"]

_CATALOGUE_NAME = re.compile(r"_?locales?|i18n|l10n|langs?|languages|translations?|messages|strings")
_LANGUAGE_NAME = re.compile(r"[a-z]{2}(?:[-_][A-Za-z]{2,4})?")
_COMMAND_OR_NAME = re.compile(r"\A\S*(?:\w[/_.@:=]\w|[a-z][A-Z])\S*\Z| --?[a-z]| && |\A[./^~$@#]\S*\Z")
_SETTINGS = {"$schema", "manifest_version", "compilerOptions", "swagger", "openapi"}
_FEWEST_WORDED = 0.7


def dialect_of(path: Path, content: Any) -> Dialect | None:
    if not isinstance(content, dict):
        return None
    if path.suffix.lower() == ".arb" or "@@locale" in content:
        return "arb"
    entries = [entry for name, entry in content.items() if name != "$schema"]
    if entries and all(isinstance(each, dict) and isinstance(each.get("message"), str) for each in entries):
        # With a "title" beside each message, it would be i18next's.
        usual = sum(entry.keys() <= {"message", "description", "placeholders"} for entry in entries)
        if usual > len(entries) / 2:
            return "webextension"
    return "i18next"


def is_catalogue(path: Path, content: dict[str, Any]) -> bool:
    """For JSON that has no marks of its own: it holds wording, or its path says that it does."""
    if _SETTINGS & content.keys() or re.match(r"\d+\.\d", str(content.get("version"))):
        return False
    values = [value for value in _values(content) if value != ""]
    worded = sum(map(_is_wording, values))
    if is_named_as_catalogue(path):
        return sum(map(_has_no_syntax, values)) >= _FEWEST_WORDED * len(values)
    is_all_text = all(isinstance(value, str) for value in values) and not _has_records(content)
    return is_all_text and worded >= _FEWEST_WORDED * len(values) > 0


def is_named_as_catalogue(path: Path) -> bool:
    names = [*path.stem.split("."), *path.absolute().parent.parts[-2:]]
    languages = filter(_LANGUAGE_NAME.fullmatch, [*path.stem.split("."), path.absolute().parent.name])
    is_named = any(map(_CATALOGUE_NAME.fullmatch, names)) or any(map(language_code, languages))
    return is_named or path.suffix.lower() == ".arb"


def _has_no_syntax(value: Any) -> bool:
    return isinstance(value, str) and any(map(str.isalpha, value)) and not _COMMAND_OR_NAME.search(value)


def _is_wording(value: Any) -> bool:
    """A lone word in lower case is more often a setting."""
    return _has_no_syntax(value) and (" " in value or not (value.isascii() and value.islower()))


def _values(content: Any) -> Iterator[Any]:
    if isinstance(content, dict | list):
        for inner in content.values() if isinstance(content, dict) else content:
            yield from _values(inner)
    else:
        yield content


def _has_records(content: Any) -> bool:
    if isinstance(content, list):
        return not all(isinstance(each, str) for each in content)
    return isinstance(content, dict) and any(map(_has_records, content.values()))
