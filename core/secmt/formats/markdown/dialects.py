"""The syntax that site generators add to Markdown, hidden from the parser so that it stays as it is."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from secmt.formats.html.tags import TEMPLATE

_FILLER = "%"
_LINE_START = r"^[ \t>]*+"
_LINE_END = r"(?=[ \t]*+\r?$)"
_CODE_SHORTCODE = (
    r"\{%-? *highlight\b(?:(?!\{%-? *(?:end)?highlight)[\s\S])*+\{%-? *endhighlight *-?%\}"
    r"|\{\{< *(?P<shortcode>highlight|mermaid)\b(?:(?!\{\{< */? *(?P=shortcode))[\s\S])*+\{\{< */ *\w+ *>\}\}"
)
_WIKI_LINK = r"\[\[[^\[\]\n`]++\]\](?![(\[\]])"
_KEYS = r"(?<![\w+])\+\+[a-z0-9-]++(?:\+[a-z0-9-]++)*+\+\+"
_ATTRIBUTE_LIST = r"\{ ?(?:[#:.]|\w+=)[^{}\n`]*+\}"
# With such a tag hidden, what is in its element is read as Markdown, as kramdown and MkDocs read it.
_MARKDOWN_TAG = r"""<\w+(?=[^<>\n]* markdown[= >](?!["']?0))(?![^<>\n]*translate)[^<>\n]*+>"""
_SYNTAX = re.compile(
    # MkDocs: !!! note "Title"
    rf"""{_LINE_START}(?P<indenting>(?:!!!|\?\?\?\+?|===\+?) (?:[\w -]*+"(?=.*"\s*$)|[\w -]++{_LINE_END}))"""
    # Docusaurus, VitePress and Pandoc: :::tip Title. Then definitions, and callouts: > [!tip] Title
    rf"|{_LINE_START}(?P<opening>:::++ *+[\w-]*+(?:\{{.*\}}|\[(?=.*\]\s*$)| *+)"
    r"|:[ \t]++|\[![\w-]++\][+-]? *+)"
    rf"|{_LINE_START}(?P<line>{_CODE_SHORTCODE}|(?=\{{%|\{{\{{[<%#])(?:{TEMPLATE}){_LINE_END}"
    rf"""|(?:{_ATTRIBUTE_LIST}|\[TOC\]|\[\[_?(?i:toc)_?\]\]|--8<--.*\S|\*\[[^\]\n]++\]:.*\S){_LINE_END}"""
    rf"|{_MARKDOWN_TAG}{_LINE_END}"
    r"""|import [^\n`]*? from ["'][^\n`]*\S)"""
    rf"|(?<!\\)(?:(?P<attributes>{_ATTRIBUTE_LIST})|(?P<word>{TEMPLATE}|{_WIKI_LINK}|{_KEYS}))",
    re.MULTILINE,
)
_TITLE_END = re.compile(r"""["\]](?=[ \t]*\r?$)""", re.MULTILINE)
_LINE = re.compile(r"[^\r\n]*")


class Hidden(NamedTuple):
    start: int
    end: int
    kind: str
    """A `word` or `attributes` in a sentence; anything else ends one."""


class Masked:
    """A text of the same length with filler for each generator's syntax."""

    def __init__(self, source: str) -> None:
        self.hidden: list[Hidden] = []
        self.line_ends: set[int] = set()
        """Those that end a title, and so are no wrap in a sentence."""
        parts, done = [], 0
        for found in _SYNTAX.finditer(source):
            kind = found.lastgroup or ""
            start, end = found.span(kind)
            # Braces in two spans or blocks of code are no template.
            if ("`" if kind == "word" else "```") in found[kind] or "\n~~~" in found[kind]:
                continue
            filler = _FILLER * (end - start)
            if kind == "indenting":
                # As a list item it owns the indented lines below, which would otherwise be code.
                filler = "-   " + filler[4:]
            parts += [source[done:start], filler]
            done = end
            self.hidden.append(Hidden(start, end, kind))
            if kind == "indenting" or found[kind].startswith((":::", "[!")):
                self._end_title(source, end)
        self.text = "".join([*parts, source[done:]])
        self.hidden.sort()
        self._ends = [each.end for each in self.hidden]

    def _end_title(self, source: str, start: int) -> None:
        line = _LINE.match(source, start)
        assert line
        self.line_ends.add(start + len(line[0].rstrip()))
        if source[start - 1] in '"[' and (mark := _TITLE_END.search(source, start, line.end())):
            self.hidden.append(Hidden(*mark.span(), "closing"))

    def within(self, start: int, end: int) -> Iterator[Hidden]:
        for at in range(bisect_right(self._ends, start), len(self.hidden)):
            if self.hidden[at].start >= end:
                break
            yield self.hidden[at]
