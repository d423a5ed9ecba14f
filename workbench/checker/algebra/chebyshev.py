"""Polynomial models of an analytic formula in s and t on the square [-1, 1]², with a proved error.

Let f be holomorphic, with |f| ≤ M, on the product of two Bernstein ellipses of parameter ρ. Its Chebyshev
coefficients satisfy |c_ij| ≤ 4 M ρ^(-i-j). Interpolation at n Chebyshev points keeps T_i for i < n, and turns each
later T_i into 0 or ± an earlier one (Trefethen, Approximation Theory and Approximation Practice, theorems 8.1 and
4.2). With Markov's inequality, |T_i^(k)| ≤ max(1, i)^(2k), a derivative of order (k, l) therefore errs by at most

    8 M Σ max(1, i)^(2k) max(1, j)^(2l) ρ^(-i-j),   summed over the pairs with i ≥ n or j ≥ n.

Both holomorphy and M come from ball arithmetic on a complex box around the ellipses, so nothing rests on samples.
"""

import functools
import math
import operator
from collections.abc import Callable
from typing import NamedTuple

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose, enclose_complex
from workbench.checker.algebra.functions import FUNCTIONS
from workbench.checker.algebra.terms import Rejected, Term, cached, require

MAX_POINTS = 160
MAX_SIZE_BITS = 4096
# The parameters ρ that are tried. The large ones serve polynomials and very short intervals.
_ELLIPSES = (1.5, 2, 3, 4, 6, 8, 12, 16, 32, 64, 2**8, 2**12, 2**20, 2**40)
# Numbers of points are multiples of this, so that few tables are needed.
_POINTS_STEP = 4
_GUARD_BITS = 64
Orders = tuple[int, int]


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


class Plan(NamedTuple):
    """Interpolation at this many `points` in each variable has this `error`; `size` bounds the formula."""

    points: int
    error: flint.arb
    size: flint.arb


def binary_size(ball: flint.arb) -> int:
    """A whole number e with |x| < 2^e on a finite ball."""
    mantissa, exponent = ball.abs_upper().man_exp()
    return int(mantissa).bit_length() + int(exponent)


@cached
def interpolation_plan(term: Term, orders: Orders, accuracy: int) -> Plan | None:
    """The fewest points that are proved to give an error below 2^-accuracy; None if too many are needed."""
    best = None
    with working_precision(accuracy + _GUARD_BITS):
        for parameter in _ELLIPSES:
            rho = flint.arb(parameter)
            box = flint.acb(flint.arb(0, (rho + 1 / rho) / 2), flint.arb(0, (rho - 1 / rho) / 2))
            values = enclose_complex(term, {"s": box, "t": box}, {})
            if not values.is_finite() or binary_size(size := values.abs_upper()) > MAX_SIZE_BITS:
                break
            present = [order for name, order in zip("st", orders, strict=True) if name in term.symbols]
            plan = _plan_on_ellipse(size, rho, present, accuracy)
            if best and (plan is None or plan.points > best.points):
                break
            if best is None or (plan and plan.points < best.points):
                best = plan
            if best and best.points == _POINTS_STEP:
                break
    return best


def _plan_on_ellipse(size: flint.arb, rho: flint.arb, orders: list[int], accuracy: int) -> Plan | None:
    """The sum in the module's docstring, for a formula with one order for each variable that it has."""
    # As max(1, i)^m ≤ (i + 1) ... (i + m), the sum over all i is at most a derivative of the geometric series.
    whole_sums = math.prod(math.factorial(2 * k) / (1 - 1 / rho) ** (2 * k + 1) for k in orders)
    too_few = int(max(0, binary_size(size) + accuracy) / math.log2(float(rho))) // _POINTS_STEP * _POINTS_STEP
    for points in range(too_few + _POINTS_STEP, MAX_POINTS + 1, _POINTS_STEP):
        # From i = points on, each term is at most `ratio` times the one before.
        ratios = [(1 + flint.arb(1) / points) ** (2 * k) / rho for k in orders]
        if all(ratio < 1 for ratio in ratios):
            tails = sum(points ** (2 * k) / (1 - ratio) for k, ratio in zip(orders, ratios, strict=True))
            error = 8 * size * whole_sums * tails / rho**points
            if error < flint.arb(2) ** -accuracy:
                return Plan(points, error.upper(), size)
    return None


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
    bits = accuracy + max(0, binary_size(plan.size)) + amplification + _GUARD_BITS // 2
    bits += -bits % _GUARD_BITS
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
    """The values of formulas at all pairs of points, row by row. A part with one variable is evaluated once a point."""

    def __init__(self, first: list[flint.arb], second: list[flint.arb]) -> None:
        self._first = [({"s": x}, dict[Term, flint.arb]()) for x in first]
        self._second = [({"t": y}, dict[Term, flint.arb]()) for y in second]
        self._known: dict[Term, list[flint.arb]] = {}

    def values(self, term: Term) -> list[flint.arb]:
        if term not in self._known:
            self._known[term] = self._evaluated(term)
        return self._known[term]

    def _evaluated(self, term: Term) -> list[flint.arb]:
        if not term.symbols:
            return [enclose(term, *self._first[0])] * (len(self._first) * len(self._second))
        if "s" not in term.symbols:
            return [enclose(term, *point) for point in self._second] * len(self._first)
        if "t" not in term.symbols:
            along_s = [enclose(term, *point) for point in self._first]
            return [value for value in along_s for _ in self._second]
        parts = [self.values(argument) for argument in term.args]
        if term.op == "pow" and (term.args[1].whole or 0) > 0:
            # Arb's own power gives up on a ball around zero.
            return _combined(operator.mul, [parts[0]] * int(term.args[1].value))
        if term.op in ("add", "mul", "pow"):
            return _combined(getattr(operator, term.op), parts)
        return list(map(FUNCTIONS[term.op].ball, *parts))


def _combined(operation: Callable[..., flint.arb], parts: list[list[flint.arb]]) -> list[flint.arb]:
    return functools.reduce(lambda left, right: list(map(operation, left, right)), parts)
