"""Quotients of FLINT's polynomials, with bounds on their size."""

import functools
from dataclasses import dataclass
from typing import Any

# One FLINT call cannot be interrupted, so its inputs are kept small enough to return within seconds.
_MOST_TERM_PRODUCTS = 2 * 10**7
_HIGHEST_DEGREE = 20_000


class TooLarge(ArithmeticError):
    """The polynomials have outgrown what can be handled in seconds."""


def _product(left: Any, right: Any) -> Any:
    if len(left) * len(right) > _MOST_TERM_PRODUCTS:
        raise TooLarge
    return left * right


@dataclass(frozen=True)
class Quotient:
    """top / bottom, not cancelled until that is asked for."""

    top: Any
    bottom: Any

    def __add__(self, other: "Quotient") -> "Quotient":
        if self.bottom == other.bottom:
            return Quotient(self.top + other.top, self.bottom)
        common = _gcd(self.bottom, other.bottom)
        mine, theirs = other.bottom / common, self.bottom / common
        return Quotient(_product(self.top, mine) + _product(other.top, theirs), _product(self.bottom, mine))

    def __sub__(self, other: "Quotient") -> "Quotient":
        return self + Quotient(-other.top, other.bottom)

    def __mul__(self, other: "Quotient") -> "Quotient":
        return Quotient(_product(self.top, other.top), _product(self.bottom, other.bottom))

    def __pow__(self, exponent: int) -> "Quotient":
        base = self if exponent > 0 else Quotient(self.bottom, self.top)
        if base.bottom.is_zero():
            raise ZeroDivisionError
        if len(base.top) <= 1 and len(base.bottom) == 1:
            return Quotient(base.top ** abs(exponent), base.bottom ** abs(exponent))
        return functools.reduce(Quotient.__mul__, [base] * abs(exponent))

    def cancelled(self) -> "Quotient":
        common = _gcd(self.top, self.bottom) * self.bottom.leading_coefficient()
        return Quotient(self.top / common, self.bottom / common)


def _gcd(left: Any, right: Any) -> Any:
    if min(len(left), len(right)) > 1 and (
        len(left) * len(right) > 50 * _MOST_TERM_PRODUCTS
        or max(*left.degrees(), *right.degrees()) > _HIGHEST_DEGREE
    ):
        raise TooLarge
    return left.gcd(right)
