"""The segments of an XLIFF 1.x or 2.x file, and what it says of each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from secmt.formats.xml.inline import Codes
from secmt.formats.xml.parse import XML_LANG, XML_SPACE, Element, name_of
from secmt.units import Status

UNITS = ("trans-unit", "segment")

_UNTRANSLATED_STATES = ("new", "needs-translation", "initial")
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


def declared_tags(unit: Element) -> tuple[str | None, str | None]:
    def tag(side: str, *attributes: str) -> str | None:
        element = unit.find(f"{{*}}{side}")
        return (None if element is None else element.get(XML_LANG)) or inherited(unit, *attributes)

    return tag("source", "source-language", "srcLang"), tag("target", "target-language", "trgLang")


def status_of(unit: Element, source: str, target: str) -> Status:
    if inherited(unit, "translate") == "no" or unit.get("restype") == "x-gettext-domain-header":
        return "locked"
    holder = unit if name_of(unit) == "segment" else unit.find("{*}target")
    if holder is None or not target.strip():
        return "missing"
    state, origin = holder.get("state", ""), holder.get("state-qualifier", "")
    if state in _UNTRANSLATED_STATES:
        # Many tools export an untranslated unit with its source copied into its target.
        return "missing" if target == source else "draft"
    is_unchecked = state.startswith("needs-") or (not state and origin in _UNCHECKED_ORIGINS)
    return "draft" if is_unchecked else "approved"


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
