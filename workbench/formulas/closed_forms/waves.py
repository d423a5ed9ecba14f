"""Products of sines and cosines as sums of single waves."""

import itertools
from typing import NamedTuple

import sympy

_MOST_FACTORS = 6  # each doubles the number of waves


class Wave(NamedTuple):
    """amplitude · cos(frequency · u + phase), where only the amplitude may hold u."""

    amplitude: sympy.Expr
    frequency: sympy.Expr
    phase: sympy.Expr


def waves(term: sympy.Expr, u: sympy.Symbol) -> list[Wave] | None:
    """A product as a sum of waves, by 2 cos a cos b = cos(a + b) + cos(a - b); None if an angle is not linear."""
    amplitude, angles = sympy.S.One, []
    for factor in sympy.Mul.make_args(term):
        base, power = factor.as_base_exp()
        if base == -1 and power.has(u) and power.is_integer:
            angles.append(sympy.pi * power)
        elif isinstance(base, sympy.sin | sympy.cos) and base.has(u) and power in range(1, _MOST_FACTORS + 1):
            angles += [base.args[0] - sympy.pi / 2 * int(isinstance(base, sympy.sin))] * int(power)
        else:
            amplitude *= factor
    if len(angles) > _MOST_FACTORS or any(slope_in(angle, u) is None for angle in angles):
        return None
    first, *others = angles or [sympy.S.Zero]
    found = []
    for senses in itertools.product((1, -1), repeat=len(others)):
        angle = first + sympy.Add(*(sense * other for sense, other in zip(senses, others, strict=True)))
        frequency, phase = (
            sympy.factor_terms(sympy.expand(angle.diff(u))),
            sympy.expand(angle.xreplace({u: 0})),
        )
        found.append(Wave(amplitude / 2 ** len(others), frequency, phase))
    return found


def slope_in(formula: sympy.Expr, u: sympy.Symbol) -> sympy.Expr | None:
    """The coefficient of u, if the formula is linear in it."""
    if not formula.is_polynomial(u):
        return None
    slope = sympy.expand(formula.diff(u))
    return None if slope.has(u) else slope
