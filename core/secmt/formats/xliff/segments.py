"""The segments of an XLIFF file, and what it says of each.

A holder is a `trans-unit` of XLIFF 1 or a `unit` of XLIFF 2.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from secmt.formats.document import LanguageTags
from secmt.formats.xliff.states import MEMOQ, read_date, read_status
from secmt.formats.xml.inline import Code, Codes, closer_of, is_protected
from secmt.formats.xml.parse import XML_LANG, XML_SPACE, Element, attributes_of, line_of, name_of
from secmt.units import Unit

HOLDERS = ("trans-unit", "unit")

_SIZE_RESTRICTION = "{urn:oasis:names:tc:xliff:sizerestriction:2.0}sizeRestriction"
_NOT_FOR_TRANSLATORS = {"secmt", "location", "file-source", "x-sourcefile"}
_NO_COMMENT = "No comment provided by engineer."  # Xcode
_IN_ORDER = "Keep the tags in their order."


class Segment(Struct, frozen=True, gc=False):
    unit: Unit
    tags: LanguageTags
    holder: Element
    parent: Element
    """Of its `<source>` and `<target>`: the holder, or XLIFF 2's `<segment>`."""
    children: Mapping[str, Element]
    """The parent's first of each name."""
    source: Element
    """The `<source>`, or the `<mrk>` of one sentence."""
    target: Element | None
    codes: dict[str, Code]


def read_segments(holders: Iterable[Element]) -> Iterator[Segment]:
    parent, inherited = None, dict[str, str]()
    for holder in holders:
        if holder.getparent() is not parent:
            parent, inherited = holder.getparent(), {}
            for ancestor in reversed(list(holder.iterancestors())):
                inherited.update(attributes_of(ancestor))
                if name_of(ancestor) == "file":
                    inherited["file"] = ancestor.get("original") or ancestor.get("id") or ""
        yield from _segments(holder, inherited | attributes_of(holder))


def is_empty(element: Element | None) -> bool:
    return element is None or not (len(element) or (element.text or "").strip())


def sentences(parent: Element | None) -> dict[str, Element]:
    """Those that a tool has marked in XLIFF 1.2, by their ids."""
    marks: Iterator[Element] = iter(()) if parent is None else parent.iter("{*}mrk")
    return {mark.get("mid", ""): mark for mark in marks if mark.get("mtype") == "seg"}


def _segments(holder: Element, attributes: Mapping[str, str]) -> Iterator[Segment]:
    children = _children(holder)
    context, notes = _context_and_notes(holder) if children.keys() - {"source", "target"} else ("", ())
    key = f"{attributes.get('file', '')}#{holder.get('id') or holder.get('resname') or ''}"
    is_second_version = name_of(holder) == "unit"
    parents = holder.findall("{*}segment") if is_second_version else [holder]
    # Which words such a span covers depends on the other segments.
    is_locked = attributes.get("translate") == "no" or (
        is_second_version
        and any(is_protected(mark) and closer_of(mark) is None for mark in holder.iter("{*}sm"))
    )
    for number, parent in enumerate(parents, 1):
        sides = _children(parent) if is_second_version else children
        if "source" not in sides:
            continue
        tags = _tags(sides, attributes)
        preserves_space = attributes.get(XML_SPACE) == "preserve"
        for sentence, source, target in _sides(sides):
            codes = Codes()
            source_text = _text(source, codes, parent, preserves_space)
            by_token = codes.by_token
            target_text = "" if target is None else _text(target, codes, parent, preserves_space)
            is_ordered = any(code.element.get("canReorder") == "no" for code in by_token.values())
            unit = Unit(
                source_text,
                target_text,
                "locked" if is_locked else read_status(parent, sides, sentence, source_text, target_text),
                key=f"{key}/{sentence or number}" if sentence or number > 1 else key,
                line=line_of(source),
                context=context,
                notes=(*notes, _IN_ORDER) if is_ordered else notes,
                max_length=_max_length(attributes),
                changed=read_date(holder, sides, sentence) or attributes.get("date", ""),
            )
            yield Segment(unit, tags, holder, parent, sides, source, target, by_token)


def _children(parent: Element) -> dict[str, Element]:
    return {name_of(child): child for child in reversed(parent)}


def _sides(children: Mapping[str, Element]) -> list[tuple[str, Element, Element | None]]:
    """The whole source and target, or each marked sentence with its id."""
    target = children.get("target")
    if sources := sentences(children.get("seg-source")):
        targets = sentences(target)
        if targets or is_empty(target):
            return [(name, sentence, targets.get(name)) for name, sentence in sources.items()]
    return [("", children["source"], target)]


def _tags(sides: Mapping[str, Element], attributes: Mapping[str, str]) -> LanguageTags:
    source = sides["source"].get(XML_LANG) or attributes.get("source-language") or attributes.get("srcLang")
    target = sides["target"].get(XML_LANG) if "target" in sides else None
    return source, target or attributes.get("target-language") or attributes.get("trgLang")


def _text(element: Element, codes: Codes, parent: Element, preserves_space: bool) -> str:
    """Lines that an XML editor wrapped are joined. They are indented at least as deeply as their element."""
    text = codes.flatten(element)
    if "\n" not in (core := text.strip()) or preserves_space or element.get(XML_SPACE) == "preserve":
        return text
    indent = (parent.text or "").rpartition("\n")[2]
    lines = core.split("\n")
    if not indent or not all(line.startswith(indent) for line in lines[1:]):
        return text
    return text.replace(core, " ".join(filter(None, (line.strip(" \t") for line in lines))))


def _context_and_notes(holder: Element) -> tuple[str, tuple[str, ...]]:
    context, notes = "", []
    for child in holder.iterchildren("{*}note", "{*}notes", "{*}context-group"):
        for element in child.iter("{*}note", "{*}context"):
            kind = element.get("context-type") or element.get("category") or element.get("from") or ""
            text = " ".join((element.text or "").split())
            if kind in ("meaning", "x-gettext-msgctxt"):
                context = text
            elif (name_of(element) == "note" and kind not in _NOT_FOR_TRANSLATORS) or kind.endswith("-note"):
                notes.append(text)
    return context, tuple(note for note in dict.fromkeys(notes) if note and note != _NO_COMMENT)


def _max_length(attributes: Mapping[str, str]) -> int | None:
    # The usual unit of `maxwidth` is the pixel.
    width = attributes.get("maxwidth") if attributes.get("size-unit") in ("char", "glyph") else None
    limit = width or attributes.get(_SIZE_RESTRICTION) or attributes.get(f"{MEMOQ}maxlengthchars")
    found = limit and re.fullmatch(r"(?:\d+,)?([1-9]\d{0,8})", limit)
    return int(found[1]) if found else None
