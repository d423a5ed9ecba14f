"""Limits on numbers and powers, so that no short text can ask for a huge computation."""

import math
from decimal import Decimal
from typing import Any

import sympy

from workbench.arithmetic.precision import working_precision
from workbench.errors import InputError
from workbench.formulas.evaluation import enclose
from workbench.formulas.vocabulary import check_vocabulary

MAX_EXPONENT = 200
MAX_NUMBER_DIGITS = 1000


def decimal_value(literal: str) -> sympy.Rational:
    """The exact value of a decimal such as 0.6 or 1e-3."""
    number = Decimal(literal) if len(literal.lower().partition("e")[2]) < 9 else None
    if number is not None and not number.is_finite():
        raise InputError(f"{literal} is not a finite number")
    if number is None or max(abs(number.adjusted()), len(literal)) > MAX_NUMBER_DIGITS:
        raise InputError(f"the number {literal:.30} is past the limit of {MAX_NUMBER_DIGITS} digits")
    return sympy.Rational(*number.as_integer_ratio())


def checked_power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    """The power, if it is within the limits."""
    if base is sympy.E and not exponent.has(sympy.log):
        return sympy.exp(exponent)
    if exponent.is_Rational or not base.is_number:
        constant = abs(exponent.as_coeff_Add()[0])
        if constant * max(_degree(base), 1) > MAX_EXPONENT:
            raise InputError(
                f"the exponent {exponent!s:.30} is too large: powers are limited to {MAX_EXPONENT}"
            )
    if (
        exponent.is_Rational
        and exponent.q == 2
        and base.is_Add
        and base.is_polynomial()
        and _degree(base) <= 8
    ):
        # The root of a square that was multiplied out is an absolute value.
        factored = sympy.factor(base)
        base = (
            factored
            if any(factor.as_base_exp()[1] != 1 for factor in sympy.Mul.make_args(factored))
            else base
        )
    if (
        exponent.is_Rational
        and base.is_Rational
        and not exponent.is_Integer
        and max(abs(base.p), base.q) > 10**60
    ):
        raise InputError("a root of a number with more than 60 digits is not supported")
    return base**exponent


def checked_exponential(x: sympy.Expr) -> sympy.Expr:
    """exp(x), unless it hides a huge power: SymPy turns exp(n log y) into y**n."""
    multiples = (term.as_coeff_Mul()[0] for term in sympy.Add.make_args(x) if term.has(sympy.log))
    if any(abs(multiple) > MAX_EXPONENT for multiple in multiples):
        raise InputError(f"the argument of exp acts as an exponent past the limit of {MAX_EXPONENT}")
    return sympy.exp(x)


def _degree(expression: sympy.Basic) -> Any:
    """The highest power to which a symbol is raised, with nested powers multiplied out."""
    if expression.is_Pow and expression.exp.is_Rational:
        return _degree(expression.base) * abs(expression.exp)
    if not expression.args:
        return int(expression.is_Symbol)
    return max(_degree(argument) for argument in expression.args)


def check_powers(expression: sympy.Expr) -> None:
    """Refuse a formula with too high a power."""
    if _degree(expression) > MAX_EXPONENT:
        raise InputError(f"an exponent is too large: powers are limited to {MAX_EXPONENT}")


def check_number(number: sympy.Expr, text: str) -> None:
    """Refuse a constant, typed as `text`, that is not real or has too many digits."""
    if number.is_Rational:
        fits = max(abs(number.p), number.q).bit_length() < MAX_NUMBER_DIGITS * math.log2(10) + 1
    else:
        check_vocabulary(number)
        with working_precision(128):
            ball = enclose(number)
        if ball.is_nan() and number.is_real is False:
            raise InputError(f"{text:.60} is not a real number")
        fits = bool(abs(ball) < 10**MAX_NUMBER_DIGITS)
    if not fits:
        raise InputError(f"{text:.60} is not a finite number within the limit of {MAX_NUMBER_DIGITS} digits")
