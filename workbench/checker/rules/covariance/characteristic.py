"""φ(f(s) - f(t)) is a covariance, for any clock f, if φ is the Fourier transform of a positive measure (Bochner).

Each rule here is one classical φ, and its docstring names the measure.
"""

import math

import flint
from gmpy2 import mpq

from workbench.checker.algebra.scope import whole
from workbench.checker.algebra.signs import NOT_NEGATIVE, POSITIVE
from workbench.checker.algebra.terms import HALF, ONE, PI, ZERO, Term, add, maximum, node, number, require
from workbench.checker.rules.covariance.hypergeometric import averaged_hypergeometric
from workbench.checker.rules.covariance.identities import require_sign
from workbench.checker.rules.covariance.square import Square, Step

MAX_ORDER = 12


def _difference(step: Step, square: Square) -> Term:
    at_s, at_t = square.function(step["clock"])
    return at_t - at_s


def _distance_up_to(bound: int, step: Step, square: Square) -> Term:
    distance = abs(_difference(step, square))
    require_sign(-distance + bound, NOT_NEGATIVE, square.pairs())
    return distance


def cosine(step: Step, square: Square) -> Term:
    """cos h: two atoms."""
    return node("cos", _difference(step, square))


def sinc(step: Step, square: Square) -> Term:
    """sin(h)/h: uniform on [-1, 1]."""
    return node("sinc", _difference(step, square))


def bessel(step: Step, square: Square) -> Term:
    """0F1(; ν + 1; -c h²), a multiple of J_ν(x)/x^ν with ν ≥ -1/2: the density (1 - ω²)^(ν - 1/2), rescaled.

    Its averages over scales, pFq with q = p + 1, are allowed too.
    """
    function, upper_left, lower_left = averaged_hypergeometric(step, square)
    require(not upper_left and len(lower_left) == 1, "the function is no average of a Bessel function")
    square.require_constant(lower_left[0] - HALF, NOT_NEGATIVE)
    return function(-square.constant(step["weight"], NOT_NEGATIVE) * _difference(step, square) ** 2)


def hyperbolic_secant(step: Step, square: Square) -> Term:
    """(cosh h + c)^-β with -1 < c ≤ 1 and β > 0.

    For c = 1 it is a product of Cauchy kernels, by the product formula for cosh(h/2). For any other c it is a power
    series with positive coefficients in 1/(cosh h + 1), times a power of that.
    """
    shift, h = square.constant(step["shift"]), _difference(step, square)
    square.require_constant(shift + 1, POSITIVE)
    square.require_constant(ONE - shift, NOT_NEGATIVE)
    return ((node("exp", h) + node("exp", -h)) / 2 + shift) ** -square.constant(step["power"], POSITIVE)


def von_mises(step: Step, square: Square) -> Term:
    """exp(c cos h) - I₀(c) with c ≥ 0, the periodic kernel without its mean: atoms I_k(c) at the whole k ≠ 0."""
    c = square.constant(step["concentration"], NOT_NEGATIVE)
    return node("exp", c * node("cos", _difference(step, square))) - node("hyp0f1", ONE, c**2 / 4)


def matern(step: Step, square: Square) -> Term:
    """Matérn's kernel of smoothness n + 1/2: the density (1 + ω²)^(-n-1)."""
    return half_integer_matern(abs(_difference(step, square)), whole(step["order"], range(MAX_ORDER + 1)))


def half_integer_matern(h: Term, n: int) -> Term:
    """exp(-h) Σ (2n - k)!/((n - k)! k!) (2h)^k, a positive multiple of h^ν K_ν(h) for ν = n + 1/2."""
    weights = (math.factorial(2 * n - k) // math.factorial(n - k) * 2**k for k in range(n + 1))
    return node("exp", -h) * add(*(h**k * weight / math.factorial(k) for k, weight in enumerate(weights)))


def tent(step: Step, square: Square) -> Term:
    """max(0, 1 - |h|): the density (1 - cos ω)/ω²."""
    return maximum(ZERO, ONE - abs(_difference(step, square)))


def triangle(step: Step, square: Square) -> Term:
    """1 - |h| for |h| ≤ 2: one period of the triangle wave, with atoms 1/k² at the odd multiples k of π/2."""
    return ONE - _distance_up_to(2, step, square)


def power_law(step: Step, square: Square) -> Term:
    """Γ((1 + α)/2) Γ(1 - α/2)/√π - |h|ᵅ for |h| ≤ 2 and 0 < α < 2. No smaller constant will do.

    It is the triangle for α = 1. The density (1 - y²)^(-(1+α)/2) on [-1, 1], scaled to mass 1, gives |x - y|ᵅ the
    same integral c for every x in [-1, 1]; for α ≥ 1 it is a distribution, by continuation in α. So c - |x - y|ᵅ is
    twice the covariance of a fractional Brownian motion less its mean under that density. By Euler's beta integral
    at x = 1, c is the constant above.
    """
    power = square.constant(step["power"], POSITIVE)
    square.require_constant(-power + 2, POSITIVE)
    level = node("gamma", (power + 1) / 2) * node("gamma", ONE - power / 2) * PI**-HALF
    return level - _distance_up_to(2, step, square) ** power


def bernoulli(step: Step, square: Square) -> Term:
    """(-1)^(n+1) B_2n(|h|) for |h| ≤ 1, with B a Bernoulli polynomial: atoms k^(-2n) at 2πk, for k ≠ 0."""
    n, h = whole(step["order"], range(1, MAX_ORDER + 1)), _distance_up_to(1, step, square)
    coefficients = (number(mpq(int(c.p), int(c.q))) for c in flint.fmpq_poly.bernoulli_poly(2 * n).coeffs())
    return add(*(c * h**k for k, c in enumerate(coefficients))) * (-1) ** (n + 1)
