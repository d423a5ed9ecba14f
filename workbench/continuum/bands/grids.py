"""The completion from a band on a finite grid, in high precision.

K⋆(x, y) depends only on the times between x and y. The grid there repeats with the period δ, so that each time is
predicted from exactly a window, and it holds y and every time at which the kernel's formula changes. Its error then has
an expansion in powers of the step.
"""

from collections.abc import Callable, Sequence

import flint
import numpy as np
import sympy

from workbench.errors import InputError
from workbench.formulas.evaluation import enclose
from workbench.formulas.vocabulary import s, t
from workbench.kernels import NumericalKernel
from workbench.kernels.core import Kernel

# Past this many pieces in a period, a grid that follows the kernel's lags would be too coarse on each.
_MOST_PIECES = 64


def offsets(
    places: Sequence[sympy.Expr], lags: Sequence[sympy.Expr], width: sympy.Expr
) -> list[sympy.Expr] | None:
    """The places modulo the width, with all that steps of a lag reach from them, in order; None if too many."""
    found: set[sympy.Expr] = set()
    new = list(places)
    while new := [
        x
        for x in dict.fromkeys(sympy.expand(x - width * sympy.floor(x / width)) for x in new)
        if x not in found
    ]:
        found.update(new)
        if len(found) > _MOST_PIECES:
            return None
        new = [x + sense * lag for x in new for lag in lags for sense in (1, -1)]
    return sorted(found)


class PeriodicGrids:
    """Grids from x to y. In each period they have equal steps between the `offsets` from x, of which the first is 0."""

    def __init__(
        self, kernel: Kernel, x: sympy.Expr, y: sympy.Expr, width: sympy.Expr, offsets: list[sympy.Expr]
    ) -> None:
        self.kernel, self._x, self._width, self.pieces = kernel, x, width, len(offsets)
        self._ends = [*offsets, width]
        periods = int(sympy.floor((y - x) / width))
        self.pieces_in_all = periods * self.pieces + sum(bool(z < y - x - periods * width) for z in offsets)

    def work(self, steps: int) -> int:
        """About how many products `value` takes."""
        return self.pieces_in_all * steps * (self.pieces * steps) ** 2

    def value(self, steps: int, ridge: float) -> flint.arb:
        """K⋆(x, y) with so many steps on each piece. Each variance is raised by the share `ridge` of itself."""
        times = self._times(steps)
        covariances, size = self._covariances(times), self.pieces * steps + 1
        # Time number i has the slot i mod size. `precision` inverts the covariance of the times in the slots.
        precision, with_first = flint.arb_mat(size, size), flint.arb_mat(1, size)
        for i in range(len(times)):
            slot, earlier = i % size, range(max(i - size + 1, 0), i)
            leaving = flint.arb_mat(size, 1, [precision[row, slot] for row in range(size)])
            if i >= size:
                precision -= leaving * (leaving.transpose() / leaving[slot, 0])
            *row, variance = covariances(i, [*earlier, i])
            cross = flint.arb_mat(size, 1)
            for j, covariance in zip(earlier, row, strict=True):
                cross[j % size, 0] = covariance
            weights = (precision * cross).mid()
            # A time with no variance has no covariances either, so any positive one may stand for it.
            own = variance * (1 + flint.arb(ridge)) if variance != 0 else flint.arb(1)
            innovation = (own - (cross.transpose() * weights)[0, 0]).mid()
            if not innovation > 0:
                raise InputError(f"the kernel is not a covariance on [{times[earlier.start]}, {times[i]}]")
            is_in_band = i < size
            with_first[0, slot] = [*row, variance][0] if is_in_band else (with_first * weights)[0, 0].mid()
            weights[slot, 0] = -1
            precision = (precision + weights * (weights.transpose() / innovation)).mid()
        return with_first[0, (len(times) - 1) % size]

    def _times(self, steps: int) -> list[sympy.Expr]:
        pieces = zip(self._ends, self._ends[1:], strict=False)
        period = [self._x + low + (high - low) * k / steps for low, high in pieces for k in range(steps)]
        places = (divmod(i, len(period)) for i in range(self.pieces_in_all * steps + 1))
        return [period[place] + turns * self._width for turns, place in places]

    def _covariances(self, times: list[sympy.Expr]) -> Callable[[int, list[int]], list[flint.arb]]:
        """The covariances of the time with one number with those with some others."""
        kernel = self.kernel
        if isinstance(kernel, NumericalKernel):
            floats = np.array(times, dtype=float)
            return lambda i, others: list(map(flint.arb, kernel.float_matrix(floats[[i]], floats[others])[0]))
        balls, formula = [enclose(time) for time in times], kernel.expression

        def entry(i: int, j: int) -> flint.arb:
            ball = enclose(formula, {s: balls[i], t: balls[j]})
            # A ball cannot tell that it lies on a kink, where the exact times have to be used.
            is_sharp = ball.rel_accuracy_bits() > flint.ctx.prec * 3 // 4
            found = ball if is_sharp else enclose(kernel(times[i], times[j]))
            return flint.arb(0) if found.contains(0) else found.mid()

        return lambda i, others: [entry(i, j) for j in others]
