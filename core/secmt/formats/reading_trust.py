"""What is known of a translation: whether a person finished it, and when."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from secmt.records.projects import read_record
from secmt.units import Status

REASONS: dict[Status, str] = {
    "missing": "stand-in for a translation",
    "draft": "fuzzy or not reviewed",
    "machine": "machine translation",
    "rejected": "rejected",
    "stale": "translates an earlier source",
    "locked": "not to be translated",
}
"""Why a target of each status is left out of a memory."""

# The words of Trados, memoQ, Phrase, Weblate, Crowdin and XLIFF, without their spaces and marks.
_STATUSES: dict[Status, str] = {
    "rejected": r"reject\w*|declined",
    "machine": r"n?mt|mtsuggestion|(neural|adaptive)?machine(translat\w+)?|auto\w*translat\w+|pretranslated",
    "stale": r"stale|outdated|outofdate|obsolete",
    "draft": r"draft|fuzzy|new|initial|needs\w+|pending|inprogress|edited|partiallyedited|notstarted"
    r"|(un|not)(approved|confirmed|reviewed|translated|verified|finished)",
    "approved": r"approved\w*|\w*confirmed|translated|reviewed|signedoff|final|proofread",
}
_MACHINE_AUTHOR = re.compile(
    r"[AM]T!.*|N?MT|machine[ _-]?translat\w+|deepl|(google|microsoft|amazon)[ _-]?translat\w+", re.IGNORECASE
)


@lru_cache(1024)
def named_status(word: str) -> Status | None:
    """None for a word that says nothing about a translation."""
    letters = re.sub("[^a-z]", "", word.lower().strip().removeprefix("x-"))
    return next((status for status, words in _STATUSES.items() if re.fullmatch(words, letters)), None)


def is_machine(author: str) -> bool:
    """`MT!` is the user name under which CAT tools store machine translation."""
    return bool(_MACHINE_AUTHOR.fullmatch(author.strip()))


def unreviewed_texts(path: Path) -> set[str]:
    """The fingerprints of what secmt itself wrote into a file that has no way to mark a draft."""
    record = read_record(path)
    return {entry.target for entry in record.entries.values() if not entry.by_person} if record else set()


@lru_cache(1024)
def utc_date(text: str) -> str:
    """An ISO 8601 date in one spelling, which sorts as text. Empty for anything else."""
    try:
        moment = datetime.fromisoformat(text.strip())
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return ""
    return moment.isoformat(timespec="seconds")[:19] + "Z"
