"""The formulas of a certificate, read into terms. Nothing is executed."""

import ast
import functools
import math
import re
from collections.abc import Callable
from typing import Any

from gmpy2 import mpz

from workbench.checker.algebra.functions import FUNCTIONS
from workbench.checker.algebra.terms import (
    HALF,
    MAX_EXPONENT,
    ONE,
    PI,
    UNDEFINED,
    ZERO,
    Term,
    add,
    cached,
    call,
    maximum,
    mul,
    node,
    number,
    require,
    symbol,
)

MAX_FORMULA_LENGTH = 1_000_000
MAX_ROOT_DEGREE = 64
# A comment, a control character or a string could make a formula look like another when it is shown.
_STRAY = re.compile(r"[^\w +\-*/^(),<>=&|~]|\b\d+[^\W\d]")
# Python may refuse decimal numbers from 640 digits on, but reads hexadecimal ones of any length.
_LONG_NUMBER = re.compile(r"\b[0-9]{600,}\b")


def _bessel(order: Term, x: Term, sense: int) -> Term:
    """J (sense -1) or I (sense 1) as (x/2)^ν 0F1(; ν + 1; sense x²/4) / Γ(ν + 1), by DLMF 10.16.9, 10.39.9."""
    if order.whole is not None and order.whole < 0:
        return _bessel(-order, x, sense) * sense ** (order.whole % 2)
    series = call("hyp0f1", order + 1, x**2 * sense / 4)
    return (x / 2) ** order * series * _reciprocal_gamma(order + 1)


def _reciprocal_gamma(x: Term) -> Term:
    """1/Γ(x), with a rational x moved to the right of 0 by Γ(x + 1) = x Γ(x)."""
    if x.op != "number":
        return call("gamma", x) ** -1
    require(abs(x.value) <= MAX_EXPONENT, "an order is too large")
    if x.whole is not None and x.whole > 0:
        return ONE / math.factorial(x.whole - 1)
    steps = max(0, 1 + math.floor(-x.value))
    return mul(*(x + k for k in range(steps))) / call("gamma", x + steps)


_DERIVED: dict[str, Callable[..., Term]] = {
    "sqrt": lambda x: x**HALF,
    "tan": lambda x: node("sin", x) / node("cos", x),
    "sinh": lambda x: (node("exp", x) - node("exp", -x)) / 2,
    "cosh": lambda x: (node("exp", x) + node("exp", -x)) / 2,
    "tanh": lambda x: (node("exp", x * 2) - 1) / (node("exp", x * 2) + 1),
    "acos": lambda x: PI / 2 - node("asin", x),
    "asinh": lambda x: node("log", x + (x**2 + 1) ** HALF),
    "erfc": lambda x: 1 - node("erf", x),
    "besselj": lambda order, x: _bessel(order, x, -1),
    "besseli": lambda order, x: _bessel(order, x, 1),
    "Si": lambda x: x * call("hyp1f2", HALF, HALF * 3, HALF * 3, -(x**2) / 4),
    "floor": lambda x: node("floor", x),
    "Mod": lambda x, period: x - period * node("floor", x / period),
    "abs": abs,
    "max": lambda *xs: functools.reduce(maximum, xs),
    "min": lambda *xs: -functools.reduce(maximum, [-x for x in xs]),
    "sign": lambda x: node("switch", x, -ONE, ZERO, ONE),
    "Heaviside": lambda x, middle: node("switch", x, ZERO, middle, ONE),
}
_TRUE_FOR_SIGNS = {"Lt": [-1], "LtE": [-1, 0], "Gt": [1], "GtE": [0, 1], "Eq": [0], "Ne": [-1, 1]}


def read(text: Any, names: frozenset[str]) -> Term:
    """A formula that uses no symbols but `names`; ValueError if it is not one."""
    term = _read(text)
    if not term.symbols <= names:
        raise ValueError(f"{min(term.symbols - names):.40} cannot appear in {text:.60}")
    return term


