"""Times that stand inside fixed words, such as "week 4", "t0.5" or "T-30"."""

import re
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError

TIME_WORD = re.compile(r"[tdhwmy]|(?:time|day|week|wk|month|mo|year|yr|hour|hr|minute|min|second|sec)s?")
# Beside times, these head a measurement whose time is not given.
LONE_OCCASION = re.compile(
    r"(?:pre|post)(?:[ -]?(?:test|op|dose|treatment))?|before|after|birth|follow[ -]?up|final"
)
_WORDED_TIME = re.compile(r"(\D*?)([-−–+]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?)(\D*)", re.ASCII)
# The name of a quantity may hold digits, as in cd4_12 and hba1c_w6, and so may a date after it, as in R's X2024.01.30.
_NAMED_TIME = re.compile(r"([A-Za-z]{2,}\d+[A-Za-z]*[_ ]\D*?)(-?\d+(?:\.\d+)?)(\D*)", re.ASCII)
_NAMED_DATE = re.compile(r"([A-Za-z][A-Za-z_. ]*)((?:19|20)\d\d(?:_\d\d|(?:[-._]\d\d){2}))", re.ASCII)
_YEAR_AND_CODE = re.compile(r"(\d{4}) \[YR\1\]")  # as the World Bank heads its columns
_ORDINAL_ENDING = re.compile(r"^(?:st|nd|rd|th)\b")
_TIME_ZERO = re.compile(r"baseline|bl|at birth|pre[-_ ]?dose")
_BACKWARDS = re.compile(r"\b(?:before|ago|prior|pre)\b")
_FORWARDS = re.compile(r"\b(?:after|later|post)\b")


class Stamp(NamedTuple):
    """A number and the words around it, in a form that does not depend on letter case or plurals."""

    words: tuple[str, str]
    number: str
    hyphenated: bool  # as in "day-1", where the dash may be a hyphen or a minus sign


def find_stamp(text: str) -> Stamp | None:
    """The one number in a text that also has words.

    >>> find_stamp("3 Days before")
    Stamp(words=('', 'day'), number='-3', hyphenated=False)
    """
    if dated := _NAMED_DATE.fullmatch(text):
        return Stamp((_folded(dated[1]), ""), re.sub("[._]", "-", dated[2]), hyphenated=False)
    if coded := _YEAR_AND_CODE.fullmatch(text):
        return Stamp(("", "yr"), coded[1], hyphenated=False)
    found = _WORDED_TIME.fullmatch(text)
    if found is None and not TIME_WORD.fullmatch(_folded(re.split(r"\d", text)[0])):
        found = _NAMED_TIME.fullmatch(text)
    if found is None:
        return None
    before, number, after = found[1], found[2].replace("−", "-").replace("–", "-"), _folded(found[3])
    hyphenated = found[2][0] == "-" and before[-1:].isalpha()
    if before == "X.":  # R turns the heading -30 into X.30.
        before, number = "X", f"-{number}"
    if _BACKWARDS.search(after) and number[0].isdigit():
        number = f"-{number}"
    after = _FORWARDS.sub("", _BACKWARDS.sub("", after)).strip().removesuffix("s")
    return Stamp((_folded(before), _ORDINAL_ENDING.sub("th", after)), number, hyphenated)


def is_time_zero(text: str, numbers: list[str]) -> bool:
    """Whether a word such as "baseline" is time 0, when it stands before times with these numbers."""
    are_positive = all(re.fullmatch(r"\+?\d*[.,]?\d+", number) and number.strip("0.,+") for number in numbers)
    are_dates = all(re.fullmatch(r"(?:19|20)\d\d(?:\d\d){0,2}", number) for number in numbers)
    return are_positive and not are_dates and bool(_TIME_ZERO.fullmatch(_folded(text)))


def stamp_numbers(stamps: list[Stamp], texts: list[str]) -> list[str]:
    """The numbers of stamps that share their words, given in the order of the file.

    If all have a dash, it is a minus sign where they count down (T-30, T-10) and otherwise a hyphen (day-1, day-2).
    """
    numbers = [stamp.number for stamp in stamps]
    if not all(stamp.hyphenated for stamp in stamps):
        return numbers
    sizes = np.array([-float(number.replace(",", ".")) for number in numbers])
    steps, word = np.diff(sizes), stamps[0].words[0]
    could_be_minus = TIME_WORD.fullmatch(word.split()[-1]) and not ((sizes > 1800) & (sizes < 2200)).all()
    if could_be_minus and len(steps) and (steps < 0).all():
        return numbers
    if word == "t" and not (steps > 0).all():
        raise InputError(
            f"the dash in {texts[0]!r} may be a hyphen or a minus sign; write the times as plain numbers"
        )
    return [number.removeprefix("-") for number in numbers]


def worded_times(texts: list[str]) -> dict[str, str] | None:
    """The number in each of these distinct texts; None unless all, or all but a baseline, have the same words.

    >>> worded_times(["Baseline", "Week 4"])
    {'Week 4': '4', 'Baseline': '0'}
    """
    stamps = {text: stamp for text in texts if (stamp := find_stamp(text))}
    words = {stamp.words for stamp in stamps.values()}
    if len(words) != 1 or not any(map(str.isalpha, "".join(*words))):
        return None
    numbers = stamp_numbers(list(stamps.values()), list(stamps))
    others = [text for text in texts if text not in stamps]
    if len(set(map(_folded, others))) > 1 or not all(is_time_zero(text, numbers) for text in others):
        return None
    return dict(zip(stamps, numbers, strict=True)) | dict.fromkeys(others, "0")


def _folded(words: str) -> str:
    return " ".join(words.casefold().split())
