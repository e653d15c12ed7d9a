"""Tags and code: HTML, XML, rich text, shortcodes, Markdown and reStructuredText."""

import re
from collections.abc import Collection, Sequence

_TAG = re.compile(
    r"<!--(?:(?!<!--).)*?-->"
    r"|<(?P<closes>/?)(?P<name>[A-Za-z][\w:.-]*|\d+)(?P<rest>[\s=][^<>]*|/?)>",
    re.ASCII | re.DOTALL,
)
_SHORTCODE = re.compile(r"\[(?P<closes>/?)(?P<name>[A-Za-z][\w-]*)(?P<rest>[ =][^\[\]]*|)\]", re.ASCII)
_STANDS_ALONE = re.compile(r"br|hr|wbr|p|li|b|i|u|em|strong|div|span|td|tr|ul|ol|g\d+", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""^=["'#\d]|\s[\w:-]+ ?= ?["']|\s(?:href|src|id|class)=|(?<!\S)/$""")
_PROSE_ATTRIBUTE = re.compile(r"""\b(alt|title|placeholder|aria-label|caption)=("[^"]*"|'[^']*')""")
_PROSE_COMMENT = re.compile(r"<!--\s*(?:[^\s{=]+\s+){4}")  # not a directive such as <!-- wp:list -->

_PROSE_ROLES = "abbr|dfn|guilabel|menuselection|term|emphasis|strong|sub|sup|kbd|samp"
_ROLE = r"(?<![\w:]):[a-z][\w:+.-]{0,40}:"
_CODE = re.compile(
    rf":(?:{_PROSE_ROLES}):(?=`)|{_ROLE}(?:`[^`<]+`|(?=`))"
    # Not the quotation marks of `this' and `that', nor the text of a role or of `a link <target>`_.
    r"|(?<![`:\w])(?P<ticks>`{1,3})(?![`\s])(?:[^`'\n]|(?<=[\s=(\[])'[^`'\n]*')+(?<!\s)(?P=ticks)(?![`\w])"
    r"|(?<=\]\()[^\s()\[\]]+(?=\)| \")|(?<=\s)<[^\s<>`]+>(?=`)",
    re.ASCII,
)


def find_tags(text: str, names: Collection[str] = ()) -> list[re.Match[str]]:
    """Markup only: the `<file>` and `[option]` of a usage line are words, unless they are among `names`."""
    tags = []
    for opener, pattern in (("<", _TAG), ("[", _SHORTCODE)):
        if opener in text:
            found = list(pattern.finditer(text))
            closed = {tag["name"] for tag in found if tag["closes"]}.union(names)
            tags += [tag for tag in found if tag["name"] in closed or _is_markup(tag)]
    return sorted(tags, key=re.Match.start)


def _is_markup(tag: re.Match[str]) -> bool:
    if tag["name"] is None or _ATTRIBUTE.search(tag["rest"]):
        return True
    return tag[0][0] == "<" and not tag["rest"].strip() and bool(_STANDS_ALONE.fullmatch(tag["name"]))


def signature(tag: re.Match[str]) -> str:
    """The tag without what a translation may change: its spacing, and the prose in it."""
    if _PROSE_COMMENT.match(tag[0]):
        return "<!-- … -->"
    spaced = re.sub(" ?= ?", "=", " ".join(tag[0].split())).replace(" />", "/>")
    return _PROSE_ATTRIBUTE.sub(r'\1="…"', spaced)


def in_order(before: Sequence[re.Match[str]], after: Sequence[re.Match[str]]) -> bool:
    """Elements may move, as long as they still nest."""
    old, new = _paired(before), _paired(after)
    return old == new or (_nest(old) and _nest(new))


def _paired(tags: Sequence[re.Match[str]]) -> list[tuple[str, bool]]:
    """The name of each tag that has a partner, and whether it closes."""
    closed = {tag["name"] for tag in tags if tag["closes"]}
    return [(tag["name"], bool(tag["closes"])) for tag in tags if tag["name"] in closed]


def _nest(tags: Sequence[tuple[str, bool]]) -> bool:
    opened: list[str] = []
    for name, closes in tags:
        if not closes:
            opened.append(name)
        elif not opened or opened.pop() != name:
            return False
    return not opened


def find_code(text: str) -> list[re.Match[str]]:
    """Code spans, roles and the targets of links."""
    return list(_CODE.finditer(text)) if "`" in text or "](" in text else []
