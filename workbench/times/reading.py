"""Times given in Python, as numbers. Dates and durations become days, and texts are read as in files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.arguments import real_array
from workbench.errors import InputError
from workbench.stamps import (
    LONE_OCCASION,
    TIME_WORD,
    Stamp,
    find_stamp,
    is_time_zero,
    stamp_numbers,
    worded_times,
)
from workbench.times.moments import may_be_moment, read_moments

_DATES = ("datetime64", "datetime", "date")
_DURATIONS = ("timedelta64", "timedelta")
_NUMBER = re.compile(r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?")
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d.*)?")


class Times(NamedTuple):
    """Times as floats, with NaN for a missing one, and `notes` on how they were read.

    `origin` is the date of time 0, if the times were dates.

    >>> read_times(["2024-01-31", "2024-02-01"]).values.tolist()
    [0.0, 1.0]
    """

    values: NDArray[np.float64]
    notes: tuple[str, ...] = ()
    origin: str | None = None


def read_times(times: Any, name: str = "the times") -> Times:
    """Numbers as they are, durations in days, and dates or periods in days since the earliest.

    >>> read_times(pd.PeriodIndex(["2024-01", None, "2024-03"], freq="M"))
    Times(values=array([ 0., nan, 60.]), notes=('times are days since 2024-01-01',), origin='2024-01-01')
    """
    if np.ndim(times) != 1:
        raise InputError(f"{name} must be a list")
    found = _read(times, name)
    # Another table, such as one of new subjects, could not be counted from the same day.
    if found.origin is None and any(note.startswith("dates") for note in found.notes):
        raise InputError(f"{name} are dates without a year; write them as 2024-01-31")
    return found


def _read(times: Any, name: str) -> Times:
    index = pd.Index(times)
    if isinstance(index, pd.CategoricalIndex) or index.dtype == object:
        index = pd.Index(index.tolist())
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    kind = pd.api.types.infer_dtype(index.dropna())
    if kind in _DURATIONS:
        return Times(_days(pd.to_timedelta(index)), ("times are days",))
    if kind in _DATES or (kind == "string" and all(map(_ISO_DATE.fullmatch, index.dropna().unique()))):
        try:
            mixed = [] if isinstance(index, pd.DatetimeIndex) else index.dropna().unique()
            zoned = {pd.Timestamp(moment).tz is not None for moment in mixed}
            moments = pd.to_datetime(index, utc=True, format="ISO8601")
        except ValueError as error:
            raise InputError(f"{name} hold an impossible date: {error}") from error
        if len(zoned) > 1:
            raise InputError(
                f"some of {name} have a time zone and some do not: give all of them one, or none"
            )
        origin = str(moments.min().tz_localize(None)).removesuffix(" 00:00:00")
        return Times(_days(moments - moments.min()), (f"times are days since {origin}",), origin)
    if kind in ("string", "time"):
        return _from_texts(["" if pd.isna(time) else str(time).strip() for time in index], name)
    numbers = real_array(np.where(index.isna(), np.nan, index.to_numpy()), name)
    if _may_be_compact_dates(numbers):
        return _from_texts(["" if np.isnan(number) else f"{number:.0f}" for number in numbers], name)
    return Times(numbers)


def _may_be_compact_dates(numbers: NDArray[np.float64]) -> bool:
    """Whether all are like 20240131 or 202401, and the last two digits start again, which makes a false step."""
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers) or not _COMPACT_DATE.fullmatch(f"{numbers[0]:.15g}"):
        return False
    distinct = np.unique(numbers)
    are_dates = all(_COMPACT_DATE.fullmatch(f"{number:.15g}") for number in distinct)
    return are_dates and bool(np.ptp(distinct // 100))


def _from_texts(texts: list[str], name: str) -> Times:
    """Dates, clocks, numbers inside fixed words, or plain numbers. An empty text is missing."""
    notes: list[str] = []
    distinct = [text for text in dict.fromkeys(texts) if text]
    is_worded = not any(may_be_moment(text) or _NUMBER.fullmatch(text) for text in distinct[:1])
    if is_worded and (numbers := worded_times(distinct)):
        notes.append(f"times were taken from their words: {distinct[0]!r} is {numbers[distinct[0]]}")
        texts = [numbers.get(text, text).replace(",", ".") for text in texts]
    cells = np.array(texts, dtype=object)
    if moments := read_moments(cells, lambda text: not text, lambda k: f"{texts[k]!r}, in {name},", notes):
        return Times(moments[0], tuple(notes), moments[1])
    return Times(real_array(np.where(cells == "", np.nan, cells), name), tuple(notes))


def heading_times(headings: Iterable[Any]) -> Times:
    """The times in the headings of the commonest form, and NaN for the other headings.

    The forms are numbers, dates, durations, and a number inside fixed words.

    >>> heading_times(["id", "week 1", "week 4", "sex"]).values
    array([nan,  1.,  4., nan])
    """
    headings = list(headings)
    forms: dict[object, dict[int, Any]] = defaultdict(dict)
    for column, heading in enumerate(headings):
        if form_and_time := _form_and_time(heading):
            form, time = form_and_time
            forms[form][column] = time
    commonest = max(forms.values(), key=len, default={})
    values = np.full(len(headings), np.nan)
    if not commonest:
        return Times(values)
    times = list(commonest.values())
    if any(isinstance(time, Stamp) for time in times):
        numbers = stamp_numbers(times, [headings[column] for column in commonest])
        times = [number.replace(",", ".") for number in numbers]
    elif forms.get("number") is commonest and not all(isinstance(time, str) for time in times):
        times = [float(time) for time in times]
    before = min(commonest) - 1
    if before >= 0 and is_time_zero(str(headings[before]), list(map(str, times))):
        values[before] = 0
    found = _read(times, "the headings")
    values[list(commonest)] = found.values
    _refuse_lost_times(headings, values)
    return found._replace(values=values)


def _refuse_lost_times(headings: list[Any], values: NDArray[np.float64]) -> None:
    """Refuse a heading beside the times that may be one more, such as "30 min" or "pre" before "1 h" and "2 h"."""
    timed = np.flatnonzero(~np.isnan(values))
    if len(timed) < 2 or len(headings) - len(timed) > 2:
        return  # This may be a long table, whose other columns are no concern.
    for column in (timed[0] - 1, timed[-1] + 1):
        if not (0 <= column < len(headings) and isinstance(heading := headings[column], str)):
            continue
        stamp = find_stamp(heading)
        has_unit = stamp is not None and any(map(TIME_WORD.fullmatch, stamp.words))
        if has_unit or heading[:1].isdigit() or LONE_OCCASION.fullmatch(heading.casefold()):
            raise InputError(f"the heading {heading!r} is not a time like {headings[timed[0]]!r}")


def _form_and_time(heading: Any) -> tuple[object, Any] | None:
    """The form of a heading, which all the times of a table share, and the time in it; None if it has none."""
    if not isinstance(heading, str):
        kind = pd.api.types.infer_dtype([heading], skipna=False)
        if kind in ("integer", "floating", "decimal"):
            return "number", heading
        return (kind, heading) if kind in (*_DATES, *_DURATIONS, "period", "time") else None
    text = heading.strip()
    if _NUMBER.fullmatch(text):
        return "number", text.replace(",", ".")
    if _ISO_DATE.fullmatch(text) or may_be_moment(text):
        return "text date", text
    stamp = find_stamp(text)
    return stamp and (stamp.words, stamp)


def _days(durations: pd.TimedeltaIndex) -> NDArray[np.float64]:
    return np.asarray(durations / pd.Timedelta(days=1), dtype=float)
