"""A root of the characteristic polynomial of a delay equation, as an exact number in a formula."""

from typing import Any

import flint
import sympy

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.terms import Rejected
from workbench.checker.rules.bands.characteristic import isolated_parts
from workbench.formulas.constants import Constant
from workbench.formulas.evaluation import KnownNumber, enclose
from workbench.formulas.printing import latex, readable

_Z = sympy.Symbol("z")
# Roots are found to half of the working precision, and the coefficients may lose some bits.
_SPARE_BITS = 256


class RootPart(KnownNumber):
    """The `index`-th of the `isolated_parts` of the polynomial with these `coefficients`, from the constant term up."""

    is_number = is_real = is_finite = is_commutative = True
    coefficients: tuple[sympy.Expr, ...]
    index: int

    def __new__(cls, coefficients: tuple[sympy.Expr, ...], index: int) -> "RootPart":
        part = super().__new__(cls)
        part.coefficients, part.index = coefficients, index
        return part

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return RootPart, (self.coefficients, self.index)

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.index, *self.coefficients

    def _isolated(self) -> tuple[list[flint.arb], int]:
        with working_precision(2 * flint.ctx.prec + _SPARE_BITS):
            return isolated_parts([enclose(coefficient) for coefficient in self.coefficients])

    def ball(self) -> flint.arb:
        try:
            return self._isolated()[0][self.index]
        except Rejected:
            return flint.arb.nan()

    def _in_words(self) -> tuple[str, sympy.Expr]:
        """Which number it is, and the polynomial."""
        with working_precision(2 * _SPARE_BITS):
            real_count = self._isolated()[1]
        pair, is_imaginary = divmod(self.index - real_count, 2)
        part = "imaginary" if is_imaginary else "real"
        words = f"real root {self.index + 1}" if pair < 0 else f"{part} part of upper root {pair + 1}"
        return words, sympy.Add(*(c * _Z**power for power, c in enumerate(self.coefficients)))

    def _sympystr(self, printer: object) -> str:
        words, polynomial = self._in_words()
        return f"({words} of {readable(polynomial)})"

    def _sympyrepr(self, printer: object) -> str:
        """Constants are told apart by this text, and so it must depend on the coefficients' values, not their names."""
        return f"RootPart({Constant(sympy.Tuple(*self.coefficients), self.index).fingerprint.hex()})"

    def _latex(self, printer: object) -> str:
        words, polynomial = self._in_words()
        return f"\\left(\\text{{{words} of }} {latex(polynomial)}\\right)"
