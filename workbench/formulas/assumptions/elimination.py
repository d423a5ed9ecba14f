"""Nested bounds that allow exactly the values which satisfy some inequalities (Fourier and Motzkin).

The inequalities that hold the last symbol become its lower and upper limits. It has a value just when each lower
limit is below each upper one, strictly unless both are attained; that is then required of the earlier symbols.
Every step is an equivalence, so the values allowed are neither narrowed nor widened: what cannot be put in this
form is refused.
"""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import sympy

from workbench.errors import InputError
from workbench.formulas.assumptions.bounds import Bound, Fact, possible_signs
from workbench.formulas.branches import has_branches
from workbench.formulas.decisions import sign
from workbench.formulas.printing import readable

MAX_ASSUMED_DEGREE = 12
_MOST_SYMBOLS_PERMUTED = 4  # with more, only the choice of the last symbol is varied
Symbols = tuple[sympy.Symbol, ...]


class Contradiction(InputError):
    """No values satisfy the inequalities."""


class NotNested(InputError):
    """The allowed values are not of the nested form. They may be once the sign of `undecided` is fixed."""

    undecided: sympy.Expr | None = None


class Limit(NamedTuple):
    """A lower (side -1) or upper (side 1) limit of a symbol."""

    side: int
    value: sympy.Expr
    strict: bool


def nested_bounds(symbols: Symbols, facts: tuple[Fact, ...]) -> tuple[Bound, ...]:
    """The bounds, in the order of `symbols` if that is possible and otherwise in another."""
    failures = []
    for order in _orders(symbols):
        try:
            return _bounds_in_order(order, facts)
        except NotNested as failure:
            failures.append(failure)
    raise failures[0]


def _orders(symbols: Symbols) -> Iterator[Symbols]:
    if len(symbols) <= _MOST_SYMBOLS_PERMUTED:
        return itertools.permutations(symbols)
    return ((*(x for x in symbols if x != last), last) for last in reversed(symbols))


@functools.lru_cache(maxsize=5000)
def _bounds_in_order(symbols: Symbols, facts: tuple[Fact, ...]) -> tuple[Bound, ...]:
    if not symbols:
        for fact in facts:
            if (known := sign(fact.margin)) is None and fact.margin.is_finite:
                raise _refusal(fact, "it cannot be told whether that is so")
            if known not in fact.allowed_signs:
                raise Contradiction("the assumptions contradict each other")
        return ()
    limits, earlier_facts = _solved_for_last(symbols, facts)
    lows, highs = ([limit for limit in limits if limit.side == side] for side in (-1, 1))
    room = [Fact(high.value - low.value, low.strict or high.strict) for low in lows for high in highs]
    earlier = _bounds_in_order(symbols[:-1], tuple(dict.fromkeys([*earlier_facts, *room])))
    (low, has_low), (high, has_high) = _tightest(lows, earlier), _tightest(highs, earlier)
    return (*earlier, Bound(symbols[-1], low, high, has_low, has_high))


def _solved_for_last(symbols: Symbols, facts: tuple[Fact, ...]) -> tuple[list[Limit], list[Fact]]:
    """Limits of the last symbol, and facts without it, which together say just what the facts say."""
    symbol = symbols[-1]
    others = [fact for fact in facts if not fact.margin.has(symbol)]
    linear = [fact for fact in facts if fact not in others and _has_constant_slope(fact.margin, symbol)]
    limits = [_linear_limit(fact, symbol, ()) for fact in linear]
    taken = [*others, *linear]
    for fact in (fact for fact in facts if fact not in taken):
        # The facts taken so far are kept, so this one need only be solved where they hold.
        more_limits, more_facts = _nonlinear_limits(fact, _loose_bounds(symbols, tuple(taken)))
        limits += more_limits
        others += more_facts
        taken.append(fact)
    return limits, others


def _loose_bounds(symbols: Symbols, facts: tuple[Fact, ...]) -> tuple[Bound, ...]:
    """Bounds that allow all that the facts allow, and perhaps more."""
    try:
        return _bounds_in_order(symbols, facts)
    except NotNested:
        simple = [x for x in facts if len(x.margin.free_symbols) == 1]
        return _bounds_in_order(
            symbols, tuple(x for x in simple if _has_constant_slope(x.margin, *x.margin.free_symbols))
        )


def _has_constant_slope(margin: sympy.Expr, symbol: sympy.Symbol) -> bool:
    return not has_branches(margin) and (slope := margin.diff(symbol)).is_number and bool(sign(slope))


def _linear_limit(fact: Fact, symbol: sympy.Symbol, known: tuple[Bound, ...]) -> Limit:
    slope = sympy.expand(fact.margin.diff(symbol))
    value = sympy.expand(-fact.margin.xreplace({symbol: 0}) / slope)
    return Limit(-_strict_sign(slope, known, fact), value, fact.strict)


def _strict_sign(expression: sympy.Expr, known: tuple[Bound, ...], fact: Fact) -> int:
    signs = possible_signs(expression, known)
    if signs not in ({-1}, {1}):
        raise _refusal(fact, f"it depends on the sign of {readable(expression):.60}", expression)
    return min(signs)


