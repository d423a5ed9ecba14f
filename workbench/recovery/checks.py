"""Refuse what is not a covariance matrix, a set of whole curves, or a setting."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dpotrf

from workbench.arguments import real_array
from workbench.errors import InputError
from workbench.recovery.neighbours import Floats

EPSILON = float(np.finfo(float).eps)
# Of the matrix scaled to unit diagonal: asymmetry and negative eigenvalues below this are rounding errors.
_TOLERANCE = 1e-9
_PANEL = 128


def setting(value: object, name: str) -> float | None:
    if value is None:
        return None
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise InputError(f"the {name} must be a finite number, 0 or more, not {value!r}")
    return float(value)


def whole_curves(curves: ArrayLike) -> Floats:
    values = real_array(curves, "the curves")
    if values.ndim > 2 or values.size == 0:
        raise InputError(f"the curves must be a table with one row a curve, not of shape {values.shape}")
    if values.ndim < 2 or len(values) == 1:
        raise InputError("a single curve has no covariance: give several curves, one a row")
    if not np.isfinite(values).all():
        curve, point = np.argwhere(~np.isfinite(values))[0]
        where = f"curve {curve + 1}, point {point + 1} (counting from 1)"
        if np.isinf(values[curve, point]):
            raise InputError(f"the value at {where} is infinite")
        raise InputError(
            f"the curves have gaps, the first at {where}: a graph needs whole curves; "
            "use `estimate` for fragments"
        )
    return values


def square_matrix(covariance: ArrayLike) -> Floats:
    matrix = real_array(covariance, "the covariance")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.size == 0:
        raise InputError(f"the covariance must be a square matrix, not of shape {matrix.shape}")
    if np.isfinite(matrix).all():
        return matrix
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)  # One triangle is enough.
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise InputError(
            f"entry ({row}, {column}) of the covariance is unknown or infinite: a graph needs the whole "
            "matrix; `complete` fills one in"
        )
    return matrix


def varying_points(matrix: Floats) -> np.ndarray:
    """Which points have a variance, in a matrix whose other rows are 0 up to rounding."""
    variances = np.diag(matrix)
    noise = 4 * EPSILON * max(variances.max(), 0.0)
    if variances.min() < -noise:
        raise InputError(f"not a covariance: the variance at index {variances.argmin()} is negative")
    varying = variances > 0
    constant = np.flatnonzero(~varying)
    largest = np.maximum(np.abs(matrix[constant]).max(axis=1), np.abs(matrix[:, constant]).max(axis=0))
    if (largest > noise).any():
        raise InputError(
            f"not a covariance: index {constant[largest.argmax()]} has covariances but no variance"
        )
    return varying


def require_symmetric(correlation: Floats, rounding: float) -> None:
    for start in range(0, len(correlation), _PANEL):
        rows = slice(start, start + _PANEL)
        gap = np.abs(correlation[rows, start:] - correlation[start:, rows].T).max()
        if gap > max(_TOLERANCE, 4 * rounding):
            raise InputError("not a covariance: the matrix is not symmetric")


def require_semidefinite(correlation: Floats, rounding: float) -> None:
    shifted = correlation.copy()
    shifted.flat[:: len(shifted) + 1] += max(_TOLERANCE, 4 * rounding * np.sqrt(len(shifted)))
    if failed_at := dpotrf(shifted.T, lower=True, overwrite_a=True, clean=False)[1]:
        raise InputError(
            f"not a covariance: a combination of its first {failed_at} varying points has a negative variance"
        )
