"""A column or a header of times, as numbers: dates in days since the earliest, and clocks in hours."""

import math
import re
from collections.abc import Callable
from itertools import combinations

import numpy as np

from workbench.errors import InputError
from workbench.times.clocks import hours, looks_like_clock
from workbench.times.dates import Reading, looks_like_date, readings_of
from workbench.times.evidence import Candidate, past_the_turn, wrapped

_YEAR, _MONTH, _DAY = r"((?:1[89]|2[01])\d\d)", r"(0[1-9]|1[0-2])", r"([0-3]\d)"
_CLOCK = r"[T _]?([0-2]\d):?([0-5]\d):?([0-5]\d)?"
# Dates without separators, which pass for numbers, and how to spell each out.
_COMPACT_DATES = {
    rf"{_YEAR}{_MONTH}{_DAY}(?:\.0)?": "{}-{}-{}",
    rf"{_YEAR}{_MONTH}{_DAY}{_CLOCK}Z?": "{}-{}-{} {}:{}:{}",
    rf"{_YEAR}{_MONTH}(?:\.0)?": "{}-{}",
    rf"(0?[1-9]|1[0-2])\.{_YEAR}": "{}-{}",
    rf"{_YEAR}\.{_MONTH}": "{}-{}",
    rf"([0-3]?\d){_DAY}{_YEAR}": "{}/{}/{}",
    rf"(\d\d){_MONTH}(0[1-9]|[12]\d|3[01])": "{}-{}-{}",
}
_SHORT_YEAR_OR_BARE_CLOCK = re.compile(r"[5-9]\d|[0-2]\d[0-5]\d", re.ASCII)
_FRACTION_OR_DECIMAL = re.compile(r"[-−–+]? ?(?:\d+ ?[/⁄] ?\d+|\d*[.,]?\d+\.?(?:[eE][+-]?\d+)?)")
# Two-digit years that span more than this have no clear century.
_DAYS_IN_HALF_A_CENTURY = 50 * 365.25


def may_be_moment(text: str) -> bool:
    """Whether a text has the shape of a date or a clock, as some numbers have too."""
    return looks_like_clock(text) or looks_like_date(text) or _is_compact(text)


def _is_compact(text: str) -> bool:
    return any(re.fullmatch(form, text) for form in _COMPACT_DATES)


def read_moments(
    cells: np.ndarray,
    is_missing: Callable[[str], bool],
    describe_cell: Callable[[int], str],
    notes: list[str],
) -> tuple[np.ndarray, str | None] | None:
    """Dates as days since the earliest, and that date; or clocks as hours. None if the cells are neither.

    `describe_cell` says for a message where a cell stands. How the cells were read is added to `notes`.
    """
    first = next((text for text in cells if not is_missing(text)), "")
    if not (may_be_moment(first) or _SHORT_YEAR_OR_BARE_CLOCK.fullmatch(first)):
        return None
    import pandas as pd

    codes, distinct = pd.factorize(cells)
    present = np.flatnonzero([not is_missing(text) for text in distinct])
    positions = np.flatnonzero(np.isin(codes, present))
    texts, which_text = distinct[present].tolist(), np.searchsorted(present, codes[positions])

    def describe(k: int) -> str:
        return describe_cell(int(positions[np.argmax(which_text == k)]))

    if not may_be_moment(first):
        _refuse_false_steps(texts, describe)
        return None
    # If every subject has the same times, the jumps from one subject to the next say nothing of their order.
    is_one_schedule = (which_text == np.arange(len(which_text)) % len(texts)).all()
    in_sequence = which_text[: len(texts)] if is_one_schedule else which_text
    origin = None
    if looks_like_clock(first):
        found = _read_clocks(texts, in_sequence, describe, notes)
    elif _are_seasons(texts):
        notes.append(f"times were read as the years in which they start: {first!r} is {first[:4]}")
        found = np.array([int(text[:4]) for text in texts])[in_sequence]
    else:
        dates = _spelt_out(texts, describe) if _is_compact(first) else texts
        if dates is None or _are_fractions(dates, describe):
            return None
        found, origin = _read_dates(dates, in_sequence, describe, notes)
    times = np.full(len(cells), np.nan)
    times[positions] = found[which_text] if is_one_schedule else found
    return times, origin


