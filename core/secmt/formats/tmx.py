"""TMX, streamed."""

import json
import re
from contextlib import suppress
from pathlib import Path

from secmt.common.language_tags import agree
from secmt.formats.reading import Entry, Reading
from secmt.formats.reading_characters import FORBIDDEN
from secmt.formats.reading_trust import is_machine, named_status, utc_date
from secmt.formats.xml.inline import Codes
from secmt.formats.xml.parse import XML_LANG, Element, name_of, streamed
from secmt.units import Status

OWN = "x-secmt-"
"""Starts the type of each property that an export writes."""

_STATUS_PROPERTY = re.compile("(status|state|confirmationlevel)$")
_ORIGIN_PROPERTY = re.compile("(origin|translationorigin)$")


def read_tmx(path: Path, reading: Reading) -> None:
    source = ""
    for element in streamed(path, ("tmx",), ("header", "tu"), reading.encoding):
        if name_of(element) == "header":
            tag = element.get("srclang") or "*all*"
            source = "" if tag.lower() == "*all*" else reading.tag_language(tag, path)
            properties = _properties(element)
            reading.near_duplicates_kept |= properties.get(f"{OWN}near-duplicates") == "kept"
            reading.exported_languages += properties.get(f"{OWN}languages", "").split()
        else:
            _read_unit(element, source, path, reading)


def _read_unit(unit: Element, source: str, path: Path, reading: Reading) -> None:
    variants = [
        (reading.tag_language(variant.get(XML_LANG) or variant.get("lang") or "", path), variant, segment)
        for variant in unit.iterchildren("{*}tuv")
        for segment in variant.iterchildren("{*}seg")
    ]
    if (tag := unit.get("srclang")) and tag.lower() != "*all*":
        source = reading.tag_language(tag, path)
    if variants and variants[0][0] != source:
        variants.sort(key=lambda item: (item[0] != source, not agree(item[0], source)))
    shared = _properties(unit) if len(unit) > len(variants) else {}
    entry, codes = _entry(unit, shared, path.name), Codes()
    statuses: dict[str, Status | None] = {}
    for language, variant, segment in variants:
        if language and language in entry.texts:
            reading.dropped["second translation in one unit"] += 1
            continue
        own = _properties(variant) if len(variant) > 1 else {}
        is_target = bool(entry.texts)
        entry.texts[language] = _exact_text(codes.flatten(segment), own)
        if is_target and (shared or own or unit.attrib or len(variant.attrib) > 1):
            statuses[language] = _status(shared | own, _latest("id", variant, unit))
            if date := _latest("date", variant, unit):
                entry.changed[language] = utc_date(date)
        elif entry.id and (date := variant.get("changedate", "")):  # a correction in the other direction
            entry.changed[language] = utc_date(date)
    reading.add(entry, statuses)


def _entry(unit: Element, properties: dict[str, str], origin: str) -> Entry:
    entry = Entry({}, origin)
    if re.fullmatch("[1-9][0-9]{0,8}", uses := unit.get("usagecount", "")):
        entry.uses = int(uses)
    if properties:
        own = {name.removeprefix(OWN): text for name, text in properties.items() if name.startswith(OWN)}
        entry.id, entry.licence = own.get("id", ""), own.get("licence", "")
        entry.origin = own.get("file", "" if entry.id else origin)
        entry.context = _exact_text(own.get("context") or properties.get("x-msgctxt", ""), properties)
        split = own.get("split")
        entry.split = "test" if split == "test" else "lookup" if split == "lookup" else "train"
        entry.correction = "correction" in own
    return entry


def _properties(element: Element) -> dict[str, str]:
    return {each.get("type", "").lower(): each.text or "" for each in element.iterchildren("{*}prop")}


def _latest(kind: str, variant: Element, unit: Element) -> str:
    """The `id` of whoever wrote a translation last, or the `date` when they did."""
    change, creation = f"change{kind}", f"creation{kind}"
    return variant.get(change) or unit.get(change) or variant.get(creation) or unit.get(creation) or ""


def _status(properties: dict[str, str], author: str) -> Status | None:
    """A person who has confirmed a machine's text has made it theirs."""
    stated = {named_status(text) for name, text in properties.items() if _STATUS_PROPERTY.search(name)}
    if unfinished := [status for status in stated if status and status != "approved"]:
        return max(unfinished)
    origins = {named_status(text) for name, text in properties.items() if _ORIGIN_PROPERTY.search(name)}
    return "machine" if is_machine(author) or ("machine" in origins and "approved" not in stated) else None


def visible(text: str) -> str:
    """As near to the text as XML can hold."""
    return FORBIDDEN.sub("\ufffd", text)


def _exact_text(text: str, properties: dict[str, str]) -> str:
    """An export keeps a text that XML cannot hold in a property. That is void once the text is edited."""
    if escaped := properties.get(f"{OWN}exact"):
        with suppress(ValueError, RecursionError):
            if isinstance(exact := json.loads(escaped), str) and visible(exact) == text:
                return exact.encode().decode()  # which refuses half of a surrogate pair
    return text
