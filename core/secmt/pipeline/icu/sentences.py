"""One reading of a message, as a model sees it and as it is written back."""

import re
from typing import Literal

from secmt.formats.icu import PLURALS, Argument, Message

Quoting = Literal["icu", "java", "none"]

_PLACEHOLDER = re.compile(r"(\{[^\s{}]+\})")
_APOSTROPHES = re.compile("''?")


class Sentence:
    """Each argument is shown as a plain `{name}`, and the number that its plural goes by as `{count}`."""

    def __init__(self, message: Message, count: Argument | None = None) -> None:
        self._written: dict[str, str] = {}
        names = {part.name for part in message if isinstance(part, Argument)}
        is_count_free = count is not None and (count.name == "count" or "count" not in names)
        parts = []
        for part in message:
            if isinstance(part, Argument):
                part = self._placeholder(
                    "count" if is_count_free and part == count else part.name, part.written
                )
            parts.append(part)
        self.text = "".join(parts)
        self._has_doubled_apostrophe = "''" in self.text
        self._quotes_an_argument = "'{" in self.text

    def _placeholder(self, name: str, written: str) -> str:
        placeholder = f"{{{'n' if name == '#' else name}}}"
        while self._written.setdefault(placeholder, written) != written:
            placeholder = placeholder[:-1] + "_}"
        return placeholder

    def placeholder_of(self, argument: Argument) -> str | None:
        return next((shown for shown, written in self._written.items() if written == argument.written), None)

    def written(self, translation: str, parent: str, quoting: Quoting) -> str:
        """`parent` is the kind of argument that it is a branch of, if any."""
        parts: list[str] = [""]
        for part in _PLACEHOLDER.split(translation):
            if part in self._written:
                parts += [self._written[part], ""]
            else:
                parts[-1] += part
        for at in range(0, len(parts), 2):
            is_followed = bool(parent) or at < len(parts) - 1
            parts[at] = self._quoted(parts[at], parent, quoting, is_followed)
        return "".join(parts)

    def _quoted(self, words: str, parent: str, quoting: Quoting, is_followed: bool) -> str:
        if quoting == "none":
            # A typographic one is right whether or not the program quotes.
            is_risky = is_followed and words.endswith("'") and not self._quotes_an_argument
            return words[:-1] + "’" if is_risky else words
        if parent == "choice":
            # Java unquotes a choice once or twice, by what is in it, which no apostrophe survives.
            return re.sub("[#|<≤]+", r"'\g<0>'", _APOSTROPHES.sub("’", words))
        if not self._has_doubled_apostrophe:  # A memory's translation is quoted already.
            words = words.replace("''", "'")
        special = "{}#" if parent in PLURALS else "{}"
        # Some libraries also quote tags.
        lone = "'" if quoting == "java" else "(?<=')'|'(?=['<])" + r"|'\Z" * is_followed
        return re.sub(rf"('*[{special}][{special}']*)|{lone}", _with_quotes, words)


def _with_quotes(found: re.Match[str]) -> str:
    if not found[1]:
        return "''"
    syntax = found[1].lstrip("'")
    before = "''" * (len(found[1]) - len(syntax))
    return before + "'" + syntax.replace("'", "''") + "'"
