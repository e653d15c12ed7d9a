"""What models put around an answer. Nothing is removed that the source could account for."""

import re
from contextlib import suppress

import msgspec

_THOUGHT = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
_THOUGHT_OPENS = re.compile(
    rf"[<\[◁]{_THOUGHT}[>\]▷]|<\|channel\|?>(?:analysis|thought)|<\|(?:begin_of_thought|START_THINKING)\|>",
    re.IGNORECASE,
)
_THOUGHT_CLOSES = re.compile(
    rf"[<\[◁]/{_THOUGHT}[>\]▷]|<\|channel\|>final<\|message\|>|<channel\|>|<\|(?:end_of_thought|END_THINKING)\|>",
    re.IGNORECASE,
)
CONTROL_TOKEN = re.compile(r"<[|｜][\w▁]+[|｜]>|<(?:eos|(?:start|end)_of_turn)>|</s>\s*\Z")

_FENCE = re.compile(r"^[ \t]*(?:```|~~~)[\w+-]*[ \t]*(?:\n|\Z)", re.MULTILINE)
_RULE = r"(?:-{3,}|\*{3,}|={3,}|_{3,}|\"{3})"
_OUTER_RULES = re.compile(rf"\A{_RULE}[ \t]*\n|\n{_RULE}\Z")
_ELEMENT = re.compile(r"<([A-Za-z_]{4,})>(.*)</\1>", re.DOTALL)
_MARKED_LINE = re.compile(r"(?:#{2,6}|[-*>]) ([^\n]+)")  # Markdown's heading, list item or quotation
_QUOTES = "\"'“”„«»‘’‚‹›「」『』`"
_PAIRS = ("``", '""', "''", "“”", "„“", "„”", "””", "«»", "»«", "‘’", "「」", "『』")
_EMPHASIS = ("```", '"""', "**", "__", "*", "_")
_JSON_FIELD = re.compile(r'\{\s*"\w+"\s*:\s*("(?:[^"\\]|\\.)*")\s*\}')


def without_thought(text: str, source: str) -> str:
    """A chat template may open the thought, so its end is enough. If it never ends, nothing is left."""
    if _THOUGHT_OPENS.search(source) or _THOUGHT_CLOSES.search(source):
        return text
    if ends := list(_THOUGHT_CLOSES.finditer(text)):
        return text[ends[-1].end() :].lstrip()
    opened = _THOUGHT_OPENS.match(text)
    # "[Thinking]" may well translate another word in brackets.
    return "" if opened and not source.startswith(opened[0][0]) else text


def without_fences(text: str, source: str) -> str:
    return text if "```" in source or "~~~" in source else _FENCE.sub("", text)


def unwrapped(text: str, source: str) -> str:
    """Without the rules, element, emphasis and quotation marks that enclose all of it."""
    text = text.strip()
    if text[:1].isalnum() and "\n" not in text:
        return text
    for _ in range(4):
        text = _inside(text, source).strip()
    # The full stop may stand outside the marks. A single word there may be a name, rightly quoted.
    if text.endswith(".") and " " in text and (inner := _inside(text[:-1], source)) != text[:-1]:
        text = inner + "."
    return text.strip()


def _inside(text: str, source: str) -> str:
    if _OUTER_RULES.search(text) and not re.search(_RULE, source):
        return _OUTER_RULES.sub("", text)
    if (element := _ELEMENT.fullmatch(text)) and f"</{element[1]}>" not in source:
        return element[2]
    if (field := _JSON_FIELD.fullmatch(text)) and not source.startswith("{"):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(field[1], type=str)
    if source[:1].isalnum() and (line := _MARKED_LINE.fullmatch(text)):
        return line[1]
    for mark in _EMPHASIS:
        if mark[0] not in source and (inner := _between(text, mark, mark)):
            return inner
    is_quoted = source[:1] in _QUOTES or source.rstrip(".!?。")[-1:] in _QUOTES
    if text[:1] in _QUOTES and not (is_quoted and _has_no_more_quotes(text, source)):
        for opening, closing in map(tuple, _PAIRS):
            if inner := _between(text, opening, closing):
                return inner
    return text


def _has_no_more_quotes(text: str, source: str) -> bool:
    return sum(map(text.count, _QUOTES)) < sum(map(source.count, _QUOTES)) + 2


def _between(text: str, opening: str, closing: str) -> str:
    """Empty unless these two marks belong together, which they do not in `"a" or "b"`."""
    if not (text.startswith(opening) and text.endswith(closing)):
        return ""
    inner = text[len(opening) : -len(closing)]
    return "" if opening in inner or closing in inner else inner
