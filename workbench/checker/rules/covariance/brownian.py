"""The covariances of Brownian motion's relatives X, and of Σ cᵢ(t) X(fᵢ(t)) for any functions c and f.

X is an n-fold integral of Brownian motion, which is 0 before time 0; fractional Brownian motion on the whole
line (Kolmogorov, 1940); or a fractional integral of white noise (Lévy, 1953).
"""

import math

from workbench.checker.algebra.pieces import S, T
from workbench.checker.algebra.scope import whole
from workbench.checker.algebra.signs import NOT_NEGATIVE, POSITIVE
from workbench.checker.algebra.terms import HALF, ONE, ZERO, Term, add, maximum, node
from workbench.checker.rules.covariance.square import Square, Step, minimum, unless_zero

MAX_INTEGRALS = 6


def integrated_brownian(step: Step, square: Square) -> Term:
    order = whole(step["integrals"], range(MAX_INTEGRALS + 1))
    return add(*(weight * _integral(x, y, order) for weight, x, y in square.terms(step)))


def _integral(x: Term, y: Term, n: int) -> Term:
    """The integral over r > 0 of (x - r)₊ⁿ (y - r)₊ⁿ."""
    x, y = maximum(x, ZERO), maximum(y, ZERO)
    low, gap = minimum(x, y), abs(x - y)
    return add(*(gap ** (n - k) * low ** (n + k + 1) * math.comb(n, k) / (n + k + 1) for k in range(n + 1)))


def fractional_brownian(step: Step, square: Square) -> Term:
    """|x|ᵅ + |y|ᵅ - |x - y|ᵅ with 0 < α ≤ 2, at one `clock` or combined by `terms`."""
    power = square.exponent(step["power"], 2)
    terms = square.terms(step) if "terms" in step else [(ONE, *square.function(step["clock"]))]
    return add(
        *(weight * (abs(x) ** power + abs(y) ** power - abs(x - y) ** power) for weight, x, y in terms)
    )


def lamperti(step: Step, square: Square) -> Term:
    """2 cosh(αh) - (2 sinh|h|)ᵅ at h = f(t) - f(s), for exp(-αf) X(exp(2f)) with X fractional (Lamperti, 1962)."""
    power, (x, y) = square.exponent(step["power"], 2), square.function(step["clock"])
    h = abs(y - x)
    return node("exp", power * h) + node("exp", -power * h) - (node("exp", h) - node("exp", -h)) ** power


def riemann_liouville(step: Step, square: Square) -> Term:
    """(a + 1) ∫ (s - r)ᵃ (t - r)ᵃ dr over 0 < r < s, with a > -1/2, by Euler's integral for 2F1."""
    a = square.constant(step["power"])
    square.require_constant(a + HALF, POSITIVE)
    square.require_constant(square.interval.low, NOT_NEGATIVE)
    return unless_zero(S, S ** (a + 1) * T**a * node("hyp2f1", -a, ONE, a + 2, S / T), ZERO)
