"""Cancelling and factoring: quick, and with relations such as sin² + cos² = 1 built in."""

import functools

import sympy

from workbench.formulas.field import Field
from workbench.formulas.quotients import Quotient, TooLarge


def size(expression: sympy.Basic) -> int:
    """The number of nodes in the expression's tree."""
    return 1 + sum(size(argument) for argument in expression.args)


def cancels(expression: sympy.Expr) -> bool:
    """Whether the formula cancels to zero. False proves nothing."""
    if expression.is_Rational:
        return bool(expression == 0)
    try:
        field = Field([expression])
        value = field.convert(expression)
        return field.is_zero(value) and not field.is_zero(Quotient(value.bottom, value.bottom))
    except (TooLarge, ZeroDivisionError):
        return False


@functools.lru_cache(maxsize=20_000)
def factored(expression: sympy.Expr) -> sympy.Expr:
    """The real formula, cancelled and factored."""
    field = Field([expression])
    return field.formula(field.convert(expression))


def tidy(expression: sympy.Expr) -> sympy.Expr:
    """The real formula cancelled and factored, or as it is if that is shorter and has no fewer symbols."""
    if not expression.args:
        return expression
    try:
        result = factored(expression)
    except (TooLarge, ZeroDivisionError):
        return expression
    simpler = expression.has(sympy.I) or result.free_symbols < expression.free_symbols
    return result if simpler or size(result) <= size(expression) else expression
