"""What a formula may contain."""

from collections.abc import Callable
from typing import Any

import sympy

from workbench.errors import InputError

s, t = sympy.symbols("s t", real=True)

SMOOTH = (
    sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.cosh, sympy.tanh, sympy.asin,
    sympy.acos, sympy.atan, sympy.asinh, sympy.erf, sympy.erfi, sympy.sinc, sympy.gamma,
)  # fmt: skip
KINKED = (sympy.Abs, sympy.Min, sympy.Max)
JUMPING = (sympy.Piecewise, sympy.sign, sympy.Heaviside)
BRANCHING = KINKED + JUMPING

ONE_ARGUMENT: dict[str, Callable[[Any], Any]] = {
    **{function.__name__.lower(): function for function in (*SMOOTH, sympy.Abs, sympy.sign, sympy.Heaviside)},
    "sqrt": sympy.sqrt,
    "ln": sympy.log,
    "arcsin": sympy.asin,
    "arccos": sympy.acos,
    "arctan": sympy.atan,
    "sech": lambda x: 1 / sympy.cosh(x),
}
CONSTANTS = {"pi": sympy.pi, "π": sympy.pi, "E": sympy.E, "e": sympy.E}

_ALLOWED = (
    sympy.Symbol, sympy.Rational, sympy.Add, sympy.Mul, sympy.Pow, type(sympy.pi), type(sympy.E), *SMOOTH,
    *BRANCHING, sympy.functions.elementary.piecewise.ExprCondPair, sympy.core.relational.Relational, sympy.And,
    sympy.Or, sympy.Not, sympy.logic.boolalg.BooleanAtom,
)  # fmt: skip


def check_vocabulary(expression: sympy.Basic) -> None:
    """Refuse a formula that is not real, not finite, or uses a function with no rigorous evaluation."""
    for node in sympy.preorder_traversal(expression):
        if node in (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
            raise InputError("the formula is not finite: it divides by zero or contains an infinity")
        if node is sympy.I:
            raise InputError("the formula is not real")
        if not isinstance(node, _ALLOWED):
            raise InputError(f"{type(node).__name__} is not supported in a formula")
