"""A real number that is known only to lie between two others."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction

import flint
import mpmath
import sympy

from workbench.arithmetic.precision import working_precision
from workbench.formulas.evaluation import enclose, to_digits

_MOST_DIGITS_COUNTED = 10_000
_MOST_DIGITS_SHOWN = 120


@dataclass(frozen=True, repr=False)
class Bounds:
    """The number is certain to lie between `low` and `high`. It prints as that interval, rounded outwards.

    >>> bounds = Bounds(Fraction(12341, 10**5), Fraction(12343, 10**5))
    >>> bounds, bounds.digits
    ([0.12341, 0.12343], 4)
    """

    low: Fraction
    high: Fraction

    @classmethod
    def of(cls, ball: flint.arb) -> "Bounds":
        middle, radius = (_as_fraction(x) for x in (ball.mid(), ball.rad()))
        return cls(middle - radius, middle + radius)

    @classmethod
    def around(cls, number: sympy.Expr, digits: int) -> "Bounds":
        """Of an exact number, to at least so many digits."""
        middle = Fraction(*map(int, mpmath.libmp.to_rational(to_digits(number, digits + 2)._mpf_)))
        radius = abs(middle) / 10 ** (digits + 1)
        return cls(middle - radius, middle + radius)

    @property
    def middle(self) -> Fraction:
        return (self.low + self.high) / 2

    @property
    def digits(self) -> int:
        """The largest d such that the middle is within 10^-d of the number, relatively."""
        if self.low == self.high:
            return _MOST_DIGITS_COUNTED
        if self.low <= 0 <= self.high:
            return 0
        ratio = min(abs(self.low), abs(self.high)) / (self.high - self.middle)
        return max(math.floor(math.log10(ratio.numerator) - math.log10(ratio.denominator)), 0)

    def subtracted_from(self, number: sympy.Expr) -> "Bounds":
        """Bounds on an exact number less this one."""
        with working_precision(4 * self._digits_shown() + 64 + self.middle.denominator.bit_length()):
            other = Bounds.of(enclose(number))
        return Bounds(other.low - self.high, other.high - self.low)

    def to_mpmath(self, digits: int) -> mpmath.mpf:
        with working_precision(math.ceil(digits * math.log2(10)) + 8):
            return mpmath.mpf(self.middle.numerator) / self.middle.denominator

    def decimals(self, most_digits: int = _MOST_DIGITS_SHOWN) -> tuple[Decimal, Decimal]:
        """The two ends, rounded outwards to about as many digits as tell them apart."""
        digits = min(self._digits_shown(), most_digits)
        low = Context(digits, ROUND_FLOOR).divide(self.low.numerator, self.low.denominator)
        high = Context(digits, ROUND_CEILING).divide(self.high.numerator, self.high.denominator)
        return low, high

    def __float__(self) -> float:
        return float(self.middle)

    def __repr__(self) -> str:
        return "[{:g}, {:g}]".format(*self.decimals())

    def _digits_shown(self) -> int:
        return min(self.digits + 2, _MOST_DIGITS_SHOWN)


def _as_fraction(exact: flint.arb) -> Fraction:
    mantissa, exponent = map(int, exact.man_exp())
    return mantissa * Fraction(2) ** exponent
