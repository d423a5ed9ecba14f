"""Dates, whose fields may stand in any of several orders.

pandas reads ISO 8601 and checks the calendar, and dateutil knows the months and reads the time of day. Neither
is left to guess the order of the fields, because each guesses cell by cell, and a column has one order.
"""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np
from dateutil import parser

from workbench.errors import InputError

_CALENDAR = parser.parserinfo()
_TIME_OF_DAY = re.compile(r"(?:T|,? +(?:at )?|(?<=[A-Za-z]\d{4}):)(\d{1,2}(?::\d\d.*| ?[AaPp][Mm]))$")
_FIELD = re.compile(r"(\d+)(?:st|nd|rd|th)?|([a-z]+)", re.ASCII | re.IGNORECASE)
_NUMERIC_DATE = re.compile(
    r"\d{1,4}([-/]|\. ?)\d{1,2}\1\d{1,4}\.?"  # three fields
    r"|\d{4}[-/]\d\d?|(?:19|20)\d\d_\d\d(?:_\d\d)?|\d\d?[-/]\d{4}"  # a month and a year
    r"|\d\d?/\d\d?|\d\d-\d\d|\d\d?\.\d\d?\.",  # two short fields
    re.ASCII,
)
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?P<offset>Z|[+-][\d:]+)?)?", re.ASCII)
_PERIODS = [
    re.compile(pattern, re.ASCII | re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})[-/:. ]?(?P<unit>[QMWH])(?P<number>\d\d?)",
        r"(?P<unit>Q)(?P<number>[1-4])[-/' ]*(?P<year>\d{4})",
        r"(?P<unit>Q)(?P<number>[1-4])(?:[-/ ]| ?')(?P<year>\d\d)",
        r"(?P<number>[1-4])(?P<unit>Q)[- ]?(?P<year>\d{4}|\d\d)",
    )
]
_MONTHS_IN = {"M": 1, "Q": 3, "H": 6}
# The orders of day, month and year that dates of one, two or three fields may have.
_ORDERS = {1: ["m"], 2: ["my", "ym", "md", "dm"], 3: ["dmy", "mdy", "ymd"]}
# For dates that have no year. The second is a leap year.
_COMMON_YEAR, _LEAP_YEAR = 2001, 2004
# Two-digit years are placed so that the last is before this.
_LATEST_YEAR = 2050


@dataclass(frozen=True)
class Reading:
    """One way to read a column of dates: the `order` of their fields, such as "dmy", and what they then are."""

    order: str
    dates: Any  # a pandas.DatetimeIndex


def looks_like_date(text: str) -> bool:
    """Whether a text has the shape of a date. So has 1/2, which the rest of its column must decide."""
    return _fields(_TIME_OF_DAY.sub("", text)) is not None


def readings_of(texts: list[str], describe: Callable[[int], str]) -> list[Reading]:
    """Every order of the fields under which all the texts are dates. `describe` says where a text stands."""
    import pandas as pd

    # pandas 2.2 gives a time without an offset that of the time before it, so a mixture goes the long way.
    iso = [_ISO_DAY.fullmatch(text) for text in texts]
    if all(iso) and len({match["offset"] is None for match in iso if match}) == 1:
        dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).tz_localize(None)
        if not dates.hasnans:
            return [Reading("ymd", dates)]
    rows = [_fields(_TIME_OF_DAY.sub("", text)) or () for text in texts]
    since_midnight = [_since_midnight(text) for text in texts]
    readings, first_misfit = [], 0
    for order in _ORDERS[len(rows[0])]:
        dates = _dates_in_order(rows, order) + pd.to_timedelta(since_midnight)
        if dates.hasnans:
            first_misfit = max(first_misfit, int(np.argmax(dates.isna())))
        else:
            readings.append(Reading(order, dates))
    if not readings:
        like_others = " like those before it" if first_misfit else ""
        raise InputError(f"{describe(first_misfit)} is not a date{like_others}; write 2024-01-31")
    return readings


