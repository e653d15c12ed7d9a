"""What a message's comments and flags say about its units."""

import re

from secmt.formats.po.edit import is_machine_translated
from secmt.formats.po.messages import Message
from secmt.formats.stand_ins import is_stand_in
from secmt.units import PluralForm, Status, Unit

# Their translation is the names of this catalogue's own translators.
_CREDITS = ("translator-credits", "translator_credits", "Your names", "Your emails")
# Some frameworks put a key where gettext has the text.
_KEY = re.compile(r"[a-z][\w-]*(?:\.[A-Za-z][\w-]*){2,}")
_KEY_COMMENT = "js-lingui-explicit-id"
# The flags of po4a and Weblate.
_SYNTAXES = {
    "icu-message-format": "icu",
    "markdown-text": "markdown",
    "md-text": "markdown",
    "rst-text": "rst",
    "safe-html": "html",
}
_TOOL_COMMENT = re.compile(r"type: |\(itstool\) |js-lingui-|Tag: |tag: ")
_ADDRESS = re.compile(r"^(?:translators?|i18n)\s*:\s*", re.IGNORECASE)


def unit_of(message: Message, changed: str, source: str = "", plural: PluralForm | None = None) -> Unit:
    source, flags = source or message.source, message.flags
    target = message.targets.get(int(plural.name) if plural else 0, "")
    return Unit(
        source,
        target,
        _status(message, flags, source, target),
        key=message.key,
        line=message.line,
        context=message.context or "",
        notes=_notes(message),
        max_length=next((int(flag[11:]) for flag in flags if re.fullmatch(r"max-length:\d+", flag)), None),
        syntax=tuple(filter(None, map(_syntax, flags))),
        plural=plural,
        changed=changed,
    )


def _status(message: Message, flags: list[str], source: str, target: str) -> Status:
    is_fuzzy = "fuzzy" in flags
    if "read-only" in flags or _is_credit(message):
        return "locked"
    if not target:
        is_key = _KEY.fullmatch(message.source) or _KEY_COMMENT in message.marked(".")
        return "locked" if is_key else "missing"
    is_own = is_fuzzy and is_machine_translated(message)
    # A translator may mean a plain copy.
    if not is_own and target != source and is_stand_in(source, target):
        return "missing"
    if not is_fuzzy:
        return "approved"
    if message.marked("|"):
        return "stale"
    return "machine" if is_own else "draft"


def _is_credit(message: Message) -> bool:
    return message.source in _CREDITS and (" " not in message.source or "TRANSLATORS" in message.key)


def _notes(message: Message) -> tuple[str, ...]:
    note = " ".join(line for line in message.marked(".") if not _TOOL_COMMENT.match(line))
    return (_ADDRESS.sub("", note),) if note.strip() else ()


def _syntax(flag: str) -> str | None:
    if flag in _SYNTAXES or not flag.endswith("-format"):
        return _SYNTAXES.get(flag)
    return flag.removesuffix("-format").removeprefix("possible-")
