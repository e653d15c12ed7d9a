"""The YAML or TOML at the top of a page. Only the values that readers see are translated."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import yaml

from secmt.formats.monolingual.inline import InlineText
from secmt.formats.monolingual.passage import Passage, joined
from secmt.formats.monolingual.pieces import Piece

_FRONT_MATTER = re.compile(
    r"\s*?^(?:---[ \t]*\r?\n(?P<yaml>(?:\s*#.*\n)*+\s*[^\s:][^\n:]*:(?s:.*?))^(?:---|\.\.\.)"
    r"|\+\+\+[ \t]*\r?\n(?P<toml>(?s:.*?))^\+\+\+)[ \t]*\r?$",
    re.MULTILINE,
)
_WORDED = re.compile(
    r"(?:sub|link|nav|short|menu|page|seo|meta)?[_-]?(?:title|description)"
    r"|summary|excerpt|abstract|tagline|lead|intro|sidebar_label",
    re.IGNORECASE,
)
_TOML_ENTRY = re.compile(
    r"""^[ \t]*(?:(?P<table>\[)|(?P<key>[\w-]+)[ \t]*=[ \t]*"""
    r'''(?P<value>""".*?"""|\'\'\'.*?\'\'\'|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'))''',
    re.MULTILINE | re.DOTALL,
)
_SAFE_WITHOUT_QUOTES = re.compile(r"[^\W\d_](?:[^:#\s]| (?!\Z))*")
_YAML_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff]")


class FrontMatter(NamedTuple):
    end: int
    passages: list[Passage]
    is_toml: bool = False


def read_front_matter(text: str, is_unicode: bool) -> FrontMatter:
    found = _FRONT_MATTER.match(text)
    if not found:
        return FrontMatter(0, [])
    language = "toml" if found["yaml"] is None else "yaml"
    read = _toml_values if language == "toml" else _yaml_values
    try:
        values = list(read(found[language]))
    except (yaml.YAMLError, tomllib.TOMLDecodeError):
        values = []  # Its generator will say what is wrong with it.
    offset = found.start(language)
    passages = [
        Passage(
            offset + start,
            offset + end,
            InlineText.plain(value),
            partial(_written, text[offset + start], is_unicode),
            f"front-matter/{key}",
        )
        for key, value, start, end in values
        if _WORDED.fullmatch(key)
    ]
    return FrontMatter(found.end(), passages, language == "toml")


def _yaml_values(text: str) -> Iterator[tuple[str, str, int, int]]:
    depth, nodes, key = 0, 0, ""
    for event in yaml.parse(text, yaml.SafeLoader):
        if depth == 1 and isinstance(event, yaml.NodeEvent):
            nodes += 1
            if nodes % 2:
                key = getattr(event, "value", "")
            elif isinstance(event, yaml.ScalarEvent) and event.value and not (event.anchor or event.tag):
                start, end = event.start_mark.index, event.end_mark.index
                if event.style or event.value.lower() not in _YAML_WORDS:
                    yield key, event.value, start, start + len(text[start:end].rstrip())
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)


def _toml_values(text: str) -> Iterator[tuple[str, str, int, int]]:
    values = tomllib.loads(text)
    for entry in _TOML_ENTRY.finditer(text):
        if entry["table"]:
            break
        if isinstance(value := values.get(entry["key"]), str):
            yield entry["key"], value, *entry.span("value")


def _written(first_character: str, is_unicode: bool, pieces: Sequence[Piece]) -> str:
    """Both languages read a JSON string."""
    value = joined(pieces)
    is_safe = _SAFE_WITHOUT_QUOTES.fullmatch(value) and value.lower() not in _YAML_WORDS
    needs_escapes = not is_unicode or bool(_NOT_IN_YAML.search(value))
    if is_safe and first_character not in "\"'" and not needs_escapes:
        return value
    return json.dumps(value, ensure_ascii=needs_escapes)
