"""Polynomial models of an analytic formula in s and t on the square [-1, 1]², with a proved error.

A model is the interpolant at as many Chebyshev points as the theorem in `ellipses` asks for, less its negligible terms.
"""

import functools
import operator
from collections.abc import Callable
from typing import NamedTuple

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.ellipses import Orders, binary_size, interpolation_plan
from workbench.checker.algebra.functions import FUNCTIONS
from workbench.checker.algebra.terms import Rejected, Term, require

_GUARD_BITS = 32
# Precisions are whole words, so that few tables are needed.
_WORD_BITS = 64


class Model(NamedTuple):
    """The polynomial Σ coefficients[i, j] T_i(s) T_j(t), which has no term with i + j > `degree`.

    On the square, it and its derivatives up to the orders asked for are within `error` of the formula's.
    """

    coefficients: flint.arb_mat
    degree: int
    error: flint.arb

    def transposed(self) -> "Model":
        """The model with s and t exchanged."""
        return Model(self.coefficients.transpose(), self.degree, self.error)


@functools.lru_cache(maxsize=512)
def chebyshev_model(term: Term, orders: Orders, accuracy: int) -> Model:
    """A model of a formula without branches, good to about 2^-accuracy in its derivatives up to `orders`.

    >>> from workbench.checker.algebra.reading import read
    >>> model = chebyshev_model(read("exp(s - t)", frozenset("st")), (1, 1), 40)
    >>> model.degree, model.error < 2.0**-39
    (18, True)
    """
    plan = interpolation_plan(term, orders, accuracy)
    if plan is None:
        raise Rejected(f"{term!s:.120} is not proved to be analytic far enough around a cell")
    rows, columns = (plan.points if name in term.symbols else 1 for name in "st")
    amplification = 2 * sum(orders) * plan.points.bit_length()
    bits = accuracy + max(0, binary_size(plan.size)) + amplification + _GUARD_BITS
    bits += -bits % _WORD_BITS
    with working_precision(bits):
        values = _Grid(_points(rows, bits), _points(columns, bits)).values(term)
        require(all(value.is_finite() for value in values), "a formula could not be evaluated on a cell")
        samples = flint.arb_mat(rows, columns, values)
        coefficients = _transform(rows, bits) * samples * _transform(columns, bits).transpose()
        return _trimmed(coefficients.tolist(), orders, plan.error, flint.arb(2) ** -accuracy)


def _trimmed(table: list[list[flint.arb]], orders: Orders, error: flint.arb, allowance: flint.arb) -> Model:
    """The model without the terms of highest total degree, whose sum is moved into the error."""
    height, width = len(table), len(table[0])
    degree, removed = height + width - 2, flint.arb(0)
    while degree > 0:
        pairs = ((i, degree - i) for i in range(max(0, degree - width + 1), min(height, degree + 1)))
        weighted = (
            abs(table[i][j]) * (max(1, i) ** orders[0] * max(1, j) ** orders[1]) ** 2 for i, j in pairs
        )
        with_these = sum(weighted, removed)
        if not with_these < allowance:
            break
        degree, removed = degree - 1, with_these
    zero, width = flint.arb(0), min(width, degree + 1)
    kept = [(row[: degree + 1 - i] + [zero] * i)[:width] for i, row in enumerate(table[: degree + 1])]
    return Model(flint.arb_mat(kept), degree, (error + removed).upper())


@functools.lru_cache(maxsize=256)
def _points(count: int, bits: int) -> list[flint.arb]:
    """The zeros of T_count."""
    with working_precision(bits):
        return [flint.arb.cos_pi_fmpq(flint.fmpq(2 * k + 1, 2 * count)) for k in range(count)]


@functools.lru_cache(maxsize=64)
def _transform(count: int, bits: int) -> flint.arb_mat:
    """The matrix that takes values at the zeros of T_count to Chebyshev coefficients."""
    with working_precision(bits):
        turn = [flint.arb.cos_pi_fmpq(flint.fmpq(k, 2 * count)) * 2 / count for k in range(4 * count)]
        later = [[turn[i * (2 * k + 1) % (4 * count)] for k in range(count)] for i in range(1, count)]
        return flint.arb_mat([[flint.arb(1) / count] * count, *later])


class _Grid:
    """The values of formulas at the points of the variables that they have; with both, row by row."""

    def __init__(self, first: list[flint.arb], second: list[flint.arb]) -> None:
        self._points = {"s": first, "t": second}
        self._known: dict[Term, list[flint.arb]] = {}

    def values(self, term: Term) -> list[flint.arb]:
        if term not in self._known:
            self._known[term] = self._evaluated(term)
        return self._known[term]

    def _evaluated(self, term: Term) -> list[flint.arb]:
        if not term.symbols:
            return [enclose(term, {}, {})]
        if term.op == "symbol":
            return self._points[term.value]
        parts = [self._spread(argument, term.symbols) for argument in term.args]
        if term.op == "pow" and (term.args[1].whole or 0) > 0:
            # Arb's own power gives up on a ball around zero.
            return _combined(operator.mul, [parts[0]] * int(term.args[1].value))
        if term.op in ("add", "mul", "pow"):
            return _combined(getattr(operator, term.op), parts)
        return list(map(FUNCTIONS[term.op].ball, *parts))

    def _spread(self, term: Term, names: frozenset[str]) -> list[flint.arb]:
        """The values, repeated along each of these variables that the term lacks."""
        values = self.values(term)
        if "t" in names - term.symbols:
            values = [value for value in values for _ in self._points["t"]]
        return values * len(self._points["s"]) if "s" in names - term.symbols else values


def _combined(operation: Callable[..., flint.arb], parts: list[list[flint.arb]]) -> list[flint.arb]:
    return functools.reduce(lambda left, right: list(map(operation, left, right)), parts)
