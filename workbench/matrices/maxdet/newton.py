"""Newton's equations for the log-determinant, as a function of the unknown entries."""

from functools import cached_property

import numpy as np
import scipy.linalg

from workbench.arithmetic.protocol import Indices, Matrix

_MOST_DIRECT_UNKNOWNS = 5_000
_MAX_ITERATIONS = 2_000
_MAX_LEAST_SQUARES_WORK = 2e10
_ILL_CONDITIONED = 1e4  # Newton's equations square it


class Newton:
    """At a definite X with inverse P: find Δ, zero where X is known, from P·Δ·P elsewhere.

    The equations are solved by whichever is cheapest: conjugate gradients, or a direct system for the
    unknown entries or for the multipliers of the known ones. Near a singular X, least squares avoids
    squaring the condition.
    """

    def __init__(self, matrix: Matrix, holes: Matrix) -> None:
        self.matrix, self.holes, self.size = matrix, holes, len(matrix)
        self.root = np.linalg.cholesky(matrix)
        self.whitener = scipy.linalg.lapack.dtrtri(self.root, lower=1)[0]
        self.inverse = self.whitener.T @ self.whitener
        self._unknown, self._known = np.nonzero(np.triu(holes)), np.nonzero(np.triu(~holes))
        unknowns, fewest = len(self._unknown[0]), min(len(self._unknown[0]), len(self._known[0]))
        self._careful = (
            self.inverse.diagonal().max() > _ILL_CONDITIONED
            and (self.size * unknowns) ** 2 < _MAX_LEAST_SQUARES_WORK
        )
        self._direct = fewest <= _MOST_DIRECT_UNKNOWNS
        affordable = (fewest**3 / 3 + 1000 * fewest**2) / (8 * self.size**3 + 2e6)
        self._iterations = min(int(affordable), _MAX_ITERATIONS) if self._direct else _MAX_ITERATIONS

    def whitened(self, change: Matrix) -> Matrix:
        return self.whitener @ change @ self.whitener.T

    def centring(self) -> Matrix:
        """Newton's step towards an inverse that vanishes at the holes."""
        return self._least_squares(np.eye(self.size)) if self._careful else self.solve(self.inverse)

    def lowering(self) -> Matrix:
        """The change that lowers the diagonal by 1 and, to first order, keeps the inverse at the holes."""
        if self._careful:
            return self._least_squares(self.whitener @ self.whitener.T) - np.eye(self.size)
        return self.solve(self.inverse @ self.inverse) - np.eye(self.size)

    def solve(self, target: Matrix) -> Matrix:
        """Δ such that P·Δ·P equals `target` at the holes."""
        target = target * self.holes
        if self._careful:
            return self._least_squares(self.root.T @ target @ self.root)
        if self._iterations >= 10:
            step, converged = self._conjugate_gradients(target)
            if converged or not self._direct:
                return step
            self._iterations = 0
        if len(self._unknown[0]) <= len(self._known[0]):
            return self._spread(self._unknown, scipy.linalg.cho_solve(self._factor, target[self._unknown]))
        image = self.matrix @ target @ self.matrix
        multipliers = self._spread(self._known, scipy.linalg.cho_solve(self._factor, image[self._known]))
        step = (image - self.matrix @ multipliers @ self.matrix) * self.holes
        return (step + step.T) / 2

    @cached_property
    def _factor(self) -> tuple[Matrix, bool]:
        fewer = len(self._unknown[0]) <= len(self._known[0])
        square, (i, j) = (self.inverse, self._unknown) if fewer else (self.matrix, self._known)
        at_i, at_j = square[i], square[j]
        system = at_i.take(i, axis=1) * at_j.take(j, axis=1) + at_i.take(j, axis=1) * at_j.take(i, axis=1)
        return scipy.linalg.cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)

    def _conjugate_gradients(self, target: Matrix) -> tuple[Matrix, bool]:
        """Preconditioned by X·Δ·X, which would be the exact inverse if every entry were a hole."""
        step, residual, direction = np.zeros_like(target), target.copy(), np.zeros_like(target)
        first = energy = np.inf
        for _ in range(self._iterations):
            smoothed = self.matrix @ residual @ self.matrix * self.holes
            energy, before = np.vdot(residual, smoothed), energy
            first = energy if first == np.inf else first
            if energy <= 1e-10 * first:
                break
            direction = smoothed + energy / before * direction
            image = self.inverse @ direction @ self.inverse * self.holes
            length = energy / np.vdot(direction, image)
            step += length * direction
            residual -= length * image
        return (step + step.T) / 2, bool(energy <= 1e-10 * first)

    @cached_property
    def _triangle(self) -> tuple[Indices, Indices, Matrix]:
        rows, columns = np.tril_indices(self.size)
        return rows, columns, np.where(rows == columns, 1, np.sqrt(2))

    @cached_property
    def _orthogonal(self) -> tuple[Matrix, Matrix]:
        (rows, columns, weights), (i, j), w = self._triangle, self._unknown, self.whitener
        design = w[rows][:, i] * w[columns][:, j] + w[rows][:, j] * w[columns][:, i]
        return np.linalg.qr(design * weights[:, None])

    def _least_squares(self, target: Matrix) -> Matrix:
        """Δ whose whitened form is nearest to `target`."""
        (rows, columns, weights), (q, r) = self._triangle, self._orthogonal
        return self._spread(
            self._unknown, scipy.linalg.solve_triangular(r, target[rows, columns] * weights @ q)
        )

    def _spread(self, places: tuple[Indices, ...], values: Matrix) -> Matrix:
        half = np.zeros_like(self.matrix)
        half[places] = values
        return half + half.T
