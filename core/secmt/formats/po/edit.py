"""Changing a message or the header in a PO file's text, and nothing around it."""

import re
from collections.abc import Sequence

import polib

from secmt.formats.editing import line_end
from secmt.units import Draft

_COMMENT = "# secmt: "
_START = r"(?<![^\r\n])[ \t]*"
_STRINGS = r'(?:\s*"(?:[^"\\\r\n]|\\.)*")+'
TRANSLATION = re.compile(rf"{_START}msgstr(?:\[\d+\])?{_STRINGS}(?:\s*msgstr\[\d+\]{_STRINGS})*")
_HEADER = re.compile(rf'{_START}msgid[ \t]+""\s*msgstr({_STRINGS})')


def filled(block: str, forms: Sequence[Draft], is_plural: bool, end: str) -> str:
    """A message's lines, with a draft for each of its forms."""
    whole, texts = Draft.combined("", forms), [form.text for form in forms]
    origin = "memory match" if whole.from_memory else "machine translation"
    comments = [f"{origin}, REVIEW: {whole.review}" if whole.review else origin]
    if unusable := [form.text for form in forms if not form.is_usable]:
        # msgfmt would refuse the file, or the program crash, so the draft goes in a comment.
        comments += [f'draft: "{polib.escape(text)}"' for text in dict.fromkeys(unusable) if text]
        texts = [""] * len(texts)

    keywords = [f"msgstr[{form}]" for form in range(len(texts))] if is_plural else ["msgstr"]
    lines = end.join(line for field in zip(keywords, texts, strict=True) for line in _field(*field))
    # polib leaves escapes such as \033 as they are written, so they must not be escaped again.
    for escape in set(re.findall(r"(?<!\\)\\(?:[0-7]{1,3}|a|x[0-9A-Fa-f]+)", block)):
        lines = lines.replace(f"\\{escape}", escape)
    block = TRANSLATION.sub(lambda _: lines, block, count=1)
    block = re.sub(rf"{_START}{_COMMENT}[^\r\n]*(?:\r\n?|\n)", "", block)
    is_fuzzy = bool(whole.review) or not whole.from_memory
    return _marked(block, [_COMMENT + comment for comment in comments], is_fuzzy, end)


def _field(keyword: str, text: str) -> list[str]:
    lines = [f'"{polib.escape(line)}"' for line in re.findall(r"[^\n]*\n|[^\n]+", text)] or ['""']
    return [f"{keyword} {lines[0]}"] if len(lines) == 1 else [f'{keyword} ""', *lines]


def _marked(block: str, comments: list[str], is_fuzzy: bool, end: str) -> str:
    """Comments go after the translator's own, and `fuzzy` first among the flags, as gettext has them."""
    flags = re.search(rf"{_START}#,", block)
    if is_fuzzy and not re.search(rf"{_START}#,[^\r\n]*\bfuzzy\b", block):
        at = flags.end() if flags else _position(rf"{_START}(?:#\||msgctxt|msgid)", block)
        block = block[:at] + (" fuzzy," if flags else f"#, fuzzy{end}") + block[at:]
    at = _position(rf"{_START}(?:#[.:,|]|msgctxt|msgid)", block)
    return block[:at] + "".join(comment + end for comment in comments) + block[at:]


def _position(pattern: str, block: str) -> int:
    return next(re.finditer(pattern, block)).start()


def with_header(text: str, fields: dict[str, str]) -> str:
    if not fields:
        return text
    end = line_end(text)
    if not (found := _HEADER.search(text)):
        return with_header(f'msgid ""{end}msgstr ""{end}{end}{text}', fields)
    lines = polib.unescape("".join(re.findall(r'"((?:[^"\\]|\\.)*)"', found[1]))).splitlines()
    for name, value in fields.items():
        at = next((i for i, line in enumerate(lines) if line.startswith(f"{name}:")), len(lines))
        lines[at : at + 1] = [f"{name}: {value}"]
    # A template's header is fuzzy until its language is filled in.
    before = re.sub(rf"{_START}#, fuzzy(?:\r\n?|\n)\Z", "", text[: found.start()])
    strings = "".join(f'{end}"{polib.escape(line)}\\n"' for line in lines)
    return f'{before}{text[found.start() : found.start(1)]} ""{strings}{text[found.end() :]}'
