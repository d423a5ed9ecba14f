"""Newton's equations for the log-determinant of a matrix of floats, with one unknown for each hole.

At a definite X with inverse P, the gradient is P at the holes, and the Hessian takes a change Δ to -P·Δ·P.
"""

from functools import cached_property

import numpy as np
import scipy.linalg
from scipy.sparse.linalg import LinearOperator, cg

from workbench.arithmetic.floating import EPSILON, Floating
from workbench.arithmetic.protocol import Indices, Matrix
from workbench.matrices.maxdet.central_path import NoCompletion, Stretches

Places = tuple[Indices, ...]  # the rows and the columns of some entries, on or above the diagonal

LEAST_FLOAT_SHIFT = 1e-12

# The choice of solver, from timings of matrices of 30 to 1,000 rows.
_MOST_DIRECT_UNKNOWNS = 5_000
_MOST_ITERATIONS = 2_000
_FEWEST_ITERATIONS = 10  # if a direct solve costs less than this many, none is tried
_RESIDUAL = 1e-6  # relative, for conjugate gradients
_LEAST_SQUARES_WORK = 2e10
_ILL_CONDITIONED = 1e4  # Newton's equations square it


def hessian(inverse: Matrix, places: Places) -> Matrix:
    """The matrix of Δ ↦ P·Δ·P, between the symmetric changes at these places; or a stack of such matrices."""
    i, j = places

    def block(rows: Indices, columns: Indices) -> Matrix:
        if inverse.ndim == 2:
            return inverse[rows].take(columns, axis=1)
        return inverse[np.arange(len(inverse))[:, None, None], rows[:, :, None], columns[:, None, :]]

    crossed = block(i, j)
    return block(i, i) * block(j, j) + crossed * crossed.mT


def require_no_proof(inverse: Matrix, correlations: Matrix) -> None:
    """Raise `NoCompletion` if a nearly semidefinite `inverse`, cleared at the holes, proves that there is none."""
    known = np.where(np.isnan(correlations), 0.0, correlations)
    if np.vdot(inverse, known) >= 0:
        return
    proof = np.where(np.isnan(correlations), 0.0, inverse + inverse.T) / (2 * inverse.trace())
    # A margin on the diagonal keeps the proof semidefinite whatever the rounding in its eigenvalues.
    proof += (max(-np.linalg.eigvalsh(proof)[0], 0) + 8 * len(proof) * EPSILON) * np.eye(len(proof))
    proof /= proof.trace()
    if (value := float(np.vdot(proof, known))) < -Floating().slack(len(proof)):
        raise NoCompletion(proof, value)


class DenseProblem:
    """Correlations with NaN at the holes, on any pattern."""

    least_shift = LEAST_FLOAT_SHIFT

    def __init__(self, correlations: Matrix) -> None:
        self.correlations, holes = correlations, np.isnan(correlations)
        self.holes, self.known = np.nonzero(np.triu(holes)), np.nonzero(np.triu(~holes))
        self.zero_filled = np.where(holes, 0.0, correlations)
        self.zeros = np.zeros(len(self.holes[0]))

    def spread(self, values: Matrix, places: Places | None = None) -> Matrix:
        """The symmetric matrix with these values at the holes, or at other places; a diagonal one is doubled."""
        half = np.zeros(self.correlations.shape)
        half[places or self.holes] = values
        return half + half.T

    def completion(self, unknowns: Matrix, shift: float = 0.0) -> Matrix:
        """The filled matrix. Every hole is an unknown, so the shift plays no part."""
        return self.zero_filled + self.spread(unknowns)

    def least_eigenvalue(self, unknowns: Matrix) -> float:
        return float(np.linalg.eigvalsh(self.completion(unknowns))[0])

    def newton(self, unknowns: Matrix, shift: float) -> "DenseNewton":
        return DenseNewton(self, self.completion(unknowns) + shift * np.eye(len(self.correlations)))

    def require_possible(self, newton: "DenseNewton", step: Matrix) -> None:
        inverse = newton.inverse
        require_no_proof(inverse - inverse @ self.spread(step) @ inverse, self.correlations)


