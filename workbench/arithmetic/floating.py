"""Double precision. Every decision is made on the unit-diagonal matrix, so units do not matter."""

import numpy as np
from numpy.typing import NDArray

from workbench.arithmetic.protocol import Arithmetic, Indefinite, Indices, Matrix, Regression

EPSILON = float(np.finfo(float).eps)
RANK_ROUNDINGS = 4  # for each row of a block: a smaller conditional variance counts as zero
NEGATIVE_ROUNDINGS = 64  # for each row of a block: a smaller negative eigenvalue counts as rounding
LEAST_REFUSED_EIGENVALUE = 1e-12
_SECOND_CUT = 4096  # how much larger the directions are that a second opinion drops
_LONG_PRODUCT = 512  # terms, from which BLAS is faster on the transposed product (timed)
_CLEAR_PIVOT = 1e-10  # of its variance: far above what rounding leaves of a redundant variable


def deviations(variances: Matrix) -> Matrix:
    """Standard deviations to divide by: 1 where the variance is zero."""
    return np.sqrt(np.where(variances == 0, 1.0, np.abs(variances)))


def unit_diagonal(block: Matrix) -> tuple[Matrix, Matrix]:
    """The correlations of a block, and the deviations that were divided out."""
    scale = deviations(block.diagonal())
    with np.errstate(over="ignore"):
        unit = block / scale[:, None] / scale
    np.fill_diagonal(unit, np.sign(block.diagonal()))
    return unit, scale


def pivoted_root(unit: Matrix, cut: float) -> tuple[Matrix, Indices]:
    """L with L·Lᵀ = `unit` but for conditional variances up to `cut`, and the rows chosen as pivots."""
    from scipy.linalg.lapack import dpstrf

    if not len(unit) or unit.diagonal().max() <= cut:
        return np.zeros((len(unit), 0)), np.arange(0)
    factor, order, rank, _ = dpstrf(unit, tol=cut, lower=True)
    root = np.empty((len(unit), rank))
    root[order - 1] = np.tril(factor[:, :rank])
    return root, order[:rank].astype(np.intp) - 1


def is_semidefinite(matrix: Matrix, slack: float) -> bool:
    """Whether the correlations have no eigenvalue below -`slack`. The variances are taken to be positive."""
    from scipy.linalg.lapack import dpotrf

    unit = unit_diagonal(matrix)[0]
    np.fill_diagonal(unit, 1 + slack)
    return bool(np.isfinite(unit).all()) and not dpotrf(unit.T, lower=1, clean=0, overwrite_a=1)[1]


def shrunk(values: Matrix, amount: float) -> Matrix:
    """The same variances, with correlations that are those of the matrix plus `amount` times its diagonal."""
    result = values / (1 + amount)
    np.fill_diagonal(result, values.diagonal())
    return result


def regression_weights(covariance: Matrix, cross: Matrix) -> Matrix:
    """The weights of the best linear prediction, in floating point, for one problem or a stack of them.

    `covariance` is that of the given variables, and `cross` has their covariances with the targets, one row for
    each given variable. A variable that the others determine gets the weight 0.

    >>> regression_weights(np.array([[4.0, 4.0], [4.0, 4.0]]), np.array([[2.0], [2.0]])).ravel()
    array([0.5, 0. ])
    """
    size, floating = covariance.shape[-1], Floating()
    variances = np.diagonal(covariance, axis1=-2, axis2=-1)
    try:
        pivots = np.diagonal(np.linalg.cholesky(covariance), axis1=-2, axis2=-1) ** 2
        if (pivots > _CLEAR_PIVOT * variances).all():
            # Pivoting on covariances in very different units would lose digits, so correlations are solved.
            scale = np.sqrt(variances)[..., None]
            return np.linalg.solve(covariance / scale / scale.mT, cross / scale) / scale
    except np.linalg.LinAlgError:
        pass
    weights = np.zeros(cross.shape)
    for problem in np.ndindex(covariance.shape[:-2]):
        block = covariance[problem]
        basis = pivoted_root(unit_diagonal(block)[0], floating.cut(size))[1]
        weights[problem][basis] = floating.solve(block[np.ix_(basis, basis)], cross[problem][basis])
    return weights


