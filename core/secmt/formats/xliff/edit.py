"""Changing targets in an XLIFF file's text, and nothing around them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from xml.sax.saxutils import escape

from secmt.formats.editing import Edit, edited, language_of
from secmt.formats.reading_characters import FORBIDDEN
from secmt.formats.xliff import states
from secmt.formats.xliff.segments import Segment, is_empty, sentences
from secmt.formats.xml.inline import TOKEN, Code
from secmt.formats.xml.parse import XML_LANG, XML_SPACE, Element, name_of
from secmt.formats.xml.spans import Markup, around, declarations, with_attributes
from secmt.units import Draft

Offers = Sequence[tuple[Segment, Draft | None]]
"""Each segment of a holder, and its draft."""


def fill(markup: Markup, offers: Offers, language: str) -> Iterator[Edit]:
    holder = offers[0][0].holder
    if name_of(holder) == "unit":
        yield from _notes_of_unit(markup, holder, _reasons(offers))
        for segment, draft in offers:
            if draft:
                yield markup.with_attributes(segment.parent, _segment_marks(draft))
            if draft and draft.is_usable:
                yield _target(markup, [(segment, draft)], {}, language)
    elif "seg-defs" in offers[0][0].children or holder.get(f"{states.MEMOQ}status"):
        yield from _fill_for_tool(markup, offers, language)
    else:
        yield from _fill_trans_unit(markup, offers, language)


def _fill_trans_unit(markup: Markup, offers: Offers, language: str) -> Iterator[Edit]:
    """Its sentences share one state."""
    holder, children = offers[0][0].holder, offers[0][0].children
    drafts, prefix = [draft for _, draft in offers if draft], _prefix(holder)
    added = [f'<{prefix}note from="secmt">{reason}</{prefix}note>' for reason in _reasons(offers)]
    if "note" in children:
        notes = holder.iterchildren("{*}note")
        yield from (markup.removed(note) for note in notes if note.get("from") == "secmt")
    if any(draft.is_usable for draft in drafts):
        outcome = states.shared_outcome(drafts, len(offers))
        yield _target(markup, offers, states.TARGET_MARKS[outcome], language)
        if holder.get("approved"):
            is_final = outcome in ("approved", "memory")
            yield markup.with_attributes(holder, {"approved": "yes" if is_final else "no"})
        if "target" in children and any(draft and each.unit.status == "stale" for each, draft in offers):
            earlier = "".join(map(markup.whole, holder.iterchildren("{*}seg-source", "{*}target")))
            added.append(around(f'<{prefix}alt-trans alttranstype="previous-version">', earlier))
    if added:
        at, indent = (
            markup.spans[children.get("target", _last_source(children))].end,
            markup.indent(holder[0]),
        )
        yield Edit(at, at, "".join(indent + element for element in added))


def _fill_for_tool(markup: Markup, offers: Offers, language: str) -> Iterator[Edit]:
    """Trados and memoQ have statuses of their own."""
    holder = offers[0][0].holder
    usable = [(segment, draft) for segment, draft in offers if draft and draft.is_usable]
    if not usable:
        return
    yield _target(markup, offers, {}, language)
    if "seg-defs" not in offers[0][0].children:
        prefix = next(name for name, uri in holder.nsmap.items() if name and f"{{{uri}}}" == states.MEMOQ)
        marks = states.MEMOQ_MARKS[states.outcome_of(usable[0][1])]
        yield markup.with_attributes(holder, {f"{prefix}:{name}": value for name, value in marks.items()})
        return
    for segment, draft in usable:
        definition = states.trados_definition(segment.children, segment.source.get("mid", ""))
        if definition is not None:
            yield markup.with_attributes(definition, states.TRADOS_MARKS[states.outcome_of(draft)])


def _segment_marks(draft: Draft) -> states.Attributes:
    marks = states.SEGMENT_MARKS[states.outcome_of(draft)]
    if not draft.faults:
        return marks
    return marks | {"subState": "secmt:review-" + re.sub(r"\W+", "-", draft.faults[0].kind.lower())}


def _reasons(offers: Offers) -> list[str]:
    """A draft that cannot go in the target is kept with its reason."""
    reasons = [
        f"REVIEW: {draft.review}" + (f". Draft: {draft.text}" if draft.text and not draft.is_usable else "")
        for _, draft in offers
        if draft and draft.faults
    ]
    return [_escaped(reason) for reason in dict.fromkeys(reasons)]


def _notes_of_unit(markup: Markup, unit: Element, reasons: list[str]) -> Iterator[Edit]:
    prefix, notes = _prefix(unit), unit.find("{*}notes")
    added = "".join(f'<{prefix}note category="secmt">{reason}</{prefix}note>' for reason in reasons)
    if notes is None:
        first = next(unit.iterchildren("{*}originalData", "{*}segment", "{*}ignorable"))
        at = markup.spans[first].start
        yield Edit(at, at, added and around(f"<{prefix}notes>", added) + markup.indent(first))
    elif not added and all(note.get("category") == "secmt" for note in notes):
        yield markup.removed(notes)
    elif len(notes):
        yield from (markup.removed(note) for note in notes if note.get("category") == "secmt")
        at = markup.spans[notes[-1]].end
        yield Edit(at, at, added)


def _target(markup: Markup, offers: Offers, marks: states.Attributes, language: str) -> Edit:
    segment, draft = offers[0]
    source, target = _last_source(segment.children), segment.children.get("target")
    attributes = marks | declarations(segment.source, segment.parent if target is None else target)
    if target is not None and target.get(XML_LANG) and not language_of(target.get(XML_LANG)):
        attributes["xml:lang"] = language
    if space := source.get(XML_SPACE):
        attributes["xml:space"] = space
    if draft and name_of(segment.source) == "source":
        content = _content(markup, segment, draft)
    else:
        content = _sentences(markup, source if target is None or is_empty(target) else target, offers)
    tag = f"<{_prefix(source)}target>" if target is None else markup.start_tag(target)
    element = around(with_attributes(tag, attributes), content)
    if target is None:
        return Edit(markup.spans[source].end, markup.spans[source].end, markup.indent(source) + element)
    return Edit(markup.spans[target].start, markup.spans[target].end, element)


def _sentences(markup: Markup, frame: Element, offers: Offers) -> str:
    """They go into the target's own marks, or into a copy of the source's."""
    span, marks, edits = markup.spans[frame], sentences(frame), []
    for segment, draft in offers:
        mark = marks.get(segment.source.get("mid", ""))
        content = _content(markup, segment, draft) if draft and draft.is_usable else ""
        if mark is None and content:
            at = span.content_end - span.content
            edits.append(Edit(at, at, around(markup.start_tag(segment.source), content)))
        elif mark is not None and (content or mark is segment.source):
            start, end = markup.spans[mark].start - span.content, markup.spans[mark].end - span.content
            edits.append(Edit(start, end, around(markup.start_tag(mark), content)))
    return edited(markup.text[span.content : span.content_end], edits)


def _content(markup: Markup, segment: Segment, draft: Draft) -> str:
    """The draft as XML, with the source's own inline elements."""
    if not segment.codes:
        return _escaped(draft.text)
    parts, uses = [], Counter[str]()
    for part in re.split(f"({TOKEN.pattern})", draft.text):
        if code := segment.codes.get(part):
            uses[part] += 1
            is_copy = uses[part] > 1 and name_of(segment.holder) == "unit"
            parts.append(_code(markup, code, uses[part] if is_copy else None))
        else:
            parts.append(_escaped(part))
    return "".join(parts)


def _code(markup: Markup, code: Code, copy: int | None) -> str:
    span = markup.spans[code.element]
    if code.part == "end":
        return markup.text[span.content_end : span.end]
    tag, name = markup.start_tag(code.element), code.element.get("id")
    if copy:  # XLIFF 2 wants each id once, and no `copyOf` beside original data.
        tag = with_attributes(tag, {"id": f"{name}-{copy}", "copyOf": None if "dataRef" in tag else name})
    end = markup.spans[code.element if code.last is None else code.last].end
    return tag if code.part == "start" else tag + markup.text[span.content : end]


def _last_source(children: Mapping[str, Element]) -> Element:
    return children.get("seg-source", children["source"])


def _prefix(element: Element) -> str:
    return f"{element.prefix}:" if element.prefix else ""


def _escaped(text: str) -> str:
    return escape(FORBIDDEN.sub("", text)).replace("\r", "&#13;")
