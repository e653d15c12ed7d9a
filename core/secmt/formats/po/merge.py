"""Bringing a catalogue up to date with its template."""

import re
from collections.abc import Container, Sequence

from secmt.formats.po.edit import OWN_COMMENT, earlier_translation, rewritten
from secmt.formats.po.messages import Message, revived

_DEVELOPERS_MARKS = (".", ":")


def merged(template: Sequence[Message], catalogue: Sequence[Message], own: Container[str], end: str) -> str:
    """The template's messages in its order, then whatever else the catalogue has. No header is among them.

    `own` has the keys of what secmt wrote and nobody has touched, which is all that may be left out.
    """
    known = {message.key: message for message in sorted(catalogue, key=lambda each: not each.is_obsolete)}
    texts, used = [], set()
    for new in template:
        if not new.is_obsolete or new.key not in known:
            old = known.get(new.key)
            if old is None or (new.has_target and _gives_way(old, new, own)):
                texts.append(re.sub(r"\r?\n", end, new.text))
            else:
                texts.append(_updated(old, new, end))
            used.add(new.key)
    others = [old for old in catalogue if old.key not in used and _has_work(old, own)]
    texts += [old.text for old in others]
    return "".join(text if text.endswith("\n") else text + end for text in texts[:-1]) + "".join(texts[-1:])


def _gives_way(old: Message, new: Message, own: Container[str]) -> bool:
    """The file that is translated may have translations too. An unfinished one only fills a gap."""
    is_replaceable = not old.has_target or (old.key in own and "fuzzy" not in new.flags)
    theirs = (line for line in _translators(old) if not line.startswith((OWN_COMMENT, "# Earlier ")))
    return is_replaceable and all(line in new.comments for line in theirs)


def _has_work(message: Message, own: Container[str]) -> bool:
    has_comments = any(not line.startswith(OWN_COMMENT) for line in _translators(message))
    return (message.has_target and message.key not in own) or has_comments


def _translators(message: Message) -> list[str]:
    return [line for line in message.comments if line[1:2] not in (".", ":", ",", "|", "~")]


def _updated(old: Message, new: Message, end: str) -> str:
    """The catalogue's translation and comments, with the template's notes, places and format flags."""
    # Other flags, such as `fuzzy` and `read-only`, may be the translators' own.
    flags = dict.fromkeys(flag for flag in old.flags if not flag.endswith("-format"))
    flags |= dict.fromkeys(flag for flag in new.flags if flag != "fuzzy")
    if (
        not old.is_obsolete
        and (old.plural, set(old.flags)) == (new.plural, set(flags))
        and old.marked(*_DEVELOPERS_MARKS) == new.marked(*_DEVELOPERS_MARKS)
    ):
        return old.text if old.text[0].isspace() or not new.text[0].isspace() else end + old.text
    comments, body = _translators(old), revived(old)
    previous = [f"#|{line.partition('|')[2]}" for line in old.comments if line.startswith(("#|", "#~|"))]
    if old.plural != new.plural:
        comments += earlier_translation(old) if old.has_target else []
        body, previous = re.sub(r"\r?\n", end, new.text[new.body]), []
    comments += [line for line in new.comments if line[1:2] in _DEVELOPERS_MARKS]
    comments += [f"#, {', '.join(flags)}"] if flags else []
    return re.sub(r"\r?\n", end, rewritten(new, comments + previous, body, end))
