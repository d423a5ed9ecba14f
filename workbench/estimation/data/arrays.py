"""Arguments checked and turned into arrays of floats or of mpmath numbers."""

import math
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from numbers import Real
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.arguments import real_array, whole_number
from workbench.errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

MAX_DIGITS = 1000


def floats(values: Any, name: str) -> Floats:
    """`values` as an array of floats, with NaN for None."""
    if getattr(getattr(values, "dtype", None), "kind", "") in ("m", "M"):
        raise InputError(
            f"{name} must be numbers, not dates or durations: count them in days, as the fit does"
        )
    array = real_array(values, name)
    if np.isinf(array).any():
        raise InputError(f"{name} must not hold an infinite number")
    return array


def vector(values: Any, name: str) -> Floats:
    """A number or a list of numbers, none missing."""
    array = np.atleast_1d(floats(values, name))
    if array.ndim != 1 or np.isnan(array).any():
        raise InputError(f"{name} must be a flat list of numbers with none missing")
    return array


def positive(value: Any, name: str, high: float = math.inf) -> float:
    """A number above 0 and at most `high`."""
    if not isinstance(value, Real) or not 0 < float(value) <= high:
        bound = "" if high == math.inf else f" and at most {high:g}"
        raise InputError(f"{name} must be a number above 0{bound}, not {value!r}")
    return float(value)


def one_of(value: Any, name: str, allowed: Collection[str]) -> str:
    """One of the allowed words."""
    if not isinstance(value, str) or value not in allowed:
        *others, last = (f'"{word}"' for word in allowed)
        raise InputError(f"{name} must be {', '.join(others)} or {last}, not {value!r}")
    return value


def tail_of(level: float) -> float:
    """The probability on each side of a central interval."""
    if positive(level, "level") >= 1:
        raise InputError(f"level must be below 1, such as 0.95, not {level}")
    return (1 - level) / 2


def normal_reach(level: float) -> float:
    """Half the length of a central Gaussian interval, in standard deviations."""
    return -NormalDist().inv_cdf(tail_of(level))


def precision(digits: int | None) -> AbstractContextManager[None]:
    """A block in which mpmath works with `digits` digits; None leaves it alone."""
    if digits is None:
        return nullcontext()
    from workbench.arithmetic.precision import working_precision

    return working_precision(math.ceil((whole_number(digits, "digits", 1, MAX_DIGITS) + 1) * math.log2(10)))


def numbers(values: Any, name: str, digits: int | None) -> tuple[NDArray[Any], Mask]:
    """The array, of floats or (given `digits`) of mpmath numbers, with 0 where unknown; and what is known."""
    rounded = floats(values, name)
    known = ~np.isnan(rounded)
    if digits is None:
        return np.where(known, rounded, 0.0), known
    import mpmath

    def convert(value: Any) -> Any:
        if isinstance(value, Fraction):
            return mpmath.mpf(value.numerator) / value.denominator
        # A float means its shortest decimal.
        return +mpmath.mpmathify(str(value) if isinstance(value, float | np.generic) else value)

    return np.frompyfunc(convert, 1, 1)(np.where(known, np.asarray(values, dtype=object), 0)), known
