"""Enclosing the integral of a formula that is analytic inside an interval, and may be singular at its ends.

Within a distance ε of an end, the formula is shown to lie in u^α times a ball, where u is the distance. If α > -1, that
part of the integral lies in ε^(α + 1)/(α + 1) times the ball. The rest is left to Arb's rigorous quadrature, in the
variable log u, in which a power or a logarithm is smooth.
"""

import math
from typing import Any, NamedTuple

import flint
from gmpy2 import mpq

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose, enclose_complex
from workbench.checker.algebra.signs import Segment, is_regular, point
from workbench.checker.algebra.terms import ZERO, Term, derivative, node, number, require, substitute, symbol
from workbench.checker.algebra.zeros import is_zero

MAX_HALVINGS = 1000
_DOUBLINGS = 2  # of the number of halvings, from one for each bit
_SPARE_BITS = 40
_HIGHEST_ZERO = 16  # the order up to which a zero of an analytic part is factored out
_LOG_EXPONENT = mpq(1, 256)  # the δ in |log u| ≤ u^-δ/δ
_X = symbol("_argument")


class _Growth(NamedTuple):
    """The formula lies in u^`exponent` times the ball `factor`."""

    exponent: Any
    factor: flint.arb


def enclose_integral(integrand: Term, variable: Term, cell: Segment, bits: int) -> flint.arb:
    """A ball around the integral, whose radius is about 2^-bits times the size of the integrand."""
    is_numerical = integrand.symbols <= {variable.value} and not (cell.low.symbols | cell.high.symbols)
    require(is_numerical, "an enclosure needs a value for every parameter")
    half = (cell.high - cell.low) / 2
    ends = (_End(variable, cell.low, 1, half), _End(variable, cell.high, -1, half))
    halves = [end.integral(integrand, bits) for end in ends]
    with working_precision(bits + _SPARE_BITS):
        total = halves[0] + halves[1]
    require(total.is_finite(), "the integral was not enclosed")
    return total


class _End(NamedTuple):
    """The times place + side·u, for u from 0 to `reach`."""

    variable: Term
    place: Term
    side: int
    reach: Term

    def integral(self, integrand: Term, bits: int) -> flint.arb:
        for halvings in (min(bits * 2**k, MAX_HALVINGS) for k in range(_DOUBLINGS + 1)):
            with working_precision(halvings + bits + _SPARE_BITS):
                place, reach = _ball(self.place), _ball(self.reach)
                near = self._near_part(integrand, reach / 2**halvings)
            if near.rad() < flint.arb(2) ** -bits:
                break

        def in_logarithms(x: flint.acb, _: bool) -> flint.acb:
            distance = reach * (-x * flint.arb.const_log2()).exp()
            # Beside any end but 0, a time needs a bit more for each halving of its distance.
            with working_precision(bits + _SPARE_BITS + halvings * (self.place is not ZERO)):
                value = enclose_complex(integrand, {self.variable.value: place + self.side * distance}, {})
            return value * distance * flint.arb.const_log2()

        with working_precision(bits + _SPARE_BITS):
            tolerance = flint.arb(2) ** -bits
            return near + flint.acb.integral(in_logarithms, 0, halvings, tolerance, tolerance).real

    def _near_part(self, integrand: Term, nearest: flint.arb) -> flint.arb:
        """The integral over 0 < u ≤ nearest."""
        exponent, factor = self._growth(integrand, nearest)
        require(exponent > -1, "the integral is not proved to converge")
        return factor * nearest ** _ball(exponent + 1) / _ball(exponent + 1)

    def _growth(self, term: Term, nearest: flint.arb) -> _Growth:
        """For 0 < u ≤ nearest."""
        if is_regular(term, ((self.variable, point(self.place)),), self.variable):
            return self._by_taylor(term, nearest)
        *parameters, last = term.args
        if term.op == "pow":
            require(last.op == "number", "an exponent is not a fraction")
            base = self._growth(term.args[0], nearest)
            return _Growth(base.exponent * last.value, enclose(_X**last, {_X.value: base.factor}, {}))
        parts = [self._growth(part, nearest) for part in term.args]
        if term.op == "mul":
            return _Growth(
                sum(part.exponent for part in parts),
                math.prod((part.factor for part in parts), start=flint.arb(1)),
            )
        if term.op == "add":
            least = min(part.exponent for part in parts)
            return _Growth(least, sum((_relative_to(least, part, nearest) for part in parts), flint.arb(0)))
        if term.op == "log" and parts[0].exponent:
            require(nearest < 1, "a logarithm is not bounded near the end")
            of_distance = flint.arb(0).union(-_ball(1 / _LOG_EXPONENT)) * _ball(parts[0].exponent)
            of_factor = _relative_to(-_LOG_EXPONENT, _Growth(mpq(0), parts[0].factor.log()), nearest)
            return _Growth(-_LOG_EXPONENT, of_distance + of_factor)
        require(
            parts[-1].exponent >= 0 and not any(x.symbols for x in parameters), f"{term.op} is not bounded"
        )
        argument = _relative_to(mpq(0), parts[-1], nearest)
        return _Growth(mpq(0), enclose(node(term.op, *parameters, _X), {_X.value: argument}, {}))

    def _by_taylor(self, term: Term, nearest: flint.arb) -> _Growth:
        """With Lagrange's remainder, at the first derivative that is not proved to vanish."""
        order = 0
        while order < _HIGHEST_ZERO and is_zero(substitute(term, (self.variable, self.place))):
            order, term = order + 1, derivative(term, self.variable) * self.side / (order + 1)
        times = _ball(self.place).union(_ball(self.place) + self.side * nearest)
        return _Growth(mpq(order), enclose(term, {self.variable.value: times}, {}))


def _relative_to(exponent: Any, growth: _Growth, nearest: flint.arb) -> flint.arb:
    """The factor that goes with an exponent no larger than the growth's own."""
    excess = growth.exponent - exponent
    return growth.factor * flint.arb(0).union(nearest ** _ball(excess)) if excess else growth.factor


def _ball(value: Any) -> flint.arb:
    return enclose(value if isinstance(value, Term) else number(value), {}, {})
