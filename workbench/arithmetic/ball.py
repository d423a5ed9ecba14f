"""Midpoints with rigorous radii, by Arb. The exact entries decide what no precision can: a zero."""

from collections.abc import Callable
from typing import Any

import flint
import mpmath
import numpy as np
from flint import arb, arb_mat
from mpmath.libmp import from_man_exp
from numpy.typing import NDArray

from workbench.arithmetic.elimination import Rigorous, definite_in_floats
from workbench.arithmetic.precision import working_precision
from workbench.arithmetic.protocol import Indices, Matrix, each, mapped
from workbench.arithmetic.rational import Rational, from_flint, to_flint
from workbench.errors import InputError

MAX_BITS = 1 << 18


def to_mpmath(ball: arb) -> mpmath.mpf:
    """The midpoint of a ball, rounded to the working precision."""
    mantissa, exponent = ball.mid().man_exp()
    return mpmath.mp.make_mpf(from_man_exp(int(mantissa), int(exponent), mpmath.mp.prec, "n"))


def _accurate_float(ball: arb) -> float:
    """The ball as a float, or NaN if it is wider than one."""
    return float(ball) if ball.rel_accuracy_bits() > 53 else np.nan


class Ball(Rigorous):
    """Ball arithmetic at the working precision; results are mpmath numbers, the balls' midpoints.

    `exact` is the arithmetic of the entries, and `enclose` puts a ball round one of them. `solve` raises
    `ZeroDivisionError` when the precision is too low.

    >>> with working_precision(100):
    ...     Ball().regress(np.array([[3, 1], [1, 1]], dtype=object), given=1).residual[0, 0].str(20)
    '[0.66666666666666666667 +/- 3.34e-21]'
    """

    has_roots = gains_from_common_rows = True

    def __init__(self, exact: Rigorous | None = None, enclose: Callable[[Any], arb] = arb) -> None:
        self.exact, self.enclose = exact or Rational(), enclose
        self._bases: dict[tuple[Any, ...], Indices] = {}

    def numbers(self, entries: Matrix) -> Matrix:
        return (mapped if self.enclose is arb else each)(self.enclose, entries)

    def export(self, numbers: Matrix) -> Matrix:
        return mapped(to_mpmath, numbers)

    def nonzero_sizes(self, numbers: Matrix) -> NDArray[np.float64]:
        return each(lambda ball: bool(self.sign(ball)), numbers).astype(float)

    def sign(self, number: Any) -> int | None:
        return 1 if number > 0 else -1 if number < 0 else 0 if number.is_zero() else None

    def multiply(self, left: Matrix, right: Matrix) -> Matrix:
        return from_flint(to_flint(arb_mat, left) * to_flint(arb_mat, right))

    def solve(self, definite: Matrix, right: Matrix) -> Matrix:
        # Plain elimination, unlike Arb's preconditioned solver, keeps structural zeros exactly zero.
        return from_flint(to_flint(arb_mat, definite).solve(to_flint(arb_mat, right), algorithm="lu"))

    def surely_definite(self, numbers: Matrix) -> bool:
        return definite_in_floats(numbers, _accurate_float) or super().surely_definite(numbers)

    def basis(self, entries: Matrix) -> Indices:
        key = tuple(entries.flat)
        if key not in self._bases:
            self._bases[key] = self._certain_basis(entries)
        return self._bases[key]

    def _certain_basis(self, entries: Matrix) -> Indices:
        """Balls prove pivots positive. That nothing is left after them is proved on the exact entries."""
        if isinstance(self.exact, Rational):
            definite = self.surely_definite(self.numbers(entries))
            return np.arange(len(entries)) if definite else self.exact.basis(entries)
        bits, earlier_pivots, tried_pivots = flint.ctx.prec, None, None
        while bits <= MAX_BITS:
            with working_precision(bits):
                numbers = self.numbers(entries)
                try:
                    fit = self.eliminate(numbers, self.positive_pivots(numbers))
                except ZeroDivisionError:
                    bits *= 2
                    continue
                self.refute(numbers, fit)
            if all(ball.is_zero() for ball in fit.residual.flat):
                return fit.basis
            # Twice the precision found no further pivot, so the block is worth proving singular.
            pivots = fit.basis.tolist()
            if pivots == earlier_pivots and pivots != tried_pivots:
                residual = self.exact.eliminate(self.exact.numbers(entries), fit.basis).residual
                if all(self.exact.sign(number) == 0 for number in residual.flat):
                    return fit.basis
                tried_pivots = pivots
            bits, earlier_pivots = 2 * bits, pivots
        raise InputError(f"cannot decide the rank of a block of {len(entries)} rows with {MAX_BITS} bits")
