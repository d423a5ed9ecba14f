"""The covariance of each pair of times, over the subjects seen at both."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats, Indices, numbers, precision
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import nearest


def pairwise_covariance(curves: Any, *, digits: int | None = None) -> tuple[NDArray[Any], Indices]:
    """The pairwise covariance of NaN-padded rows, and the number of subjects behind each entry.

    Each pair is centred on its own subjects, with divisor count - 1, and is NaN below two subjects. With
    `digits` the work is done in mpmath.

    >>> matrix, counts = pairwise_covariance([[1, 2, None], [3, 6, 1], [None, 1, 3]])
    >>> matrix.tolist()
    [[2.0, 4.0, nan], [4.0, 7.0, -5.0], [nan, -5.0, 2.0]]
    >>> counts[0].tolist()
    [2, 2, 1]
    """
    with precision(digits):
        values, known = numbers(curves, "curves", digits)
        if values.ndim != 2:
            raise InputError("curves must be a table with one row a subject")
        seen = known.astype(float)
        counts = (seen.T @ seen).astype(np.intp)
        # Shifting each column first keeps a large mean from cancelling the digits of the products.
        shift = values.sum(axis=0) / np.maximum(counts.diagonal(), 1).astype(values.dtype)
        centred = (values - shift) * known
        if digits is None:
            products, sums = centred.T @ centred, centred.T @ seen
        else:
            products, sums = np.zeros((2, *counts.shape), dtype=object)
            for row, present in zip(centred, known, strict=True):
                block = np.ix_(present, present)
                products[block] += np.outer(row[present], row[present])
                sums[block] += row[present, None]
        divisor = np.maximum(counts, 2).astype(values.dtype)
        matrix = (products - sums * sums.T / divisor) / (divisor - 1)
    return np.where(counts >= 2, matrix, np.nan), counts


def padded_curves(fragments: Fragments, grid: Floats) -> Floats:
    """One row a subject and one column a node, NaN where unseen; replicates are averaged."""
    node = nearest(grid, fragments.times)
    on_grid = abs(grid[node] - fragments.times) <= 1e-9 * np.ptp(grid)
    cells, size = (fragments.subject * len(grid) + node)[on_grid], len(fragments.ids) * len(grid)
    with np.errstate(invalid="ignore"):
        averages = np.bincount(cells, fragments.values[on_grid], size) / np.bincount(cells, minlength=size)
    return averages.reshape(-1, len(grid))
