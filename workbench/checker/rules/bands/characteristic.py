"""The roots of a real polynomial whose coefficients are any constants.

Those of a line or a parabola are formulas. Otherwise each root is named by symbols, and is told from the others by a
ball that Arb proves to hold it alone.
"""

import itertools
from collections.abc import Sequence

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.pieces import compare
from workbench.checker.algebra.signs import Region, signs
from workbench.checker.algebra.terms import HALF, ZERO, Rejected, Term, require, symbol
from workbench.checker.rules.bands.exponentials import Complex

_BITS = 1024


def isolated_parts(coefficients: Sequence[flint.arb]) -> tuple[list[flint.arb], int]:
    """For a polynomial with these coefficients from the constant term up: the real roots in increasing order, and
    then the real and imaginary part of each root above the axis, from left to right; and how many roots are real."""
    try:
        roots = flint.acb_poly(list(coefficients)).roots(tol=flint.arb(2) ** (-flint.ctx.prec // 2))
    except ValueError:
        raise Rejected("the roots of the characteristic polynomial are not proved to be simple") from None
    # The conjugate of a root is a root. If it can lie in no other ball, it is the root itself.
    real = [z.real for z in roots if not any(z.conjugate().overlaps(w) for w in roots if w is not z)]
    upper = [z for z in roots if z.imag > 0]
    real.sort(key=lambda x: x.mid())
    upper.sort(key=lambda z: z.real.mid())
    is_ordered = all(z.real < w.real for z, w in itertools.pairwise(upper))
    require(
        is_ordered and len(real) + 2 * len(upper) == len(coefficients) - 1, "the roots are not told apart"
    )
    return [*real, *(part for z in upper for part in (z.real, z.imag))], len(real)


class Characteristic:
    """The `roots` of a monic polynomial. Past degree 2, the symbols `names` stand for its `isolated_parts`."""

    def __init__(self, coefficients: list[Term], parameters: Region) -> None:
        self.coefficients, self._parameters = coefficients, parameters
        self.names: dict[str, flint.arb] = {}
        if len(coefficients) <= 2:
            self.roots = [Complex(-constant) for constant in coefficients[:-1]]
        else:
            self.roots = self._of_a_parabola() if len(coefficients) == 3 else self._isolated()

    def _of_a_parabola(self) -> list[Complex]:
        middle = -self.coefficients[1] / 2
        discriminant = middle**2 - self.coefficients[0]
        sign = compare(discriminant, ZERO, self._parameters)
        radius = (discriminant * sign) ** HALF if sign else ZERO
        offset = Complex(radius) if sign > 0 else Complex(ZERO, radius)
        return [Complex(middle) + offset, Complex(middle) - offset]

    def _isolated(self) -> list[Complex]:
        require(
            not self._parameters, "the roots of the characteristic polynomial need values for the parameters"
        )
        with working_precision(_BITS):
            parts, real_count = isolated_parts([enclose(c, {}, {}) for c in self.coefficients])
        self.names = {f"_root{index}": ball for index, ball in enumerate(parts)}
        named = [symbol(name) for name in self.names]
        upper = list(map(Complex, named[real_count::2], named[real_count + 1 :: 2]))
        return [*map(Complex, named[:real_count]), *upper, *(root.conjugate() for root in upper)]

    def is_nonzero(self, term: Term) -> bool:
        """Whether a formula in the parameters, or in the roots, is proved not to vanish."""
        if term.symbols.isdisjoint(self.names):
            return 0 not in signs(term, self._parameters)
        with working_precision(_BITS):
            return bool(abs(enclose(term, self.names, {})) > 0)