def _refuse_false_steps(texts: list[str], describe: Callable[[int], str]) -> None:
    """Refuse years (98, 99, 00) and clocks (0830, 0900), whose steps are not those of the numbers."""
    if not all(re.fullmatch(r"\d+", text, re.ASCII) and len(text) == len(texts[0]) for text in texts):
        return
    if not any(text.startswith("0") for text in texts):
        return
    numbers = np.sort([int(text) for text in texts])
    steps = np.diff(numbers)
    if len(texts[0]) == 2:
        if int(texts[0]) >= 50 and steps.max() > 50:
            raise InputError(f"{describe(0)} may be a year without its century; write years in full")
        return
    hour, minute = np.divmod(numbers, 100)
    could_be_clocks = hour.max() <= 24 and minute.max() < 60 and len(set(hour)) > 1 and len(set(minute)) > 1
    if could_be_clocks and len(set(steps)) > 1:
        raise InputError(
            f"{describe(0)} may be a number or a clock; write 830 as a number, and 8:30 as a clock"
        )


def _are_seasons(texts: list[str]) -> bool:
    """Whether each text is two years in a row, as 2010-11 and 2011-12 are, and so not a year and a month."""
    pairs = [re.fullmatch(r"(\d{4})[-/](\d\d)", text) for text in texts]
    return len(texts) > 1 and all(pair and (int(pair[1]) + 1) % 100 == int(pair[2]) for pair in pairs)


def _spelt_out(texts: list[str], describe: Callable[[int], str]) -> list[str] | None:
    """Dates such as 20240131 with separators, or None if some of the texts are plain numbers."""
    for form, spelling in _COMPACT_DATES.items():
        found = [re.fullmatch(form, text) for text in texts]
        # One or two numbers may have a short form by chance. Days of one month are right as numbers too.
        is_enough = len(texts[0]) > 7 or (len(texts) > 2 and len({text[:4] for text in texts}) > 1)
        if all(found) and (is_enough or re.fullmatch(_YEAR + _MONTH, texts[0])):
            return [spelling.format(*match.groups("00")) for match in found if match]
        if (
            len(texts[0]) == 8
            and form.startswith(_YEAR + _MONTH + _DAY)
            and 2 * found.count(None) < len(texts)
        ):
            raise InputError(f"{describe(found.index(None))} is not a date, as most of the times are")
    return None


def _are_fractions(texts: list[str], describe: Callable[[int], str]) -> bool:
    """Whether texts that start like 1/2 are numbers, as against months with their days or years."""
    if not all(map(_FRACTION_OR_DECIMAL.fullmatch, texts)):
        return False
    if not all(map(looks_like_date, texts)):
        return not re.fullmatch(r"0\d/\d+|\d+/0\d|\d\d?/(?:19|20)\d\d", texts[0])
    if any(re.search(r"\b0\d|\b(?:19|20)\d\d\b", text) for text in texts):
        return False
    pairs = [tuple(map(int, text.split("/"))) for text in texts]
    tops, bottoms = zip(*pairs, strict=True)
    if 0 in tops or 0 in bottoms or max(bottoms) > 99 or any(min(pair) > 12 for pair in pairs):
        return True
    is_ordered_as_dates = pairs == sorted(pairs) or pairs == sorted(pairs, key=lambda pair: pair[::-1])
    is_ordered_as_numbers = (np.diff(np.divide(tops, bottoms)) > 0).all()
    are_proper = all(top < bottom and math.gcd(top, bottom) == 1 for top, bottom in pairs)
    if are_proper and is_ordered_as_numbers and not is_ordered_as_dates:
        return True
    on_one_grid = math.lcm(*bottoms) == max(bottoms) and all(top <= bottom for top, bottom in pairs)
    if on_one_grid and (len(set(bottoms)) == 1 or len(set(tops)) == 1):
        raise InputError(
            f"{describe(0)} may be a fraction or a date; write it as a decimal, or as 2024-01-31"
        )
    return on_one_grid and are_proper


def _read_clocks(
    texts: list[str], which_text: np.ndarray, describe: Callable[[int], str], notes: list[str]
) -> np.ndarray:
    """The hours of each cell. `texts` are the distinct ones, and `which_text` says which each cell holds."""
    for k, text in enumerate(texts):
        if not looks_like_clock(text):
            raise InputError(f"{describe(k)} is not a time of day, as the first time is")
    times = np.array([hours(text) for text in texts])[which_text]
    notes.append("times of day were read as hours:minutes, and are given in hours")
    if times.min() >= 0 and times.max() < 24:
        overnight = past_the_turn(times, 24)
        if overnight is not None:
            notes.append("the times run past midnight, so those of the next day count from 24")
            return overnight
    return times


