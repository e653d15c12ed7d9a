"""What a `<message>` says."""

import re

from secmt.formats.stand_ins import is_stand_in
from secmt.formats.xml.parse import Element
from secmt.units import Status

_BYTE = re.compile(r"x([0-9a-fA-F]{1,4})|(\d{1,4})")


def class_name(message: Element) -> str:
    """Qt calls it the context."""
    context = message.getparent()
    return (context is not None and context.findtext("name")) or ""


def source_of(message: Element) -> str:
    return _text(message.find("source"))


def key_of(message: Element) -> str:
    parts = (class_name(message), message.findtext("comment"), source_of(message))
    return message.get("id") or "|".join(part or "" for part in parts)


def targets_of(message: Element) -> list[str]:
    """One for each plural form."""
    translation = message.find("translation")
    if translation is None:
        return []
    return [_text(each) for each in translation.findall("numerusform") or [translation]]


def mark_of(message: Element) -> str:
    translation = message.find("translation")
    return "" if translation is None else translation.get("type", "")


def is_obsolete(message: Element) -> bool:
    return mark_of(message) in ("obsolete", "vanished")


def status_of(message: Element, source: str, target: str) -> Status:
    is_unfinished = mark_of(message) == "unfinished"
    if not target.strip() or (is_unfinished and is_stand_in(source, target)):
        return "missing"
    if not is_unfinished:
        return "approved"
    return "draft" if message.find("oldsource") is None else "stale"


def _text(element: Element | None) -> str:
    """Of the longest variant, with the control characters that are written as `<byte>`."""
    if element is None:
        return ""
    if (variant := element.find("lengthvariant")) is not None:
        return _text(variant)
    parts = [element.text or ""]
    for child in element:
        if child.tag == "byte" and (code := _BYTE.fullmatch(child.get("value", ""))):
            parts.append(chr(int(code[1], 16) if code[1] else int(code[2])))
        parts.append(child.tail or "")
    return "".join(parts)