class DenseNewton:
    """Solves for the Δ, zero where X is known, such that P·Δ·P has given values at the holes.

    It takes whichever is cheapest: conjugate gradients, or a direct system for the holes or for the multipliers
    of the known entries. Near a singular X, least squares avoids squaring the condition.
    """

    def __init__(self, problem: DenseProblem, matrix: Matrix) -> None:
        self.problem, self.matrix, self.size = problem, matrix, len(matrix)
        self.root = np.linalg.cholesky(matrix)
        self.whitener = scipy.linalg.lapack.dtrtri(self.root, lower=1)[0]
        self.inverse = self.whitener.T @ self.whitener
        holes, known = len(problem.holes[0]), len(problem.known[0])
        self._fewer_holes, unknowns = holes <= known, min(holes, known)
        self._by_least_squares = (
            self.inverse.diagonal().max() > _ILL_CONDITIONED
            and (self.size * holes) ** 2 < _LEAST_SQUARES_WORK
        )
        self._can_factor = unknowns <= _MOST_DIRECT_UNKNOWNS
        direct_cost, iteration_cost = unknowns**3 / 3 + 1000 * unknowns**2, 8 * self.size**3 + 2e6
        affordable = int(direct_cost / iteration_cost) if self._can_factor else _MOST_ITERATIONS
        self._iterations = min(affordable, _MOST_ITERATIONS)

    def centring(self) -> Matrix:
        if self._by_least_squares:
            return self._least_squares(np.eye(self.size))
        return self.solve(self.inverse[self.problem.holes])

    def lowering(self) -> Matrix:
        if self._by_least_squares:
            return self._least_squares(self.whitener @ self.whitener.T)
        return self.solve((self.inverse @ self.inverse)[self.problem.holes])

    def stretches(self, step: Matrix, fall: float = 0.0) -> Stretches:
        change = self.problem.spread(step) - fall * np.eye(self.size)
        return Stretches(np.linalg.eigvalsh(self.whitener @ change @ self.whitener.T))

    def solve(self, target: Matrix) -> Matrix:
        """The step Δ such that P·Δ·P equals `target` at the holes."""
        problem = self.problem
        if self._by_least_squares:
            return self._least_squares(self.root.T @ problem.spread(target) @ self.root)
        if self._iterations >= _FEWEST_ITERATIONS:
            # X·Δ·X preconditions: it would be the exact inverse if every entry were a hole.
            system, preconditioner = self._two_sided(self.inverse), self._two_sided(self.matrix)
            step, failed = cg(system, target, rtol=_RESIDUAL, maxiter=self._iterations, M=preconditioner)
            if not failed or not self._can_factor:
                return step
            self._iterations = 0
        if self._fewer_holes:
            return scipy.linalg.cho_solve(self._factor, target)
        # Δ = X·(target - multipliers)·X, where the multipliers make Δ vanish at the known entries.
        image = self.matrix @ problem.spread(target) @ self.matrix
        multipliers = problem.spread(
            scipy.linalg.cho_solve(self._factor, image[problem.known]), problem.known
        )
        return (image - self.matrix @ multipliers @ self.matrix)[problem.holes]

    def _two_sided(self, side: Matrix) -> LinearOperator:
        """Δ ↦ side·Δ·side, from the holes to the holes."""
        count = len(self.problem.zeros)
        return LinearOperator(
            (count, count),
            lambda step: (side @ self.problem.spread(step) @ side)[self.problem.holes],
            dtype=float,
        )

    @cached_property
    def _factor(self) -> tuple[Matrix, bool]:
        if self._fewer_holes:
            system = hessian(self.inverse, self.problem.holes)
        else:
            system = hessian(self.matrix, self.problem.known)
        return scipy.linalg.cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)

    @cached_property
    def _triangle(self) -> tuple[Indices, Indices, Matrix]:
        """The places of a triangle, and weights that give its entries the norm of the whole matrix."""
        rows, columns = np.tril_indices(self.size)
        return rows, columns, np.where(rows == columns, 1, np.sqrt(2))

    @cached_property
    def _design_qr(self) -> tuple[Matrix, Matrix]:
        """The QR factors of the map from a step to its whitened form."""
        (rows, columns, weights), (i, j) = self._triangle, self.problem.holes
        left, right = self.whitener[rows], self.whitener[columns]
        return np.linalg.qr((left[:, i] * right[:, j] + left[:, j] * right[:, i]) * weights[:, None])

    def _least_squares(self, target: Matrix) -> Matrix:
        """The step whose whitened form is nearest to `target`."""
        (rows, columns, weights), (q, r) = self._triangle, self._design_qr
        return scipy.linalg.solve_triangular(r, target[rows, columns] * weights @ q)
