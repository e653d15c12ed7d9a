"""What the editors of PO and XLIFF share. Both change a file's text in place, so that a diff is small."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from secmt.common.language_tags import agree, declared_language, named_language
from secmt.common.languages import Pair
from secmt.formats.document import OtherLanguagesError


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def edited(text: str, edits: Iterable[Edit]) -> str:
    parts, done = [], 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*parts, text[done:]])


def line_end(text: str) -> str:
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"


def language_of(tag: str | None) -> str | None:
    """None for a template's stand-in, such as `LANGUAGE` or `xx`."""
    return declared_language(tag) or named_language(tag or "")


def check_pair(path: Path, source_tag: str | None, target_tag: str | None, pair: Pair) -> None:
    source, target = language_of(source_tag) or pair.source, language_of(target_tag) or pair.target
    if not (agree(source, pair.source) and agree(target, pair.target)):
        if source == target:  # It names one side only, and the direction is the wrong way round.
            source, target = pair.target, pair.source
        raise OtherLanguagesError(
            f"{path} says that it goes from {source} to {target}, but the direction is {pair}.",
            f"Give --pair {source}-{target}, or correct the file's languages.",
        )
