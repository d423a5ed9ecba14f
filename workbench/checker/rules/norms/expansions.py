"""A formula beside a point, as a sum of terms c u^α log(u)^k in the distance u > 0 from the point.

The exponents α are rational. Sums and products are multiplied out, a power or a logarithm has its leading term
factored out, and an analytic function is replaced by its Taylor polynomial. Every step keeps track of its remainder.
"""

import collections
import math
from typing import Any, NamedTuple

from gmpy2 import mpq

from workbench.checker.algebra.signs import Region, is_regular, pinned, point
from workbench.checker.algebra.terms import (
    ONE,
    ZERO,
    Rejected,
    Term,
    add,
    cached,
    call,
    derivative,
    node,
    number,
    require,
    substitute,
    symbol,
)
from workbench.checker.algebra.zeros import is_zero

MAX_TAYLOR_TERMS = 64
_DEPTHS = (1, 2, 4, 8, 16)  # how far past the wanted exponent the parts are expanded, in turn
_X = symbol("_argument")
Scale = tuple[Any, int]  # α and k
_CONSTANT: Scale = (mpq(0), 0)


class Expansion(NamedTuple):
    """The coefficient of each scale. The remainder is O(u^β) for every β below `error`."""

    coefficients: dict[Scale, Term]
    error: Any

    @property
    def least_exponent(self) -> Any:
        """The formula is O(u^β) for every β below this."""
        return min((exponent for exponent, _ in self.coefficients), default=self.error)

    @property
    def leading(self) -> tuple[Scale, Term]:
        """The largest scale, with its coefficient, which is not proved to differ from 0."""
        require(self.coefficients, "a formula has no leading term")
        return min(self.coefficients.items(), key=lambda entry: (entry[0][0], -entry[0][1]))


def expansion(term: Term, variable: Term, place: Term, side: int, region: Region, past: Any) -> Expansion:
    """The formula at place + side·u, with every term of exponent up to `past`. The region is that of other symbols."""
    failure = Rejected(f"{term!s:.80} could not be expanded beside {place}")
    for depth in _DEPTHS:
        try:
            found = _expanded(term, (variable, place, side), region, mpq(max(past, 0) + depth))
        except Rejected as rejection:
            failure = rejection
            continue
        if found.error > past:
            return found
    raise failure


def finite_part(term: Term, variable: Term, place: Term, side: int, region: Region) -> Term:
    """The constant term of the expansion, which is the limit if there is one."""
    if is_regular(term, (*region, (variable, point(place)))):
        return substitute(term, (variable, place))
    return expansion(term, variable, place, side, region, 0).coefficients.get(_CONSTANT, ZERO)


def one_sided_derivative(
    term: Term, variable: Term, place: Term, side: int, order: int, region: Region
) -> Term:
    """The limit of a derivative, for a formula that is analytic beside the place."""
    slope = derivative(term, variable, order)
    if is_regular(term, (*region, (variable, point(place))), variable):
        return substitute(slope, (variable, place))
    found = expansion(slope, variable, place, side, region, 0).coefficients
    has_limit = all(scale == _CONSTANT or scale[0] > 0 for scale in found)
    require(has_limit, f"the derivative of order {order} has no limit at {place}")
    return found.get(_CONSTANT, ZERO)


@cached
def _expanded(term: Term, beside: tuple[Term, Term, int], region: Region, depth: Any) -> Expansion:
    variable, place, side = beside
    if variable.value not in term.symbols:
        return _collected([(_CONSTANT, term)], depth, region)
    if term is variable:
        return _collected([(_CONSTANT, place), ((mpq(1), 0), number(side))], depth, region)
    if term.op in ("add", "mul"):
        total, *others = (_expanded(part, beside, region, depth) for part in term.args)
        for other in others:
            total = (_sum if term.op == "add" else _product)(total, other, region)
        return total
    if term.op == "pow" and term.args[1].op != "number":
        return _expanded(call("exp", term.args[1] * call("log", term.args[0])), beside, region, depth)
    if term.op == "pow":
        return _power(_expanded(term.args[0], beside, region, depth), term.args[1], region)
    *parameters, last = term.args
    require(all(variable.value not in x.symbols for x in parameters), f"cannot expand {term.op}")
    argument = _expanded(last, beside, region, depth)
    if term.op != "log":
        return _composed(node(term.op, *parameters, _X), argument, region)
    exponent, unit = _factored(argument)
    logarithm = _collected([((mpq(0), 1), number(exponent))], unit.error, region)
    return _sum(logarithm, _composed(call("log", _X), unit, region), region)


def _collected(terms: list[tuple[Scale, Term]], error: Any, region: Region) -> Expansion:
    gathered = collections.defaultdict(list)
    for scale, coefficient in terms:
        if scale[0] < error:
            gathered[scale].append(coefficient)
    sums = {scale: add(*coefficients) for scale, coefficients in gathered.items()}
    return Expansion({scale: c for scale, c in sums.items() if not is_zero(pinned(c, region))}, error)


def _sum(first: Expansion, second: Expansion, region: Region) -> Expansion:
    terms = [*first.coefficients.items(), *second.coefficients.items()]
    return _collected(terms, min(first.error, second.error), region)


def _product(first: Expansion, second: Expansion, region: Region) -> Expansion:
    terms = [
        ((a + b, j + k), c * d)
        for (a, j), c in first.coefficients.items()
        for (b, k), d in second.coefficients.items()
    ]
    error = min(first.error + second.least_exponent, second.error + first.least_exponent)
    return _collected(terms, error, region)


def _shifted(series: Expansion, exponent: Any) -> Expansion:
    """The expansion times u to this power."""
    return Expansion(
        {(a + exponent, k): c for (a, k), c in series.coefficients.items()}, series.error + exponent
    )


def _factored(series: Expansion) -> tuple[Any, Expansion]:
    """The leading exponent α, and the expansion divided by u^α."""
    (exponent, _), _ = series.leading
    return exponent, _shifted(series, -exponent)


def _power(base: Expansion, exponent: Term, region: Region) -> Expansion:
    if exponent.whole is not None and exponent.whole > 0:
        total = base
        for _ in range(exponent.whole - 1):
            total = _product(total, base, region)
        return total
    leading_exponent, unit = _factored(base)
    return _shifted(_composed(_X**exponent, unit, region), leading_exponent * exponent.value)


def _composed(function: Term, argument: Expansion, region: Region) -> Expansion:
    """A function of an argument that has a limit, at which the function is analytic: Taylor's formula."""
    limit = argument.coefficients.get(_CONSTANT, ZERO)
    rest = Expansion({x: c for x, c in argument.coefficients.items() if x != _CONSTANT}, argument.error)
    require(rest.least_exponent > 0, "the argument of a function has no limit")
    require(is_regular(function, (*region, (_X, point(limit))), _X), f"{function} is not analytic at {limit}")
    count = -int(-rest.error // rest.least_exponent)
    require(count <= MAX_TAYLOR_TERMS, "an expansion has too many terms")
    power, terms = Expansion({_CONSTANT: ONE}, rest.error), []
    for k in range(count):
        factor = substitute(derivative(function, _X, k), (_X, limit)) / math.factorial(k)
        terms += [(scale, factor * c) for scale, c in power.coefficients.items()]
        power = _product(power, rest, region)
    return _collected(terms, rest.error, region)
