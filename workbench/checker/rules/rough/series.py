"""Series in real powers of a variable η in (0, 1], with a bound on what is left out.

A series is a finite sum Σ c η^β, some of whose terms carry one factor log η, and a rest E + F log η. Here E and F
are holomorphic in the sector |η| ≤ 1, |sin arg η| ≤ MARGIN, and |E| + |F| ≤ r |η|^order there. The norm Σ |c| + r
is submultiplicative, so a power series may be applied to any series whose norm is inside its radius of convergence.
Terms whose exponent reaches a cut join the rest. The expansions of the functions are those of the NIST Digital
Library of Mathematical Functions (DLMF).
"""

import functools
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import arb

from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.signs import is_regular, point
from workbench.checker.algebra.terms import (
    ONE,
    ZERO,
    Rejected,
    Term,
    cached,
    derivative,
    rebuild,
    require,
    substitute,
    symbol,
)
from workbench.checker.algebra.zeros import is_zero
from workbench.checker.rules.rough.binomial import economised_binomial

MAX_SERIES_TERMS = 300
MARGIN = 1 / 32
# An economised binomial agrees with the true one beyond this exponent, which suffices if the process is not C².
_ECONOMISED_ORDER = 6
# Its exponents stop this far below the cut, or at half of it, since its last coefficients are large.
_ROOM_FOR_PRODUCTS = 30
# Cancellation is tested up to this power, which covers the Matérn kernel of smoothness 7/2.
_EXACT_ORDERS = 5
_BEYOND_EVERY_CUT = arb(10**6)
_HALF = arb(1) / 2


class TooManyTerms(Rejected):
    """A series is too long at this cut, and so at every later one."""


class Power(NamedTuple):
    """η to an exact exponent, times log η if it is `logarithmic`."""

    exponent: Term
    logarithmic: bool = False


_CONSTANT = Power(ZERO)


@dataclass(frozen=True)
class Series:
    """The `terms`, plus a rest that is at most `rest` times |η| to the `order`.

    If `logarithmic` is false, log η occurs in neither.
    """

    terms: dict[Power, arb]
    rest: arb = arb(0)  # noqa: RUF009 (balls are immutable)
    order: arb = _BEYOND_EVERY_CUT
    logarithmic: bool = False

    @property
    def kept_norm(self) -> arb:
        return sum((abs(coefficient) for coefficient in self.terms.values()), arb(0))

    def __add__(self, other: "Series") -> "Series":
        terms = dict(self.terms)
        for power, coefficient in other.terms.items():
            terms[power] = terms.get(power, 0) + coefficient
        return Series(
            {power: coefficient for power, coefficient in terms.items() if not coefficient.is_zero()},
            self.rest + other.rest,
            self.order.min(other.order),
            self.logarithmic or other.logarithmic,
        )

    def scaled(self, factor: arb | int) -> "Series":
        terms = {power: coefficient * factor for power, coefficient in self.terms.items()}
        return Series(terms, self.rest * abs(arb(factor)), self.order, self.logarithmic)

    def without(self, power: Power) -> "Series":
        terms = {kept: coefficient for kept, coefficient in self.terms.items() if kept != power}
        return Series(terms, self.rest, self.order, self.logarithmic)


def _constant(value: arb | int) -> Series:
    return Series({}) + Series({_CONSTANT: arb(value)})


@cached
def _sum_of_exponents(first: Term, second: Term) -> Term:
    return first + second


def _is_analytic(term: Term) -> bool:
    """Whether a formula in one variable is analytic at 0."""
    return all(is_regular(term, ((symbol(name), point(ZERO)),), symbol(name)) for name in term.symbols)


def _derivative_is_zero(term: Term, order: int) -> bool:
    variable = symbol(min(term.symbols, default="_"))
    return is_zero(substitute(derivative(term, variable, order), (variable, ZERO)))


