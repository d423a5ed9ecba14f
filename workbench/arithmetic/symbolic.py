"""Exact arithmetic on formulas."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from workbench.arithmetic.elimination import Rigorous
from workbench.arithmetic.protocol import Indices, Matrix, each
from workbench.arithmetic.quotients import Field, Quotient
from workbench.errors import InputError


class Symbolic(Rigorous):
    """Exact arithmetic on the given SymPy formulas and whatever they generate.

    `is_zero` and `sign` must be rigorous, and answer None when they cannot tell. A pivot that is not zero,
    but whose sign depends on symbols, is taken to be positive and listed in `assumptions`.

    >>> from workbench.formulas import is_zero, sign
    >>> x = sympy.Symbol("x", real=True)
    >>> entries = np.array([[sympy.sin(x) ** 2 + sympy.cos(x) ** 2 - 1]])
    >>> len(Symbolic(entries.flat, is_zero, sign).basis(entries))
    0
    """

    def __init__(
        self,
        formulas: Iterable[sympy.Expr],
        is_zero: Callable[[sympy.Expr], bool | None],
        sign: Callable[[sympy.Expr], int | None],
    ) -> None:
        self._field, self._is_zero, self._sign = Field(formulas), is_zero, sign
        self.assumptions: dict[sympy.Expr, None] = {}  # an ordered set of formulas taken to be positive

    def numbers(self, entries: Matrix) -> Matrix:
        return each(self._field.quotient, entries)

    def export(self, numbers: Matrix) -> Matrix:
        return each(
            lambda number: sympy.S.Zero if self._proved_zero(number) else self._formula(number), numbers
        )

    def nonzero_sizes(self, numbers: Matrix) -> NDArray[np.float64]:
        return each(lambda number: not self._vanishes(number), numbers).astype(float)

    def sign(self, number: Any) -> int:
        """The sign, or 1 if it depends on symbols."""
        return 0 if self._vanishes(number) else self._known_sign(number) or 1

    def positive_pivots(self, numbers: Matrix) -> Indices:
        if len(numbers) != 1:
            return super().positive_pivots(numbers)
        sign = 0 if self._vanishes(numbers[0, 0]) else self._known_sign(numbers[0, 0])
        if sign is None:
            self.assumptions[self._formula(numbers[0, 0])] = None
        return np.arange(1 if sign in (1, None) else 0)

    def surely_definite(self, numbers: Matrix) -> bool:
        # A zero variance would otherwise hide in an assumption that no values of the symbols can meet.
        return all(self.sign(each) == 1 for each in numbers.diagonal()) and super().surely_definite(numbers)

    def basis(self, entries: Matrix) -> Indices:
        numbers = self.numbers(entries)
        rows = np.flatnonzero([self.sign(variance) == 1 for variance in numbers.diagonal()])
        fit = self.eliminate(numbers, rows[self.positive_pivots(numbers[np.ix_(rows, rows)])])
        self.refute(numbers, fit)
        if not all(map(self._vanishes, fit.residual.flat)):
            raise InputError("cannot decide for which values of the symbols the entries are a covariance")
        return fit.basis

    def solve(self, definite: Matrix, right: Matrix) -> Matrix:
        rows = np.hstack([definite, right])
        for k in range(len(rows)):
            if self._vanishes(rows[k, k]):
                raise InputError("no values of the symbols make the entries a covariance of the assumed rank")
            rows[k, k + 1 :] /= rows[k, k : k + 1]
            others = np.arange(len(rows)) != k
            rows[others, k + 1 :] -= rows[others, k : k + 1] * rows[k, k + 1 :]
        return rows[:, len(rows) :]

    def _formula(self, number: Quotient) -> sympy.Expr:
        return self._field.formula(number)

    def _proved_zero(self, number: Quotient) -> bool | None:
        top = self._field.reduced(number).top
        if top.is_constant() or self._field.independent:
            return bool(top.is_zero())
        return self._is_zero(self._formula(Quotient(top, top**0)))

    def _vanishes(self, number: Quotient) -> bool:
        zero = self._proved_zero(number)
        if zero is None:
            raise InputError(f"cannot decide whether {_brief(self._formula(number))} is zero")
        return zero

    def _known_sign(self, number: Quotient) -> int | None:
        formula = self._formula(number)
        sign = self._sign(formula)
        if sign is None and not formula.free_symbols:
            raise InputError(f"cannot decide the sign of {_brief(formula)}")
        return sign


def _brief(formula: sympy.Expr) -> str:
    text = str(formula)
    return text if len(text) <= 80 else text[:77] + "..."
