"""What a translation must keep of its source: placeholders, tags, URLs and command-line options."""

import re
from collections import Counter
from collections.abc import Sequence

PLACEHOLDERS_DIFFER = "placeholders differ"
TAGS_DIFFER = "tags differ"
URLS_DIFFER = "URLs differ"
OPTIONS_DIFFER = "options differ"

_SPECIFIER = r"(?:\d+|\*(?:\d+\$)?)?(?:\.(?:\d*|\*(?:\d+\$)?))?(?:<PRI\w+>|(?:hh|ll|[hlLqjzt])?[A-Za-z@])"
_PRINTF = rf"%(?:\d+\$|\([^()\s]+\))?[-+#0']*{_SPECIFIER}"
_OTHERS = (
    r"%<\w+>[a-z]?|[%$#]\{[^{}]*\}|\{\{[^{}]*\}\}|\{[\w.\[\]$-]*(?:![rsa])?(?:[:,](?:[^{}]|\{\w*\})*)?\}"
    r"|%L?\d+%?|\$\(\w+\)|\$[A-Za-z_][A-Za-z0-9_]*\$?|&(?:[A-Za-z]+|#\d+|#x[0-9A-Fa-f]+);|\\[0-7]{3}"
)
# After a digit, % is a per cent sign, as in "a 50%-off sale".
_PLACEHOLDER = re.compile(rf"%%|(?:(?<!\d)|(?=%[0-9]*[dsux]\b)){_PRINTF}|{_OTHERS}")
_DIRECTIVE = re.compile(rf"%%|%(?:\d+\$|\([^()]+\))?[-+#0' I]*{_SPECIFIER}|%\d+%?|%\W?", re.ASCII)
_OWN_DIRECTIVES = {
    "sh": re.compile(r"\$\{[^}]*\}?|\$[\w#@*?$!-]*"),
    **dict.fromkeys(("qt", "qt-plural", "kde"), re.compile(r"%L?(?:\d+|n)")),
}
_TILDE_DIRECTIVE = re.compile(r"~[^A-Za-z%~]*.?")
_TAKES_NEXT_ARGUMENT = re.compile(r"%<PRI.*|%(?![({<]).*[A-Za-z@>]")

_URL = re.compile(
    r"(?:\b[a-z][a-z0-9+]{1,9}://|\bwww\.|\bmailto:)[^\s<>\"'«»“”„\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]+"
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    re.ASCII,
)
# Not the dashes of "a key--any key".
_OPTION = re.compile(r"(?<![\w-])--[a-z][a-z0-9]*(?:-[a-z0-9]+)*", re.ASCII)
_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]*|\d+)((?:\s[^<>]*)?/?)>", re.ASCII)
_PROSE_ATTRIBUTE = re.compile(r"""\b(alt|title|placeholder|aria-label)=("[^"]*"|'[^']*')""")
_LONE_TAG = re.compile(r"br|hr|p|li|b|i|u|em|strong|div|span|td|tr|g\d+", re.IGNORECASE)

_ICU_ARGUMENT = r"\{\s*(\w+)\s*,\s*(plural|selectordinal|select)\s*,"
_ICU_PART = re.compile(rf"{_ICU_ARGUMENT}|[{{}}#]")
_PLURAL_KEYWORDS = {"zero", "one", "two", "few", "many"}


def damage(source: str, translation: str) -> str:
    """What the translation failed to keep; empty if nothing."""
    if not _same_placeholders(source, translation):
        return PLACEHOLDERS_DIFFER
    if not same_tags(source, translation):
        return TAGS_DIFFER
    if _urls(source) != _urls(translation):
        return URLS_DIFFER
    return OPTIONS_DIFFER if set(_OPTION.findall(source)) - set(_OPTION.findall(translation)) else ""


def has_words(text: str) -> bool:
    """Whether there is anything to translate."""
    text = _URL.sub(" ", _TAG.sub(" ", text) if _tags(text) else text)
    return bool(re.search(_ICU_ARGUMENT, text)) or any(map(str.isalpha, _PLACEHOLDER.sub(" ", text)))


