"""A Markdown page."""

import re
from collections.abc import Sequence
from functools import partial

import pyromark

from secmt.common.languages import Pair
from secmt.formats.html.blocks import BlockReader
from secmt.formats.html.tags import BLOCKS, TAG
from secmt.formats.markdown import write as writer
from secmt.formats.markdown.anchors import Slugs, has_own_id, with_anchors
from secmt.formats.markdown.dialects import Masked
from secmt.formats.markdown.events import OPTIONS, Event, events
from secmt.formats.markdown.front_matter import read_front_matter
from secmt.formats.markdown.runs import INLINE, RunReader
from secmt.formats.monolingual.document import Layout, MonolingualDocument
from secmt.formats.monolingual.inline import InlineText
from secmt.formats.monolingual.outline import Block, keyed_passages
from secmt.formats.monolingual.passage import Passage

_NOT_INLINE = ("Start", "End", "Rule", "TaskListMarker")
_FOOTNOTE = re.compile(r"\[(\^[^\[\]]+)\]:")
_LONE_CR = re.compile(r"\r(?!\n)")
_LINE_END = re.compile(r"[ \t]*[\r\n]")


class MarkdownDocument(MonolingualDocument):
    extensions = (".md", ".markdown")
    keys_are_names = False

    def _layout(self, pair: Pair | None) -> Layout:
        return super()._layout(None)  # It is the same for every language.

    def _read(self, pair: Pair | None) -> Layout:
        text = _LONE_CR.sub("\n", self.text)
        front_matter = read_front_matter(text, self.is_unicode)
        page = _PageReader(self.text, "\n" * front_matter.end + text[front_matter.end :])
        self._slugs = page.slugs
        # Hugo drops HTML from a page, and GitHub shows an attribute as text.
        self._has_id_attributes = page.has_id_attributes or front_matter.is_toml
        return Layout([*front_matter.passages, *keyed_passages(page.blocks)])

    def _finished(self, passage: Passage, written: str) -> str:
        return with_anchors(written, self._slugs.get(passage.start, ()), self._has_id_attributes)


class _PageReader:
    def __init__(self, source: str, body: str) -> None:
        """`body` is the source with blank lines for its front matter."""
        self.blocks: list[Block] = []
        self.slugs: dict[int, list[str]] = {}
        """Of each heading, by where its text starts."""
        self.has_id_attributes = False
        self._source = source
        self._masked = Masked(body)
        self._labels = _labels(self._masked.text)
        self._runs = RunReader(source, self._masked)
        self._html = BlockReader(source, self.blocks)
        self._next_slugs = Slugs().next
        self._open: list[Event] = []
        self._column = 0
        self._read(list(events(self._masked.text)))

    def _read(self, page: Sequence[Event]) -> None:
        html_text = _without_prefixes(self._source, [event for event in page if event.kind == "Html"])
        inline: list[Event] = []
        for event in page:
            if event.name in INLINE or event.kind not in _NOT_INLINE:
                inline.append(event)
                continue
            if inline and self._open[-1].name == "HtmlBlock":
                self._add_html(html_text, inline[0].start, inline[-1].end)
            elif inline and self._open[-1].name != "CodeBlock":
                self._add_text(inline)
            inline = []
            if event.kind == "Start":
                self._open.append(event)
                self._column = self._column + 1 if event.name == "TableCell" else 0
                if event.name in ("CodeBlock", "Item", "TableRow"):
                    self.blocks.append(Block(event.name, len(self._open)))
            elif event.kind == "End":
                self._open.pop()

    def _add_html(self, text: str, start: int, end: int) -> None:
        tag = TAG.match(text, start + len(text[start:end]) - len(text[start:end].lstrip()), end)
        if tag and tag["name"].lower() not in BLOCKS and _LINE_END.match(text, tag.end()):
            # Such a block is HTML only while this tag has its line to itself.
            self._html.read(text, start, tag.end())
            start = tag.end()
        self._html.read(text, start, end)

    def _add_text(self, inline: Sequence[Event]) -> None:
        kind, setting = self._kind_and_setting()
        depth = sum(event.name != "Paragraph" for event in self._open)
        for pieces, attributes in self._runs.read(inline):
            if self._html.is_protected:
                self.blocks.append(Block(kind, depth))
                continue
            text = InlineText(self._source, pieces, is_wrapped=True)
            write = partial(writer.write, setting, self._labels)
            passage = Passage(pieces[0].start, pieces[-1].end, text, write, syntax=("markdown",))
            self.blocks.append(Block(kind, depth, passage, attributes))
            if self._open[-1].name == "Heading":
                self._add_slugs(passage, inline)

    def _add_slugs(self, heading: Passage, inline: Sequence[Event]) -> None:
        if has_own_id(self._source[heading.start : heading.end]):
            self.has_id_attributes = True
            return
        words, images = [], 0
        for event in inline:
            images += (event.name == "Image") * (1 if event.kind == "Start" else -1)
            if event.kind in ("Text", "Code", "SoftBreak") and not images:
                is_code = event.kind == "Code"  # The parser was not shown a template in it.
                words.append(
                    self._source[event.start : event.end].strip("` ") if is_code else event.data or " "
                )
        self.slugs[heading.start] = self._next_slugs("".join(words))

    def _kind_and_setting(self) -> tuple[str, str]:
        block = self._open[-1]
        if block.name == "Heading":
            is_underlined = "\n" in self._masked.text[block.start : block.end].rstrip()
            return block.data["level"].lower(), writer.UNDERLINED_HEADING if is_underlined else writer.HEADING
        if block.name == "TableCell":
            return f"{self._open[-2].name}{self._column}", writer.CELL
        # A loose list has paragraphs in its items, and a tight one has not.
        is_item = any(event.name == "Item" for event in self._open[-2:])
        return ("li", writer.ITEM) if is_item else ("p", writer.PARAGRAPH)


def _labels(text: str) -> dict[str, str]:
    if "]:" not in text:
        return {}
    links = pyromark.reference_definitions(text, options=OPTIONS)
    addresses = {label: re.sub(r"[\\<>&]", r"\\\g<0>", link["dest"]) for label, link in links.items()}
    addresses |= dict.fromkeys(_FOOTNOTE.findall(text), "")
    return {writer.label_key(label): f"<{address}>" for label, address in addresses.items()}


def _without_prefixes(source: str, lines: Sequence[Event]) -> str:
    """The lines of HTML, with spaces for all else, such as the marks of a quote that they are in."""
    parts, done = [], 0
    for line in lines:
        parts += [" " * (line.start - done), source[line.start : line.end]]
        done = line.end
    return "".join(parts)
