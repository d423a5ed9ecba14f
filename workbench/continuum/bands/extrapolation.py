"""Digits of a completion from a band, by Richardson's extrapolation from grids. They are evidence, never proof.

The error of a grid with n steps on each piece is a series in 1/n. Which powers it has depends on the kernel, so several
series are fitted, each to several lengths. The limit that is taken is the one that moves least as grids and terms are
dropped, and a multiple of that movement is its estimated error.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import flint
import mpmath
import sympy

from workbench.arithmetic.ball import to_mpmath
from workbench.arithmetic.precision import working_precision
from workbench.continuum.bands.grids import PeriodicGrids, offsets
from workbench.continuum.evidence import Evidence
from workbench.continuum.obstacles import Obstacle, or_obstacle
from workbench.continuum.piecewise.gates import breaks
from workbench.errors import InputError
from workbench.formulas.evaluation import enclose
from workbench.formulas.vocabulary import s, t
from workbench.kernels import NumericalKernel
from workbench.kernels.core import Kernel

MAX_WINDOWS = 1000
_STEPS = (
    1,
    2,
    3,
    4,
    5,
    6,
    7,
    8,
    10,
    12,
    14,
    16,
    20,
    24,
    28,
    32,
    40,
    48,
    56,
    64,
    80,
    96,
    112,
    128,
    160,
    192,
    224,
    256,
)
# No estimate is made from fewer grids than the first number; or than the second, if a period has many short pieces.
_FEWEST_GRIDS, _FEWEST_IF_FINE, _MANY_PIECES = 8, 5, 16
# Products spent on grids (about five million a second), and the relative error at which to stop before that many.
_PRODUCTS, _AIMS = 2e7, ((1e6, 1e-10), (math.inf, 2e-9))
# The grids that follow the kernel's lags are used if the coarsest ones take no more products than this.
_PRODUCTS_FOR_KINKS = 6e7
# If kinks may have been missed and the relative error stays above this, the scatter of the grids is the estimate.
_UNSETTLED = 1e-6
# Two grids back the step is about a third longer. An error like √step has then moved by a seventh of itself.
_SAFETY = 10
# Where no series reaches the aim, the best of many flatters. For exp(-√|h|) two grids differed by the whole estimate.
_SAFETY_OF_A_POOR_FIT = 3
# A ridge makes the regression on a singular window well defined. The estimate includes its effect. For a kernel in
# floating point it has to exceed the rounding of a whole window.
_BITS, _RIDGE, _RIDGE_FOR_FLOATS = 384, 2.0**-120, 2.0**-46
# A term of a series is a power of 1/n, times a power of log n.
Series = list[tuple[sympy.Expr, int]]


@dataclass(frozen=True)
class Extrapolated(Evidence):
    """The `value` of a quantity, with an estimate of its absolute `error`; and its `values` by the points in a window.

    >>> import workbench as wb
    >>> found = wb.complete("1/(1 + abs(s-t))", wb.domains.band("1/2")).approximate("1/5", "9/10")
    >>> round(float(found), 10), found.error < 1e-10
    (0.5819718576, True)
    """

    value: mpmath.mpf
    error: float

    def __float__(self) -> float:
        return float(self.value)

    def __str__(self) -> str:
        if not self.error:
            return f"{self.quantity} = {mpmath.nstr(self.value, 15)}"
        digits = int(min(max(mpmath.log10(abs(self.value) / self.error + 1) + 2, 2), 15))
        shown = mpmath.nstr(self.value, digits)
        return f"{self.quantity} ≈ {shown}, with an estimated error of {self.error:.0e}"

    __repr__ = __str__

    def to_json(self) -> dict[str, Any]:
        return {**super().to_json(), "value": mpmath.nstr(self.value, 30), "estimated_error": self.error}


def extrapolated(
    kernel: Kernel, width: sympy.Expr, x: sympy.Expr, y: sympy.Expr, points: int
) -> Extrapolated:
    """K⋆(x, y) for y > x + δ, from grids with at most about so many points in a window."""
    if y - x > MAX_WINDOWS * width:
        raise InputError(
            f"the two times are more than {MAX_WINDOWS:,} widths of the band apart, which is the limit"
        )
    grids, follows_kinks = _grids(kernel, width, x, y)
    series = list(_series(kernel)) if follows_kinks else []
    ridge = _RIDGE_FOR_FLOATS if isinstance(kernel, NumericalKernel) else _RIDGE
    values: dict[int, flint.arb] = {}
    estimates: list[tuple[float, flint.arb, int]] = []  # The error, the limit, and the finest steps.
    spent = 0
    # No digits are sought of a correlation that is itself below what is aimed at.
    negligible = _AIMS[0][1] * abs(float(kernel(x, x)) * float(kernel(y, y))) ** 0.5
    with working_precision(_BITS):
        for steps in _STEPS:
            spent += grids.work(steps)
            if estimates and (spent > _PRODUCTS or grids.pieces * steps >= points):
                break
            values[steps] = grids.value(steps, ridge)
            if len(values) >= _fewest(grids):
                estimates.append((*_best_limit(values, series), steps))
                aim = next(aim for most, aim in _AIMS if spent <= most)
                if estimates[-1][0] <= aim * max(abs(float(estimates[-1][1])), negligible):
                    break
        error, limit, steps = min(estimates, key=lambda estimate: estimate[0])
        # Should a finer grid disagree by more than its own error, the earlier one had only seemed to settle.
        error = max(error, *(float(abs(other - limit)) - own for own, other, n in estimates if n >= steps))
        size = max(abs(float(limit)), negligible)
        if error > _AIMS[-1][1] * size:
            error *= _SAFETY_OF_A_POOR_FIT
        may_miss_kinks = not follows_kinks or isinstance(kernel, NumericalKernel)
        if may_miss_kinks and error > _UNSETTLED * size:
            finer_half = list(values.values())[len(values) // 2 :]
            error = max(error, _SAFETY * max(float(abs(value - limit)) for value in finer_half))
        # On a nearly singular window the ridge may do nothing to the coarse grids, and yet hold the finest one back.
        error += _SAFETY * max(
            float(abs(grids.value(n, 4 * ridge) - values[n])) for n in {steps, max(values)}
        )
        on_grids = {grids.pieces * n + 1: to_mpmath(value) for n, value in values.items()}
        rounding = abs(float(limit)) * 2.0**-52
        return Extrapolated(f"K⋆({x}, {y})", on_grids, to_mpmath(limit), error + rounding)


def _grids(kernel: Kernel, width: sympy.Expr, x: sympy.Expr, y: sympy.Expr) -> tuple[PeriodicGrids, bool]:
    """The grids, and whether they hold all the kinks of the kernel that are known."""
    kinks = ((), ()) if isinstance(kernel, NumericalKernel) else or_obstacle(breaks, kernel.expression)
    cuts, lags = ((), ()) if isinstance(kinks, Obstacle) else kinks[:2]
    ends = [sympy.S.Zero, y - x]
    inner_cuts = [cut - x for cut in cuts if x < cut < y]
    found = offsets([*ends, *inner_cuts], [lag for lag in lags if 0 < abs(lag) < width], width)
    if found is not None and not isinstance(kinks, Obstacle):
        grids = PeriodicGrids(kernel, x, y, width, found)
        if sum(map(grids.work, _STEPS[: _fewest(grids)])) <= _PRODUCTS_FOR_KINKS:
            return grids, True
    return PeriodicGrids(kernel, x, y, width, offsets(ends, [], width) or []), False


def _fewest(grids: PeriodicGrids) -> int:
    return _FEWEST_IF_FINE if grids.pieces > _MANY_PIECES else _FEWEST_GRIDS


def _series(kernel: Kernel) -> Iterator[Series]:
    """Even powers and whole ones; with logarithms; and with the fractional powers that the kernel has itself."""
    whole = [sympy.Integer(k) for k in range(1, len(_STEPS))]
    yield [(2 * k, 0) for k in whole]
    yield [(k, 0) for k in whole]
    yield [(k, logarithms) for k in whole for logarithms in (0, 1)]
    if isinstance(kernel, NumericalKernel):
        return
    exponents = {power.exp for power in kernel.expression.atoms(sympy.Pow) if power.base.has(s, t)}
    orders = {2 * function.args[0] for function in kernel.expression.atoms(sympy.besselk)}
    fractions = {x - sympy.floor(x) for x in exponents | orders if x.is_number and not x.is_integer}
    for fraction in sorted(fractions):
        for multiples in ((1,), (-1,), (1, -1), (1, 2), (-1, -2), (1, 2, 3, 4), (-1, -2, -3, -4)):
            parts = {sympy.S.Zero, *(k * fraction - sympy.floor(k * fraction) for k in multiples)}
            yield [(power, 0) for power in sorted(k + part for k in whole for part in parts)]
        # Two powers that coincide leave a logarithm.
        if (2 * fraction).is_integer:
            halves = [(k + 1) / 2 for k in whole]
            for lowest in (1, sympy.Rational(3, 2), 2):
                yield [(p, k) for p in halves for k in ((0, 1) if p >= lowest else (0,))]
            yield [(p, k) for p in halves for k in ((0, 1) if p.is_integer else (0,))]


def _best_limit(values: dict[int, flint.arb], series: list[Series]) -> tuple[float, flint.arb]:
    """The least estimated error, and its limit. The finest value itself is a candidate."""
    steps = list(values)
    finest = values[steps[-1]]
    candidates = [(_SAFETY * max(float(abs(finest - values[n])) for n in steps[-4:]), finest)]
    for terms in dict.fromkeys(map(tuple, series)):
        columns = [
            [flint.arb(n) ** -enclose(p) * flint.arb(n).log() ** k for p, k in terms[: len(steps)]]
            for n in steps
        ]
        rows = list(zip(columns, values.values(), strict=True))
        shorter = finest
        for count in range(1, len(steps) - 2):
            limit, *earlier = (_limit(rows[: len(rows) - dropped], count) for dropped in range(3))
            movement = max(float(abs(limit - other)) for other in (shorter, *earlier))
            candidates.append((_SAFETY * movement, limit))
            shorter = limit
    return min(candidates, key=lambda candidate: candidate[0])


def _limit(rows: list[tuple[list[flint.arb], flint.arb]], count: int) -> flint.arb:
    """The constant that, with so many terms of a series, fits the values of the last grids exactly."""
    used = rows[-count - 1 :]
    matrix = flint.arb_mat([[1, *terms[:count]] for terms, _ in used])
    return matrix.solve(flint.arb_mat([[value] for _, value in used]), algorithm="approx")[0, 0].mid()