@cached
def _read(text: str) -> Term:
    if len(text) > MAX_FORMULA_LENGTH:
        raise ValueError(f"a formula is longer than the limit of {MAX_FORMULA_LENGTH:,} characters")
    if stray := _STRAY.search(text):
        raise ValueError(f"{stray[0]!r:.30} cannot appear in a formula")
    source = _LONG_NUMBER.sub(lambda digits: hex(mpz(digits[0], 10)), text.replace("^", "**"))
    return _value(ast.parse(source, mode="eval").body)


def _value(tree: ast.expr) -> Term:
    match tree:
        case ast.Constant(value=int() as whole) if not isinstance(whole, bool):
            return number(whole)
        case ast.Name(id=name):
            return PI if name == "pi" else symbol(name)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand)
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            parts = []
            while isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Add | ast.Sub):
                parts.append(_value(tree.right) * (1 if isinstance(tree.op, ast.Add) else -1))
                tree = tree.left
            return add(_value(tree), *parts)
        case ast.BinOp(left=left, op=ast.Mult(), right=right):
            return _value(left) * _value(right)
        case ast.BinOp(left=left, op=ast.Div(), right=right):
            return _value(left) / _value(right)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            return _value(left) ** _value(right)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in FUNCTIONS:
            if len(arguments) == FUNCTIONS[name].arity:
                return node(name, *map(_value, arguments))
        case ast.Call(
            func=ast.Name(id="hyper"), args=[ast.Tuple(elts=upper), ast.Tuple(elts=lower), z], keywords=[]
        ):
            if (name := f"hyp{len(upper)}f{len(lower)}") in FUNCTIONS:
                return node(name, *map(_value, [*upper, *lower, z]))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in _DERIVED:
            return _DERIVED[name](*map(_value, arguments))
        case ast.Call(func=ast.Name(id="root"), args=arguments, keywords=[]):
            # root(k, 1, c1, ..., cn) is the k-th smallest real root of x^n + c1 x^(n-1) + ... + cn, from 0.
            index, *coefficients = (_value(argument).whole for argument in arguments)
            require(len(coefficients) <= MAX_ROOT_DEGREE + 1, "a polynomial's degree is too high")
            if index is not None and index >= 0 and None not in coefficients and coefficients[0] == 1:
                return node("root", value=(index, tuple(reversed(coefficients))))
        case ast.Call(func=ast.Name(id="Piecewise"), args=pieces, keywords=[]):
            result = UNDEFINED
            for piece in reversed(pieces):
                formula, condition = piece.elts if isinstance(piece, ast.Tuple) else []
                result = _choice(condition, _value(formula), result)
            return result
    raise ValueError(f"{ast.unparse(tree):.60} is not a formula")


def _choice(condition: ast.expr, then: Term, otherwise: Term) -> Term:
    """The term that is `then` where the condition holds and `otherwise` elsewhere, as nested switches."""
    match condition:
        case ast.Constant(value=bool() as truth):
            return then if truth else otherwise
        case ast.UnaryOp(op=ast.Invert(), operand=operand):
            return _choice(operand, otherwise, then)
        case ast.BinOp(left=left, op=ast.BitAnd(), right=right):
            return _choice(left, _choice(right, then, otherwise), otherwise)
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return _choice(left, then, _choice(right, then, otherwise))
        case ast.Compare(left=left, ops=[operator], comparators=[right]):
            signs = _TRUE_FOR_SIGNS[type(operator).__name__]
        case ast.Call(func=ast.Name(id="Eq" | "Ne" as name), args=[left, right]):
            signs = _TRUE_FOR_SIGNS[name]
        case _:
            raise ValueError(f"{ast.unparse(condition):.60} is not a condition")
    return node(
        "switch", _value(left) - _value(right), *(then if k in signs else otherwise for k in (-1, 0, 1))
    )
