"""The operator matrices of a given covariance, and the norms of their blocks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench.arguments import real_array, whole_number
from workbench.errors import InputError
from workbench.recovery import checks
from workbench.recovery.from_matrix import MatrixSource
from workbench.recovery.neighbours import Floats, Indices
from workbench.recovery.partition import runs, split_indices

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
        return source.scaled.norms(source.inverse_at_ridge(), cell_of)

    from workbench.arithmetic.protocol import each
    from workbench.formulas import exact
    from workbench.recovery.from_exact import MAX_DIGITS, ExactSource

    digits = whole_number(digits, "digits", 1, MAX_DIGITS)
    entries = each(exact, np.array(covariance, dtype=object))
    size = len(checks.square_matrix(entries))
    exact_weights = each(exact, np.array([1] * size if weights is None else weights, dtype=object))
    _weights(exact_weights, size)
    checks.setting(float(exact(ridge)), "ridge")
    return ExactSource.of_entries(entries, exact_weights).norms_to_digits(
        ridge, _cell_of(cells, size), digits
    )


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
    scaled, inverse = source.scaled, source.inverse_at_ridge()
    shifted = inverse.correlation + np.diag(inverse.ridges)
    blocks, deviations = runs(cell_of[scaled.varying]), np.sqrt(scaled.variances())
    roots, inverse_roots = [], []
    for block in blocks:
        # D = F Fᵀ has the root F Q for the rotation Q in F's polar form; F keeps a small variance accurate.
        factor = np.linalg.cholesky(shifted[block, block])
        left, _, right = np.linalg.svd(deviations[block, None] * factor)
        roots.append(factor @ (left @ right).T)
        inverse_roots.append(np.linalg.inv(roots[-1]).T)
    results = np.eye(len(cell_of)), np.eye(len(cell_of))
    for result, middle, sides in zip(
        results, (shifted, inverse.precision), (inverse_roots, roots), strict=True
    ):
        for _ in range(2):
            middle = np.vstack([side.T @ middle[block] for side, block in zip(sides, blocks, strict=True)]).T
        result[np.ix_(scaled.varying, scaled.varying)] = middle
    return results


def _checked(
    covariance: ArrayLike, cells: Cells, weights: ArrayLike | None, ridge: object
) -> tuple[MatrixSource, Indices]:
    matrix = checks.square_matrix(covariance)
    cell_of = _cell_of(cells, len(matrix))
    return MatrixSource(
        matrix, _weights(weights, len(matrix)), checks.setting(ridge, "ridge") or 0.0, None
    ), cell_of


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
