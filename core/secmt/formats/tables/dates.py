"""Dates as spreadsheets write them."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from secmt.formats.reading_trust import utc_date

_SLASHED = tuple(f"{day}{year}" for day in ("%d/%m/", "%m/%d/") for year in ("%Y", "%y"))
_NAMED = tuple(day.format(month) for day in ("%d {} %Y", "{} %d, %Y", "%d-{}-%Y") for month in ("%b", "%B"))
_DAYS = (*_SLASHED, *_NAMED, "%d.%m.%Y", "%d.%m.%y", "%Y/%m/%d", "%d-%m-%Y", "%m-%d-%Y")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_DAY_ZERO = datetime(1899, 12, 30)


def local_dates(texts: set[str]) -> dict[str, str]:
    """Each in ISO 8601, if there is just one way to read them all. Otherwise none is guessed."""
    if all(re.fullmatch(r"[3-6]\d{4}(\.\d+)?", text) for text in texts):  # a count of days
        return {text: utc_date((_DAY_ZERO + timedelta(float(text))).isoformat()) for text in texts}
    readings = []
    for day in _DAYS:
        with suppress(ValueError):
            readings.append({text: _read(text, day) for text in texts})
    return readings[0] if readings and all(each == readings[0] for each in readings) else {}


def _read(text: str, day: str) -> str:
    for time in _TIMES:
        with suppress(ValueError):
            return utc_date(datetime.strptime(text, day + time).isoformat())
    raise ValueError(text)