def fits_format(source: str, translation: str, kind: str) -> bool:
    """Whether a translation is a valid format string for its source. `kind` is as in gettext's `c-format`."""
    if "brace" in kind or kind in ("java", "csharp", "c++", "rust"):
        quotes = "'" * (kind == "java")
        left = [_PLACEHOLDER.sub("", text).replace("''", "") for text in (source, translation)]
        fields = [sorted(re.findall(r"\{[^{}]*\}", text)) for text in (source, translation)]
        return fields[0] == fields[1] and all(left[0].count(c) == left[1].count(c) for c in "{}" + quotes)
    if kind in ("lisp", "scheme"):
        return _TILDE_DIRECTIVE.findall(source) == _TILDE_DIRECTIVE.findall(translation)
    directive = _OWN_DIRECTIVES.get(kind, _DIRECTIVE)
    return _arguments(directive.findall(source)) == _arguments(directive.findall(translation))


def count_placeholder(text: str) -> str | None:
    """The placeholder that holds a plural message's number, if only one can."""
    found = [each for each in _PLACEHOLDER.findall(text) if each != "%%"]
    numeric = [each for each in found if re.search(r"^%.*[diu]$|PRI[du]|count|num|\bn\b", each)]
    only = numeric or found
    return only[0] if len(only) == 1 else None


def _same_placeholders(source: str, translation: str) -> bool:
    if re.search(_ICU_ARGUMENT, source):
        return _icu_structure(source) == _icu_structure(translation)
    return _arguments(_PLACEHOLDER.findall(source)) == _arguments(_PLACEHOLDER.findall(translation))


def _arguments(placeholders: Sequence[str]) -> Counter[str]:
    """Each with its position, so that `%s %d` equals `%2$d %1$s` and not `%d %s`."""
    arguments: Counter[str] = Counter()
    position, numbered = 0, False
    for each in placeholders:
        if re.fullmatch(r"%(\d+\$)?m", each):  # strerror(errno), which takes no argument
            each = "%m"
        elif re.match(r"%\d+\$", each):
            numbered = True
        elif _TAKES_NEXT_ARGUMENT.fullmatch(each):
            position += 1
            each = f"%{position}${each[1:]}"
        arguments[each] += each != "%%"
    arguments["mixed numbering"] += numbered and position > 0
    return +arguments


def _icu_structure(text: str) -> set[str]:
    """A set, because a language may need more branches of a plural than its source has."""
    structure: set[str] = set()
    opened: list[str] = []  # an argument's header where its branches are listed, else "" or "branch"
    words, start = [], 0
    for part in _ICU_PART.finditer(text):
        before, start = text[start : part.start()], part.end()
        inside = opened[-1] if opened else ""
        if inside.startswith("{"):
            known = before.strip() in _PLURAL_KEYWORDS and not inside.endswith("select")
            structure.add(inside if known else f"{inside} {' '.join(before.split())}")
        else:
            words.append(before)
        if part[0] == "#":
            structure.add("#" if opened else "")
        elif part[0] == "}":
            if not opened:
                return {"unbalanced"}
            words.append(" " if opened.pop() else "}")
        elif part[1]:
            opened.append(f"{{{part[1]},{part[2]}")
            structure.add(opened[-1])
        else:
            opened.append("branch" if inside.startswith("{") else "")
            words.append(" " if opened[-1] else "{")
    structure.update(_PLACEHOLDER.findall("".join([*words, text[start:]])), ["unbalanced"] * len(opened))
    return structure - {""}


def _tags(text: str) -> list[str]:
    """Markup only: the `<file>` of a usage line is a word to translate."""
    found = list(_TAG.finditer(text))
    closed = {tag[2] for tag in found if tag[1]}
    return [
        " ".join(_PROSE_ATTRIBUTE.sub(r"\1", tag[0]).split()).replace(" />", "/>")
        for tag in found
        if tag[2] in closed or _LONE_TAG.fullmatch(tag[2]) or "=" in tag[3] or tag[3].endswith("/")
    ]


def same_tags(source: str, translation: str) -> bool:
    """Spans may move, as long as they still nest."""
    before, after = _tags(source), _tags(translation)
    if sorted(before) != sorted(after):
        return False
    before, after = _spans(before), _spans(after)
    return before == after or (_nest(before) and _nest(after))


def _spans(tags: list[str]) -> list[str]:
    names = [re.split(r"[\s>]", tag[1:])[0] for tag in tags]
    closed = {name[1:] for name in names if name.startswith("/")}
    return [name for name in names if name.lstrip("/") in closed]


def _nest(spans: list[str]) -> bool:
    opened: list[str] = []
    for name in spans:
        if not name.startswith("/"):
            opened.append(name)
        elif not opened or opened.pop() != name[1:]:
            return False
    return not opened


def _urls(text: str) -> list[str]:
    return sorted(url.rstrip(".,;:!?)]}’…") for url in _URL.findall(text))
