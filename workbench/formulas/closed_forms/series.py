"""Infinite sums in closed form: hypergeometric series, and the Fourier series of Bernoulli polynomials."""

import sympy

from workbench.errors import InputError
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import has_branches, substitute
from workbench.formulas.closed_forms.waves import Wave, slope_in, waves
from workbench.formulas.special import hypergeometric

_HIGHEST_POWER = 12  # of k in a denominator, and of one factor in a ratio of terms


def series(
    term: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, known: Assumptions
) -> sympy.Expr | None:
    """The sum over k from low to infinity, or None. It is undefined where the series may diverge."""
    if high != sympy.oo or not low.is_Integer:
        return None
    closed = _hypergeometric_series(substitute(term, {k: k + low}), k, known)
    if closed is not None:
        return closed
    found = waves(term, k)
    values = [_fourier_series(wave, k, low) for wave in found or []]
    return sympy.Add(*values) if values and None not in values else None


def _hypergeometric_series(term: sympy.Expr, k: sympy.Symbol, known: Assumptions) -> sympy.Expr | None:
    """If term(k + 1)/term(k) = z Π(k + a)/((k + 1) Π(k + b)), the sum from 0 is term(0) pFq(a; b; z)."""
    z, upper = sympy.S.One, [sympy.S.One]
    lower: list[sympy.Expr] = []
    for factor in sympy.Mul.make_args(term):
        ratio = _ratio(factor, k)
        if ratio is None:
            return None
        z, upper, lower = z * ratio[0], upper + ratio[1], lower + ratio[2]
    if any(known.sign(x) != 1 and not (x.is_Rational and not x.is_Integer) for x in (*upper, *lower)):
        return None
    for common in [a for a in upper if a in lower]:
        if common in lower:
            upper.remove(common)
            lower.remove(common)
    try:
        value = substitute(term, {k: sympy.S.Zero}) * hypergeometric(upper, lower, z)
    except InputError:
        return None
    if len(upper) <= len(lower):
        return value
    # The radius of convergence is 1, and the series converges on the circle too if Σb > Σa.
    relation = "<=" if known.sign(sympy.Add(*lower) - sympy.Add(*upper)) == 1 else "<"
    inside = sympy.And(*(sympy.Rel(sense * z, 1, relation) for sense in (1, -1)))
    if known.sign(1 - z) == known.sign(1 + z) == 1:
        return value
    return None if z.is_number else sympy.Piecewise((value, inside), evaluate=False)


Ratio = tuple[sympy.Expr, list[sympy.Expr], list[sympy.Expr]]


def _ratio(factor: sympy.Expr, k: sympy.Symbol) -> Ratio | None:
    """z, the a and the b for which factor(k + 1)/factor(k) = z Π(k + a)/Π(k + b)."""
    if not factor.has(k):
        return sympy.S.One, [], []
    base, power = factor.as_base_exp()
    if not base.has(k):
        slope = slope_in(power, k)
        return None if slope is None else (base**slope, [], [])
    if has_branches(base) or not power.is_Integer or abs(power) > _HIGHEST_POWER:
        return None
    linear = base.args[0] if isinstance(base, sympy.gamma) else base
    if not (slope := slope_in(linear, k)):
        return None
    shift = linear.xreplace({k: 0}) / slope
    if not isinstance(base, sympy.gamma):
        z, above, below = sympy.S.One, [shift + 1], [shift]
    elif slope.is_Integer and 0 < slope <= _HIGHEST_POWER:
        z, above, below = slope**slope, [shift + j / slope for j in range(slope)], []
    else:
        return None
    above, below = (above, below) if power > 0 else (below, above)
    return z**power, above * abs(int(power)), below * abs(int(power))


def _fourier_series(wave: Wave, k: sympy.Symbol, low: sympy.Expr) -> sympy.Expr | None:
    """Of c cos(x k + φ)/j^n, where j = k + shift runs through 1, 2, 3, ... or through 1/2, 3/2, 5/2, ..."""
    constant, shape = sympy.factor(wave.amplitude).as_independent(k, as_Add=False)
    base, power = shape.as_base_exp()
    if -power not in range(2, _HIGHEST_POWER + 1) or not (slope := slope_in(base, k)):
        return None
    n, shift, x = int(-power), base.xreplace({k: 0}) / slope, wave.frequency
    # In j the wave must be a pure cosine for even n, and a pure sine for odd n.
    phase = sympy.expand(wave.phase - x * shift + sympy.pi * n / 2)
    if sympy.sin(phase) != 0:
        return None
    if low + shift == 1:
        total = _bernoulli_series(n, x)
    elif low + shift == sympy.S.Half:
        # With 2j odd, the sum is over all whole numbers less that over the even ones.
        total = 2**n * _bernoulli_series(n, x / 2) - _bernoulli_series(n, x)
    else:
        return None
    return constant / slope**n * sympy.cos(phase) * total


def _bernoulli_series(n: int, x: sympy.Expr) -> sympy.Expr:
    """Σ cos(j x - nπ/2)/j^n over j ≥ 1, for n ≥ 2 (DLMF 24.8.1 and 24.8.2)."""
    turns = sympy.expand(x / (2 * sympy.pi))
    if n % 2 == 0:
        turns = abs(turns)
    y = sympy.Dummy()
    polynomial = sympy.bernoulli(n, y).xreplace({y: turns - sympy.floor(turns)})
    return -((2 * sympy.pi) ** n) / (2 * sympy.factorial(n)) * polynomial
