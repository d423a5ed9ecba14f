"""A power series with non-negative coefficients maps covariances to covariances, where it converges.

Powers of K are covariances by Schur's theorem. Convergence has to be checked on the diagonal only, since
K(s, t)² ≤ K(s, s) K(t, t).
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from workbench.checker.algebra.pieces import S, at
from workbench.checker.algebra.scope import whole
from workbench.checker.algebra.signs import NOT_NEGATIVE, POSITIVE
from workbench.checker.algebra.terms import (
    HALF,
    ONE,
    PI,
    ZERO,
    Term,
    add,
    derivative,
    node,
    substitute,
    symbol,
)
from workbench.checker.rules.covariance.identities import require_sign
from workbench.checker.rules.covariance.square import Square, Step

MAX_TERMS_LEFT_OUT = 8
_X = symbol("_x")


class _Series(NamedTuple):
    """A `radius` of None is infinite. If `closed`, the series converges at the radius too."""

    formula: Callable[[Term], Term]
    radius: Term | None = None
    closed: bool = False


def _arc_cosine_1(x: Term) -> Term:
    """Its derivative is asin x (Cho and Saul, 2009)."""
    return (ONE - x**2) ** HALF + x * node("asin", x)


def _arc_cosine_2(x: Term) -> Term:
    """Its derivative is four times the one before."""
    return x * (ONE - x**2) ** HALF * 3 + (x**2 * 2 + 1) * node("asin", x)


_ELEMENTARY = {
    "exp": _Series(lambda x: node("exp", x)),
    "sinh": _Series(lambda x: (node("exp", x) - node("exp", -x)) / 2),
    "cosh": _Series(lambda x: (node("exp", x) + node("exp", -x)) / 2),
    "erfi": _Series(lambda x: node("erfi", x)),
    "tan": _Series(lambda x: node("sin", x) / node("cos", x), PI / 2),
    "sec": _Series(lambda x: ONE / node("cos", x), PI / 2),
    "log": _Series(lambda x: -node("log", ONE - x), ONE),
    "atanh": _Series(lambda x: (node("log", ONE + x) - node("log", ONE - x)) / 2, ONE),
    "asin": _Series(lambda x: node("asin", x), ONE, closed=True),
    "arc_cosine_1": _Series(_arc_cosine_1, ONE, closed=True),
    "arc_cosine_2": _Series(_arc_cosine_2, ONE, closed=True),
}


def series(step: Step, square: Square) -> Term:
    """The `function` of a covariance, `without` that many of the first terms of its series."""
    function = (
        _hypergeometric(step, square)
        if step["function"] == "hypergeometric"
        else _ELEMENTARY[step["function"]]
    )
    inner = square.restated(step["argument"], square.covariance(step["of"]))
    if function.radius is not None:
        margin = square.simplified(step, "margin", function.radius - at(inner, S, S), square.times())
        require_sign(margin, NOT_NEGATIVE if function.closed else POSITIVE, square.times())
    if function.closed and function.radius is ONE:
        square.correlations.append(inner)
    first_terms = (
        substitute(derivative(function.formula(_X), _X, k), (_X, ZERO)) * inner**k / math.factorial(k)
        for k in range(whole(step["without"], range(MAX_TERMS_LEFT_OUT + 1)))
    )
    return function.formula(inner) - add(*first_terms)


def _hypergeometric(step: Step, square: Square) -> _Series:
    """pFq with positive parameters, and p ≤ q + 1."""
    upper, lower = ([square.constant(text, POSITIVE) for text in step[name]] for name in ("upper", "lower"))
    p, q = whole(len(upper), range(len(lower) + 2)), len(lower)
    return _Series(lambda x: node(f"hyp{p}f{q}", *upper, *lower, x), ONE if p > q else None)


def exponential(step: Step, square: Square) -> Term:
    return node("exp", square.covariance(step["of"]))


def binomial(step: Step, square: Square) -> Term:
    """(w(s) w(t) - K)^-β for β > 0, where w is a positive `scale` and the base is positive on the diagonal.

    It is w(s)^-β w(t)^-β (1 - x)^-β at x = K/(w(s) w(t)). Without a scale, w = 1.
    """
    at_s, at_t = square.function(step.get("scale", "1"))
    require_sign(at_s, POSITIVE, square.times())
    base = at_s * at_t - square.covariance(step["of"])
    if "argument" in step:
        base = square.restated(step["argument"], base * square.constant(step["weight"], POSITIVE))
    square.require_diagonal(base, POSITIVE)
    return base ** -square.constant(step["power"], POSITIVE)
