"""Nested bounds, in which the ends of each symbol rest on earlier symbols, and signs of formulas within them."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import sympy

from workbench.formulas.algebra import factored, tidy
from workbench.formulas.branches import has_branches
from workbench.formulas.decisions import sign
from workbench.formulas.printing import latex, readable

Signs = frozenset[int]
ANY_SIGN: Signs = frozenset((-1, 0, 1))
_HIGHEST_MONOTONE_DEGREE = 4  # each degree costs one more derivative, with its signs at both ends


class Fact(NamedTuple):
    """margin > 0, or margin ≥ 0 if not strict."""

    margin: sympy.Expr
    strict: bool

    @property
    def allowed_signs(self) -> Signs:
        return frozenset((1,) if self.strict else (0, 1))

    @property
    def condition(self) -> sympy.Basic:
        return sympy.Rel(self.margin, 0, ">" if self.strict else ">=")


@dataclass(frozen=True)
class Bound:
    """The range of one symbol; None is an infinite end.

    It is not empty for any allowed value of the earlier symbols, but may be one point if it has both ends.
    """

    symbol: sympy.Symbol
    low: sympy.Expr | None = None
    high: sympy.Expr | None = None
    has_low: bool = False
    has_high: bool = False

    def __str__(self) -> str:
        return self._written(readable, "≤", " is real")

    def latex(self) -> str:
        return self._written(latex, "\\le", " \\text{ is real}")

    def _written(self, show: Callable[[sympy.Expr], str], weak: str, unbounded: str) -> str:
        below = "" if self.low is None else f"{show(self.low)} {weak if self.has_low else '<'} "
        above = "" if self.high is None else f" {weak if self.has_high else '<'} {show(self.high)}"
        return below + show(self.symbol) + (above if above or below else unbounded)


@functools.lru_cache(maxsize=20_000)
def possible_signs(expression: sympy.Expr, bounds: tuple[Bound, ...]) -> Signs:
    """A set that holds every sign which the expression takes within the bounds."""
    present = [index for index, bound in enumerate(bounds) if bound.symbol in expression.free_symbols]
    if not present or has_branches(expression):
        return _signs_everywhere(expression)
    bounds = bounds[: present[-1] + 1]
    symbol = bounds[-1].symbol
    slope = expression.diff(symbol)
    if not slope.has(symbol):
        return _by_ends(expression, slope, bounds)
    possible = _signs_everywhere(expression) & _by_parts(expression, bounds)
    if len(possible) > 1 and expression.is_Add and not (product := _as_product(expression)).is_Add:
        possible &= _by_parts(product, bounds)
    if len(possible) > 1 and _is_monotone_polynomial(expression, slope, bounds):
        possible &= _by_ends(expression, slope, bounds)
    return possible


def _as_product(expression: sympy.Expr) -> sympy.Expr:
    try:
        return factored(expression)
    except ArithmeticError:
        return expression


def _signs_everywhere(expression: sympy.Expr) -> Signs:
    known = sign(expression)
    return ANY_SIGN if known is None else frozenset((known,))


def _is_monotone_polynomial(expression: sympy.Expr, slope: sympy.Expr, bounds: tuple[Bound, ...]) -> bool:
    symbol = bounds[-1].symbol
    return bool(
        expression.is_polynomial(symbol)
        and sympy.degree(expression, symbol) <= _HIGHEST_MONOTONE_DEGREE
        and not possible_signs(slope, bounds) >= {-1, 1}
    )


def _by_ends(expression: sympy.Expr, slope: sympy.Expr, bounds: tuple[Bound, ...]) -> Signs:
    """A monotone polynomial in the last symbol lies between its values at that symbol's ends."""
    bound = bounds[-1]
    if bound.low is None and bound.high is None:
        return ANY_SIGN
    low, high = (
        possible_signs(sense * slope, bounds)
        if end is None
        else possible_signs(tidy(expression.xreplace({bound.symbol: end})), bounds[:-1])
        for sense, end in ((-1, bound.low), (1, bound.high))
    )
    vanishes = (
        0 in low & high
        or {-1, 1} <= low | high
        or (bound.has_low and 0 in low)
        or (bound.has_high and 0 in high)
    )
    return (low | high) - {0} | ({0} if vanishes else set())


def _by_parts(expression: sympy.Expr, bounds: tuple[Bound, ...]) -> Signs:
    """The signs of a sum, product or power, from those of its parts."""
    if expression.is_Add or expression.is_Mul:
        combine = _signs_of_sum if expression.is_Add else _signs_of_product
        return functools.reduce(combine, (possible_signs(part, bounds) for part in expression.args))
    if not expression.is_Pow:
        return ANY_SIGN
    base, exponent = possible_signs(expression.base, bounds), expression.exp
    if 0 in base and possible_signs(exponent, bounds) != {1}:
        return ANY_SIGN
    if exponent.is_Integer:
        return frozenset(x if exponent % 2 else abs(x) for x in base)
    return ANY_SIGN if -1 in base else base


def _signs_of_sum(left: Signs, right: Signs) -> Signs:
    return ANY_SIGN if {-1, 1} <= left | right else frozenset(x or y for x in left for y in right)


def _signs_of_product(left: Signs, right: Signs) -> Signs:
    return frozenset(x * y for x in left for y in right)