class Expansion:
    """Expands formulas in one variable, which stands for `scale` times η, up to the exponent `cut`."""

    def __init__(self, scale: arb, cut: int) -> None:
        self.scale, self.cut = scale, cut
        self._balls: dict[Term, arb] = {}
        self._expanded: dict[Term, Series] = {}

    def ball(self, constant: Term) -> arb:
        require(not constant.symbols, "an exponent or a parameter of a function depends on the times")
        return enclose(constant, {}, self._balls)

    def of(self, term: Term) -> Series:
        """A series that equals the formula, which has no branches, for every η in (0, 1]."""
        if term not in self._expanded:
            self._expanded[term] = self._without_exact_zeros(self._expand(term), term)
        return self._expanded[term]

    def _without_exact_zeros(self, series: Series, term: Term) -> Series:
        """Balls cannot show that terms cancel, as h does in (1 + h) exp(-h). An exact derivative can."""
        doubtful = [power for power, coefficient in series.terms.items() if coefficient.contains(0)]
        if (
            doubtful
            and _is_analytic(term)
            and all(power.exponent.whole is not None for power in series.terms)
        ):
            for power in doubtful:
                order = int(power.exponent.value)
                if 0 <= order <= _EXACT_ORDERS and series.order > order and _derivative_is_zero(term, order):
                    series = series.without(power)
        return series

    def _of_parts(self, term: Term) -> list[Series]:
        """The summands or factors, with the analytic ones together so that their cancellations are seen."""
        analytic = [part for part in term.args if _is_analytic(part)]
        others = [part for part in term.args if part not in analytic]
        return [self.of(part) for part in ([rebuild(term, analytic), *others] if others else analytic)]

    def _expand(self, term: Term) -> Series:
        if not term.symbols:
            return _constant(self.ball(term))
        match term.op:
            case "symbol":
                return Series({Power(ONE): self.scale})
            case "add":
                return sum(self._of_parts(term), Series({}))
            case "mul":
                return functools.reduce(self._product, self._of_parts(term))
            case "pow" if term.args[0].op == "pow" and term.args[1].whole is not None:
                # One power of the base converges further than a power of its series, as in 1/sqrt(1 + x).
                base, exponent = term.args[0].args
                return self._power(self.of(base), exponent * term.args[1])
            case "pow":
                return self._power(self.of(term.args[0]), term.args[1])
            case "log":
                return self._logarithm(self.of(term.args[0]))
            case "besselk":
                return self._bessel_k(term.args[0], self.of(term.args[1]))
            case "exp" | "cos" | "sin":
                return self._exponential(term.op, self.of(term.args[0]))
            case "sinc":
                return self._even([], [3 * _HALF], self.of(term.args[0]), -_HALF / 2)
            case "erf":
                x = self.of(term.args[0])
                return self._product(x, self._even([_HALF], [3 * _HALF], x, -1)).scaled(2 / arb.pi().sqrt())
            case "atan":
                x = self.of(term.args[0])
                return self._product(x, self._even([_HALF, arb(1)], [3 * _HALF], x, -1))
        if counts := re.fullmatch(r"hyp(\d+)f\d+", term.op):
            parameters, upper = [self.ball(x) for x in term.args[:-1]], int(counts[1])
            return self._hypergeometric(parameters[:upper], parameters[upper:], self.of(term.args[-1]))
        raise Rejected(f"{term.op} is not expanded at the diagonal")

    def _least_exponent(self, series: Series) -> arb:
        return functools.reduce(arb.min, (self.ball(power.exponent) for power in series.terms), series.order)

    def _product(self, left: Series, right: Series) -> Series:
        require(not (left.logarithmic and right.logarithmic), "two logarithms multiply at the diagonal")
        rest = left.rest * (right.kept_norm + right.rest) + right.rest * left.kept_norm
        order = (left.order + self._least_exponent(right)).min(right.order + self._least_exponent(left))
        products: dict[Power, arb] = {}
        for one, first in left.terms.items():
            for other, second in right.terms.items():
                exponent = _sum_of_exponents(one.exponent, other.exponent)
                power = Power(exponent, one.logarithmic or other.logarithmic)
                products[power] = products.get(power, 0) + first * second
        terms = {}
        for power, coefficient in products.items():
            if self.ball(power.exponent) < self.cut:
                terms[power] = coefficient
            else:
                rest, order = rest + abs(coefficient), order.min(self.ball(power.exponent))
        if len(terms) > MAX_SERIES_TERMS:
            raise TooManyTerms("the series at the diagonal has too many terms")
        return Series(terms, rest, order, left.logarithmic or right.logarithmic)

    def _factored(self, series: Series) -> tuple[arb, Term, Series]:
        """c, β and g such that the series is c η^β (1 + g), where β is its least exponent."""
        require(series.terms and not series.logarithmic, "a series at the diagonal has no leading power")
        leading = min(series.terms, key=lambda power: self.ball(power.exponent).mid())
        coefficient = series.terms[leading]
        reciprocal = Series({Power(-leading.exponent): 1 / coefficient})
        return coefficient, leading.exponent, self._product(series.without(leading), reciprocal)

    def _power(self, base: Series, exponent: Term) -> Series:
        if exponent.whole is not None and exponent.whole >= 0:
            return functools.reduce(self._product, [base] * exponent.whole, _constant(1))
        coefficient, least, relative = self._factored(base)
        require(
            coefficient > 0 or (exponent.whole is not None and coefficient < 0), "a base may not be positive"
        )
        leading = Series({Power(least * exponent): coefficient ** self.ball(exponent)})
        return self._product(leading, self._binomial(relative, self.ball(exponent)))

    def _binomial(self, x: Series, exponent: arb) -> Series:
        """(1 + x)^exponent: by its Taylor series, or by an economised one if x is positive and not small."""
        least, reach = self._least_exponent(x), x.kept_norm.upper()
        require(least > 0, "the argument of a series does not vanish at the diagonal")
        greatest = functools.reduce(arb.max, (self.ball(power.exponent) for power in x.terms), least)
        degree = min(
            int(max(self.cut / 2, self.cut - _ROOM_FOR_PRODUCTS) / float(greatest)), MAX_SERIES_TERMS - 1
        )
        contact = int(_ECONOMISED_ORDER / float(least))
        positive = x.rest.is_zero() and all(coefficient > 0 for coefficient in x.terms.values())
        if not (positive and reach > _HALF and contact < degree):
            return self._hypergeometric([-exponent], [], x.scaled(-1))
        angle = greatest * arb(MARGIN).asin()
        coefficients, error = economised_binomial(exponent, reach, angle, contact, degree)
        total, scaled = Series({}), x.scaled(1 / reach)
        for coefficient in reversed(coefficients):
            total = self._product(total, scaled) + _constant(coefficient)
        return total + Series({}, error, least * (contact + 1))

    def _logarithm(self, argument: Series) -> Series:
        coefficient, least, relative = self._factored(argument)
        require(coefficient > 0, "the argument of a logarithm may not be positive")
        quotient = self._hypergeometric([arb(1), arb(1)], [arb(2)], relative.scaled(-1))
        regular = _constant(coefficient.log()) + self._product(relative, quotient)
        if least is ZERO:
            return regular
        return regular + Series({Power(ZERO, logarithmic=True): self.ball(least)}, logarithmic=True)

    def _exponential(self, name: str, argument: Series) -> Series:
        """exp, cos or sin, by its addition formula."""
        start, change = argument.terms.get(_CONSTANT, arb(0)), argument.without(_CONSTANT)
        if name == "exp":
            return self._hypergeometric([], [], change).scaled(start.exp())
        cosine = self._even([], [_HALF], change, -_HALF / 2)
        sine = self._product(change, self._even([], [3 * _HALF], change, -_HALF / 2))
        if name == "cos":
            return cosine.scaled(start.cos()) + sine.scaled(-start.sin())
        return cosine.scaled(start.sin()) + sine.scaled(start.cos())

    def _bessel_k(self, order: Term, argument: Series) -> Series:
        """DLMF 10.27.4, or 10.31.1 for a whole order."""
        half = argument.scaled(_HALF)
        if order.whole is None:
            total = Series({})
            for signed in (order, -order):
                nu = self.ball(signed)
                part = self._product(self._power(half, signed), self._even([], [1 + nu], half, 1))
                total += part.scaled((-nu).gamma() / 2)
            return total
        n = abs(order.whole)
        require(n < self.cut, "the order of a Bessel function is beyond the cut")
        bessel_i = self._even([], [arb(n + 1)], half, 1)
        weighted = self._hypergeometric(
            [],
            [arb(n + 1)],
            self._product(half, half),
            weight=lambda k: arb(k + 1).digamma() + arb(n + k + 1).digamma(),
        )
        bracket = weighted.scaled(_HALF) + self._product(self._logarithm(half), bessel_i).scaled(-1)
        total = self._product(self._power(half, ZERO + n), bracket).scaled(arb((-1) ** n) / math.factorial(n))
        for k in range(n):
            coefficient = arb((-1) ** k * math.factorial(n - k - 1)) / (2 * math.factorial(k))
            total += self._power(half, ZERO + (2 * k - n)).scaled(coefficient)
        return total

    def _even(self, upper: Sequence[arb], lower: Sequence[arb], x: Series, factor: arb | int) -> Series:
        """The hypergeometric function of `factor` times x²."""
        return self._hypergeometric(upper, lower, self._product(x, x).scaled(factor))

    def _hypergeometric(
        self,
        upper: Sequence[arb],
        lower: Sequence[arb],
        x: Series,
        weight: Callable[[int], arb] = lambda k: arb(1),
    ) -> Series:
        """pFq(x), with its k-th term times a `weight` that from k = 2 on is positive and whose ratios decrease."""
        step, norm = self._least_exponent(x), x.kept_norm + x.rest
        require(step > 0 and not x.logarithmic, "the argument of a series does not vanish at the diagonal")
        denominators = [*lower, arb(1)]
        total, term = Series({}), _constant(1)
        for k in range(MAX_SERIES_TERMS):
            if k >= 2 and not term.terms:
                ratio = norm * _ratio_bound(upper, denominators, k) * weight(k + 1) / weight(k)
                if ratio < 1:
                    return total + term.scaled(weight(k) / (1 - ratio))
            total += term.scaled(weight(k))
            factor = math.prod((a + k for a in upper), start=arb(1)) / math.prod(b + k for b in denominators)
            term = self._product(term, x).scaled(factor)
        raise Rejected("the series at the diagonal is not proved to converge across a given interval")


def _ratio_bound(upper: Sequence[arb], denominators: Sequence[arb], start: int) -> arb:
    """A bound on Π |a + k| / Π (b + k) for every k from `start` on. Each factor is monotone in k."""
    if len(upper) > len(denominators) or not all(b + start > 0 for b in denominators):
        return arb.pos_inf()
    paired = (((abs(a) + start) / (b + start)).max(1) for a, b in zip(upper, denominators, strict=False))
    return math.prod(paired, start=arb(1)) / math.prod(b + start for b in denominators[len(upper) :])
