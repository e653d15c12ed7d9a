"""Stand-in translators, and the independent parsers that judge their output."""

import re
from html.parser import HTMLParser

from hypothesis import strategies as st
from markdown_it import MarkdownIt

from secmt.common.languages import Pair
from secmt.units import Draft

EN_DE, EN_RU, EN_ZH = Pair("en", "de"), Pair("en", "ru"), Pair("en", "zh")

_KEPT = r"</?g\d+>|<x\d+/>|\{\{.*?\}\}|\{[^{}]*\}|%(?:\d+\$)?[\d.,]*[a-zA-Z]|\$\w+\$|&\w+;|<[^<>]*>"
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])

_PHRASES = (
    " , , ,a,Wort,ключ,鍵,。,😀,1.,1) ,- ,> ,# ,&amp;,&#35;,<b>,</p>,<!--,]]>,\\n,\\u0041,**,```,---,{{x}},"
    "{% y %},[a](b),![,[^1],[ref],http://a.b,:::,!!! ,[ ] ,\xa0"
)
SYNTAX = [*"\\`*_[]()<>&|~$#!{}:=+-.'\"@?;/", *_PHRASES.split(",")]
awkward_words = st.lists(st.sampled_from(SYNTAX), max_size=6).map("".join)


def changed(text):
    """Every word differs, and placeholders and codes do not."""
    return re.sub(rf"({_KEPT})|[^\W\d_]+", lambda found: found[1] or f"{found[0]}ж", text)


def translated(document, translate=changed, pair=EN_DE):
    return document.render_text(pair, [Draft(translate(unit.source)) for unit in document.units(pair)])


def sources(document, pair=None):
    return [unit.source for unit in document.units(pair)]


class _Html(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tree, self.words = [], []
        self.feed(text)
        self.close()

    def handle_starttag(self, tag, attributes):
        worded = ("alt", "title", "placeholder", "aria-label", "content", "lang", "value", "label")
        self.tree.append((tag, [(name, name in worded or value) for name, value in attributes]))

    def handle_endtag(self, tag):
        self.tree.append(f"/{tag}")

    def handle_data(self, data):
        self.words.append(data)
        last = self.tree[-1] if self.tree else ""
        if isinstance(last, tuple) and last[0] in ("code", "script", "style"):
            self.tree.append(data)


def html_tree(text):
    """Its tags, their attributes that are not wording, and its code."""
    return _Html(text).tree


def html_words(text):
    return "".join(_Html(text).words)


def as_html(markdown):
    """Without the anchors that keep the headings' links."""
    return re.sub(r'<a id="[^"]*"></a>', "", _MARKDOWN.render(markdown))
