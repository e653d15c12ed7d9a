"""Changing a message or the header of a PO file, and nothing around it."""

import re
from collections.abc import Iterable, Mapping

import polib

from secmt.formats.po.messages import Message, joined
from secmt.units import Draft

OWN_COMMENT = "# secmt: "
_MACHINE_COMMENT = f"{OWN_COMMENT}machine translation"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_RAW_ESCAPE = re.compile(r"(?<!\\)\\(?:[0-7]{1,3}|a|x[0-9A-Fa-f]+)")


def filled(message: Message, drafts: Mapping[int, Draft], forms: int, end: str) -> str:
    """A message's text, with drafts for some of its forms."""
    whole, was_fuzzy = Draft.combined("", list(drafts.values())), "fuzzy" in message.flags
    comments = [line for line in message.comments if not line.startswith(OWN_COMMENT)]
    added = [] if whole.approved else [_origin(whole, drafts.values())]
    targets = dict.fromkeys(range(forms), "") | {form: text for form, text in message.targets.items() if text}
    if all(draft.is_usable for draft in drafts.values()):
        targets |= {form: draft.text for form, draft in drafts.items()}
        if was_fuzzy and message.marked("|"):
            comments = [line for line in comments if not line.startswith("#|")]
            added += [] if is_machine_translated(message) else earlier_translation(message)
        has_unchecked_forms = was_fuzzy and len(drafts) < forms and not whole.approved
        is_fuzzy = has_unchecked_forms or not all(draft.is_final for draft in drafts.values())
    else:
        # msgfmt would refuse the file, or the program crash, so the drafts go in comments.
        texts = dict.fromkeys(draft.text for draft in drafts.values() if draft.text)
        added += [f'{OWN_COMMENT}draft: "{polib.escape(text)}"' for text in texts]
        is_fuzzy = True
    body = message.text[message.body]
    if targets != message.targets:
        body = message.text[message.body.start : message.translation.start] + _translation(
            message, targets, end
        )
    if is_fuzzy != was_fuzzy:
        comments = _with_flags(comments, ["fuzzy"] * is_fuzzy + [f for f in message.flags if f != "fuzzy"])
    return rewritten(message, _with_comments(comments, added), body, end)


def is_machine_translated(message: Message) -> bool:
    return any(line.startswith(_MACHINE_COMMENT) for line in message.comments)


def rewritten(message: Message, comments: list[str], body: str, end: str) -> str:
    """With the white space that the message has around it."""
    before = message.text[: len(message.text) - len(message.text.lstrip())]
    return before + end.join([*comments, body]) + message.text[message.body.stop :]


def earlier_translation(message: Message) -> list[str]:
    """Comments that keep a person's translation of what the source once said."""
    previous = " ".join(message.marked("|")).partition("msgid")[2].partition("msgid_plural")[0]
    texts = [("source", joined(previous) or message.plural or message.source)]
    texts += [("translation", text) for text in dict.fromkeys(message.targets.values()) if text]
    return [f'# Earlier {side}: "{polib.escape(text)}"' for side, text in texts]


def with_fields(header: Message | None, fields: Mapping[str, str], end: str) -> str:
    """The header's text, with these fields set."""
    lines = header.targets.get(0, "").splitlines() if header else []
    for name, value in fields.items():
        at = next((i for i, line in enumerate(lines) if line.startswith(f"{name}:")), len(lines))
        lines[at : at + 1] = [f"{name}: {value}"]
    body = end.join(['msgid ""', 'msgstr ""', *(f'"{polib.escape(line)}\\n"' for line in lines)])
    if header is None:
        return body + end + end
    # A template's header is fuzzy until its language is filled in.
    before = re.sub(r"(?m)^#, fuzzy\r?\n\Z", "", header.text[: header.body.start])
    return before + body + header.text[header.body.stop :]


def _origin(whole: Draft, drafts: Iterable[Draft]) -> str:
    if not any(draft.text for draft in drafts):
        return f"{OWN_COMMENT}REVIEW: {' '.join(whole.review.split())}"
    origin = f"{OWN_COMMENT}memory match" if whole.from_memory else _MACHINE_COMMENT
    return f"{origin}, REVIEW: {' '.join(whole.review.split())}" if whole.review else origin


def _translation(message: Message, targets: Mapping[int, str], end: str) -> str:
    lines = []
    for form, text in sorted(targets.items()):
        keyword = "msgstr" if message.plural is None else f"msgstr[{form}]"
        strings = [f'"{polib.escape(line)}"' for line in _LINE.findall(text)] or ['""']
        lines += [f"{keyword} {strings[0]}"] if len(strings) == 1 else [f'{keyword} ""', *strings]
    translation = end.join(lines)
    # polib leaves escapes such as \033 as they are written, so they must not be escaped again.
    for escape in set(_RAW_ESCAPE.findall(message.text)) if "\\" in translation else ():
        translation = translation.replace(f"\\{escape}", escape)
    return translation


def _with_comments(comments: list[str], added: list[str]) -> list[str]:
    """They go after the translator's own, as gettext has them."""
    at = next((i for i, line in enumerate(comments) if line[1:2] in (".", ":", ",", "|")), len(comments))
    return [*comments[:at], *added, *comments[at:]]


def _with_flags(comments: list[str], flags: list[str]) -> list[str]:
    """They go last, but for an earlier source."""
    others = [line for line in comments if not line.startswith(("#,", "#|"))]
    previous = [line for line in comments if line.startswith("#|")]
    return [*others, *([f"#, {', '.join(flags)}"] if flags else []), *previous]