def _nonlinear_limits(fact: Fact, known: tuple[Bound, ...]) -> tuple[list[Limit], list[Fact]]:
    """Limits of the last symbol, and facts without it, that say what the fact says within `known`."""
    symbol = known[-1].symbol
    if possible_signs(fact.margin, known) <= fact.allowed_signs:
        return [], []
    numerator, denominator = sympy.fraction(sympy.together(fact.margin))
    if has_branches(fact.margin) or not numerator.is_polynomial(symbol):
        raise _refusal(fact, f"it is not a polynomial in {symbol}")
    if sympy.degree(numerator, symbol) > MAX_ASSUMED_DEGREE:
        raise _refusal(fact, f"its degree is past the limit of {MAX_ASSUMED_DEGREE}")
    margin = sympy.Integer(_strict_sign(denominator, known, fact))
    for factor in sympy.Mul.make_args(sympy.factor(numerator)):
        signs = possible_signs(factor, known)
        margin *= min(signs) if signs in ({-1}, {1}) else factor
    reduced, polynomial = Fact(margin, fact.strict), sympy.Poly(margin, symbol)
    if polynomial.degree() <= 0:
        return [], [Fact(polynomial.as_expr(), fact.strict)]
    if polynomial.degree() == 1:
        return [_linear_limit(reduced, symbol, known)], []
    if all(coefficient.is_Rational for coefficient in polynomial.coeffs()):
        return _between_roots(reduced, known), []
    if polynomial.degree() > 2:
        raise _refusal(fact, f"its degree in {symbol} is more than 2")
    return _quadratic_limits(reduced, known)


def _quadratic_limits(fact: Fact, known: tuple[Bound, ...]) -> tuple[list[Limit], list[Fact]]:
    """A concave quadratic is positive between its roots, which must be real; a convex one outside them."""
    symbol = known[-1].symbol
    a, b, c = sympy.Poly(fact.margin, symbol).all_coeffs()
    centre, spread = -b / (2 * a), sympy.expand((b**2 - 4 * a * c) / (4 * a**2))
    roots = {side: centre + side * sympy.sqrt(spread) for side in (-1, 1)}
    if _strict_sign(a, known, fact) < 0:
        return [Limit(side, roots[side], fact.strict) for side in (-1, 1)], [Fact(spread, fact.strict)]
    for side in (-1, 1):
        if -1 not in possible_signs(spread, known) | possible_signs(side * (symbol - centre), known):
            return [Limit(-side, roots[side], fact.strict)], []
    raise _refusal(fact, f"it leaves {symbol} more than one interval", symbol - centre)


def _between_roots(fact: Fact, known: tuple[Bound, ...]) -> list[Limit]:
    """The limits of the one interval, within `known`, on which a polynomial with rational coefficients fits."""
    symbol = known[-1].symbol
    relation = ">" if fact.strict else ">="
    intervals = sympy.Union(*sympy.solve_poly_inequality(sympy.Poly(fact.margin, symbol), relation))
    possible = []
    for interval in _components(intervals):
        ends = ((-1, interval.inf), (1, interval.sup))
        limits = [Limit(side, end, fact.strict) for side, end in ends if not end.is_infinite]
        margins = [Fact(limit.side * (limit.value - symbol), fact.strict) for limit in limits]
        if all(possible_signs(x.margin, known) & x.allowed_signs for x in margins):
            possible.append(limits)
    if not possible:
        raise Contradiction("the assumptions contradict each other")
    if len(possible) > 1:
        raise _refusal(fact, f"it leaves {symbol} more than one interval", symbol - possible[0][-1].value)
    return possible[0]


def _components(reals: sympy.Set) -> list[sympy.Set]:
    """The intervals and single points of a union."""
    if isinstance(reals, sympy.Union):
        return [component for part in reals.args for component in _components(part)]
    return [reals] if isinstance(reals, sympy.Interval) else [sympy.FiniteSet(x) for x in reals]


def _tightest(limits: list[Limit], earlier: tuple[Bound, ...]) -> tuple[sympy.Expr | None, bool]:
    """The limit on one side that implies all others for all earlier values, and whether it is attained."""
    if not limits:
        return None, False

    def implies(limit: Limit, other: Limit) -> bool:
        gap = Fact(limit.side * (other.value - limit.value), other.strict and not limit.strict)
        return possible_signs(gap.margin, earlier) <= gap.allowed_signs

    for limit in limits:
        if all(implies(limit, other) for other in limits):
            return limit.value, not limit.strict
    pairs = itertools.combinations(limits, 2)
    first, second = next(((x, y) for x, y in pairs if not implies(x, y) and not implies(y, x)), limits[:2])
    failure = NotNested(
        f"the assumptions do not say which of {readable(first.value)} and {readable(second.value)} is larger: "
        "write them as one chain"
    )
    failure.undecided = first.value - second.value
    raise failure


def _refusal(fact: Fact, cause: str, undecided: sympy.Expr | None = None) -> NotNested:
    failure = NotNested(f"cannot assume {readable(fact.margin):.80} {'>' if fact.strict else '≥'} 0: {cause}")
    failure.undecided = undecided
    return failure
