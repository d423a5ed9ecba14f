"""Exact arithmetic on formulas. It lives here because `formulas` builds on `arithmetic`."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy.core.function import AppliedUndef

from workbench.arithmetic.elimination import Rigorous
from workbench.arithmetic.protocol import Indices, Matrix, each
from workbench.errors import InputError
from workbench.formulas.decisions import is_zero, sign
from workbench.formulas.field import Field
from workbench.formulas.quotients import Quotient, TooLarge
from workbench.matrices.radicals import coefficients_vanish, has_nested_radicals

MAX_TERMS = 5_000


class _Reduced:
    """A quotient of polynomials that stays in lowest terms, and within the limit of size."""

    __slots__ = ("value",)

    def __init__(self, make: Callable[[], Quotient]) -> None:
        try:
            self.value = make().cancelled()
            if max(len(self.value.top), len(self.value.bottom)) > MAX_TERMS:
                raise TooLarge
        except TooLarge:
            raise InputError(
                f"the exact result needs formulas of over {MAX_TERMS} terms; ask for digits"
            ) from None

    def __add__(self, other: "_Reduced") -> "_Reduced":
        return _Reduced(lambda: self.value + other.value)

    def __sub__(self, other: "_Reduced") -> "_Reduced":
        return _Reduced(lambda: self.value - other.value)

    def __mul__(self, other: "_Reduced") -> "_Reduced":
        return _Reduced(lambda: self.value * other.value)

    def __truediv__(self, other: "_Reduced") -> "_Reduced":
        return _Reduced(lambda: self.value * Quotient(other.value.bottom, other.value.top))

    def __neg__(self) -> "_Reduced":
        return _Reduced(lambda: Quotient(-self.value.top, self.value.bottom))


class Symbolic(Rigorous):
    """Exact arithmetic on the given SymPy formulas and whatever they generate.

    A pivot is proved zero or shown not to be; if neither, the work is refused. One whose sign depends on
    symbols is taken to be positive, and listed in `assumptions`.

    >>> x = sympy.Symbol("x", real=True)
    >>> entries = np.array([[sympy.sin(x) ** 2 + sympy.cos(x) ** 2 - 1]])
    >>> len(Symbolic(entries.flat).basis(entries))
    0
    """

    def __init__(self, formulas: Iterable[sympy.Expr]) -> None:
        ordered = sorted(formulas, key=sympy.default_sort_key)
        self._field = Field(ordered)
        self._no_hidden_zeros = all(map(_is_rational_function, ordered))
        self._nested = any(has_nested_radicals(formula) for formula in ordered)
        self.assumptions: dict[sympy.Expr, None] = {}  # an ordered set

    def numbers(self, entries: Matrix) -> Matrix:
        return each(self._number, entries)

    def export(self, numbers: Matrix) -> Matrix:
        formulas: dict[str, sympy.Expr] = {}

        def formula(number: _Reduced) -> sympy.Expr:
            if (key := str(number.value)) not in formulas:
                found = self._field.formula(number.value)
                formulas[key] = sympy.S.Zero if self._nested and coefficients_vanish(found) else found
            return formulas[key]

        return each(formula, numbers)

    def nonzero_sizes(self, numbers: Matrix) -> NDArray[np.float64]:
        return each(lambda number: not self._vanishes(number), numbers).astype(float)

    def sign(self, number: Any) -> int:
        """The sign, or 1 if it depends on symbols."""
        return 0 if self._vanishes(number) else self._known_sign(number) or 1

    def positive_pivots(self, numbers: Matrix) -> Indices:
        if len(numbers) != 1:
            return super().positive_pivots(numbers)
        known = 0 if self._vanishes(numbers[0, 0]) else self._known_sign(numbers[0, 0])
        if known is None:
            self.assumptions[self._field.formula(numbers[0, 0].value)] = None
        return np.arange(1 if known in (1, None) else 0)

    def surely_definite(self, numbers: Matrix) -> bool:
        # A zero variance would otherwise hide in an assumption that no values of the symbols can meet.
        return all(self.sign(each) == 1 for each in numbers.diagonal()) and super().surely_definite(numbers)

    def basis(self, entries: Matrix) -> Indices:
        numbers = self.numbers(entries)
        rows = np.flatnonzero([self.sign(variance) == 1 for variance in numbers.diagonal()])
        if len(rows) < len(numbers):  # before any assumption can blur a plain contradiction
            self.refute(numbers, self.eliminate(numbers, rows[:0]))
        fit = self.eliminate(numbers, rows[self.positive_pivots(numbers[np.ix_(rows, rows)])])
        self.refute(numbers, fit)
        if not all(map(self._vanishes, fit.residual.flat)):
            raise InputError("cannot decide for which values of the symbols the entries are a covariance")
        return fit.basis

    def solve(self, definite: Matrix, right: Matrix) -> Matrix:
        """Gauss-Jordan elimination, which a definite matrix needs no exchanges for."""
        rows = np.hstack([definite, right])
        for k in range(len(rows)):
            if self._vanishes(rows[k, k]):
                raise InputError("no values of the symbols make the entries a covariance of the assumed rank")
            rows[k, k + 1 :] /= rows[k, k : k + 1]
            others = np.arange(len(rows)) != k
            rows[others, k + 1 :] -= rows[others, k : k + 1] * rows[k, k + 1 :]
        return rows[:, len(rows) :]

    def assumed(self) -> tuple[str, ...]:
        self._require_consistent_assumptions()
        return tuple(f"{formula} > 0" for formula in self.assumptions)

    def _require_consistent_assumptions(self) -> None:
        """Refuse if the assumptions on one symbol, where they are rational functions of it, exclude each other."""
        by_symbol = defaultdict(list)
        for formula in self.assumptions:
            if (
                len(formula.free_symbols) == 1
                and _is_rational_function(formula)
                and not formula.atoms(AppliedUndef)
            ):
                by_symbol[next(iter(formula.free_symbols))].append(formula)
        for symbol, formulas in by_symbol.items():
            # The signs change only at roots of the numerators and denominators, so one point between each will do.
            signed = [sympy.Poly(sympy.Mul(*formula.as_numer_denom()), symbol) for formula in formulas]
            points = _points_between_roots(sympy.prod(signed, sympy.Poly(symbol, symbol)).sqf_part())
            allowed = (point for point in points if not sympy.failing_assumptions(point, **_signs_of(symbol)))
            if not any(all(each.eval(point) > 0 for each in signed) for point in allowed):
                raise InputError(
                    f"no value of {symbol} makes the blocks definite: that would need "
                    + " and ".join(f"{formula!s:.60} > 0" for formula in formulas[:4])
                )

    def _number(self, entry: Any) -> _Reduced:
        try:
            number = _Reduced(
                lambda: self._field.convert(sympy.Integer(entry) if type(entry) is int else entry)
            )
            if self._field.is_zero(Quotient(number.value.bottom, number.value.bottom)):
                raise ZeroDivisionError
        except ZeroDivisionError:
            raise InputError(f"the entry {entry!s:.80} divides by zero") from None
        return number

    def _vanishes(self, number: _Reduced) -> bool:
        """Whether the number is zero. Where that can be neither proved nor refuted, the work is refused."""
        if self._field.is_zero(number.value):
            return True
        if self._no_hidden_zeros or number.value.top.is_constant():
            return False
        formula = self._field.formula(number.value)
        if (zero := is_zero(formula)) is None:
            if coefficients_vanish(formula):
                return True
            raise InputError(f"cannot decide whether {formula!s:.80} is zero")
        return zero

    def _known_sign(self, number: _Reduced) -> int | None:
        """The sign, or None if it depends on symbols."""
        formula = self._field.formula(number.value)
        known = sign(formula)
        if known is None and not formula.free_symbols:
            raise InputError(f"cannot decide the sign of {formula!s:.80}")
        return known


def _signs_of(symbol: sympy.Symbol) -> dict[str, bool]:
    return {fact: True for fact in ("nonnegative", "nonpositive") if symbol.assumptions0.get(fact)}


def _points_between_roots(polynomial: sympy.Poly) -> list[sympy.Expr]:
    """A rational number in each of the intervals into which the real roots, all simple, cut the line."""
    width = sympy.S.One
    while True:
        ends = [end for interval in polynomial.intervals(eps=width, sqf=True) for end in interval]
        gaps = list(zip(ends[1::2], ends[2::2], strict=False))
        if all(low < high for low, high in gaps):
            return [ends[0] - 1, *((low + high) / 2 for low, high in gaps), ends[-1] + 1]
        width /= 1024


def _is_rational_function(formula: sympy.Expr) -> bool:
    """Whether it is one of independent symbols, so that it is zero only if its numerator cancels."""
    if formula.is_Add or formula.is_Mul or (formula.is_Pow and formula.exp.is_Integer):
        return all(map(_is_rational_function, formula.args))
    if isinstance(formula, AppliedUndef):
        return all(argument.is_Symbol or argument.is_Rational for argument in formula.args)
    return bool(formula.is_Symbol or formula.is_Rational)