class Floating(Arithmetic):
    """Floating-point arithmetic, which keeps notes on how far its results can be trusted.

    In the unit-diagonal matrix, a conditional variance up to `tolerance` counts as zero and an eigenvalue
    below -`tolerance` is refused. By default both follow from the size of the block.

    >>> Floating().basis(np.array([[1e-20, 1.0], [1.0, 1e20]]))
    array([0])
    """

    has_roots = True

    def __init__(self, tolerance: float | None = None) -> None:
        self.tolerance = tolerance
        self.truncated = False  # whether a direction of negligible variance was dropped
        self.amplification = 1.0  # of rounding errors, roughly
        self.unresolved = 0.0  # correlation that may pass through directions too small to compute with
        self._noise: np.random.Generator | None = None
        self._roundings = RANK_ROUNDINGS

    def second_opinion(self) -> "Floating":
        """An arithmetic that rounds the entries otherwise and refuses nothing.

        If this one dropped directions, that one drops somewhat larger ones too: where sizes decay with no
        gap, the last direction kept tells what the first one dropped may be worth.
        """
        second = Floating(self.tolerance)
        second._noise = np.random.default_rng(0)
        second._roundings *= _SECOND_CUT if self.truncated else 1
        return second

    def cut(self, size: int) -> float:
        """The conditional variance that counts as zero in a unit-diagonal block of this size."""
        if self.tolerance is not None:
            return self.tolerance
        return self._roundings * size * EPSILON

    def slack(self, size: int) -> float:
        """How far below zero an eigenvalue of a unit-diagonal block of this size may lie."""
        if self.tolerance is not None:
            return max(self.tolerance, size * EPSILON)
        return max(LEAST_REFUSED_EIGENVALUE, NEGATIVE_ROUNDINGS * size * EPSILON)

    def numbers(self, entries: Matrix) -> Matrix:
        numbers = np.asarray(entries, dtype=float)
        if self._noise is None:
            return numbers
        return numbers * self._noise.uniform(1 - 2 * EPSILON, 1 + 2 * EPSILON, numbers.shape)

    def export(self, numbers: Matrix) -> Matrix:
        return numbers

    def nonzero_sizes(self, numbers: Matrix) -> NDArray[np.float64]:
        return np.abs(numbers)

    def multiply(self, left: Matrix, right: Matrix) -> Matrix:
        return (right.T @ left.T).T if len(right) > _LONG_PRODUCT else left @ right

    def solve(self, definite: Matrix, right: Matrix) -> Matrix:
        unit, scale = unit_diagonal(definite)
        return np.linalg.solve(unit, right / scale[:, None]) / scale[:, None]

    def whitener(self, definite: Matrix) -> Matrix:
        from scipy.linalg.lapack import dtrtri

        return dtrtri(np.linalg.cholesky(definite), lower=1)[0] if len(definite) else definite

    def basis(self, entries: Matrix) -> Indices:
        unit, scale = unit_diagonal(entries)
        if self._noise is None:
            _check_pairs(entries, unit, scale)
        root, pivots = pivoted_root(unit, self.cut(len(unit)))
        if len(pivots) < np.count_nonzero(unit.diagonal()):
            self.truncated = True
            if self._noise is None and np.linalg.norm(unit - root @ root.T) > self.slack(len(unit)):
                _check_eigenvalues(unit, scale, self.slack(len(unit)))
        self.note_amplification(float(np.sum(root[pivots, np.arange(len(pivots))] ** -2.0)))
        return pivots

    def note_amplification(self, factor: float) -> None:
        # The rounding errors of different blocks are as good as independent.
        self.amplification = float(np.hypot(self.amplification, factor))

    def regress(self, entries: Matrix, given: int, definite: bool = False) -> Regression:
        fit = super().regress(entries, given, definite)
        unit, scale = unit_diagonal(entries)
        # Rounding an entry changes a residual by up to this factor, for each of the two variables.
        reach = 1 + np.linalg.norm(fit.weights * scale[fit.basis, None] / scale[given:], axis=0)
        self.note_amplification(float(np.sum(reach**2)))
        if len(fit.basis) < given and self._noise is None:
            self._audit_dropped(unit, given, fit.basis, reach, fit.residual.diagonal() / scale[given:] ** 2)
        return fit._replace(residual=(fit.residual + fit.residual.T) / 2)

    def _audit_dropped(self, unit: Matrix, given: int, basis: Indices, reach: Matrix, left: Matrix) -> None:
        """A variable that is truly redundant has no covariance left with anything, beyond rounding.

        If it has, it hides a direction that could explain all the variance that is `left`.
        """
        dropped = np.setdiff1d(np.arange(given), basis)
        weights = np.linalg.solve(unit[np.ix_(basis, basis)], unit[np.ix_(basis, dropped)])
        leftover = unit[dropped, given:] - weights.T @ unit[basis, given:]
        noise = self.cut(len(unit)) * np.outer(1 + np.linalg.norm(weights, axis=0), reach)
        affected = (np.abs(leftover) > noise).any(axis=0)
        self.unresolved = max(self.unresolved, float(np.sqrt(left[affected].max(initial=0.0))))


def _check_pairs(entries: Matrix, unit: Matrix, scale: Matrix) -> None:
    """Refuse what a tolerance must not excuse: a negative variance, or a constant that covaries."""
    variances, vector = entries.diagonal(), np.zeros(len(entries))
    if (variances < 0).any():
        vector[variances.argmin()] = 1
        raise Indefinite(vector, float(variances.min()))
    for row, column in np.argwhere((variances == 0)[:, None] & (entries != 0))[:1]:
        vector[row], vector[column] = -scale[column] / entries[row, column], 1 / scale[column]
        raise Indefinite(vector, float(unit[column, column] - 2))
    for row, column in np.argwhere(np.abs(unit) > 1e100)[:1]:  # too large for the factorisation
        balance, root = np.sqrt(scale[column] / scale[row]), np.sqrt(abs(entries[row, column]))
        vector[row], vector[column] = balance / root, -np.sign(entries[row, column]) / balance / root
        raise Indefinite(vector, -2.0)


def _check_eigenvalues(unit: Matrix, scale: Matrix, slack: float) -> None:
    """Raise `Indefinite` if the correlations have an eigenvalue below -`slack`."""
    from scipy.linalg import eigh
    from scipy.linalg.lapack import dpotrf

    if dpotrf(unit + slack * np.eye(len(unit)), lower=True)[1]:
        values, vectors = eigh(unit, subset_by_index=(0, 0))
        if values[0] < -slack:
            raise Indefinite(vectors[:, 0] / scale, float(values[0]))
