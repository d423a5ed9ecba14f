"""Options whose value is a list of numbers separated by commas."""

from collections.abc import Callable
from typing import TypeVar

from workbench.errors import InputError

Number = TypeVar("Number", int, float)


def real(text: str) -> float:
    """A decimal or a fraction.

    >>> real("3/4"), real("0.5")
    (0.75, 0.5)
    """
    top, slash, bottom = text.partition("/")
    return float(top) / float(bottom if slash else 1)


def listed(text: str, read: Callable[[str], Number], demand: str, count: int | None = None) -> list[Number]:
    """The numbers in `text`, `count` of them if that is given. A refusal starts with `demand`."""
    try:
        numbers = [read(part) for part in text.split(",")]
    except (ValueError, ZeroDivisionError):
        numbers = []
    if not numbers or count not in (None, len(numbers)):
        raise InputError(f"{demand}, not {text!r}")
    return numbers
