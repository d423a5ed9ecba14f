"""The kinds of array that this package passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

EPSILON = float(np.finfo(float).eps)
# Work on large arrays is done in batches of about this many entries, which stay in the processor's cache.
BATCH_ENTRIES = 250_000


def batches(count: int, entries_each: int) -> list[slice]:
    """Cut `range(count)` into batches, for items that take up `entries_each` numbers."""
    step = max(1, BATCH_ENTRIES // max(entries_each, 1))
    return [slice(start, start + step) for start in range(0, count, step)]


def band(size: int, width: int) -> Mask:
    """The pairs of indices that are at most `width` apart."""
    mask = np.zeros((size, size), dtype=bool)
    for lag in range(min(width, size - 1) + 1):
        first = np.arange(size - lag)
        mask[first, first + lag] = mask[first + lag, first] = True
    return mask


def row_products(left: Floats, right: Floats) -> Floats:
    """The inner product of each row of `left` with the same row of `right`."""
    return np.einsum("ij,ij->i", left, right)
