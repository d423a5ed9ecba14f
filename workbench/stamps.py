"""Times that stand inside fixed words, such as "week 4", "t0.5" or "T-30"."""

import re
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError

TIME_WORD = re.compile(r"[tdhwmy]|(?:time|day|week|wk|month|mo|year|yr|hour|hr|minute|min|second|sec)s?")
_WORDED_TIME = re.compile(r"(\D*?)([-−–+]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?)(\D*)", re.ASCII)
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
    found = _WORDED_TIME.fullmatch(text)
    if found is None:
        return None
    before, number, after = found[1], found[2].replace("−", "-").replace("–", "-"), _folded(found[3])
    hyphenated = found[2][0] == "-" and before[-1:].isalpha()
    if before == "X.":  # R turns the heading -30 into X.30.
        before, number = "X", f"-{number}"
    if _BACKWARDS.search(after) and number[0].isdigit():
        number = f"-{number}"
    after = _FORWARDS.sub("", _BACKWARDS.sub("", after)).strip().removesuffix("s")
    return Stamp((_folded(before), after), number, hyphenated)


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


def _folded(words: str) -> str:
    return " ".join(words.casefold().split())
