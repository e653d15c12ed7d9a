"""The messages of a PO file, each with the text that it was read from, so that it can be edited in place."""

import re
from pathlib import Path

import polib
from msgspec import Struct

from secmt.errors import InputError

_QUOTED = r'"(?:[^"\\\n]++|\\.)*+"'
_STRINGS = rf"(?:\s*+{_QUOTED})++"
_TRANSLATION = rf"msgstr{_STRINGS}|msgstr\[\d+\]{_STRINGS}(?:\s*+msgstr\[\d+\]{_STRINGS})*+"
_MESSAGE = re.compile(
    r"\s*+(?P<comments>(?:#[^\n]*+\s*+)*+)"
    rf"(?P<body>(?:msgctxt(?P<context>{_STRINGS})\s*+)?"
    rf"msgid(?P<source>{_STRINGS})\s*+"
    rf"(?:msgid_plural(?P<plural>{_STRINGS})\s*+)?"
    rf"(?P<translation>{_TRANSLATION}))"
    r"[ \t]*+(?:#[^\n]*+)?\r?\n?"
)
_FORM = re.compile(rf"msgstr(?:\[(\d+)\])?({_STRINGS})")
_STRING = re.compile(_QUOTED)
_ONLY_COMMENTS = re.compile(r"(?:\s*+#[^\n]*+)*+\s*+")
_OBSOLETE_MARK = re.compile(r'^#~(?=[ \t]*(?:msg(?:ctxt|id|str)|"))', re.MULTILINE)


class Message(Struct, gc=False):
    source: str
    targets: dict[int, str]
    """By plural form."""
    plural: str | None = None
    context: str | None = None
    comments: list[str] = []
    flags: list[str] = []
    line: int = 0
    is_obsolete: bool = False
    text: str = ""
    """All of it, from the end of the message before."""
    body: slice = slice(0)
    """Where its keywords and strings are in `text`."""
    translation: slice = slice(0)

    @property
    def key(self) -> str:
        return self.source if self.context is None else f"{self.context}\x04{self.source}"

    @property
    def has_target(self) -> bool:
        return any(self.targets.values())

    def marked(self, *marks: str) -> list[str]:
        """The comments that start with `#` and one of these, without it."""
        return [line[2:].strip() for line in self.comments if line[1:2] in marks]

    def header_fields(self) -> dict[str, str]:
        lines = (line.partition(":") for line in self.targets.get(0, "").splitlines())
        return {name.strip(): value.strip() for name, _, value in lines}


def parse(text: str, path: Path) -> tuple[list[Message], str]:
    """The messages, and the comments that follow the last."""
    # An obsolete message is an ordinary one behind `#~`. Blanking the mark keeps every position.
    plain = _OBSOLETE_MARK.sub("  ", text) if "#~" in text else text
    messages, start, line, counted = [], 0, 1, 0
    while found := _MESSAGE.match(plain, start):
        body = found.start("body")
        line, counted = line + text.count("\n", counted, body), body
        comments = [comment for line_text in found["comments"].split("\n") if (comment := line_text.strip())]
        messages.append(
            Message(
                joined(found["source"]),
                {int(form or 0): joined(strings) for form, strings in _FORM.findall(found["translation"])},
                found["plural"] and joined(found["plural"]),
                found["context"] and joined(found["context"]),
                comments,
                flags_in(comments),
                line,
                is_obsolete=text.startswith("#~", text.rfind("\n", 0, body) + 1),
                text=text[start : found.end()],
                body=slice(body - start, found.end("body") - start),
                translation=slice(found.start("translation") - start, found.end("translation") - start),
            )
        )
        start = found.end()
    if (rest := _ONLY_COMMENTS.match(plain, start)) and rest.end() < len(text):
        line = text.count("\n", 0, rest.end()) + 1
        raise InputError(f"{path} has no whole message at line {line}.", "`msgfmt -c` shows what to repair.")
    return messages, text[start:]


def flags_in(comments: list[str]) -> list[str]:
    flags = [flag.strip() for line in comments if line.startswith("#,") for flag in line[2:].split(",")]
    return [flag for flag in flags if flag]


def joined(strings: str) -> str:
    """The value of adjacent strings in quotation marks."""
    is_single = strings.count('"') == 2
    text = strings.strip()[1:-1] if is_single else "".join([each[1:-1] for each in _STRING.findall(strings)])
    return polib.unescape(text) if "\\" in text else text


def revived(message: Message) -> str:
    """An obsolete message's keywords and strings, as a live one has them."""
    return re.sub(r"(?m)^#~[ \t]*", "", message.text[message.body])
