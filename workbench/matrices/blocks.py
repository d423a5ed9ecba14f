"""Reading blocks of an array quickly, and naming their rows in messages."""

from collections.abc import Iterable

import numpy as np

from workbench.arithmetic.protocol import Indices, Matrix

_ITEMS_LISTED = 8
_DENSE_COLUMNS = 1 / 8  # past this share of the columns, copying whole rows first is faster (timed)


def compact(indices: Indices | slice) -> Indices | slice:
    """Consecutive indices as a slice, which NumPy reads without copying; others as they are."""
    if not isinstance(indices, slice) and len(indices):
        first, stop = indices.item(0), indices.item(-1) + 1
        if stop - first == len(indices) and indices.tobytes() == np.arange(first, stop).tobytes():
            return slice(first, stop)
    return indices


def submatrix(matrix: Matrix, rows: Indices | slice, columns: Indices | slice) -> Matrix:
    """The block on some rows and columns. It may be a view, so it is not to be written to."""
    down = compact(rows)
    across = down if columns is rows else compact(columns)
    if isinstance(across, slice):
        return matrix[down, across]
    if isinstance(down, slice) or len(across) > _DENSE_COLUMNS * matrix.shape[1]:
        return matrix[down].take(across, axis=1)
    return matrix[np.ix_(down, across)]


def same_objects(one: Matrix, other: Matrix) -> bool:
    """Whether two arrays hold the very same Python objects. Their bytes are the objects' addresses."""
    return (
        one.dtype == other.dtype == object and one.shape == other.shape and one.tobytes() == other.tobytes()
    )


def complement(rows: Indices, size: int) -> Indices:
    """The numbers below `size` that are not among `rows`."""
    keep = np.ones(size, dtype=bool)
    keep[rows] = False
    return keep.nonzero()[0]


def first_where(condition: Matrix) -> tuple[int, ...] | None:
    """The first place at which a condition holds, if there is one."""
    if not condition.any():
        return None
    return tuple(map(int, np.unravel_index(condition.argmax(), condition.shape)))


def listed(items: Iterable[object]) -> str:
    """Items with commas between them; a long list loses its middle."""
    words = [str(item) for item in items]
    if len(words) > _ITEMS_LISTED:
        words = [*words[: _ITEMS_LISTED - 2], "...", words[-1]]
    return ", ".join(words)
