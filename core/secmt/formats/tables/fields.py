"""The columns of a table that hold no text, but something known about it."""

import re

from secmt.common.language_tags import declared_language
from secmt.formats.reading import Entry
from secmt.formats.reading_trust import is_machine, named_status, utc_date
from secmt.formats.tables.dates import local_dates
from secmt.units import Status

_HEADINGS = {
    "origin": "origin",
    "licence": "licence",
    "split": "split",
    "context": "context|msgctxt",
    "changed": "(last)?(changed?|modified|updated)(date|at|on)?|date(changed|modified)?",
    "uses": "uses|usagecount",
    "correction": "correction",
    "status": "(translation|target|segment)?(status|state)|confirmationlevel",
    "fuzzy": "fuzzy",
    "approved": "approved|confirmed",
    "author": "author|translator|changeid|creationid|(changed|modified|created)by",
}
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0")


class Fields:
    """A heading such as `changed.de` or `Status (de)` is about one language; any other, about all targets."""

    def __init__(self, header: list[str], languages: dict[str, int], origin: str) -> None:
        self._languages, self._origin = languages, origin
        self._columns: dict[tuple[str, str], int] = {}
        for column, heading in enumerate(header):
            if column not in languages.values() and (meaning := _meaning(heading)):
                self._columns.setdefault(meaning, column)
        self.used = {*languages.values(), *self._columns.values()}
        self._local_dates: list[tuple[Entry, str, str]] = []

    def entry(self, row: list[str]) -> Entry:
        entry = Entry({code: row[column] for code, column in self._languages.items()}, self._origin)
        if not self._columns:
            return entry
        entry.origin = self._cell(row, "origin") or self._origin
        entry.licence, entry.context = self._cell(row, "licence"), self._cell(row, "context")
        split = self._cell(row, "split").lower()
        entry.split = "test" if split == "test" else "lookup" if split == "lookup" else "train"
        entry.correction = self._cell(row, "correction").lower() == "true"
        if re.fullmatch("[1-9][0-9]{0,8}", uses := self._cell(row, "uses")):
            entry.uses = int(uses)
        for place, code in enumerate(self._languages):
            if (place or ("changed", code) in self._columns) and (date := self._cell(row, "changed", code)):
                entry.changed[code] = utc_date(date)
                if not entry.changed[code]:
                    self._local_dates.append((entry, code, date))
        return entry

    def read_local_dates(self) -> str | None:
        """Once all rows have shown how the table writes dates. Return one if that is still in doubt."""
        dates = local_dates({date for _, _, date in self._local_dates})
        for entry, code, date in self._local_dates:
            if date not in dates:
                return date
            if code in entry.texts:
                entry.changed[code] = dates[date]
        return None

    def statuses(self, row: list[str]) -> dict[str, Status | None]:
        return {code: self._status(row, code) for code in self._languages} if self._columns else {}

    def _status(self, row: list[str], code: str) -> Status | None:
        if self._cell(row, "fuzzy", code).lower() in _YES or self._cell(row, "approved", code).lower() in _NO:
            return "draft"
        status = named_status(self._cell(row, "status", code))
        makers = (self._cell(row, field, code) for field in ("author", "origin"))
        return status or ("machine" if any(map(is_machine, makers)) else None)

    def _cell(self, row: list[str], field: str, language: str = "") -> str:
        column = self._columns.get((field, language), self._columns.get((field, "")))
        return "" if column is None else row[column].strip()


def _meaning(heading: str) -> tuple[str, str] | None:
    """The field, and the language that it is about."""
    readings = [(heading, "")]
    if found := re.fullmatch(r"(.+?)[ ._(]+([a-z]{2,3}(?:[-_]\w+)*)\)?", heading.strip(), re.IGNORECASE):
        readings += [(found[1], code)] if (code := declared_language(found[2])) else []
    for name, language in readings:
        for field, pattern in _HEADINGS.items():
            if re.fullmatch(pattern, re.sub(r"[\s_-]", "", name.lower())):
                return field, language
    return None
