"""Telling a message catalogue from the other JSON of a project, which translating would break."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from secmt.formats.monolingual.wording import is_mostly_wording, is_named_as_catalogue

Dialect = Literal["arb", "webextension", "i18next"]

_SETTINGS = {"$schema", "manifest_version", "compilerOptions", "swagger", "openapi"}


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
    values = list(_values(content))
    is_all_text = any(values) and all(isinstance(each, str) for each in values) and not _has_records(content)
    return (is_all_text or is_named_as_catalogue(path)) and is_mostly_wording(path, values)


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
