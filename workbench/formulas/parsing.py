"""Formulas, conditions and exact numbers from what users give."""

import numbers
from collections.abc import Iterable
from decimal import Decimal

import mpmath
import sympy

from workbench.errors import InputError
from workbench.formulas.magnitudes import decimal_value
from workbench.formulas.reader import Reader
from workbench.formulas.vocabulary import check_vocabulary, in_vocabulary, s, t


def parse(text: str, symbols: Iterable[sympy.Symbol] = (s, t), *, free: bool = False) -> sympy.Expr:
    """Read a formula in `symbols`. With `free`, any other name is a real symbol instead of an error.

    >>> parse("exp(-|s - t|) + 0.5*s^2*t²")
    s**2*t**2/2 + exp(-Abs(s - t))
    """
    reader = Reader(text, symbols, free)
    expression = reader.value(reader.tree)
    check_vocabulary(expression)
    return expression


def parse_condition(text: str, symbols: Iterable[sympy.Symbol] = (s, t)) -> sympy.logic.boolalg.Boolean:
    """Read inequalities joined by `and`, `or` and `not`.

    >>> parse_condition("abs(s - t) <= 0.25")
    Abs(s - t) <= 1/4
    """
    reader = Reader(text, symbols, free=False)
    condition = reader.condition(reader.tree)
    check_vocabulary(condition)
    return condition


def exact(value: object, symbols: Iterable[sympy.Symbol] = (), *, free: bool = False) -> sympy.Expr:
    """A number, text or SymPy expression as an exact value. A float means its shortest decimal.

    >>> exact(0.6), exact("1/3"), exact(sympy.Float(0.25))
    (3/5, 1/3, 1/4)
    """
    if isinstance(value, str):
        return parse(value, symbols, free=free)
    if isinstance(value, sympy.Rational):
        return value
    if isinstance(value, sympy.Expr):
        floats = {number: decimal_value(_shortest(number)) for number in value.atoms(sympy.Float)}
        return in_vocabulary(value.xreplace(floats))
    if isinstance(value, numbers.Rational):
        return sympy.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, mpmath.mpf) and mpmath.isfinite(value):
        return sympy.Rational(*map(int, mpmath.libmp.to_rational(value._mpf_)))
    if isinstance(value, numbers.Real | Decimal):
        return decimal_value(str(value))
    raise InputError(f"{value!r:.60} is not a number")


def _shortest(number: sympy.Float) -> str:
    return str(float(number)) if number._prec <= 53 else str(number)
