"""From the inline events of one block to its runs: the pieces of each stretch of sentences."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from secmt.formats.html.blocks import markup_piece, template_piece
from secmt.formats.html.tags import MARKUP, Tag
from secmt.formats.markdown.dialects import Masked
from secmt.formats.markdown.events import Event
from secmt.formats.monolingual.inline import InlineText
from secmt.formats.monolingual.passage import Passage, joined
from secmt.formats.monolingual.pieces import LINK, Piece, identity

EMPHASIS = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del"}
"""By the name of its HTML element."""
INLINE = {*EMPHASIS, "Link", "Image"}
LINE_BREAK = identity("br", "")

_ADDRESS_OR_EMOJI = re.compile(
    r"(?:\bhttps?://|\bwww\.)[^\s<>\"«»“”„|\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]*[A-Za-z0-9/=#_-]"
    r"|(?<![\w:]):[a-z][a-z0-9_+-]*+:(?![\w:])",
    re.ASCII,
)
_LINK_TITLE = re.compile(r"""\s("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')\s*+\)\Z""", re.DOTALL)


class Run(NamedTuple):
    pieces: list[Piece]
    attributes: list[Passage]


class RunReader:
    def __init__(self, source: str, masked: Masked) -> None:
        self._source, self._masked = source, masked
        self._runs: list[Run] = []
        self._links: list[Event] = []

    def read(self, events: Sequence[Event]) -> list[Run]:
        self._runs = [Run([], [])]
        remaining = iter(events)
        last_end = events[0].start
        for event in remaining:
            start = event.start
            if event.kind == "End":
                start = self._start_of_closer(event, last_end)
            elif event.kind == "Text" and start > last_end - (event is events[0]):
                start -= self._source[start - 1 : start] == "\\"
            if self._pieces and start > last_end:
                # A line break takes in the indent and the quote marks of the next line.
                self._pieces[-1] = replace(self._pieces[-1], end=start)
            last_end = self._add(event, start, remaining)
        return [run for run in self._runs if any(piece.value.strip() for piece in run.pieces)]

    @property
    def _pieces(self) -> list[Piece]:
        return self._runs[-1].pieces

    def _add(self, event: Event, start: int, remaining: Iterator[Event]) -> int:
        """Returns where the event's own text ends."""
        kind, end = event.kind, event.end
        if kind == "Text":
            self._add_text(event, start)
        elif kind in ("SoftBreak", "HardBreak") and start in self._masked.line_ends:
            self._end_run()
        elif kind == "SoftBreak":
            if self._pieces:
                self._pieces.append(Piece("text", start, end, "\n"))
        elif kind == "HardBreak":
            self._pieces.append(Piece("aside", start, end, LINE_BREAK))
        elif kind == "InlineHtml":
            self._add_html(start, end)
        elif kind == "Start":
            return self._open(event, remaining)
        elif kind == "End":
            return self._close(event, start)
        else:
            code = event.data if kind != "Code" else "".join(event.data.split())
            self._pieces.append(Piece("code", start, end, identity(kind, code)))
        return end

    def _end_run(self) -> None:
        while self._pieces and self._pieces[-1].value in ("\n", LINE_BREAK):
            self._pieces.pop()
        self._runs.append(Run([], []))

    def _add_text(self, event: Event, start: int) -> None:
        if event.data != self._masked.text[event.start : event.end]:  # an entity
            self._pieces.append(Piece("text", start, event.end, event.data))
            return
        done = event.start
        for hidden in self._masked.within(event.start, event.end):
            self._add_words(start, done, hidden.start)
            code = self._source[hidden.start : hidden.end]
            if hidden.kind == "word":
                self._pieces.append(template_piece(code, hidden.start))
            elif hidden.kind == "attributes":
                self._add_attribute_list(code, hidden.start)
            else:
                self._end_run()
            start = done = hidden.end
        self._add_words(start, done, event.end)

    def _add_words(self, escape_start: int, start: int, end: int) -> None:
        source = self._source
        first, done = escape_start, start
        for found in _ADDRESS_OR_EMOJI.finditer(source, start, end):
            if found.start() == start > escape_start:
                continue
            if done < found.start():
                self._pieces.append(Piece("text", first, found.start(), source[done : found.start()]))
            self._pieces.append(Piece("code", *found.span(), identity(found[0])))
            first = done = found.end()
        if done < end:
            self._pieces.append(Piece("text", first, end, source[done:end]))

    def _add_attribute_list(self, code: str, start: int) -> None:
        """`{.class}` belongs to the link, image or code right before it, if there is one."""
        end = start + len(code)
        last = self._pieces[-1] if self._pieces else None
        if last and last.role in ("close", "code"):
            markup = last.markup and last.markup + code
            self._pieces[-1] = replace(last, end=end, value=last.value + identity(code), markup=markup)
        else:
            self._pieces.append(Piece("aside", start, end, identity(code)))

    def _add_html(self, start: int, end: int) -> None:
        found = MARKUP.match(self._source, start, end)
        assert found
        if not found["name"]:
            self._pieces.append(replace(markup_piece(found), end=end))
            return
        tag = Tag(found)
        self._runs[-1].attributes.extend(tag.passages())
        self._pieces.append(replace(tag.piece(), end=end))

    def _open(self, event: Event, remaining: Iterator[Event]) -> int:
        start = event.start
        if event.name in EMPHASIS:
            name, end = EMPHASIS[event.name], start + self._width(event)
            self._pieces.append(Piece("open", start, end, identity(name, ""), name))
            return end
        name = LINK if event.name == "Link" else "img"
        link = identity(name, event.data["dest_url"])
        if event.data["link_type"] in ("Autolink", "Email"):
            next(each for each in remaining if each.kind == "End")
            self._pieces.append(Piece("code", start, event.end, link))
            return event.end
        end = start + (1 if name == LINK else 2)
        self._links.append(event)
        self._pieces.append(Piece("open", start, end, link, name))
        return end

    def _close(self, event: Event, start: int) -> int:
        end, markup = event.end, None
        if event.name in EMPHASIS:
            self._pieces.append(Piece("close", start, end, identity(), EMPHASIS[event.name]))
            return end
        link = self._links.pop().data
        if link["link_type"] in ("Shortcut", "Collapsed"):
            # Its words were its label, which a translation of them no longer is.
            markup = f"][{' '.join(link['id'].split())}]"
            end += 2 * (link["link_type"] == "Collapsed" and end == start + 1)
        elif link["title"] and (title := _LINK_TITLE.search(self._source, start, end)):
            self._add_title(title, link["title"], link["dest_url"])
        self._pieces.append(
            Piece("close", start, end, identity(), LINK if event.name == "Link" else "img", markup)
        )
        return end

    def _add_title(self, found: re.Match[str], title: str, address: str) -> None:
        if not any(self._masked.within(*found.span(1))):
            inline = InlineText(title, [Piece("text", 0, len(title), title)], is_wrapped=True)
            write = partial(_quoted, found[1][0])
            self._runs[-1].attributes.append(
                Passage(*found.span(1), inline, write, address, syntax=("markdown",))
            )

    def _start_of_closer(self, event: Event, last_end: int) -> int:
        if event.name in EMPHASIS:
            return event.end - self._width(event)
        return self._masked.text.index("]", last_end)

    def _width(self, event: Event) -> int:
        """Of the marks at each end of an emphasis."""
        return 2 if event.name == "Strong" or self._source.startswith("~~", event.start) else 1


def _quoted(quote: str, pieces: Sequence[Piece]) -> str:
    return quote + re.sub(rf"[\\&|{{`<{quote}]", r"\\\g<0>", joined(pieces)) + quote
