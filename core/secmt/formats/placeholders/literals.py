"""Names that a reader will type or look up: addresses, paths, options, versions and identifiers."""

import re

_ADDRESS = (
    r"(?:\b[a-z][a-z0-9+]{1,9}://|\bwww\.|\bmailto:)"
    r"[^\s<>\"'`«»“”„‘’\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]+(?<![.,;:!?)\]}…*])"
    r"|(?<![\w.+-])\w[\w.+-]*@[\w-]+(?:\.[\w-]+)+"
)
ADDRESS = re.compile(_ADDRESS, re.ASCII)

LONGEST_LABEL = 80
"""Of a menu item or button, whose _ or & marks its accelerator key."""

_STARTS = r"(?<![^\s(\[{\"'`“„«‘‚「=|,>])"
_EXTENSIONS = (
    "conf|cfg|ini|toml|ya?ml|json|xml|html?|txt|md|log|csv|pdf|png|jpe?g|svg|zip|gz|tar|deb|rpm|exe|dll|so"
    "|sh|py|js|ts|css|pem|crt|key|pub|pot?|db|sql|service|desktop|list|lock|pid|com|org|net|io"
)
_KINDS = {
    "address": _ADDRESS,
    "path": (
        rf"{_STARTS}(?:(?:~|\.\.?)/|/(?=[\w.-]+/[\w.]|(?:etc|usr|var|tmp|dev|proc|sys|bin|opt|home)\b))"
        r"[\w.+/-]*[\w/]|\b[A-Z]:\\[\w.\\-]*\w"
        rf"|(?<![\w.%$/-])(?:[\w-]+/){{0,8}}\w[\w-]+(?:\.[\w-]+)*\.(?:{_EXTENSIONS})\b(?:/[\w./-]*\w)?"
        r"|(?<![^\s(\"'`“„«‘])\.[a-z]{3,}(?![\w.(-])"  # .gitignore
    ),
    # Not the dashes of "a key--any key".
    "option": rf"(?<![\w-])--[a-z][a-zA-Z0-9]*(?:[-_][a-zA-Z0-9]+)*"
    rf"|{_STARTS}(?<!>)(?<!\S[\"'`])-(?:[A-Z]|[a-z]+)(?![\w-])",
    "identifier": (
        r"(?<![\w.%$-])(?:[A-Z]{2,}(?:-\d+)+\b|0x[0-9A-Fa-f]+\b"  # CVE-2031-12345, 0x1F
        r"|(?=[0-9]*[a-f])(?=[a-f]*[0-9])[0-9a-f]{7,}\b"  # a hash
        r"|v?\d+\.\d+(?:\.(?:\d+|x\b))+(?:/\d+)?"  # 2.14.x, 192.0.2.0/24
        r"|[0-9a-f]{4}(?::[0-9a-f]{0,4}){2,7}\b"  # 2001:db8::1
        r"|[a-z]{2,}(?:[A-Z][a-z]{2,})+\b(?!\(\))|[A-Za-z]\w+\(\)|[._]{0,2}[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+)"
    ),
}
_ANY_KIND = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items())
# None starts within a word, and saying so first spares most of the search.
_LITERAL = re.compile(rf"(?<!\w)(?=[\w./~-])(?:{_ANY_KIND})", re.ASCII)
_MAY_HOLD_ONE = re.compile(r"[-/_@\\]|[.:]\w|0x|\(\)|[a-z][A-Z]|\d[a-f]|[a-f]\d")
_ACCELERATED = re.compile(r"[A-Z][a-z]*_[a-z]+|[a-z]_[a-z]+|[a-z]+_[a-z]")
_ONE_NAME = re.compile(r"\s*[A-Za-z]\w*\s*")


def find_literals(text: str) -> list[re.Match[str]]:
    """Each match's `lastgroup` is its kind: address, path, option or identifier."""
    # A name that is all of a message, such as column_name, is there to be translated.
    if not _MAY_HOLD_ONE.search(text) or _ONE_NAME.fullmatch(text):
        return []
    is_label = text[0].isupper() and text.count("_") == 1 and len(text) <= LONGEST_LABEL
    return [found for found in _LITERAL.finditer(text) if not (is_label and _ACCELERATED.fullmatch(found[0]))]
