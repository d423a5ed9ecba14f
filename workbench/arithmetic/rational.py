"""Exact arithmetic on fractions, by FLINT."""

from operator import index
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from workbench.arithmetic.elimination import Rigorous, definite_in_floats
from workbench.arithmetic.protocol import Indices, Matrix, mapped


def to_flint(kind: Any, numbers: Matrix) -> Any:
    """An array as a FLINT matrix of the type `kind`."""
    return kind(*numbers.shape, numbers.ravel().tolist())


def from_flint(matrix: Any) -> Matrix:
    """A FLINT matrix as an array of its numbers."""
    shape = matrix.nrows(), matrix.ncols()
    return np.fromiter(matrix.entries(), object, shape[0] * shape[1]).reshape(shape)


def _nearest_float(number: fmpq) -> float:
    return int(number.p) / int(number.q)


class Rational(Rigorous):
    """Exact arithmetic. Entries are all integers or all `flint.fmpq`; results are SymPy numbers.

    >>> Rational().basis(np.array([[1, 2, 0], [2, 4, 0], [0, 0, 5]], dtype=object))
    array([0, 2])
    """

    gains_from_joined_steps = True

    def numbers(self, entries: Matrix) -> Matrix:
        return entries if not entries.size or type(entries.item(0)) is fmpq else mapped(fmpq, entries)

    def export(self, numbers: Matrix) -> Matrix:
        import sympy

        fractions = self.numbers(numbers).ravel().tolist()
        numerators, denominators = (map(index, map(part, fractions)) for part in (fmpq.numer, fmpq.denom))
        rationals = map(sympy.Rational.from_coprime_ints, numerators, denominators)
        return np.fromiter(rationals, object, numbers.size).reshape(numbers.shape)

    def nonzero_sizes(self, numbers: Matrix) -> NDArray[np.float64]:
        return (numbers != 0).astype(float)

    def sign(self, number: Any) -> int:
        return (number > 0) - (number < 0)

    def multiply(self, left: Matrix, right: Matrix) -> Matrix:
        # Processes with a short memory have weights that are mostly zero, and converting is the main cost.
        used = left.astype(bool).any(axis=0)
        if not used.all():
            left, right = left[:, used], right[used]
        return from_flint(to_flint(fmpq_mat, left) * to_flint(fmpq_mat, right))

    def solve(self, definite: Matrix, right: Matrix) -> Matrix:
        return from_flint(to_flint(fmpq_mat, definite).solve(to_flint(fmpq_mat, right)))

    def surely_definite(self, numbers: Matrix) -> bool:
        if len(numbers) <= 1:
            return all(number > 0 for number in numbers.flat)
        if definite_in_floats(numbers, _nearest_float):
            return True
        # Without row exchanges, fraction-free elimination leaves the leading minors on the diagonal.
        exchanges, _, _, upper = to_flint(fmpq_mat, numbers).numer_denom()[0].fflu()
        return exchanges.is_one() and all(upper[row, row] > 0 for row in range(len(numbers)))

    def basis(self, entries: Matrix) -> Indices:
        numbers = self.numbers(entries)
        if definite_in_floats(numbers, _nearest_float):
            return np.arange(len(numbers))
        echelon, _, rank = to_flint(fmpq_mat, numbers).numer_denom()[0].rref()
        columns = iter(range(len(numbers)))  # shared by the rows, since each pivot lies right of the last
        pivots = np.array([next(j for j in columns if echelon[i, j]) for i in range(rank)], dtype=np.intp)
        # A symmetric matrix is semidefinite exactly when it is definite on a basis of its columns.
        return pivots if self.surely_definite(numbers[np.ix_(pivots, pivots)]) else super().basis(entries)
