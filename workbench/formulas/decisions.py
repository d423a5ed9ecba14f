"""Signs and zeros that are proved, or else not claimed."""

import random

import sympy

from workbench.arithmetic.precision import working_precision
from workbench.formulas.algebra import cancels
from workbench.formulas.evaluation import enclose


def sign(expression: sympy.Expr) -> int | None:
    """-1, 0 or 1, for every value of the symbols that their own assumptions allow; None if not proved.

    >>> sign(sympy.pi - sympy.Rational(22, 7)), sign(sympy.Symbol("x", real=True))
    (-1, None)
    """
    if expression.is_Rational:
        return (expression.p > 0) - (expression.p < 0)
    if expression.free_symbols:
        return (
            1
            if expression.is_positive
            else -1
            if expression.is_negative
            else 0
            if cancels(expression)
            else None
        )
    for bits in (64, 512, 8192):
        with working_precision(bits):
            ball = enclose(expression).real
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        if ball.is_finite() and cancels(expression):
            return 0
    return None


def is_zero(expression: sympy.Expr) -> bool | None:
    """True if the formula is proved to vanish identically, False if it is shown not to, otherwise None.

    >>> x = sympy.Symbol("x")
    >>> is_zero(sympy.sin(x) ** 2 + sympy.cos(x) ** 2 - 1), is_zero(sympy.sin(x) - x)
    (True, False)
    """
    if cancels(expression):
        return True
    draws = random.Random(0)
    symbols = sorted(expression.free_symbols, key=str)
    for reach in (1, 1, 10, -1, -10):
        point = {symbol: _allowed_value(symbol, reach * draws.randint(1, 996)) for symbol in symbols}
        if None not in point.values():
            with working_precision(512):
                ball = enclose(expression, {symbol: enclose(value) for symbol, value in point.items()})
            if ball.is_finite() and not ball.contains(0):
                return False
    return None


def _allowed_value(symbol: sympy.Symbol, whole: int) -> sympy.Rational | None:
    candidates = (sympy.Rational(whole, 997), sympy.Integer(whole))
    return next((value for value in candidates if sympy.check_assumptions(value, symbol)), None)
