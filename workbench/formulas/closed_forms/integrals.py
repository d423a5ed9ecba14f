"""Integrals in closed form: exponential polynomials, and the Fourier transforms of the usual spectral densities."""

import math

import sympy

from workbench.formulas.algebra import tidy
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.closed_forms.waves import Wave, slope_in, waves
from workbench.formulas.special import REWRITTEN, gamma

# Past these sizes a closed form takes seconds to find, and is too long to read.
_MOST_TERMS = 200
_HIGHEST_DEGREE_BY_PARTS = 8


def integral(
    integrand: sympy.Expr, u: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, known: Assumptions
) -> sympy.Expr | None:
    """The integral over u from low to high, or None. It is undefined where the integral may diverge."""
    if _term_count(integrand, u) > _MOST_TERMS:
        return None
    total = sympy.S.Zero
    for term in _terms(integrand, u):
        found = waves(term, u)
        if found is None:
            return None
        for wave in found:
            constant, shape = wave.amplitude.as_independent(u, as_Add=False)
            for rule in (_exponential_polynomial, _spectral_density):
                if (value := rule(wave._replace(amplitude=shape), u, low, high, known)) is not None:
                    total += constant * value
                    break
            else:
                return None
    return total


def _term_count(formula: sympy.Expr, u: sympy.Symbol) -> int:
    """At most how many terms the formula has once it is multiplied out."""
    if formula.has(u) and (formula.is_Add or formula.is_Mul):
        counts = [_term_count(part, u) for part in formula.args]
        return sum(counts) if formula.is_Add else math.prod(counts)
    if formula.has(u) and formula.is_Pow and formula.exp.is_Integer and formula.exp > 0:
        return math.comb(_term_count(formula.base, u) + int(formula.exp) - 1, int(formula.exp))
    return 1


def _terms(formula: sympy.Expr, u: sympy.Symbol) -> list[sympy.Expr]:
    """The formula multiplied out, but not inside functions or denominators."""
    if not formula.has(u):
        return [formula]
    if formula.is_Add:
        return [term for part in formula.args for term in _terms(part, u)]
    if formula.is_Pow and formula.base.is_Add and formula.exp.is_Integer and formula.exp > 0:
        factors = [formula.base] * int(formula.exp)
    elif formula.is_Mul:
        factors = list(formula.args)
    else:
        return [formula]
    terms = [sympy.S.One]
    for factor in factors:
        terms = list(sympy.Add.make_args(sympy.Add(*(x * y for x in terms for y in _terms(factor, u)))))
    return terms


def _power_and_exponent(shape: sympy.Expr, u: sympy.Symbol) -> tuple[int, sympy.Expr] | None:
    """n and g, if the shape is u^n exp(g)."""
    degree, exponent = 0, sympy.S.Zero
    for factor in sympy.Mul.make_args(shape):
        base, power = factor.as_base_exp()
        if base is sympy.E:
            exponent += power
        elif base == u and power.is_Integer and power > 0:
            degree += int(power)
        elif factor != 1:
            return None
    return degree, exponent


def _exponential_polynomial(
    wave: Wave, u: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, known: Assumptions
) -> sympy.Expr | None:
    """Of u^n exp(a u + c) cos(b u + φ), which is the real part of u^n exp(λ u + c + iφ) for λ = a + ib.

    By parts, u^n exp(λu) has the antiderivative exp(λu) Σ_k (-1)^k n!/(n - k)! u^(n - k) / λ^(k + 1).
    """
    form = _power_and_exponent(wave.amplitude, u)
    if form is None or (a := slope_in(form[1], u)) is None:
        return None
    (n, exponent), b = form, wave.frequency
    angle = b * u + wave.phase
    if a == 0 and b == 0:
        antiderivative = u ** (n + 1) / (n + 1) * sympy.exp(exponent) * sympy.cos(angle)
    elif n > _HIGHEST_DEGREE_BY_PARTS:
        return None
    else:
        antiderivative, real, imaginary = sympy.S.Zero, sympy.S.One, sympy.S.Zero
        squared = sympy.factor_terms(a) ** 2 + b**2
        for k in range(n + 1):
            # real + i imaginary is 1/λ^(k + 1).
            real, imaginary = (real * a + imaginary * b) / squared, (imaginary * a - real * b) / squared
            real, imaginary = tidy(real), tidy(imaginary)
            wave_part = real * sympy.cos(angle) - imaginary * sympy.sin(angle)
            antiderivative += (-1) ** k * sympy.ff(n, k) * u ** (n - k) * sympy.exp(exponent) * wave_part
    finite = [
        sense * antiderivative.xreplace({u: end})
        for sense, end in ((1, high), (-1, low))
        if not end.is_infinite
    ]
    infinite = [end for end in (low, high) if end.is_infinite]
    if not infinite:
        return sympy.Add(*finite)
    return _where_positive(-a * sympy.sign(infinite[0]), finite[0], known) if finite else None


def _spectral_density(
    wave: Wave, u: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, known: Assumptions
) -> sympy.Expr | None:
    """Of a Gaussian, Laplace or Student density times a wave, over the line or, with no sine, over u > 0."""
    is_line = (low, high) == (-sympy.oo, sympy.oo)
    if not is_line and ((low, high) != (0, sympy.oo) or sympy.sin(wave.phase) != 0):
        return None
    half = _cosine_transform(wave.amplitude, u, wave.frequency, known)
    return None if half is None else (2 if is_line else 1) * sympy.cos(wave.phase) * half


def _cosine_transform(
    shape: sympy.Expr, u: sympy.Symbol, h: sympy.Expr, known: Assumptions
) -> sympy.Expr | None:
    """The integral over u > 0 of shape · cos(h u), for an even shape."""
    base, power = shape.as_base_exp()
    r = sympy.Dummy(positive=True)
    if base is sympy.E and not (rate := -power.xreplace({abs(u): r}) / r).has(u, r):
        return _where_positive(rate, rate / (rate**2 + h**2), known)
    quadratic = (power if base is sympy.E else base).as_poly(u)
    if quadratic is None or quadratic.degree() != 2 or quadratic.nth(1) != 0:
        return None
    a, _, c = quadratic.all_coeffs()
    if base is sympy.E:
        return _where_positive(-a, sympy.sqrt(-sympy.pi / a) / 2 * sympy.exp(c + h**2 / (4 * a)), known)
    nu = -power - sympy.S.Half
    if nu.has(u) or h == 0 or any(known.sign(x) != 1 for x in (a, c, nu)):
        return None
    # Basset's integral, DLMF 10.32.11.
    x = sympy.sqrt(c / a) * abs(h)
    scale = sympy.sqrt(sympy.pi / a) / (c**nu * 2**nu * gamma(nu + sympy.S.Half))
    return scale * x**nu * REWRITTEN[sympy.besselk](nu, x)


def _where_positive(rate: sympy.Expr, value: sympy.Expr, known: Assumptions) -> sympy.Expr | None:
    """The value of an integral that converges where the rate is positive, and no value elsewhere."""
    if (sign := known.sign(rate)) is not None:
        return value if sign == 1 else None
    return sympy.Piecewise((value, sympy.Gt(rate, 0, evaluate=False)), evaluate=False)
