"""The published completion: at each join, the operator form with the overlap's leading eigenpairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.arguments import whole_number
from workbench.errors import InputError
from workbench.estimation.data.arrays import (
    Floats,
    Mask,
    floats,
    numbers,
    positive,
    precision,
    vector,
)
from workbench.matrices import read_partial

DEFAULT_FRACTION = 0.95  # of each overlap's variance, as is customary for principal components

Ranks = int | str | Sequence[int] | None


@dataclass(frozen=True, eq=False)
class Truncation:
    """A completed `matrix`, with the `ranks` kept and all the overlap's `eigenvalues` at each join.

    >>> truncated_completion([[1, 1, None], [1, 2, 2], [None, 2, 3]], [(0, 1), (1, 2)]).eigenvalues
    (array([2.]),)
    """

    matrix: NDArray[Any]
    ranks: tuple[int, ...]
    eigenvalues: tuple[NDArray[Any], ...]


def quadrature_weights(grid: ArrayLike) -> Floats:
    """The width of the cell around each point of an increasing grid; all equal on an even grid.

    >>> quadrature_weights([0, 1, 3, 7]).tolist()
    [1.0, 1.5, 3.0, 4.0]
    """
    points = vector(grid, "the grid")
    if (np.diff(points) <= 0).any():
        raise InputError("the grid must be increasing")
    return np.gradient(points) if len(points) > 1 else np.ones_like(points)


def truncated_completion(
    partial: Any,
    cover: Sequence[tuple[int, int]],
    *,
    weights: Any = None,
    ranks: Ranks = None,
    fraction: float | None = None,
    digits: int | None = None,
) -> Truncation:
    """Complete `partial` from the squares of `cover`, inclusive index pairs that are joined left to right.

    Each join keeps `ranks` eigenpairs of the overlap's integral operator (one number, one a join, or "full"),
    or the fewest that reach `fraction` of the sum of its positive eigenvalues; never more than its numerical
    rank. Entries off the cover are ignored. With `digits` the work is done in mpmath.

    >>> brownian = [[1, 1, None], [1, 2, 2], [None, 2, 3]]
    >>> done = truncated_completion(brownian, [(0, 1), (1, 2)], ranks="full", digits=30)
    >>> done.matrix[0, 2], done.ranks
    (mpf('1.0'), (1,))
    """
    with precision(digits):
        matrix, known = numbers(partial, "the partial covariance", digits)
        _check(matrix, known, cover)
        matrix = (matrix + matrix.T) / 2
        roots = _weights(weights, len(matrix), digits) ** 0.5
        wanted = _wanted_ranks(ranks, fraction, len(cover) - 1, len(matrix))
        kept, spectra = [], []
        for ((_, end), (start, last)), limit in zip(pairwise(cover), wanted, strict=True):
            left, overlap, right = slice(0, start), slice(start, end + 1), slice(end + 1, last + 1)
            root = roots[overlap]
            values, vectors = _eigenpairs(root[:, None] * matrix[overlap, overlap] * root, digits)
            rank = _rank(values, limit, fraction or DEFAULT_FRACTION, digits)
            functions = root[:, None] * vectors[:, :rank]
            block = (matrix[left, overlap] @ functions / values[:rank]) @ (
                functions.T @ matrix[overlap, right]
            )
            # An empty sum is a plain 0; adding a zero of the right type makes it an mpmath number.
            matrix[left, right] = block + 0 * roots[0]
            matrix[right, left] = matrix[left, right].T
            kept.append(rank)
            spectra.append(values)
    return Truncation(matrix, tuple(kept), tuple(spectra))


def cover_mask(cover: Sequence[tuple[int, int]], size: int) -> Mask:
    """Ω: true on the square of each interval."""
    mask = np.zeros((size, size), dtype=bool)
    for first, last in cover:
        mask[first : last + 1, first : last + 1] = True
    return mask


def _check(matrix: NDArray[Any], known: Mask, cover: Sequence[tuple[int, int]]) -> None:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise InputError(f"the partial covariance must be a square matrix, not of shape {matrix.shape}")
    ends = floats(cover, "the cover")
    if ends.ndim != 2 or ends.shape[1] != 2 or not len(ends) or np.asarray(cover).dtype.kind not in "iu":
        raise InputError("the cover must be a list of (first, last) pairs of indices")
    firsts, lasts = ends.T
    if (firsts > lasts).any() or (np.diff(ends, axis=0) <= 0).any():
        raise InputError("the cover's intervals must run from left to right, none inside another")
    if firsts[0] != 0 or lasts[-1] != len(matrix) - 1 or (firsts[1:] > lasts[:-1] + 1).any():
        raise InputError(f"the cover must hold every index from 0 to {len(matrix) - 1}, and no other")
    needed = cover_mask(cover, len(matrix))
    for row, column in np.argwhere(needed & ~known)[:1]:
        raise InputError(f"entry ({row}, {column}) is inside the cover but unknown")
    # Only its form is checked: an estimate on Ω need not be semidefinite.
    read_partial(np.where(needed, matrix.astype(float), np.nan))


def _weights(weights: Any, size: int, digits: int | None) -> NDArray[Any]:
    given, _ = numbers([1] * size if weights is None else weights, "the weights", digits)
    if given.shape != (size,) or not (given > 0).all():
        raise InputError(f"the weights must be {size} positive numbers")
    return given


def _wanted_ranks(ranks: Ranks, fraction: float | None, joins: int, size: int) -> Sequence[int | None]:
    if fraction is not None:
        positive(fraction, "fraction", 1)
        if ranks is not None:
            raise InputError("give ranks or a variance fraction, not both")
    if ranks is None:
        return [None] * joins
    if isinstance(ranks, str) and ranks == "full":
        return [size] * joins
    listed = np.ravel(ranks).tolist() * (joins if np.ndim(ranks) == 0 else 1)
    if len(listed) != joins:
        raise InputError(f"the cover has {joins} joins, but {len(listed)} ranks were given")
    return [whole_number(rank, 'a rank (unless "full")', 0) for rank in listed]


def _eigenpairs(matrix: NDArray[Any], digits: int | None) -> tuple[NDArray[Any], NDArray[Any]]:
    """Eigenvalues in descending order, and their vectors as columns."""
    if not matrix.size:
        return matrix.diagonal(), matrix
    if digits is None:
        values, vectors = np.linalg.eigh(matrix)
    else:
        import mpmath

        values, vectors = (np.array(part.tolist()) for part in mpmath.eigsy(mpmath.matrix(matrix.tolist())))
    return values.ravel()[::-1], vectors[:, ::-1]


def _rank(values: NDArray[Any], limit: int | None, fraction: float, digits: int | None) -> int:
    """`limit`, or else the fewest eigenvalues that reach `fraction`; those lost in rounding never count."""
    if not len(values):
        return 0
    resolution = 2**52 if digits is None else 10**digits
    real = values[values > len(values) * abs(values).max() / resolution]
    if limit is None and len(real):
        explained = np.cumsum(real)
        return int((explained < fraction * explained[-1]).sum()) + 1
    return min(limit or 0, len(real))
