"""Bringing a translated `.ts` file up to date with its source, as lupdate does."""

from collections import defaultdict
from collections.abc import Container, Iterator

from secmt.formats.editing import Edit
from secmt.formats.qt.messages import class_name, is_obsolete, key_of, mark_of, source_of, targets_of
from secmt.formats.qt.write import escaped, with_work, work_of
from secmt.formats.xml.parse import Element
from secmt.formats.xml.spans import Markup, with_attributes


def emptied(markup: Markup, language: str) -> Markup:
    """A template for `language`, from the catalogue of the source's own language."""
    edits = [markup.with_attributes(markup.root, {"language": language})]
    for message in markup.root.iter("message"):
        if any(targets_of(message)) and not is_obsolete(message):
            edits += with_work(markup, message, ['<translation type="unfinished"></translation>'])
    return markup.edited(edits)


def carried_over(markup: Markup, earlier: Markup, own: Container[str]) -> Iterator[Edit]:
    """Each message gets the work that `earlier` has on it. One that is gone stays, as vanished."""
    translated = {key_of(old): old for old in earlier.root.iter("message") if any(targets_of(old))}
    for message in markup.root.iter("message"):
        old = translated.pop(key := key_of(message), None)
        if old is None or is_obsolete(message):
            continue
        # A message with an id keeps it when its words change.
        is_stale = source_of(old) != source_of(message)
        if old.get("numerus") != message.get("numerus") or (
            key in own and (is_stale or any(targets_of(message)))
        ):
            continue
        mark = "unfinished" if is_stale or mark_of(old) in ("unfinished", "obsolete") else None
        written = [_marked(earlier, each, mark) for each in work_of(old)]
        if is_stale and old.find("oldsource") is None:
            written.insert(0, f"<oldsource>{escaped(source_of(old))}</oldsource>")
        yield from with_work(markup, message, written)
    yield from _vanished(markup, earlier, [old for key, old in translated.items() if key not in own])


def _marked(markup: Markup, element: Element, mark: str | None) -> str:
    if element.tag != "translation":
        return markup.whole(element)
    tag = markup.start_tag(element)
    return with_attributes(tag, {"type": mark}) + markup.whole(element).removeprefix(tag)


def _vanished(markup: Markup, earlier: Markup, messages: list[Element]) -> Iterator[Edit]:
    by_class = defaultdict(list)
    for old in messages:
        mark = "obsolete" if mark_of(old) in ("unfinished", "obsolete") else "vanished"
        # A location may be relative to that of the message before.
        kept = (each for each in old.findall("*") if each.tag != "location")
        content = "".join(earlier.indent(each) + _marked(earlier, each, mark) for each in kept)
        indent = earlier.indent(old)
        by_class[class_name(old)].append(f"{indent}{earlier.start_tag(old)}{content}{indent}</message>")
    for context in markup.root.iterchildren("context"):
        if written := by_class.pop(context.findtext("name") or "", None):
            end = markup.spans[context.findall("*")[-1]].end
            yield Edit(end, end, "".join(written))
    end = markup.spans[markup.root].content_end
    for name, written in by_class.items():
        yield Edit(end, end, f"<context>\n    <name>{escaped(name)}</name>{''.join(written)}\n</context>\n")
