"""Changing a message's `<translation>` in place, as Linguist would write it."""

import re
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

from secmt.formats.editing import Edit
from secmt.formats.xml.parse import Element
from secmt.formats.xml.spans import Markup
from secmt.units import Draft

_REVIEW = "secmt: "
_OWN_REMARK = re.compile(rf"(?:\A|\n){_REVIEW}.*")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_ENTITIES = {'"': "&quot;", "'": "&apos;", "\r": "&#xd;"}


def escaped(text: str) -> str:
    return _CONTROL.sub(lambda found: f'<byte value="x{ord(found[0]):x}"/>', escape(text, _ENTITIES))


def filled(
    markup: Markup, message: Element, texts: Sequence[str], drafts: Sequence[Draft], is_whole: bool
) -> Iterator[Edit]:
    """`texts` are escaped. Unless `is_whole`, some of them are old and unfinished."""
    indent = markup.indent(message.findall("*")[-1])
    if indent.startswith("\r\n"):
        texts = [text.replace("\n", "\r\n") for text in texts]
    content = texts[0]
    if message.get("numerus") == "yes":
        step = "    " if indent else ""
        content = "".join(f"{indent}{step}<numerusform>{text}</numerusform>" for text in texts) + indent
    is_final = is_whole and all(each.approved or (each.from_memory and not each.faults) for each in drafts)
    mark = "" if is_final else ' type="unfinished"'
    written = [f"<translation{mark}>{content}</translation>"]

    reasons = dict.fromkeys(each.review for each in drafts if each.review and not each.approved)
    own = _REVIEW + " ".join("; ".join(reasons).split()) if reasons else ""
    translators = _OWN_REMARK.sub("", message.findtext("translatorcomment") or "")
    if remark := "\n".join(filter(None, (translators, own))):
        written.insert(0, f"<translatorcomment>{escaped(remark)}</translatorcomment>")
    return with_work(markup, message, written)


def work_of(message: Element) -> list[Element]:
    """What belongs to its translation: that itself, remarks on it, and what it was made from."""
    return list(message.iterchildren("oldsource", "oldcomment", "translatorcomment", "translation"))


def with_work(markup: Markup, message: Element, written: Sequence[str]) -> Iterator[Edit]:
    """These elements take the place of the message's own `work_of`."""
    translation, last = message.find("translation"), message.findall("*")[-1]
    yield from (markup.removed(each) for each in work_of(message) if each is not translation)
    indent = markup.indent(last if translation is None else translation)
    if translation is None:
        end = markup.spans[last].end
        yield Edit(end, end, indent + indent.join(written))
    else:
        yield Edit(markup.spans[translation].start, markup.spans[translation].end, indent.join(written))
