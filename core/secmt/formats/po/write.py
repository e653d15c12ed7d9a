"""Filling the empty messages of a PO or POT file."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import polib

from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.events import Draft, Tally
from secmt.formats.decoding import split_lines
from secmt.formats.drafts import Translate, combined, tally, translate_texts
from secmt.formats.editing import SAVE_AS_UTF8, Edit, check_pair, edited, language_of, line_end
from secmt.formats.placeholders import PLACEHOLDERS_DIFFER, fits_format
from secmt.formats.po.forms import Form, plural_forms
from secmt.formats.po.plurals import Plurals
from secmt.formats.po.read import open_po

OTHER_CONTEXT = "the match may be from another context"

# Their translation is the names of this catalogue's own translators.
_CREDITS = ("translator-credits", "translator_credits")
_COMMENT = "# secmt: "
_START = r"(?<![^\r\n])[ \t]*"
_STRINGS = r'(?:\s*"(?:[^"\\\r\n]|\\.)*")+'
_TRANSLATION = re.compile(rf"{_START}msgstr(?:\[\d+\])?{_STRINGS}(?:\s*msgstr\[\d+\]{_STRINGS})*")
_HEADER = re.compile(rf'{_START}msgid[ \t]+""\s*msgstr({_STRINGS})')


def translate_po(path: Path, pair: Pair, translate: Translate) -> tuple[bytes, Tally]:
    catalogue, text, encoding = open_po(path, hint=SAVE_AS_UTF8)
    header = catalogue.metadata
    check_pair(path, header.get("X-Source-Language"), header.get("Language"), pair)
    messages = [
        (entry, span) for entry, span in _placed(catalogue, text) if entry.msgid and not entry.obsolete
    ]
    empty = [
        (entry, span) for entry, span in messages if not (entry.msgstr or any(entry.msgstr_plural.values()))
    ]
    for entry, span in empty:
        if not _TRANSLATION.search(text[span]):
            raise InputError(
                f"The message at line {entry.linenum} of {path} has no msgstr.", "Is the file whole?"
            )
    declared = Plurals.parse(header.get("Plural-Forms", ""))
    is_template = not language_of(header.get("Language")) and len(empty) == len(messages)
    # A template may carry the rule of its source language.
    plurals = (None if is_template else declared) or Plurals.of(pair.target) or declared
    forms = [_forms(entry, plurals, path) for entry, _ in empty]

    questions = [text for each in forms for form in each for text in (form.source, form.question)]
    answers = dict(zip(questions, translate_texts(questions, translate), strict=True))
    edits, drafts = [], []
    for (entry, span), each in zip(empty, forms, strict=True):
        block, draft = _filled(text[span], entry, each, answers, line_end(text))
        edits.append(Edit(span.start, span.stop, block))
        drafts.append(draft)
    text = edited(text, edits)

    fields = {}
    if not language_of(header.get("Language")):
        fields["Language"] = pair.target
    needs_rule = "Plural-Forms" in header or any(entry.msgid_plural for entry, _ in messages)
    if plurals and plurals != declared and needs_rule:
        fields["Plural-Forms"] = plurals.rule
    # gettext reads no byte-order mark, and a template's charset is a stand-in.
    if (
        encoding.startswith(("utf-16", "utf-32", "utf-8-sig"))
        or not re.search(r"charset=(?!CHARSET)", header.get("Content-Type", ""))
        or text.encode(encoding, "replace").decode(encoding) != text
    ):
        encoding, fields["Content-Type"] = "utf-8", "text/plain; charset=UTF-8"
    return _with_header(text, fields).encode(encoding), tally(drafts, len(messages) - len(empty))


def _placed(catalogue: Any, text: str) -> Iterator[tuple[Any, slice]]:
    """Each entry, and the text from its first comment to the next entry's."""
    offsets = [0, 0, *accumulate(map(len, split_lines(text)))]
    starts = [offsets[entry.linenum] for entry in catalogue]
    return zip(catalogue, map(slice, starts, [*starts[1:], len(text)]), strict=True)


def _forms(entry: Any, plurals: Plurals | None, path: Path) -> list[Form]:
    if not entry.msgid_plural:
        return [Form(entry.msgid)]
    if plurals is None:
        raise InputError(
            f"{path} has plural messages, and the target language's plural forms are not known.",
            "Add a Plural-Forms line to its header.",
        )
    return plural_forms(entry.msgid, entry.msgid_plural, plurals)


def _filled(
    block: str, entry: Any, forms: list[Form], answers: dict[str, Draft], end: str
) -> tuple[str, Draft]:
    drafts = [form.draft(answers) for form in forms]
    whole, texts = combined("", drafts), [draft.text for draft in drafts]
    kinds = [flag[:-7] for flag in entry.flags if flag.endswith("-format") and not flag.startswith("no-")]
    unsafe = [
        text
        for form, text in zip(forms, texts, strict=True)
        if not all(fits_format(form.source, text, kind.removeprefix("possible-")) for kind in kinds)
    ]
    if unsafe:
        # msgfmt would refuse the file, or the program crash, so the draft goes in a comment.
        whole, texts = Draft("", whole.from_memory, whole.review or PLACEHOLDERS_DIFFER), [""] * len(texts)
    if whole.from_memory and (entry.msgctxt or entry.msgid in _CREDITS):  # a memory holds no contexts
        whole = Draft("", True, whole.review or OTHER_CONTEXT)
    origin = "memory match" if whole.from_memory else "machine translation"
    comments = [f"{origin}, REVIEW: {whole.review}" if whole.review else origin]
    comments += [f'draft: "{polib.escape(text)}"' for text in dict.fromkeys(unsafe)]

    keywords = [f"msgstr[{form}]" for form in range(len(texts))] if entry.msgid_plural else ["msgstr"]
    lines = end.join(line for field in zip(keywords, texts, strict=True) for line in _field(*field))
    # polib leaves escapes such as \033 as they are written, so they must not be escaped again.
    for escape in set(re.findall(r"(?<!\\)\\(?:[0-7]{1,3}|a|x[0-9A-Fa-f]+)", block)):
        lines = lines.replace(f"\\{escape}", escape)
    block = _TRANSLATION.sub(lambda _: lines, block, count=1)
    block = re.sub(rf"{_START}{_COMMENT}[^\r\n]*(?:\r\n?|\n)", "", block)
    is_fuzzy = bool(whole.review) or not whole.from_memory
    return _marked(block, [_COMMENT + comment for comment in comments], is_fuzzy, end), whole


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


def _with_header(text: str, fields: dict[str, str]) -> str:
    if not fields:
        return text
    end = line_end(text)
    if not (found := _HEADER.search(text)):
        return _with_header(f'msgid ""{end}msgstr ""{end}{end}{text}', fields)
    lines = polib.unescape("".join(re.findall(r'"((?:[^"\\]|\\.)*)"', found[1]))).splitlines()
    for name, value in fields.items():
        at = next((i for i, line in enumerate(lines) if line.startswith(f"{name}:")), len(lines))
        lines[at : at + 1] = [f"{name}: {value}"]
    # A template's header is fuzzy until its language is filled in.
    before = re.sub(rf"{_START}#, fuzzy(?:\r\n?|\n)\Z", "", text[: found.start()])
    strings = "".join(f'{end}"{polib.escape(line)}\\n"' for line in lines)
    return f'{before}{text[found.start() : found.start(1)]} ""{strings}{text[found.end() :]}'
