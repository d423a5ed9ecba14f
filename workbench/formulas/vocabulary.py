"""What a formula may contain, and the names by which its functions are typed."""

import inspect
from collections.abc import Callable
from typing import Any

import sympy

from workbench.errors import InputError
from workbench.formulas.special import REWRITTEN, hyper, hypergeometric

s, t = sympy.symbols("s t", real=True)
LAG = sympy.Dummy("h", real=True)  # stands for the lag while a formula in one is read

SMOOTH = (
    sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.cosh, sympy.tanh, sympy.asin,
    sympy.acos, sympy.atan, sympy.asinh, sympy.erf, sympy.erfi, sympy.erfc, sympy.sinc, sympy.gamma,
    sympy.Si, sympy.besselj, sympy.besseli, sympy.besselk, sympy.bessely, sympy.expint, hyper,
)  # fmt: skip
KINKED = (sympy.Abs, sympy.Min, sympy.Max)
JUMPING = (sympy.Piecewise, sympy.sign, sympy.Heaviside, sympy.floor)
BRANCHING = KINKED + JUMPING


def _of_one_argument(function: Any) -> Callable[[sympy.Expr], sympy.Expr]:
    return lambda x: function(x)


# By name, in small letters. How many arguments each takes is read from its signature.
FUNCTIONS: dict[str, Callable[..., sympy.Expr]] = {
    **{f.__name__.lower(): _of_one_argument(f) for f in (*SMOOTH, sympy.Abs, sympy.sign, sympy.floor)},
    **{f.__name__.lower(): written for f, written in REWRITTEN.items()},
    "heaviside": lambda x, middle=sympy.S.Half: sympy.Heaviside(x, middle),
    "hyp0f1": lambda b, z: hypergeometric((), (b,), z),
    "hyp1f1": lambda a, b, z: hypergeometric((a,), (b,), z),
    "hyp2f1": lambda a, b, c, z: hypergeometric((a, b), (c,), z),
    "expm1": lambda x: sympy.exp(x) - 1,
    "log1p": lambda x: sympy.log(1 + x),
    "log2": lambda x: sympy.log(x) / sympy.log(2),
    "log10": lambda x: sympy.log(x) / sympy.log(10),
}
_OTHER_NAMES = {
    "ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "arcsinh": "asinh", "arccosh": "acosh",
    "arctanh": "atanh", "sgn": "sign", "ceil": "ceiling",
}  # fmt: skip
FUNCTIONS |= {other: FUNCTIONS[name] for other, name in _OTHER_NAMES.items()}
CONSTANTS = {"pi": sympy.pi, "Pi": sympy.pi, "π": sympy.pi, "E": sympy.E, "e": sympy.E}

_ALLOWED = (
    sympy.Symbol, sympy.Rational, sympy.Add, sympy.Mul, sympy.Pow, type(sympy.pi), type(sympy.E), *SMOOTH,
    *BRANCHING, sympy.functions.elementary.piecewise.ExprCondPair, sympy.core.relational.Relational, sympy.And,
    sympy.Or, sympy.Not, sympy.logic.boolalg.BooleanAtom, sympy.Tuple,
)  # fmt: skip


def takes(function: Callable[..., Any]) -> range:
    """The numbers of arguments that a function accepts."""
    parameters = inspect.signature(function).parameters.values()
    return range(sum(x.default is x.empty for x in parameters), len(parameters) + 1)


def in_vocabulary(expression: sympy.Expr) -> sympy.Expr:
    """A SymPy expression with its special functions written in those that formulas keep."""

    def rewritten(call: sympy.Expr) -> sympy.Expr:
        function = REWRITTEN[type(call)]
        return function(*call.args) if len(call.args) in takes(function) else call

    if not expression.has(*REWRITTEN):
        return expression
    return expression.replace(lambda node: type(node) in REWRITTEN, rewritten)


def check_vocabulary(expression: sympy.Basic, sums: bool = False) -> None:
    """Refuse a formula that is not real, not finite, or uses a function with no rigorous evaluation.

    With `sums`, it may hold sums and definite integrals.
    """
    walk = sympy.preorder_traversal(expression)
    for node in walk:
        if sums and isinstance(node, sympy.Sum | sympy.Integral):
            if any(len(limits) != 3 for limits in node.limits):
                raise InputError("an integral needs both of its limits")
            ends = [end for limits in node.limits for end in limits[1:] if end not in (sympy.oo, -sympy.oo)]
            check_vocabulary(sympy.Tuple(node.function, *ends), sums)
            walk.skip()
            continue
        if node in (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
            raise InputError("the formula is not finite: it divides by zero or contains an infinity")
        if node is sympy.I:
            raise InputError("the formula is not real")
        if not isinstance(node, _ALLOWED):
            raise InputError(f"{type(node).__name__} is not supported in a formula")
