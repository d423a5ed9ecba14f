"""Dates and times of day, as numbers on a time axis."""

import re
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.files.numerals import is_missing
from workbench.files.sheet import Sheet

_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?", re.ASCII)
_DATE = re.compile(
    r"(?:\d{4}-\d\d|\d{1,4}([-/.])\d{1,2}\1\d{1,4}"
    r"|\d{1,2}[- ][a-z]{3,9}[- ]\d{2,4}|[a-z]{3,9} \d{1,2}, \d{4})"
    r"(?:[T ]\d{1,2}:\d\d.*)?",
    re.ASCII | re.IGNORECASE,
)
_DAYS = ["%d.%m.{}", "%d/%m/{}", "%m/%d/{}", "%d-%m-{}", "%m-%d-{}", "%d %b {}", "%d-%b-{}", "%d %B {}"]
_FORMATS = ["ISO8601"] + [
    day.format(year) + clock
    for day in (*_DAYS, "%b %d, {}", "%B %d, {}")
    for year in ("%Y", "%y")
    for clock in ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
]


def looks_like_moment(text: str) -> bool:
    return bool(_DATE.fullmatch(text) or _CLOCK.fullmatch(text))


def read_moments(sheet: Sheet) -> tuple[np.ndarray, str | None]:
    """Dates as days since the earliest, and that date; or times of day as hours. NaN where missing."""
    import pandas as pd

    codes, distinct = pd.factorize(sheet.cells.ravel())
    present = np.flatnonzero([not is_missing(text) for text in distinct])
    texts = distinct[present].tolist()

    def describe(k: int) -> str:
        return sheet.describe(int(np.argmax(codes == present[k])))

    pattern, kind = (_CLOCK, "time of day") if _CLOCK.fullmatch(texts[0]) else (_DATE, "date")
    for k, text in enumerate(texts):
        if not pattern.fullmatch(text):
            raise InputError(f"{describe(k)} is not a {kind}, as the first time is")
    times = np.full(len(distinct), np.nan)
    if pattern is _CLOCK:
        times[present] = [
            sum(float(part) / 60**k for k, part in enumerate(text.split(":"))) for text in texts
        ]
        sheet.notes.append("times of day were read as hours:minutes, and are given in hours")
        return times[codes], None
    dates = _read_dates(texts, describe)
    origin = dates.min().tz_localize(None).isoformat().removesuffix("T00:00:00")
    times[present] = (dates - dates.min()) / pd.Timedelta(days=1)
    sheet.notes.append(f"dates were read as days since {origin}")
    return times[codes], origin


def _read_dates(texts: list[str], describe: Any) -> Any:
    """The one reading under which every text is a date."""
    import pandas as pd

    def read(some: list[str], form: str) -> Any:
        return pd.to_datetime(some, format=form, errors="coerce", utc=True)

    readings = [read(texts, form) for form in _FORMATS if not read(texts[:1], form).hasnans]
    whole = [dates for dates in readings if not dates.hasnans]
    if not whole:
        k = max((int(np.argmax(dates.isna())) for dates in readings), default=0)
        raise InputError(
            f"{describe(k)} is not a date{' like those before it' if k else ''}; write 2024-01-31"
        )
    for other in whole[1:]:
        if not other.equals(whole[0]):
            cell = describe(int(np.argmax(other != whole[0])))
            raise InputError(f"{cell} may have the day or the month first; write dates as 2024-01-31")
    return whole[0]
