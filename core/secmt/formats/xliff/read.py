"""XLIFF 1.x and 2.x."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from secmt.formats.reading import NEEDS_REVIEW, NO_TRANSLATION, Reading, Unit
from secmt.formats.xml.inline import Codes
from secmt.formats.xml.parse import XML_LANG, XML_SPACE, Element, name_of, streamed

EXTENSIONS = (".xlf", ".xliff")
UNITS = ("trans-unit", "segment")

UNTRANSLATED_STATES = ("new", "needs-translation", "initial")
_UNCHECKED_ORIGINS = ("mt-suggestion", "leveraged-mt", "fuzzy-match")


class Sides(NamedTuple):
    source: Element
    target: Element | None

    def texts(self, codes: Codes) -> tuple[str, str]:
        source = _text(self.source, codes)
        return source, "" if self.target is None else _text(self.target, codes)


def sides(unit: Element) -> list[Sides]:
    """A unit's segments: itself, or in XLIFF 1.2 the sentences that a tool has marked in it."""
    source, target = unit.find("{*}source"), unit.find("{*}target")
    sources, targets = _sentences(unit.find("{*}seg-source")), _sentences(target)
    if sources and (targets or is_empty(target)):
        return [Sides(sentence, targets.get(key)) for key, sentence in sources.items()]
    return [] if source is None else [Sides(source, target)]


def is_empty(element: Element | None) -> bool:
    return element is None or not (len(element) or (element.text or "").strip())


def inherited(element: Element, *attributes: str) -> str | None:
    values = (each.get(name) for each in (element, *element.iterancestors()) for name in attributes)
    return next(filter(None, values), None)


def is_translatable(unit: Element) -> bool:
    return inherited(unit, "translate") != "no" and unit.get("restype") != "x-gettext-domain-header"


def declared_tags(unit: Element) -> tuple[str | None, str | None]:
    def tag(side: str, *attributes: str) -> str | None:
        element = unit.find(f"{{*}}{side}")
        return (None if element is None else element.get(XML_LANG)) or inherited(unit, *attributes)

    return tag("source", "source-language", "srcLang"), tag("target", "target-language", "trgLang")


def state_of(unit: Element) -> tuple[str, str]:
    """The state of a unit's translation, and where that came from."""
    holder = unit if name_of(unit) == "segment" else unit.find("{*}target")
    return ("", "") if holder is None else (holder.get("state", ""), holder.get("state-qualifier", ""))


def read_xliff(path: Path, reading: Reading) -> None:
    for unit in streamed(path, ("xliff",), UNITS, reading.encoding):
        for segment in sides(unit):
            source, target = segment.texts(Codes())
            if not is_translatable(unit):
                reading.dropped["not to be translated"] += 1
            elif not target.strip():
                reading.dropped[NO_TRANSLATION] += 1
            elif _needs_review(*state_of(unit)):
                reading.dropped[NEEDS_REVIEW] += 1
            else:
                languages = reading.sides(path, *declared_tags(unit))
                reading.add(Unit(dict(zip(languages, (source, target), strict=True)), path.name))


def _needs_review(state: str, origin: str) -> bool:
    if state in UNTRANSLATED_STATES or state.startswith("needs-"):
        return True
    return not state and origin in _UNCHECKED_ORIGINS


def _sentences(parent: Element | None) -> dict[str | None, Element]:
    marks: Iterator[Element] = iter(()) if parent is None else parent.iter("{*}mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def _text(element: Element, codes: Codes) -> str:
    text = codes.flatten(element)
    if "\n" in text and inherited(element, XML_SPACE) != "preserve":
        # An indented line is the file's layout, not the text's.
        lines = re.split(r"\n[ \t]+", text)
        return " ".join(line.rstrip(" \t\n") for line in lines)
    return text
