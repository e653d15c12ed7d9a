"""Placeholders: what a program fills in, in the syntaxes of the common frameworks."""

import re
from collections.abc import Sequence
from functools import cache
from html.entities import html5

PRINTF_FORMATS = frozenset(
    {"c", "objc", "python", "java-printf", "javascript", "php", "perl", "ruby", "awk", "lua", "tcl", "go"}
    | {"boost", "d", "ocaml", "modula2", "object-pascal", "elisp", "librep", "gcc-internal", "gfc-internal"}
)
"""gettext's names for formats in which every % begins a directive."""

ICU_CHOICE = re.compile(r"\{\s*[\w.]+\s*,\s*(?:plural|selectordinal|select)\s*,")

_CONVERSION = r"(?:<PRI\w+>|(?:hh|ll|I64|[hlLqjzZt])?[diouxX]|[lL][aefgAEFGcs]|[A-Za-z@])"
_SIZE = r"(?:[1-9]\d*|\*(?:\d+\$)?)?(?:\.(?:\d*|\*(?:\d+\$)?))?"
_ARGUMENT = r"%(?:\d+\$|\([^()%\n]+\))?"
_BETWEEN_PER_CENTS = rf"%(?!{_CONVERSION}%)[A-Za-z_]\w+(?:[.-]\w+)*%(?![A-Za-z0-9(])"
_PER_CENT_WORD = r"(?<![\w%])%(?!(?:ll?|z)[du])[a-z][a-z_]{2,}[a-z0-9]*\b"
# After a digit, % is a per cent sign, as in "a 50%-off sale".
_PRINTF = rf"(?:(?<!\d)|(?=%[0-9$.l]*[dsufx]\b)){_ARGUMENT}[-+#0']*{_SIZE}{_CONVERSION}"
_NAMED = r"%\d*\$?#@\w+@|%<\w+>[a-z]?|%\{[^{}]*\}"
_NUMBERED = r"%L?\d\d?(?!\d)(?:%(?![\w%]))?"

_PER_CENT = {
    "printf": rf"% *%|{_NAMED}|{_ARGUMENT}[-+#0' ]*(?:I(?!64))?{_SIZE}{_CONVERSION}|%\d+%|%",
    "qt": r"%L?(?:\d\d?|n)",
    "drupal": rf"%%|{_BETWEEN_PER_CENTS}|{_PER_CENT_WORD}",
    "none": _BETWEEN_PER_CENTS,
    "unknown": rf"%%|{_NAMED}|{_BETWEEN_PER_CENTS}|%Ln\b|{_PRINTF}|(?<!\d){_NUMBERED}",
}
_OTHERS = (
    r"\{\{\{?[^{}]*\}\}\}?|\{%[^{}]*%\}|[$#]\{[^{}]*\}"  # Handlebars, i18next, Jinja, shells, Ruby
    r"|\{ *[\w.\[\]$-]* *(?:![rsa])?(?::(?:[^{}\s]|\{\w*\})*)?\}"  # Python, .NET, Java, ICU, Fluent
    r"|\{ *\w+ *, *(?:-?\d|number|date|time|spellout|ordinal|duration)[^{}]*\}|\{\d+, *choice *,"
    r"|\$t?\([\w.:-]+\)|\$[A-Za-z_]\w*\$?|\\[0-7]{3}"
    r"|<%[-=] ?[^<>%]+%>"  # ERB, lodash
    r"|\[X\d+X\]"  # what Weblate sends a translator in place of any of these
)
_LISP = r"|~[-\d,#:@v]*[A-Za-z%&~*?\[\]{}();^]"

_ANY_PRINTF = re.compile(_PRINTF, re.ASCII)
_DRUPAL = re.compile(_PER_CENT_WORD, re.ASCII)
_GUESSED = re.compile(
    r"(?=[@!:|_\[$&])(?:"
    r"(?<![^\s(\"'“„«>])(?:[@!][a-z_]\w+|:[a-z_]\w+(?![\w:]))"  # Drupal, Laravel
    r"|\[[a-z][a-z0-9-]*(?:[_:][a-z0-9-]+)+\](?![(\[])"  # [player_name], [node:title]
    r"|(?<![\w:]):[a-z_]{2,}:(?![\w:`])|@:[\w.]*\w|(?<![\w|])\|[a-z][\w-]+\|(?![\w|])"  # emoji, Vue, reST
    r"|\b__[a-zA-Z]+__\b|\[\[[a-z_]+\]\]"
    r"|\$[1-9](?![\d]|[.,]\d)|&[A-Za-z][\w.]+;)",
    re.ASCII,
)


def placeholder_pattern(source: str, syntax: Sequence[str] = ()) -> re.Pattern[str]:
    """Finds the placeholders of a source, and of its translation, which must be read the same way."""
    return _pattern(_meaning_of_per_cent(source, syntax), "lisp" in syntax or "scheme" in syntax)


def find_guessed(text: str) -> list[re.Match[str]]:
    """What is likely a placeholder, though prose may hold the like: `:name`, `@count`, `&brandName;`."""
    return [match for match in _GUESSED.finditer(text) if match[0].removeprefix("&") not in html5]


def _meaning_of_per_cent(source: str, syntax: Sequence[str]) -> str:
    if not PRINTF_FORMATS.isdisjoint(syntax):
        return "printf"
    if not {"qt", "qt-plural", "kde", "kde-kuit"}.isdisjoint(syntax):
        return "qt"
    if "no-c" in syntax:
        return "none"
    # `%title` is one name, unless the text has other directives: then it is `%t` and a word.
    if "%" in source and _DRUPAL.search(source) and not _ANY_PRINTF.search(_DRUPAL.sub("", source)):
        return "drupal"
    return "unknown"


@cache
def _pattern(per_cent: str, is_lisp: bool) -> re.Pattern[str]:
    alternatives = f"{_PER_CENT[per_cent]}|{_OTHERS}{_LISP if is_lisp else ''}"
    return re.compile(rf"(?=[%{{$#\\~\[<])(?:{alternatives})", re.ASCII)
