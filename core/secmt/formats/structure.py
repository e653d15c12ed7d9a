"""Signs that a text is in some syntax, which translating it line by line would break."""

import re

_CERTAIN = {
    "JSON": r'\A\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\A\s*\[\s*"[^"\n]*"\s*[,\]]',
    "XML or HTML": r"\A\s*<(?:\?xml|\?php|!(?i:doctype)|(?i:html)\b)",
    "a PO catalogue": r'^msgid "[^\n]*\n(?:"|msgstr|msgid_plural)',
    "subtitles": r"\AWEBVTT|^\d+:\d\d[:.,\d]* --> \d|\A\[Script Info\]",
    "a program": r"\A#!/",
    "a list of packages": r"\A(?:#[^\n]*\n|\s)*[A-Za-z][\w.\[\]-]*[=>~]=\d",
    "a typeset document": r"\A(?:\{\\rtf|%PDF-)|^\\(?:documentclass|begin\{)|^\.TH \S",
}
_LIKELY = {
    "Markdown": r"^ {0,3}(?:#{1,6} \S|```|~~~\w|\|? *:?-{3,}:? *\|)|\]\([^()\s]+\)|\A---\r?\n\w+:",
    "reStructuredText": r"^\.\. (?:[\w-]+::|_)|:[a-z]+:`",
    "AsciiDoc": r"^={1,5} \w[^=\n]*$|^\[source\b",
    "LaTeX": r"^\\[a-z]+\*?\{",
    # A lone <file> is a word, and inline tags are checked like placeholders.
    "XML or HTML": r"^[ \t]*<(?!(?:a|b|i|u|em|strong|span|code|kbd|[gx]\d+)\b)([A-Za-z][\w:.-]*)"
    r"(?:\s+[\w:-]+=|/>|>(?:\s*<|[^\n]*</\1>|[ \t]*\r?$))",
    "a program": r"^(?:#include\s*[<\"]|def \w+\(|from [\w.]+ import \w|import [\w.]+;?\r?$|function \w+\()",
    "a patch": r"^@@ -\d",
}
# These must fit at least half of the lines.
_LIKELY_LINES = {
    "keys with values": r'\s*(?:-?[A-Za-z_][\w.-]*|"[^"]*")\s*=',
    "YAML": r"\s*(?:- )?(?!(?:error|warning|note|usage|fatal|hint|info):)[a-z_][\w.-]*:(?: |$)",
    "a program": r".*(?:\{|\);)$|\s*[}\]][;,]?$",
    "a table": r'\S[^\t]*\t\S|(?:"[^"]*"|[^\s,;"][^,;"]*)[,;](?:"|[^\W\d_])',
}


def certain_structure(text: str) -> str | None:
    return _first_found(_CERTAIN, text)


def likely_structure(text: str) -> str | None:
    lines = [line.rstrip() for line in text.splitlines() if line.strip() and not line.startswith(("#", "//"))]
    for kind, pattern in _LIKELY_LINES.items():
        fitting = sum(1 for line in lines if re.match(pattern, line))
        if fitting >= (2 if kind == "a table" else 1) and 2 * fitting >= len(lines):
            return kind
    return _first_found(_LIKELY, text)


def _first_found(patterns: dict[str, str], text: str) -> str | None:
    return next((kind for kind, pattern in patterns.items() if re.search(pattern, text, re.MULTILINE)), None)