def _read_dates(
    texts: list[str], which_text: np.ndarray, describe: Callable[[int], str], notes: list[str]
) -> tuple[np.ndarray, str | None]:
    """The days of each cell since the earliest date, and that date if it has a year."""
    readings = readings_of(texts, describe)
    candidates = [
        Candidate(_days(reading)[which_text], _is_usual(reading.order, texts[0])) for reading in readings
    ]
    if "." in texts[0][:3] and readings[0].order in ("dmy", "dm"):
        readings, candidates = readings[:1], candidates[:1]  # Nobody writes another order with points.
    best = _best_candidate(candidates, readings, describe)
    reading, times = readings[best], candidates[best].times
    if "y" not in reading.order:
        return _without_year(times, reading, texts[0], notes), None
    if np.ptp(times) > _DAYS_IN_HALF_A_CENTURY and not re.search(r"\d{4}", texts[0]):
        raise InputError(f"{describe(0)} has no century, and the others do not show it; write 2024-01-31")
    origin = reading.dates.min().isoformat().removesuffix("T00:00:00")
    example = "" if re.match(r"\d{4}-", texts[0]) else f" ({texts[0]!r} is {reading.dates[0].date()})"
    notes.append(f"dates were read as days since {origin}{example}")
    return times, origin


def _days(reading: Reading) -> np.ndarray:
    dates = reading.dates.to_numpy().astype("datetime64[us]")
    return (dates - dates.min()) / np.timedelta64(1, "D")


def _is_usual(order: str, text: str) -> bool:
    """Whether this is the order that a reader would expect of a date written so."""
    if len(order) == 3:
        return order != "ymd"
    if text[0].isalpha():  # Excel shows a month as Dec-23, and people write a day as Dec 23.
        return order == ("md" if re.search(r" \d", text) else "my")
    return order == "dm" and text[-1].isalpha()


def _best_candidate(
    candidates: list[Candidate], readings: list[Reading], describe: Callable[[int], str]
) -> int:
    """The number of the reading that beats, or agrees with, every other."""

    def prevails(i: int, j: int) -> bool:
        if readings[i].dates.equals(readings[j].dates):
            return True
        orders = {readings[i].order, readings[j].order}
        if orders == {"my", "md"} and np.allclose(candidates[i].times, candidates[j].times, rtol=0, atol=1):
            return readings[i].order == "my"  # As in 01/24, 02/24: the times are the same but for a leap day.
        day_and_month_swap = orders in ({"dmy", "mdy"}, {"dm", "md"})
        return not day_and_month_swap and candidates[i].beats(candidates[j])

    numbers = range(len(candidates))
    for i in sorted(numbers, key=lambda i: not candidates[i].usual):
        if all(prevails(i, j) for j in numbers):
            return i
    undecided = ((i, j) for i, j in combinations(numbers, 2) if not (prevails(i, j) or prevails(j, i)))
    one, other = (readings[i] for i in next(undecided, (0, 1)))
    words = {"d": "day", "m": "month", "y": "year"}
    place = 0 if one.order[0] != other.order[0] else -1
    raise InputError(
        f"{describe(int(np.argmax(one.dates != other.dates)))} may have the {words[one.order[place]]} or the"
        f" {words[other.order[place]]} {'last' if place else 'first'}; write dates as 2024-01-31"
    )


def _without_year(times: np.ndarray, reading: Reading, first_text: str, notes: list[str]) -> np.ndarray:
    """Days since the earliest of dates that have no year, and may run past the end of one."""
    year = 366 if reading.dates[0].is_leap_year else 365
    if (carried_on := past_the_turn(times, year)) is not None:
        times, course = carried_on, "running into a second year"
    elif Candidate(times, usual=True).beats(Candidate(wrapped(times, year), usual=False)):
        course = f"all in one year of {year} days"
    else:
        raise InputError(f"dates such as {first_text!r} may lie in one year or two; write 2024-01-31")
    first = reading.dates[0]
    notes.append(
        f"dates were read as days since the earliest, {course}"
        f" ({first_text!r} is {first.day} {first.month_name()})"
    )
    return times - times.min()
