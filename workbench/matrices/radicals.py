"""Zeros among nested radicals, such as those in cos(π/10), which no cancellation reveals."""

from collections import defaultdict
from math import prod

import sympy
from flint import arb

from workbench.arithmetic.precision import working_precision
from workbench.formulas import enclose

_MOST_BITS = 2_000_000  # for one proof, which then takes seconds


def has_nested_radicals(formula: sympy.Expr) -> bool:
    return any(root.base.is_number and not root.base.is_Rational for root in _roots(formula))


def coefficients_vanish(formula: sympy.Expr) -> bool:
    """Whether the radicals that multiply each other factor of the numerator are proved to sum to zero."""
    coefficients = defaultdict(list)
    integral = formula.xreplace({root: _without_fractions(root) for root in _roots(formula)})
    for term in sympy.Add.make_args(sympy.expand_mul(integral.as_numer_denom()[0])):
        rational, factors = term.as_coeff_mul()
        radicals = [factor for factor in factors if _is_integral(factor)]
        others = sympy.Mul(*(factor for factor in factors if factor not in radicals))
        coefficients[others].append(sympy.Mul(rational, *radicals))
    return all(_vanishes(sympy.Add(*terms).as_content_primitive()[1]) for terms in coefficients.values())


def _vanishes(number: sympy.Expr) -> bool:
    """The conjugates of a non-zero algebraic integer have a product of at least 1 in size.

    So if there are at most d of them, none larger than U, it is no smaller than U^(1 - d).
    """
    if not _is_integral(number):
        return False
    with working_precision(64):
        if not enclose(number).contains(0):
            return False
        height = int(float(_conjugate_bound(number).max(2).log_base(2).upper())) + 1
    degree = prod(root.exp.q for root in _roots(number))
    if (degree + 2) * height > _MOST_BITS:
        return False
    with working_precision((degree + 2) * height + 128):
        return bool(abs(enclose(number)) < arb(2) ** (height * (1 - degree)))


def _without_fractions(root: sympy.Pow) -> sympy.Expr:
    """The same number, with the rational factor of its base taken out."""
    content, primitive = root.base.as_content_primitive()  # the content is positive
    return content**root.exp * primitive**root.exp


def _roots(formula: sympy.Expr) -> set[sympy.Pow]:
    return {power for power in formula.atoms(sympy.Pow) if power.exp.is_Rational and power.exp.q > 1}


def _is_integral(number: sympy.Expr) -> bool:
    """Whether it is built from integers by sums, products and positive rational powers."""
    if number.is_Pow:
        return bool(number.exp.is_Rational and number.exp > 0 and _is_integral(number.base))
    return bool(
        number.is_Integer or ((number.is_Add or number.is_Mul) and all(map(_is_integral, number.args)))
    )


def _conjugate_bound(number: sympy.Expr) -> arb:
    """A bound on the size of the number, whichever values its roots are given."""
    if number.is_Integer:
        return arb(abs(int(number)))
    if number.is_Pow:
        return _conjugate_bound(number.base).root(number.exp.q) ** number.exp.p
    parts = map(_conjugate_bound, number.args)
    return sum(parts, arb(0)) if number.is_Add else prod(parts, start=arb(1))
