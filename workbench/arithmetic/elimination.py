"""Rank and definiteness in the arithmetics whose signs are certain."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.arithmetic.floating import EPSILON, unit_diagonal
from workbench.arithmetic.protocol import Arithmetic, Indefinite, Indices, Matrix, Regression

_WORTH_ROUNDING = 24  # rows; a smaller block is eliminated exactly in less time


def definite_in_floats(numbers: Matrix, rounded: Callable[[Any], float]) -> bool:
    """A quick proof of definiteness, if there is room for one. `rounded` errs by at most two last places.

    A Cholesky factorisation that runs to its end is exact for a matrix within about m² ε/2 of a unit-diagonal
    one of m rows. If it does so after a larger amount was taken off the diagonal, the matrix is definite.
    """
    size = len(numbers)
    if size < _WORTH_ROUNDING:
        return False
    lower, floats = np.tri(size, dtype=bool), np.zeros((size, size))
    try:
        floats[lower] = list(map(rounded, numbers[lower].tolist()))
        if not (np.abs(floats).max() < 1e100 and floats.diagonal().min() > 1e-100):
            return False
        unit = unit_diagonal(floats + np.tril(floats, -1).T)[0]
        return bool(np.isfinite(np.linalg.cholesky(unit - 16 * size**2 * EPSILON * np.eye(size))).all())
    except (OverflowError, np.linalg.LinAlgError):
        return False


class Rigorous(Arithmetic):
    """An arithmetic that decides rank and definiteness from the signs of pivots."""

    @abstractmethod
    def sign(self, number: Any) -> int | None:
        """-1, 0 or 1; None if that cannot be told."""

    def assumed(self) -> tuple[str, ...]:
        """What the results so far take to hold of any symbols."""
        return ()

    def surely_definite(self, numbers: Matrix) -> bool:
        return len(self.positive_pivots(numbers)) == len(numbers)

    def basis(self, entries: Matrix) -> Indices:
        numbers = self.numbers(entries)
        fit = self.eliminate(numbers, self.positive_pivots(numbers))
        self.refute(numbers, fit)
        return fit.basis

    def positive_pivots(self, numbers: Matrix) -> Indices:
        """Each row whose variance, given the earlier rows so chosen, is certainly positive."""
        if len(numbers) <= 1:
            return np.flatnonzero([self.sign(number) == 1 for number in numbers.flat])
        half = len(numbers) // 2
        first = self.positive_pivots(numbers[:half, :half])
        try:
            rest = self.regress_on(numbers, first, np.arange(half, len(numbers))).residual
        except ZeroDivisionError:  # balls too wide to solve with
            return first
        return np.concatenate([first, half + self.positive_pivots(rest)])

    def eliminate(self, numbers: Matrix, pivots: Indices) -> Regression:
        """Condition all the other rows on the pivots. For a covariance, nothing is left."""
        others = np.setdiff1d(np.arange(len(numbers)), pivots)
        if not len(others):
            return Regression(pivots, self.zeros(len(pivots), 0), self.zeros(0, 0))
        return self.regress_on(numbers, pivots, others)

    def refute(self, numbers: Matrix, fit: Regression) -> None:
        """Raise `Indefinite` if what `eliminate` left has a direction of certainly negative variance."""
        direction = self._negative_direction(fit.residual)
        if direction is not None:
            vector = self.zeros(len(numbers), 1)
            vector[np.setdiff1d(np.arange(len(numbers)), fit.basis)] = direction
            vector[fit.basis] = -self.multiply(fit.weights, direction)
            value = self.multiply(direction.T, self.multiply(fit.residual, direction))
            raise Indefinite(self.export(vector[:, 0]), self.export(value)[0, 0])

    def _negative_direction(self, left: Matrix) -> Matrix | None:
        """In a block with no positive variance: a negative variance, or two variables that covary."""
        direction, (one,) = self.zeros(len(left), 1), self.numbers(np.ones(1, dtype=object))
        for row in range(len(left)):
            if self.sign(left[row, row]) == -1:
                direction[row] = one
                return direction
        two = one + one
        for row, column in np.argwhere(~np.eye(len(left), dtype=bool)):
            if self.sign(covariance := left[row, column]):
                # If the column's variance is zero, this direction has variance -2.
                weight = -(left[row, row] + two) / (two * covariance)
                if self.sign(weight * weight * left[column, column] - two) == -1:
                    direction[row], direction[column] = one, weight
                    return direction
        return None
