"""Parsing ICU's message format, and Java's older `MessageFormat`."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from msgspec import Struct

PLURALS = ("plural", "selectordinal")

_DEEPEST = 20
_HEAD = re.compile(r"\{\s*(?P<name>[^\s{},'#]+)\s*(?:,\s*(?P<kind>\w+)\s*)?(?P<end>[,}])")
_OFFSET = re.compile(r"\s*offset\s*:\s*(\d{1,9})")
_SELECTOR = re.compile(r"(\s*)([^\s{}]+)(\s*)\{")
_PLURAL_SELECTOR = re.compile(r"zero|one|two|few|many|other|=-?\d+(?:\.\d+)?")
_LIMIT = re.compile(r"[^#<≤|{}]+[#<≤]")
_END = re.compile(r"\s*\}")
_STYLE = re.compile(r"(?:[^{}]|\{[^{}]*+\})*+\}")
_QUOTED = re.compile(r"'((?:[^']|'')*+)'?")
_WORDS = re.compile(r"[^{}#'|]++|.", re.DOTALL)


class IcuError(ValueError):
    """Says why a text is no ICU message."""


class Argument(Struct, frozen=True):
    name: str
    """`#` for a plural's own number."""
    kind: str
    """Empty, or such as `number`, `plural`, `select` or `choice`."""
    written: str
    """As it stands in the message; of one with branches, what comes before them."""
    branches: "dict[str, Message]" = {}
    offset: int = 0
    spacing: tuple[str, str, str, str] = ("", "", "", "")
    """Before its first selector, before the others, after each, and before its closing brace."""


Message: TypeAlias = list[str | Argument]
"""Its texts have their apostrophes resolved."""


def parse(text: str, quoting: bool = True) -> Message:
    """Without `quoting` an apostrophe is always text, as in Angular and, by default, Flutter."""
    parser = _Parser(text, quoting)
    message = parser.message("", 0)
    if parser.at < len(text):
        raise IcuError("a } closes nothing")
    return message


def arguments(message: Message) -> Iterator[Argument]:
    """Also those in branches."""
    for part in message:
        if isinstance(part, Argument):
            yield part
            for branch in part.branches.values():
                yield from arguments(branch)


class _Parser:
    def __init__(self, text: str, quoting: bool) -> None:
        self.at = 0
        self._text, self._quoting = text, quoting

    def message(self, parent: str, depth: int) -> Message:
        """Up to the brace that ends it. `parent` is the kind of argument that it is a branch of."""
        if depth > _DEEPEST:
            raise IcuError("it is nested too deeply")
        special = "{}" + ("#" if parent in PLURALS else "|" if parent == "choice" else "")
        parts: Message = []
        words: list[str] = []
        while (character := self._text[self.at : self.at + 1]) and not (
            character in special and character in "}|"
        ):
            if character not in special:
                words.append(self._words(special))
                continue
            parts += ["".join(words), self._number() if character == "#" else self._argument(depth)]
            words = []
        return [part for part in (*parts, "".join(words)) if part != ""]

    def _take(self, pattern: re.Pattern[str], problem: str = "") -> re.Match[str]:
        found = pattern.match(self._text, self.at)
        if not found:
            raise IcuError(problem)
        self.at = found.end()
        return found

    def _words(self, special: str) -> str:
        following = self._text[self.at + 1 : self.at + 2]
        if self._quoting and self._text[self.at] == "'" and following:
            if following == "'":
                self.at += 2
                return "'"
            if following in special:
                return self._take(_QUOTED)[1].replace("''", "'")
        return self._take(_WORDS)[0]

    def _number(self) -> Argument:
        self.at += 1
        return Argument("#", "", "#")

    def _argument(self, depth: int) -> Argument:
        start = self.at
        head = self._take(_HEAD, "a { starts no argument")
        name, kind = head["name"], head["kind"] or ""
        if kind in (*PLURALS, "select", "choice"):
            if head["end"] == "}":
                raise IcuError(f"{name} has no branches")
            return self._choice(head, depth) if kind == "choice" else self._branching(head, depth)
        if head["end"] == ",":
            style = self._take(_STYLE, f"{name} is not closed")
            if not kind or "{" in style[0]:
                raise IcuError(f"{name} is of no known type")
        return Argument(name, kind, self._text[start : self.at])

    def _branching(self, head: re.Match[str], depth: int) -> Argument:
        name, kind = head["name"], head["kind"]
        has_offset = kind in PLURALS and _OFFSET.match(self._text, self.at)
        offset = int(self._take(_OFFSET)[1]) if has_offset else 0
        written = self._text[head.start() : self.at]
        branches, selectors = {}, []
        while not _END.match(self._text, self.at):
            selectors.append(selector := self._take(_SELECTOR, f"{name} is not closed"))
            if selector[2] in branches or (kind in PLURALS and not _PLURAL_SELECTOR.fullmatch(selector[2])):
                raise IcuError(f"{selector[2]} cannot be a branch of {name}")
            branches[selector[2]] = self.message(kind, depth + 1)
            self._take(_END, f"{name} is not closed")
        if "other" not in branches:
            raise IcuError(f"{name} has no branch for other")
        spacing = (selectors[0][1], selectors[-1][1], selectors[-1][3], self._take(_END)[0][:-1])
        return Argument(name, kind, written, branches, offset, spacing)

    def _choice(self, head: re.Match[str], depth: int) -> Argument:
        """Java's `{0,choice,0#no files|1#one file|1<{0} files}`. A selector is a limit with its sign."""
        branches: dict[str, Message] = {}
        while not branches or self._text[self.at - 1] == "|":
            limit = self._take(_LIMIT, f"{head['name']} has a choice without a limit")[0]
            branches[limit] = self.message("choice", depth + 1)
            self._take(_WORDS, f"{head['name']} is not closed")
        return Argument(head["name"], "choice", head[0], branches)
