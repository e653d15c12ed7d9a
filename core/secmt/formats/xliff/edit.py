"""Changing targets in an XLIFF file's text, and nothing around them."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.sax.saxutils import escape

from secmt.formats.editing import Edit, edited, language_of
from secmt.formats.placeholders import same_tags
from secmt.formats.xliff.segments import Sides, is_empty, sides
from secmt.formats.xml.inline import TOKEN, Code
from secmt.formats.xml.parse import XML_LANG, XML_SPACE, Element, name_of
from secmt.formats.xml.spans import around, locate, with_attributes
from secmt.units import Draft

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Gap(NamedTuple):
    """A segment that lacks its translation."""

    sides: Sides
    text: str
    codes: dict[str, Code]


class Editor:
    def __init__(self, root: Element, text: str, language: str) -> None:
        self.language = language
        self._text = text
        self._spans = locate(root, text)

    def set(self, element: Element, attributes: dict[str, str]) -> Edit:
        span = self._spans[element]
        return Edit(span.start, span.content, with_attributes(self._start_tag(element), attributes))

    def fill(self, unit: Element, filled: list[tuple[Gap, Draft]]) -> Iterator[Edit]:
        draft = Draft.combined("", [draft for _, draft in filled])
        if len(filled) < len(sides(unit)):  # the memory cannot vouch for the unit's other sentences
            draft = Draft("", faults=draft.faults)
        source, target = unit.findall("{*}source")[0], unit.find("{*}target")
        last = [source, *unit.findall("{*}seg-source")][-1]
        prefix = f"{source.prefix}:" if source.prefix else ""
        indent = self._indent(source)
        attributes, note = {}, ""
        if name_of(unit) == "segment":
            yield self.set(unit, _segment_state(draft))
        else:
            attributes = _target_state(draft)
            if draft.review:
                note = f'{indent}<{prefix}note from="secmt">REVIEW: {escape(draft.review)}</{prefix}note>'
            if unit.get("approved") == "yes":
                yield self.set(unit, {"approved": "no"})
        if target is not None and target.get(XML_LANG) and not language_of(target.get(XML_LANG)):
            attributes["xml:lang"] = self.language
        if space := source.get(XML_SPACE):
            attributes["xml:space"] = space
        tag = with_attributes(f"<{prefix}target>" if target is None else self._start_tag(target), attributes)
        element = around(tag, self._content(last, target, filled)) + note
        if target is None:
            yield Edit(self._spans[last].end, self._spans[last].end, indent + element)
        else:
            yield Edit(self._spans[target].start, self._spans[target].end, element)

    def _content(self, source: Element, target: Element | None, filled: list[tuple[Gap, Draft]]) -> str:
        if name_of(filled[0][0].sides.source) == "source":
            return self._markup(*filled[0])
        # Marked sentences go into the target's own marks, or into a copy of the source's.
        frame = self._spans[source if target is None or is_empty(target) else target]
        edits = []
        for gap, draft in filled:
            mark = gap.sides.source if gap.sides.target is None else gap.sides.target
            start, _, _, end = (offset - frame.content for offset in self._spans[mark])
            if start < 0:  # the target lacks this sentence's mark
                start = end = frame.content_end - frame.content
            edits.append(Edit(start, end, around(self._start_tag(mark), self._markup(gap, draft))))
        return edited(self._text[frame.content : frame.content_end], edits)

    def _markup(self, gap: Gap, draft: Draft) -> str:
        """The draft as XML, with the source's own inline elements."""
        text = _NOT_IN_XML.sub("", draft.text)
        before, after = ([t for t in TOKEN.findall(each) if t in gap.codes] for each in (gap.text, text))
        if not same_tags("".join(before), "".join(after)):
            # A tool cannot merge a target that lacks a code, so all of them follow the words.
            words = TOKEN.sub("", text)
            text = words.rstrip() + "".join(before) + words[len(words.rstrip()) :]
        escaped = (escape(part, {"\r": "&#13;"}) for part in TOKEN.split(text))
        codes = (self._code(gap.codes[t]) if t in gap.codes else escape(t) for t in TOKEN.findall(text))
        return "".join(part + next(codes, "") for part in escaped)

    def _code(self, code: Code) -> str:
        span = self._spans[code.element]
        start = span.content_end if code.part == "end" else span.start
        return self._text[start : span.content if code.part == "start" else span.end]

    def _start_tag(self, element: Element) -> str:
        return self._text[self._spans[element].start : self._spans[element].content]

    def _indent(self, element: Element) -> str:
        start = self._spans[element].start
        found = re.search(r"(?:\r\n?|\n)[ \t]*\Z", self._text[max(start - 200, 0) : start])
        return found[0] if found else ""


def _target_state(draft: Draft) -> dict[str, str]:
    """XLIFF 1.2."""
    if draft.review:
        return {"state": "needs-review-translation", "state-qualifier": "x-secmt-review"}
    if draft.from_memory:
        return {"state": "translated", "state-qualifier": "leveraged-tm"}
    return {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}


def _segment_state(draft: Draft) -> dict[str, str]:
    """XLIFF 2, whose only state for unchecked work is `initial`."""
    if draft.review:
        reason = re.sub(r"\W+", "-", draft.faults[0].kind.lower())
        return {"state": "initial", "subState": f"secmt:review-{reason}"}
    if draft.from_memory:
        return {"state": "translated", "subState": "secmt:memory-match"}
    return {"state": "initial", "subState": "secmt:machine-translation"}