def _fields(text: str) -> tuple[str, ...] | None:
    """The numbers and the month's name in a date, or None if it is not one."""
    if _NUMERIC_DATE.fullmatch(text):
        return tuple(re.findall(r"\d+", text))
    for pattern in _PERIODS:
        if period := pattern.fullmatch(text):
            return _first_day(period["year"], period["unit"].upper(), int(period["number"]))
    if spelt_out := re.fullmatch(r"(\d{4})[年년] ?(\d\d?)[月월] ?(?:(\d\d?)[日일])?", text):
        return tuple(filter(None, spelt_out.groups()))
    if _FIELD.sub("", text).strip(" ,./'-"):
        return None
    found = [number or word for number, word in _FIELD.findall(text)]
    fields = tuple(field for field in found if field != "of" and _CALENDAR.weekday(field) is None)
    words = [field for field in fields if field.isalpha()]
    return fields if len(words) == 1 and _CALENDAR.month(words[0]) and len(fields) <= 3 else None


def _first_day(year: str, unit: str, number: int) -> tuple[str, ...] | None:
    """The fields of the day on which a half-year, quarter, month or ISO week starts."""
    if unit != "W":
        month = (number - 1) * _MONTHS_IN[unit] + 1
        return (year, _CALENDAR.MONTHS[month - 1][0], "first") if 1 <= month <= 12 else None
    try:
        return tuple(datetime.fromisocalendar(int(year), number, 1).date().isoformat().split("-"))
    except ValueError:
        return None


def _since_midnight(text: str) -> timedelta | None:
    clock = _TIME_OF_DAY.search(text)
    return _parsed_clock(clock[1]) if clock else timedelta(0)


@lru_cache(maxsize=2048)
def _parsed_clock(clock: str) -> timedelta | None:
    """The time since midnight, in UTC if the clock has an offset; None if it cannot be read."""
    midnight = datetime(_COMMON_YEAR, 1, 1)
    zone = re.search(r"\b(?!AM|PM|UTC$|GMT$)[A-Z]{3,}", clock)
    if zone:  # Its meaning would depend on the reader's machine.
        return None
    try:
        with warnings.catch_warnings(action="error"):
            moment = parser.parse(clock, default=midnight)
        return moment.replace(tzinfo=None) - (moment.utcoffset() or timedelta(0)) - midnight
    except (ValueError, OverflowError, Warning):
        return None


def _dates_in_order(rows: list[tuple[str, ...]], order: str) -> Any:
    """The dates that the fields spell in this order, with NaT where they spell none."""
    import pandas as pd

    years, months, days = np.array([_year_month_day(fields, order) for fields in rows]).T
    if "y" not in order:
        years[:] = _LEAP_YEAR if ((months == 2) & (days == 29)).any() else _COMMON_YEAR
    elif (short := (years < 100) & (months > 0)).any():
        years[short] = _with_century(years[short])
    spelt = [f"{year:04}-{month:02}-{day:02}" for year, month, day in zip(years, months, days, strict=True)]
    return pd.to_datetime(spelt, format="%Y-%m-%d", errors="coerce")


def _year_month_day(fields: tuple[str, ...], order: str) -> tuple[int, int, int]:
    """Zeros if the fields do not fit the order."""
    if len(fields) == 3 and len(fields[0]) == 4 and fields[0].isdigit():
        # Such a date reads one way only, and may stand among others, as where Excel converted only some.
        order = "ymd"
    if len(fields) != len(order):
        return 0, 0, 0
    named = dict(zip(order, fields, strict=True))
    year, month, day = named.get("y", "00"), named["m"], named.get("d", "first")
    day = "1" if day == "first" else day
    if not (year.isdigit() and len(year) in (2, 4) and day.isdigit() and len(day) <= 2):
        return 0, 0, 0
    return int(year), int(month[:3]) if month.isdigit() else _CALENDAR.month(month) or 0, int(day)


def _with_century(years: np.ndarray) -> np.ndarray:
    """Two-digit years in the centuries that bring them closest together."""
    distinct = np.unique(years)
    gaps = np.diff(distinct, append=distinct[0] + 100)
    last = distinct[np.argmax(gaps)]
    last_in_full = _LATEST_YEAR - 1 - (_LATEST_YEAR - 1 - last) % 100
    return last_in_full - (last - years) % 100
