"""Where a formula may stop being smooth.

A gate is a formula whose sign decides a branch, such as s - t in min(s,t), or the argument of a root. Gates that
vanish on s = c, on t = c or on t - s = c are solved for. The checker rejects a kernel with any other.
"""

import itertools
from typing import NamedTuple

import sympy

from workbench.formulas.algebra import factored
from workbench.formulas.branches import has_branches
from workbench.formulas.vocabulary import BRANCHING, s, t

_MOST_FORMS = 256
# The values of a floor that are provided for.
_WHOLE_PARTS = range(-24, 25)


class Breaks(NamedTuple):
    """The times (`cuts`) and the `lags` at which a gate may change sign, and the gates in the `parameters` alone."""

    cuts: list[sympy.Expr]
    lags: list[sympy.Expr]
    parameters: list[sympy.Expr]


def breaks(expression: sympy.Expr) -> Breaks:
    """Factor every form that a gate can take, and solve each factor that is in one time or in the lag."""
    found = Breaks([], [], [])
    forms = {form for gate in _gates(expression) for form in _forms(gate)}
    for form in sorted(forms, key=sympy.default_sort_key):
        for factor in sympy.Mul.make_args(form if _is_linear(form) else factored(form)):
            factor = factor.base if factor.is_Pow and factor.exp.is_number else factor
            times = factor.free_symbols & {s, t}
            if len(times) == 1:
                found.cuts.extend(_roots(factor, *times))
            elif times and _is_linear(factor) and factor.diff(s) + factor.diff(t) == 0:
                found.lags.append(sympy.expand(factor.xreplace({s: 0, t: 0}) / factor.diff(s)))
            slope = factor.diff(min(times, key=str)) if times else factor
            if slope.free_symbols and not slope.has(s, t):
                found.parameters.append(slope)
    return found


def poles(expression: sympy.Expr) -> list[sympy.Expr]:
    """Times at which a denominator vanishes on the diagonal."""
    below = [x.base for x in expression.atoms(sympy.Pow) if x.exp.is_negative]
    below += [sympy.cos(x.args[0]) for x in expression.atoms(sympy.tan)]
    diagonals = (
        form.xreplace({t: s}) for x in sorted(below, key=sympy.default_sort_key) for form in _forms(x)
    )
    factors = (x.base if x.is_Pow else x for form in diagonals for x in sympy.Mul.make_args(form))
    return [root for factor in dict.fromkeys(factors) if factor.has(s) for root in _roots(factor, s)]


def roots_in(expression: sympy.Expr) -> set[sympy.Expr]:
    """The logarithms in a formula, and its powers whose exponents are constants but not whole numbers."""
    powers = {x for x in expression.atoms(sympy.Pow) if not x.exp.is_Integer and not x.exp.has(s, t)}
    return {x for x in powers | expression.atoms(sympy.log) if x.args[0].has(s, t)}


def _gates(expression: sympy.Expr) -> set[sympy.Expr]:
    gates = {relation.lhs - relation.rhs for relation in expression.atoms(sympy.core.relational.Relational)}
    for node in expression.atoms(*BRANCHING):
        if isinstance(node, sympy.Min | sympy.Max):
            gates.update(a - b for a, b in itertools.combinations(node.args, 2))
        elif isinstance(node, sympy.floor):
            gates.update(node.args[0] - whole for whole in _WHOLE_PARTS)
        elif not isinstance(node, sympy.Piecewise):
            gates.add(node.args[0])
    # A root or a logarithm is not smooth where its argument vanishes.
    arguments = (root.args[0] for root in roots_in(expression))
    return gates | {x for x in arguments if not has_branches(x) and x.is_rational_function(s, t)}


def _forms(node: sympy.Expr) -> set[sympy.Expr]:
    """Every formula without branches that the node may come to."""
    if not has_branches(node):
        return {node}
    if isinstance(node, sympy.Min | sympy.Max):
        return set().union(*map(_forms, node.args))
    if isinstance(node, sympy.Piecewise):
        return set().union(*(_forms(formula) for formula, _ in node.args))
    if isinstance(node, sympy.Abs):
        return {sense * form for form in _forms(node.args[0]) for sense in (1, -1)}
    if isinstance(node, sympy.floor):
        return set(map(sympy.Integer, _WHOLE_PARTS))
    if isinstance(node, BRANCHING):
        return {sympy.S.NegativeOne, sympy.S.Zero, sympy.S.One}
    choices = itertools.islice(itertools.product(*map(_forms, node.args)), _MOST_FORMS)
    return {node.func(*choice) for choice in choices}


def _is_linear(form: sympy.Expr) -> bool:
    return not has_branches(form) and all(
        term.as_independent(s, t, as_Add=False)[1] in (s, t, 1) for term in sympy.Add.make_args(form)
    )


def _roots(factor: sympy.Expr, time: sympy.Symbol) -> list[sympy.Expr]:
    """The real zeros of a formula in one time, as far as they have closed forms."""
    if _is_linear(factor):
        return [sympy.expand(-factor.xreplace({time: 0}) / factor.diff(time))]
    if factor.is_positive or not (factor.is_Add or isinstance(factor, sympy.sin | sympy.cos)):
        return []
    try:
        return [
            root
            for root in sympy.solve(factor, time, cubics=False, quartics=False)
            if root.is_real and not root.has(sympy.CRootOf, sympy.LambertW, sympy.I)
        ]
    except (NotImplementedError, TypeError):
        return []
