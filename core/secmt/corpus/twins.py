"""Which monolingual files translate which: `strings_de.properties`, `values-de/`, `docs/de/guide.md`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from secmt.common.language_tags import base_language, candidates, declared_language, named_language
from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.formats import DOCUMENTS
from secmt.formats.reading import Reading

# Parts of a name: `de`, `pt_BR`, Android's `pt-rBR` and `b+sr+Latn`, `zh-Hans-CN`, `German`.
_REGIONAL = r"(?:b\+)?[a-z]{2,3}(?:[-_+](?:r?[A-Za-z]{2}|[A-Za-z]{4}|\d{3})){1,2}"
_PLACES = [
    re.compile(place.format(tag))
    for tag in (_REGIONAL, r"[^\W\d_]+")
    for place in (r"^(?P<tag>{})$", r"[-_.](?P<tag>{})$", r"^(?P<tag>{})[-_.]")
]

Family = dict[str, Path]
"""Files that translate one another, by language. A file whose name gives no language is under ""."""


class Twin(NamedTuple):
    source: Path
    translation: Path
    pair: Pair


class FoundFile(NamedTuple):
    path: Path
    root: Path
    """The file or folder that the user named."""


def find_twins(files: Sequence[FoundFile], reading: Reading) -> list[Twin]:
    """The source is the file in the first of `reading.languages`, or in English, or the one with no tag."""
    twins = []
    for family in _families(files, reading):
        language = _source_language(family, reading)
        source = family.get(language) or family[""]
        twins += [
            Twin(source, path, Pair(language, code))
            for code, path in family.items()
            if code not in ("", language)
        ]
    return twins


def _families(files: Sequence[FoundFile], reading: Reading) -> list[Family]:
    """Twins have one path but for a language in it: the whole path, or else that below the folder given."""
    families: list[Family] = []
    for below_root in (False, True):
        taken = {path for family in families for path in family.values()}
        by_rest: dict[tuple[str, ...], list[tuple[str, Path]]] = defaultdict(list)
        for file in files:
            if file.path not in taken:
                for language, rest in _readings(file, below_root, reading):
                    by_rest[rest].append((language, file.path))
        # `it` in `try-it.md` is no language, so the reading that explains the most files goes first.
        for members in sorted(by_rest.values(), key=len, reverse=True):
            members = [(language, path) for language, path in members if path not in taken]
            family = dict(members)
            if len(set(family.values())) == len(members) > 1:
                families.append(family)
                taken.update(family.values())
    return families or _in_given_order(files, reading)


def _readings(file: FoundFile, below_root: bool, reading: Reading) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each language that the path may be naming, with the rest of the path."""
    path, root = file.path.absolute(), file.root.absolute()
    kept = len(path.parts) - min(len(root.parts), len(path.parts) - 1) if below_root else len(path.parts)
    parts = (*path.parent.parts, path.stem)[-kept:]
    given = reading.mapped(file.path, file.path.name, file.root)
    above = [code for part in reversed(path.parts[:-kept][-2:]) for code, rest in _tags(part) if not rest]
    extension = path.suffix.lower()
    yield given or next(iter(above), ""), (*parts, extension)
    if extension not in DOCUMENTS and (language := named_language(extension[1:])):  # `guide.ru`
        yield given or language, (*parts, "")
    for place, part in enumerate(parts):
        for language, rest in _tags(part):
            yield given or language, (*filter(None, (*parts[:place], rest, *parts[place + 1 :])), extension)


@cache
def _tags(name: str) -> list[tuple[str, str]]:
    """The languages in a file's or folder's name, each with what is left of the name."""
    found: dict[str, str] = {}
    for place in _PLACES:
        if match := place.search(name):
            tag = re.sub(r"-r(?=[A-Z]{2}$)", "-", match["tag"].removeprefix("b+").replace("+", "-"))
            if (tag.isalpha() or declared_language(tag)) and (language := named_language(tag)):
                found.setdefault(name[: match.start()] + name[match.end() :], language)
    return [(language, rest) for rest, language in found.items()]


def _in_given_order(files: Sequence[FoundFile], reading: Reading) -> list[Family]:
    """With no language in any name, `--languages` lists those of the files or folders given."""
    roots = list(dict.fromkeys(file.root for file in files))
    languages = [reading.mapped(root, root.name) or "" for root in roots]
    if not all(languages):
        languages = reading.languages
    if len(roots) != len(languages):
        return []
    families: dict[tuple[Path, str], Family] = defaultdict(dict)
    for path, root in files:
        families[path.relative_to(root), path.suffix.lower()][languages[roots.index(root)]] = path
    return [family for family in families.values() if len(family) > 1]


def _source_language(family: Family, reading: Reading) -> str:
    named = [code for code in family if code]
    asked = reading.mapped("source") or next(iter(reading.languages), "")
    found = candidates(asked or "en", named)
    if "" in family and (reading.mapped("source") or not found):
        return asked or "en"
    # Beside a file with no tag, `en_GB` is one more translation.
    if "" in family and base_language(found[0]) != found[0] and found[0] != asked:
        return asked or "en"
    if found or (found := candidates("en", named)):
        return found[0]
    raise InputError(
        f"The names of {', '.join(map(str, family.values()))} do not say which is the source.",
        f"Give --map source=LANGUAGE, as in --map source={named[0]}.",
    )
