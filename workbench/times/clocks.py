"""Times of day and durations, in hours."""

import re

# 9:30, 125:30:00, and with days as Python and pandas print them: "1 day, 2:00:00", "0 days 02:00:00".
_DURATION = re.compile(
    r"(?P<sign>[-−+]?)(?:(?P<days>\d{1,6}) days?,? \+?)?"
    r"(?P<hours>\d{1,9})[:h](?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?",
    re.ASCII,
)
_TWELVE_HOUR = re.compile(r"(?:0?[1-9]|1[0-2])(?::[0-5]\d){0,2}\s?[ap]\.? ?m\.?", re.IGNORECASE)


def looks_like_clock(text: str) -> bool:
    return bool(_DURATION.fullmatch(text) or _TWELVE_HOUR.fullmatch(text))


def hours(text: str) -> float:
    """The hours in a text that looks like a clock.

    >>> hours("12:30 AM"), hours("26:15:00"), hours("-0:30"), hours("-1 days +23:30:00")
    (0.5, 26.25, -0.5, -0.5)
    """
    duration = _DURATION.fullmatch(text)
    if duration is None:
        from dateutil.parser import parse

        clock = parse(re.sub(r"[\s.]", "", text))
        return clock.hour + clock.minute / 60 + clock.second / 3600
    sign = -1 if duration["sign"] in ("-", "−") else 1
    seconds = float((duration["seconds"] or "0").replace(",", "."))
    within_day = int(duration["hours"]) + int(duration["minutes"]) / 60 + seconds / 3600
    # Where there are days, the sign is theirs alone.
    return sign * 24 * int(duration["days"]) + within_day if duration["days"] else sign * within_day
