"""The operator matrices of a given covariance, and the norms of their blocks.

Source: Waghmare and Panaretos, *Continuously Indexed Graphical Models* (2024).
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench import matrices
from workbench.arguments import real_array, whole_number
from workbench.errors import InputError
from workbench.recovery.arrays import Floats, Indices
from workbench.recovery.partition import runs, split_indices
from workbench.recovery.precision.graph import MatrixSource
from workbench.recovery.precision.published import checked_setting

Cells = int | Sequence[Sequence[int]]


def precision_norms(
    covariance: ArrayLike,
    cells: Cells,
    *,
    weights: ArrayLike | None = None,
    ridge: Any = 0,
    digits: int | None = None,
) -> np.ndarray:
    """The operator norm of each block of the precision operator matrix (see `operator_matrices`).

    `cells` is a count or a list of runs of indices. With `digits`, entries are read exactly and the norms are
    mpmath numbers with that many digits. A block that vanishes is then exactly 0: provably for rational
    entries, and to 30 further places for others. Points of zero variance are left out.

    >>> brownian = [[1, 1, 1], [1, 2, 2], [1, 2, 3]]
    >>> precision_norms(brownian, 3).round(6)
    array([[2.      , 1.414214, 0.      ],
           [1.414214, 4.      , 2.44949 ],
           [0.      , 2.44949 , 3.      ]])
    >>> import mpmath
    >>> mpmath.nstr(precision_norms(brownian, [[0], [1, 2]], digits=30)[0, 1], 30)
    '1.41421356237309504880168872421'
    """
    if digits is None:
        source, cell_of = _checked(covariance, cells, weights, ridge)
        return source.covariance.norms(source.inverse_at_ridge(), cell_of)

    from workbench.arithmetic.protocol import each
    from workbench.formulas import exact
    from workbench.recovery.precision.exact import MAX_DIGITS, ExactSource, require_few_points

    digits = whole_number(digits, "digits", 1, MAX_DIGITS)
    given = matrices.read_partial(covariance, exact=True)
    require_few_points(len(given))
    given = matrices.read_covariance(given.values, exact=True)
    exact_weights = each(exact, np.array([1] * len(given) if weights is None else weights, dtype=object))
    _weights(exact_weights, len(given))
    checked_setting(float(exact(ridge)), "ridge")
    exact_source = ExactSource.of_matrix(given, exact_weights)
    return exact_source.norms_to_digits(ridge, _cell_of(cells, len(given)), digits)


def operator_matrices(
    covariance: ArrayLike, cells: Cells, *, weights: ArrayLike | None = None, ridge: float = 0
) -> tuple[Floats, Floats]:
    """The correlation operator matrix R and its inverse P, each as one matrix over all the points.

    With W the quadrature weights (1 by default), A = W^½ K W^½ + ridge·I and D the diagonal blocks of A,
    R = D^-½ A D^-½. A point of zero variance has a 1 on the diagonal and is otherwise 0.

    >>> R, P = operator_matrices([[4.0, 1.0], [1.0, 1.0]], cells=2)
    >>> R.tolist(), (3 * P).round(12).tolist()
    ([[1.0, 0.5], [0.5, 1.0]], [[4.0, -2.0], [-2.0, 4.0]])
    """
    source, cell_of = _checked(covariance, cells, weights, ridge)
    varying, inverse = source.covariance.varying, source.inverse_at_ridge()
    shifted = inverse.correlation + np.diag(inverse.ridges)
    blocks, deviations = runs(cell_of[varying]), np.sqrt(source.covariance.variances)
    roots = []
    for block in blocks:
        # D = F Fᵀ has the root F Q for the rotation Q in F's polar form; F keeps a small variance accurate.
        factor = np.linalg.cholesky(shifted[block, block])
        left, _, right = np.linalg.svd(deviations[block, None] * factor)
        roots.append(factor @ (left @ right).T)
    inverse_roots = [np.linalg.inv(root).T for root in roots]

    correlation, precision = np.eye(len(cell_of)), np.eye(len(cell_of))
    correlation[np.ix_(varying, varying)] = _congruence(shifted, inverse_roots, blocks)
    precision[np.ix_(varying, varying)] = _congruence(inverse.precision, roots, blocks)
    return correlation, precision


def _congruence(matrix: Floats, factors: list[Floats], blocks: list[slice]) -> Floats:
    """Fᵀ M F, for the block-diagonal matrix F that has `factors` in its `blocks`."""

    def times_from_left(right: Floats) -> Floats:
        return np.vstack([factor.T @ right[block] for factor, block in zip(factors, blocks, strict=True)])

    return times_from_left(times_from_left(matrix).T).T


def _checked(
    covariance: ArrayLike, cells: Cells, weights: ArrayLike | None, ridge: object
) -> tuple[MatrixSource, Indices]:
    """The checked matrix in floating point, and the cell of each of its rows."""
    given = matrices.read_partial(covariance, exact=False)
    cell_of, ridge = _cell_of(cells, len(given)), checked_setting(ridge, "ridge") or 0.0
    return MatrixSource(given, _weights(weights, len(given)), ridge, threshold=None), cell_of


def _weights(weights: ArrayLike | None, size: int) -> Floats:
    values = np.ones(size) if weights is None else real_array(weights, "the weights")
    if values.shape != (size,) or not (np.isfinite(values) & (values > 0)).all():
        raise InputError(f"the weights must be {size} positive numbers")
    return values


def _cell_of(cells: Cells, size: int) -> Indices:
    if not isinstance(cells, Sequence | np.ndarray):
        return split_indices(size, cells)
    members = [np.ravel(cell) for cell in cells]
    if not members or not all(map(len, members)) or np.concatenate(members).tolist() != list(range(size)):
        raise InputError(f"the cells must be runs of indices that together list 0 to {size - 1} in order")
    return np.repeat(np.arange(len(members)), list(map(len, members)))
