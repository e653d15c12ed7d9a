"""Tags and code: HTML, XML, rich text, shortcodes, Markdown and reStructuredText."""

import re

_TAG = re.compile(
    r"<!--(?:(?!<!--).)*?-->"
    r"|<(?P<closes>/?)(?P<name>[A-Za-z][\w:.-]*|\d+)(?P<rest>[\s=][^<>]*|/?)>",
    re.ASCII | re.DOTALL,
)
_SHORTCODE = re.compile(r"\[(?P<closes>/?)(?P<name>[A-Za-z][\w-]*)(?P<rest>[ =][^\[\]]*|)\]", re.ASCII)
_STANDS_ALONE = re.compile(r"br|hr|wbr|p|li|b|i|u|em|strong|div|span|td|tr|ul|ol|g\d+", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""^=["'#\d]|\s[\w:-]+=["']|\s(?:href|src|id|class)=|/$""")

_PROSE_ROLES = "abbr|dfn|guilabel|menuselection|term|emphasis|strong|sub|sup|kbd|samp"
_ROLE = r"(?<![\w:]):[a-z][\w:+.-]{0,40}:"
_CODE = re.compile(
    rf":(?:{_PROSE_ROLES}):(?=`)|{_ROLE}(?:`[^`<]+`|(?=`))"
    # Not the quotation marks of `this' and `that', nor the text of a role or of `a link <target>`_.
    r"|(?<![`:\w])(?P<ticks>`{1,3})(?![`\s])(?:[^`'\n]|(?<=[\s=(\[])'[^`'\n]*')+(?<!\s)(?P=ticks)(?![`\w])"
    r"|(?<=\]\()[^\s()\[\]]+(?=\)| \")|(?<=\s)<[^\s<>`]+>(?=`)",
    re.ASCII,
)


def find_tags(text: str) -> list[re.Match[str]]:
    """Markup only: the `<file>` and `[option]` of a usage line are words to translate."""
    tags = []
    for opener, pattern in (("<", _TAG), ("[", _SHORTCODE)):
        if opener in text:
            found = list(pattern.finditer(text))
            closed = {tag["name"] for tag in found if tag["closes"]}
            tags += [tag for tag in found if tag["name"] in closed or _is_markup(tag)]
    return sorted(tags, key=re.Match.start)


def _is_markup(tag: re.Match[str]) -> bool:
    if tag["name"] is None or _ATTRIBUTE.search(tag["rest"]):
        return True
    return tag[0][0] == "<" and not tag["rest"].strip() and bool(_STANDS_ALONE.fullmatch(tag["name"]))


def find_code(text: str) -> list[re.Match[str]]:
    """Code spans, roles and the targets of links."""
    return list(_CODE.finditer(text)) if "`" in text or "](" in text else []
