"""Changing a message's `<translation>` in place, as Linguist would write it."""

import re
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

from secmt.formats.editing import Edit, line_end
from secmt.formats.xml.parse import Element
from secmt.formats.xml.spans import locate, with_attributes
from secmt.units import Draft

_REVIEW = "secmt: "
_OWN_REMARK = re.compile(rf"(?:\A|\n){_REVIEW}.*")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_ENTITIES = {'"': "&quot;", "'": "&apos;", "\r": "&#xd;"}


def escaped(text: str) -> str:
    return _CONTROL.sub(lambda found: f'<byte value="x{ord(found[0]):x}"/>', escape(text, _ENTITIES))


class Editor:
    def __init__(self, root: Element, text: str) -> None:
        self._root, self._text = root, text
        self._spans, self._line_end = locate(root, text), line_end(text)

    def set_language(self, language: str) -> Edit:
        start, end, _, _ = self._spans[self._root]
        return Edit(start, end, with_attributes(self._text[start:end], {"language": language}))

    def fill(
        self, message: Element, texts: Sequence[str], drafts: Sequence[Draft], is_whole: bool
    ) -> Iterator[Edit]:
        """`texts` are escaped. Unless `is_whole`, some of them are old and unfinished."""
        translation = message.find("translation")
        last = message.findall("*")[-1] if translation is None else translation
        indent = self._indent(last)
        texts = [text.replace("\n", self._line_end) for text in texts]
        content = texts[0]
        if message.get("numerus") == "yes":
            step = "    " if indent else ""
            content = "".join(f"{indent}{step}<numerusform>{text}</numerusform>" for text in texts) + indent
        is_final = is_whole and all(
            each.approved or (each.from_memory and not each.faults) for each in drafts
        )
        mark = "" if is_final else ' type="unfinished"'
        written = f"<translation{mark}>{content}</translation>"
        reasons = "; ".join(
            dict.fromkeys(each.review for each in drafts if each.review and not each.approved)
        )
        remark = message.find("translatorcomment")
        if remark is not None:
            yield from self._with_reasons(remark, reasons)
        elif reasons:
            written = _remark("", reasons) + indent + written
        # What the old translation was of.
        for stale in (*message.findall("oldsource"), *message.findall("oldcomment")):
            yield self._removal(stale)
        start, _, _, end = self._spans[last]
        yield Edit(end, end, indent + written) if translation is None else Edit(start, end, written)

    def _with_reasons(self, remark: Element, reasons: str) -> Iterator[Edit]:
        translators = _OWN_REMARK.sub("", remark.text or "")
        start, _, _, end = self._spans[remark]
        if reasons or translators != (remark.text or ""):
            yield (
                Edit(start, end, _remark(translators, reasons))
                if translators or reasons
                else self._removal(remark)
            )

    def _removal(self, element: Element) -> Edit:
        start, _, _, end = self._spans[element]
        return Edit(start - len(self._indent(element)), end, "")

    def _indent(self, element: Element) -> str:
        """With the line end before it."""
        start = end = self._spans[element].start
        while self._text[start - 1].isspace():
            start -= 1
        return self._text[start:end]


def _remark(translators: str, reasons: str) -> str:
    lines = filter(None, (translators, reasons and _REVIEW + " ".join(reasons.split())))
    text = escaped("\n".join(lines))
    return f"<translatorcomment>{text}</translatorcomment>"
