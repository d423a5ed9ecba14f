"""Reading the form of a formula in s and t: its terms, its clocks, the parts that hold both times."""

import sympy

from workbench.formulas.algebra import tidy
from workbench.formulas.branches import substitute
from workbench.formulas.vocabulary import s, t


def at(formula: sympy.Expr, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
    return substitute(formula, {s: sympy.S(x), t: sympy.S(y)})


def is_joint(formula: sympy.Basic) -> bool:
    return {s, t} <= formula.free_symbols


def joint_parts(formula: sympy.Expr) -> list[sympy.Expr]:
    """The parts of the formula that hold both times, outermost first."""
    parts = dict.fromkeys(sympy.preorder_traversal(formula))
    return [part for part in parts if isinstance(part, sympy.Expr) and is_joint(part)]


def constant_and_rest(formula: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """The formula as a product of a constant and the rest."""
    return formula.as_independent(s, t, as_Add=False)


def terms_of(formula: sympy.Expr) -> list[sympy.Expr]:
    """The terms of a sum, with constant factors multiplied into the sums that they stand before."""
    constant, rest = constant_and_rest(formula)
    if not rest.is_Add:
        return [formula]
    return [constant * part for term in rest.args for part in terms_of(term)]


def additive_parts(formula: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr, list[sympy.Expr]]:
    """f(s), g(s) and the terms that hold both times, where the formula is f(s) + g(t) + those terms."""
    terms = terms_of(formula)
    first = sympy.Add(*(term for term in terms if not term.has(t)))
    second = sympy.Add(*(term for term in terms if term.has(t) and not term.has(s)))
    return first, at(second, s, s), [term for term in terms if is_joint(term)]


def clock_of(difference: sympy.Expr) -> sympy.Expr | None:
    """f, if the formula is f(t) - f(s), or its absolute value."""
    constant, rest = constant_and_rest(difference)
    first, second, joint = additive_parts(constant * (rest.args[0] if isinstance(rest, sympy.Abs) else rest))
    return second if not joint and second != 0 and tidy(first + second) == 0 else None


def as_squared_difference(formula: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr] | None:
    """c and f, if the formula is c (f(t) - f(s))²."""
    constant, rest = constant_and_rest(formula)
    clock = clock_of(rest.base) if rest.is_Pow and rest.exp == 2 else None
    return None if clock is None else (constant, clock)


def squared(formula: sympy.Expr) -> sympy.Expr:
    factors = sympy.Mul.make_args(formula)
    return sympy.Mul(*((x.args[0] if isinstance(x, sympy.Abs) else x) ** 2 for x in factors))
