"""Checks of the arguments that many public functions take. Each refusal names the argument."""

import math
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InputError


def whole_number(value: Any, name: str, low: int, high: float = math.inf) -> int:
    """An integer of any integer type, between `low` and `high` inclusive.

    >>> whole_number(2.5, "digits", 1, 1000)
    Traceback (most recent call last):
    workbench.errors.InputError: digits must be a whole number from 1 to 1,000, not 2.5
    """
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        bounds = f"of at least {low}" if high == math.inf else f"from {low} to {high:,}"
        raise InputError(f"{name} must be a whole number {bounds}, not {value!r:.60}")
    return int(value)


def real_array(values: Any, name: str) -> NDArray[np.float64]:
    """`values` as an array of floats, with NaN for None and for masked entries.

    >>> real_array([1, None], "the times").tolist()
    [1.0, nan]
    """
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        return np.asarray(np.ma.filled(np.ma.asarray(values, dtype=float), np.nan))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be real numbers, in rows of one length: {error}") from error


def generator(seed: Any) -> "np.random.Generator":
    """A source of random numbers, from anything that NumPy takes for a seed.

    >>> generator(-1)
    Traceback (most recent call last):
    workbench.errors.InputError: the seed must be a whole number of at least 0, or a NumPy generator, not -1
    """
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(
            f"the seed must be a whole number of at least 0, or a NumPy generator, not {seed!r:.60}"
        ) from None
