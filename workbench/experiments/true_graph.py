"""The graph that a study's estimates are scored against.

It deliberately shares no code with `workbench.recovery`, so that a fault there cannot also move the truth.

For a Gaussian vector with precision matrix P, two blocks i and j are independent given the rest exactly when
P_ij = 0 (Lauritzen, Graphical Models, 1996, Proposition 5.2). Their dependence is measured by the Frobenius norm
of P_ii^-½ P_ij P_jj^-½, whose singular values are their canonical correlations given the rest.

Sampling a smooth process leaves faint dependence between cells that are independent in the continuum. It falls
geometrically with the number of points between them, so a faint dependence counts only if it lasts on a finer grid.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from workbench.errors import InputError

# A dependence this large counts whatever a finer grid shows: a few thousand curves would reveal it.
_PLAIN_DEPENDENCE = 0.05
# A true edge keeps about all of its dependence when the grid is doubled, and a geometric tail is squared.
_LASTING_SHARE = 1 / 4
# A dependence is rounding error if moving the entries by this many units in the last place changes it by half.
_TRIAL_ROUNDINGS = 30


def midpoints(size: int) -> np.ndarray:
    """The middles of `size` equal steps of [0, 1]."""
    return (np.arange(size) + 0.5) / size


def true_graph(covariance_at: Callable[[np.ndarray], np.ndarray], size: int, cells: int) -> np.ndarray:
    """Which cells of the grid of midpoints depend on each other given the rest.

    >>> true_graph(lambda times: np.minimum.outer(times, times), size=9, cells=3).astype(int).tolist()
    [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
    """
    points_in_cell = np.array([len(cell) for cell in np.array_split(np.arange(size), cells)])
    try:
        dependence = _resolved_dependence(covariance_at(midpoints(size)), points_in_cell)
    except linalg.LinAlgError:
        raise InputError(
            "it has no graph on this grid to compare with (its matrix is singular, or is no covariance)"
        ) from None
    plain = dependence >= _PLAIN_DEPENDENCE
    faint = ~plain & (dependence > 0)
    if not faint.any():
        return plain
    try:
        on_finer_grid = _resolved_dependence(covariance_at(midpoints(2 * size)), 2 * points_in_cell)
    except linalg.LinAlgError:
        raise InputError("it is too smooth for its graph to be found on so fine a grid: lower grid") from None
    return plain | (faint & (on_finer_grid >= _LASTING_SHARE * dependence))


def _resolved_dependence(covariance: np.ndarray, points_in_cell: np.ndarray) -> np.ndarray:
    """The dependence of each pair of cells, with 0 where rounding errors explain it."""
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, covariance.shape)
    disturbed = covariance * (1 + _TRIAL_ROUNDINGS * np.finfo(float).eps * (noise + noise.T))
    dependence, after_disturbance = (
        _dependence(matrix, points_in_cell) for matrix in (covariance, disturbed)
    )
    # The largest change in a pair of cells that should be independent shows how large rounding errors get.
    change = abs(after_disturbance - dependence)
    unstable = change > dependence / 2
    floor = dependence[unstable].max(initial=0)
    return np.where(unstable | (dependence <= floor), 0, dependence)


def _dependence(covariance: np.ndarray, points_in_cell: np.ndarray) -> np.ndarray:
    """The Frobenius norm of P_ii^-½ P_ij P_jj^-½ for each pair of cells."""
    precision = linalg.cho_solve(linalg.cho_factor(covariance), np.eye(len(covariance)))
    starts = np.cumsum(points_in_cell) - points_in_cell
    for start, count in zip(starts, points_in_cell, strict=True):
        cell = slice(start, start + count)
        root = linalg.cholesky(precision[cell, cell], lower=True)
        precision[cell] = linalg.solve_triangular(root, precision[cell], lower=True)
        precision[:, cell] = linalg.solve_triangular(root, precision[:, cell].T, lower=True).T
    squares = np.add.reduceat(np.add.reduceat(precision**2, starts, axis=0), starts, axis=1)
    return np.sqrt((squares + squares.T) / 2)
