"""Sums and integrals in a formula, replaced by closed forms.

Each closed form comes from an identity whose conditions are checked. SymPy's own summation and integration are
not used: they may not return, and a proof about a formula that they got wrong would be a false proof.
"""

import sympy

from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import substitute
from workbench.formulas.closed_forms.integrals import integral
from workbench.formulas.closed_forms.series import series


def with_closed_forms(formula: sympy.Expr, known: Assumptions) -> sympy.Expr:
    """The formula with each sum and integral done for which an identity is known, the innermost first.

    >>> u, x = sympy.symbols("u x", real=True)
    >>> with_closed_forms(sympy.Integral(u * sympy.exp(-u), (u, 0, sympy.oo)) * x, Assumptions())
    x
    """
    if not formula.has(sympy.Sum, sympy.Integral):
        return formula
    if not isinstance(formula, sympy.Sum | sympy.Integral):
        return substitute(formula, {part: with_closed_forms(part, known) for part in formula.args})
    result = with_closed_forms(formula.function, known)
    identities = series if isinstance(formula, sympy.Sum) else integral
    for variable, low, high in formula.limits:
        is_open = result.has(sympy.Sum, sympy.Integral)
        closed = None if is_open else identities(result, variable, low, high, known)
        result = formula.func(result, (variable, low, high)) if closed is None else closed
    return result
