"""Times given in Python, as numbers. Dates and durations become days, as they do in files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.arguments import real_array
from workbench.errors import InputError
from workbench.stamps import Stamp, find_stamp, stamp_numbers

_DATES = ("datetime64", "datetime", "date")
_DURATIONS = ("timedelta64", "timedelta")
_NUMBER = re.compile(r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([T ]\d.*)?)?")


class Times(NamedTuple):
    """Times as floats, with NaN for a missing one, and `notes` on how they were read.

    `origin` is the date of time 0, if the times were dates.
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
    index = pd.Index(times)
    if isinstance(index, pd.CategoricalIndex) or index.dtype == object:
        index = pd.Index(index.tolist())
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    kind = pd.api.types.infer_dtype(index.dropna())
    if kind in _DURATIONS:
        return Times(_days(pd.to_timedelta(index)), ("times are days",))
    if kind in _DATES or (kind == "string" and all(map(_ISO_DATE.fullmatch, index.dropna()))):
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
    return Times(real_array(np.where(index.isna(), np.nan, index.to_numpy()), name))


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
        times = [float(number.replace(",", ".")) for number in numbers]
    found = read_times(times, "the headings")
    values[list(commonest)] = found.values
    return found._replace(values=values)


def _form_and_time(heading: Any) -> tuple[object, Any] | None:
    """The form of a heading, which all the times of a table share, and the time in it; None if it has none."""
    if not isinstance(heading, str):
        kind = pd.api.types.infer_dtype([heading], skipna=False)
        if kind in ("integer", "floating", "decimal"):
            return "number", heading
        return (kind, heading) if kind in (*_DATES, *_DURATIONS, "period") else None
    text = heading.strip()
    if _ISO_DATE.fullmatch(text):
        return "text date", text
    if _NUMBER.fullmatch(text):
        return "number", float(text.replace(",", "."))
    stamp = find_stamp(text)
    return stamp and (stamp.words, stamp)


def _days(durations: pd.TimedeltaIndex) -> NDArray[np.float64]:
    return np.asarray(durations / pd.Timedelta(days=1), dtype=float)
