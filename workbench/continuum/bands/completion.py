"""The canonical completion K⋆ from a band: the limit of those from serrated domains inside it."""

import contextlib
import functools
from typing import Any

import mpmath
import numpy as np
import sympy
from numpy.typing import NDArray

from workbench.arguments import whole_number
from workbench.continuum.admission import ASSUMPTION
from workbench.continuum.bands.continuing import Continuing, without_formulas
from workbench.continuum.bands.extrapolation import Extrapolated, extrapolated
from workbench.continuum.bands.roots import RootPart
from workbench.continuum.bands.windows import banded
from workbench.continuum.bounds import Bounds
from workbench.continuum.closed_forms.patched import MAX_GRID_POINTS, Patched
from workbench.continuum.limits import TIME_LIMIT
from workbench.continuum.obstacles import ONLY_NUMBERS, Cause, NoClosedForm, Obstacle
from workbench.continuum.reading import setting_of
from workbench.deadline import Deadline
from workbench.domains.regions import Band
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.constants import Constant, constants_in
from workbench.kernels import NumericalKernel
from workbench.kernels.core import Kernel
from workbench.matrices import completion_report

_NO_ENCLOSURE = Obstacle(Cause.DOES_NOT_APPLY, "beyond a band, only a closed form gives guaranteed digits")
# A grid for many values at once has so many steps in a window, but no more in all than the second number.
_STEPS_IN_A_WINDOW, _MOST_STEPS = 128, 2000
# A formula is used in floating point if it is this close to its exact values, as a share of the variance.
_ROUNDING_ALLOWED = 1e-13


class BandCompletion(Patched):
    """K⋆, a kernel on the interval of the `band`. Beyond the band it has one formula on each of its `regions`.

    >>> import workbench as wb
    >>> completion = wb.complete("1 - abs(s-t)", wb.domains.band("1/2"))
    >>> completion("1/5", "9/10")
    -23/10 + 3*exp(-2/15)
    """

    name, elsewhere_is = "K⋆", "on Ω"
    has_enclosures = False

    def __init__(self, source: Kernel, band: Band, known: Assumptions, deadline: Deadline) -> None:
        self.band, self.source = band, source
        if isinstance(source, NumericalKernel):
            regions = without_formulas(band, ONLY_NUMBERS)
            super().__init__(regions, sympy.nan, (band.interval,), known, deadline, (ASSUMPTION,))
            return
        found = banded(setting_of(source, known, ()), band, deadline)
        assumed = () if found.is_proved else (ASSUMPTION,)
        self.derivation = search = Continuing(found)
        super().__init__(search, found.setting.kernel, (band.interval,), known, deadline, assumed)

    def subs(self, **values: Any) -> "BandCompletion":
        """The completion for these values of some parameters, worked out afresh in case they are special.

        >>> import workbench as wb
        >>> family = wb.complete("1 - c*abs(s-t)", wb.domains.band("1/2"), assume="0 < c < 2")
        >>> family.subs(c=1)("1/5", "9/10")
        -23/10 + 3*exp(-2/15)
        """
        kernel = Kernel(self._elsewhere, self.assumptions).subs(**values)
        return BandCompletion(kernel, self.band, kernel.assumptions, Deadline(TIME_LIMIT))

    def approximate(self, first: Any, second: Any, points: int = MAX_GRID_POINTS) -> Extrapolated:
        """The value with an estimate of its `error`: from the closed form if there is one, or else from grids.

        Those are refined until nine or ten digits seem right, or a budget is spent, or a window has about `points`.

        >>> import workbench as wb
        >>> wb.complete("min(s,t) + s^2*t^2", wb.domains.band("1/2")).approximate("1/5", "9/10")
        K⋆(1/5, 9/10) ≈ 0.2...
        """
        x, y = sorted([self._numerical_point(first), self._numerical_point(second)])
        points = whole_number(points, "points", 9, MAX_GRID_POINTS)
        if not (self._holds(x) and self._holds(y)):
            self._outside(x, y)
        is_numerical = isinstance(self.source, NumericalKernel)
        kernel = self.source if is_numerical else Kernel(self._elsewhere)
        if y - x <= self.band.width:
            value = mpmath.mpf(kernel(x, y)) if is_numerical else kernel.evalf(x, y, 30)
            return Extrapolated(f"K⋆({x}, {y})", {}, value, 0.0)
        if self._put_off is None:
            with contextlib.suppress(NoClosedForm):
                return Extrapolated(f"K⋆({x}, {y})", {}, self.evalf(x, y, 30), 0.0)
        return extrapolated(kernel, self.band.width, x, y, points)

    @functools.cached_property
    def constants(self) -> list[Constant]:
        """The named numbers c1, c2, ... that the formulas use, each with its exact `definition`."""
        used = constants_in(*self._formulas())
        roots = (c.definition for c in used if isinstance(c.definition, RootPart))
        return constants_in(*used, *(coefficient for root in roots for coefficient in root.coefficients))

    def _shown_elsewhere(self) -> str:
        return str(self.source) if isinstance(self.source, NumericalKernel) else super()._shown_elsewhere()

    def _enclosed(self, x: sympy.Expr, y: sympy.Expr, digits: int, deadline: Deadline) -> Bounds | Obstacle:
        return ONLY_NUMBERS if isinstance(self.source, NumericalKernel) else _NO_ENCLOSURE

    def _on_a_grid(self, times: NDArray[np.float64]) -> NDArray[np.float64]:
        times, width = self._snapped(times), float(self.band.width)
        for time in (times.min(), times.max()):
            if not float(self.band.interval.low) <= time <= float(self.band.interval.high):
                self._outside(time, time)
        step = max(width / _STEPS_IN_A_WINDOW, np.ptp(times) / _MOST_STEPS)
        between = np.arange(times.min(), times.max(), step)
        is_apart = np.abs(between[:, None] - times).min(axis=1) > step / 4
        grid = np.union1d(times, between[is_apart])
        rows, columns = np.nonzero(np.abs(grid[:, None] - grid) <= width * (1 + _ROUNDING_ALLOWED))
        partial = np.full((len(grid), len(grid)), np.nan)
        partial[rows, columns] = self.source(grid[rows], grid[columns])
        wanted = np.searchsorted(grid, times)
        return completion_report(partial).matrix[np.ix_(wanted, wanted)]

    @functools.cached_property
    def _loses_digits(self) -> bool:
        """Whether the formulas of the steps cancel so much that floating point would not do."""
        if not self.has_closed_form or self._is_unchanged():
            return False
        low, high = self.band.interval
        times = [low, *(low + (high - low) * k / 7 for k in range(1, 8))]
        exact = np.array([float(self.evalf(low, time, 17)) for time in times])
        rounded = super()._float_formula(np.array(float(low)), np.array(times, dtype=float))
        return not np.abs(rounded - exact).max() <= _ROUNDING_ALLOWED * exact[0]

    def _float_formula(self, x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
        values = super()._float_formula(x, y)
        if not self._loses_digits:
            return values
        # Each lag beyond the band is then worked out once, in ball arithmetic.
        (low, high), lags = self.band.interval, np.abs(x - y)
        is_beyond = (lags > float(self.band.width)) & ~np.isnan(values)
        different, places = np.unique(lags[is_beyond], return_inverse=True)
        later = (min(low + sympy.Rational(lag), high) for lag in different)
        values[is_beyond] = np.array([float(self.evalf(low, time, 17)) for time in later])[places]
        return values
