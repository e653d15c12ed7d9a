"""Bringing a translated XLIFF file up to date with its source."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from secmt.formats.editing import Edit
from secmt.formats.xliff.segments import Segment
from secmt.formats.xml.parse import Element
from secmt.formats.xml.spans import Markup, declarations, with_attributes


class _Holder(NamedTuple):
    element: Element
    key: str
    content: tuple[str, ...]
    """All that a translation depends on, but for its id."""
    has_target: bool
    is_approved: bool


def carried_over(
    markup: Markup,
    segments: Sequence[Segment],
    earlier: Markup,
    existing: Sequence[Segment],
    own: Container[str],
) -> Iterator[Edit]:
    """Each translated unit takes the place of the unit with its source, even if the ids have moved on."""
    holders = list(_holders(markup, segments))
    present = {(holder.key, holder.content) for holder in holders}
    in_place: dict[object, _Holder] = {}
    moved: dict[object, list[_Holder]] = defaultdict(list)
    for old in _holders(earlier, existing):
        if (old.key, old.content) in present:
            in_place[old.key, old.content] = old
        elif old.has_target:
            moved[old.content].append(old)

    def copy(old: _Holder, beside: Element, name: str | None) -> str:
        parent = beside.getparent()
        attributes = declarations(old.element, beside if parent is None else parent)
        attributes |= {} if name == old.element.get("id") else {"id": name}
        tag = earlier.start_tag(old.element)
        return with_attributes(tag, attributes) + earlier.whole(old.element).removeprefix(tag)

    for new in holders:
        found = in_place.get((new.key, new.content))
        found = found or (moved[new.content].pop(0) if moved[new.content] else None)
        if found and not (
            (new.is_approved and found.key in own) or (new.has_target and not found.has_target)
        ):
            span = markup.spans[new.element]
            yield Edit(span.start, span.end, copy(found, new.element, new.element.get("id")))

    # A catalogue can keep a unit that its source has dropped. A document's skeleton has no place for one.
    if next(markup.root.iter("{*}skl", "{*}skeleton", "{*}internal-file"), None) is None:
        keys = {holder.key for holder in holders}
        last_in_file = {holder.key.partition("#")[0]: holder.element for holder in holders}
        for old in (old for same in moved.values() for old in same):
            last = last_in_file.get(old.key.partition("#")[0])
            if last is not None and old.key not in keys and old.key not in own:
                at = markup.spans[last].end
                yield Edit(at, at, markup.indent(last) + copy(old, last, old.element.get("id")))


def _holders(markup: Markup, segments: Sequence[Segment]) -> Iterator[_Holder]:
    for element, group in groupby(segments, lambda segment: segment.holder):
        own = list(group)
        sources = (" ".join(markup.whole(segment.source).split()) for segment in own)
        name = element.get("resname") or element.get("name") or ""
        has_target = any(segment.unit.target and segment.unit.status != "missing" for segment in own)
        yield _Holder(
            element,
            own[0].unit.key,
            (name, own[0].unit.context, *sources),
            has_target,
            all(segment.unit.status in ("approved", "locked") for segment in own),
        )
