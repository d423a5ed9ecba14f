"""The canonical completion of a sample covariance, computed on the curves instead of on the matrix.

Write the covariance as X Xᵀ, with one row of X a point. Best linear prediction from an overlap is then the
orthogonal projection on the span of its rows, and K⋆(s, t) is the inner product of row t with row s projected
on each overlap between them in turn (the prediction form of the completion; Waghmare and Panaretos, 2022).
This gives the distance between K⋆ and K without a points × points matrix.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.linalg import orth

from workbench.recovery.arrays import Floats, row_products
from workbench.recovery.serrated import Rebuilt


def rebuild_from_factor(factor: Floats, weights: Floats, squares: list[slice]) -> Rebuilt:
    """Rebuild the covariance `factor @ factor.T`, where `factor` has one column a centred curve."""
    curves = factor.shape[1]
    weighted = factor * (np.sqrt(weights)[:, None] / np.abs(factor).max())
    squared_lengths = row_products(weighted.T, weighted.T)
    weighted = _fewest_columns(weighted)
    whole = _squared_norm_of_product(weighted, weighted)
    lost = sum(
        _squared_norm_of_product(projected - weighted[: len(projected)], weighted[new])
        for projected, new in _joins(weighted, squares)
    )
    # The sample covariance is a sum of one term a curve, and its variance is estimated by their spread.
    variance = max(np.sum(squared_lengths**2) - whole / curves, 0.0)

    notes: tuple[str, ...] = ()
    overlaps = [earlier.stop - later.start for earlier, later in pairwise(squares)]
    if overlaps and min(overlaps) >= curves - 1:
        notes = (
            "the overlaps have as many points as there are curves, so any graph would rebuild their covariance",
        )
    complete = partial(_completion, factor, squares)
    return Rebuilt(
        float(np.sqrt(2 * lost / whole)), squares, complete, float(np.sqrt(variance / whole)), notes
    )


def _completion(factor: Floats, squares: list[slice]) -> Floats:
    factor = _fewest_columns(factor)
    completed = factor @ factor.T
    for projected, new in _joins(factor, squares):
        past = slice(len(projected))
        completed[past, new] = projected @ factor[new].T
        completed[new, past] = completed[past, new].T
    return completed


def _joins(factor: Floats, squares: list[slice]) -> Iterator[tuple[Floats, slice]]:
    """For each overlap, the rows before it projected on all overlaps up to it, and the rows that it leads to."""
    projected = factor.copy()
    for earlier, later in pairwise(squares):
        overlap = factor[later.start : earlier.stop]
        lengths = np.sqrt(row_products(overlap, overlap))
        basis = (
            orth((overlap[lengths > 0] / lengths[lengths > 0, None]).T) if lengths.any() else overlap[:0].T
        )
        past = projected[: later.start]
        past[:] = (past @ basis) @ basis.T
        yield past, slice(earlier.stop, later.stop)


def _fewest_columns(factor: Floats) -> Floats:
    """A factor of the same covariance that is no wider than it is tall."""
    return factor if factor.shape[1] <= len(factor) else np.transpose(np.linalg.qr(factor.T, mode="r"))


def _squared_norm_of_product(left: Floats, right: Floats) -> float:
    """The sum of the squared entries of `left @ right.T`, by the smaller of two products."""
    if len(right) <= right.shape[1]:
        return float(np.sum((left @ right.T) ** 2))
    return max(float(np.sum((left.T @ left) * (right.T @ right))), 0.0)
