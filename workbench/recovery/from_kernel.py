"""The graph of a kernel in the continuum, from two grids of which one is twice as fine.

On a grid, a smooth process leaks: given the rest, distant points stay slightly correlated because the grid
misses the derivatives between them. That leak fades geometrically as the grid is refined; an edge stays.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import sympy

from workbench.arithmetic import working_precision
from workbench.arithmetic.rational import from_flint
from workbench.errors import InputError
from workbench.formulas import exact, s, t
from workbench.kernels import Kernel
from workbench.recovery import published
from workbench.recovery.from_exact import ZERO_DIGITS, ExactSource
from workbench.recovery.neighbours import Floats
from workbench.recovery.partition import Partition, cell_count, cells_between, runs, spread, with_ends
from workbench.recovery.precise import MAX_PRECISE_POINTS
from workbench.recovery.result import RecoveredGraph

_MOST_COARSE_POINTS = MAX_PRECISE_POINTS // 2
_USUAL_COARSE_POINTS = 100
_USUAL_PER_CELL, _FEWEST_PER_CELL = 5, 3
MAX_KERNEL_CELLS = _MOST_COARSE_POINTS // _FEWEST_PER_CELL
# An edge keeps at least this share of its partial correlation on the finer grid.
_PERSISTENCE = 0.25
# A process with k derivatives loses 2k + 1 bits of unexplained variance a halving; an analytic one, more.
_MOST_BITS_LOST = 16


def on_grid(kernel: Kernel, times: list[sympy.Expr], weights: np.ndarray) -> ExactSource:
    return ExactSource(partial(_balls, kernel, times), weights)


class KernelSource:
    """A kernel on an interval, sampled at the midpoints of even grids."""

    def __init__(
        self, kernel: Kernel, interval: object, ridge: float | None, threshold: float | None
    ) -> None:
        self.kernel, self.ridge, self.threshold = kernel, ridge, threshold
        self.low, self.high = _ends(interval)
        self._grids: dict[int, tuple[ExactSource, Floats]] = {}

    def equal_cells(self, cells: object) -> list[sympy.Expr]:
        count = cell_count(cells)
        return [self.low + (self.high - self.low) * k / count for k in range(count + 1)]

    def cells_between(self, breakpoints: Floats) -> list[sympy.Expr]:
        ends = float(self.low), float(self.high)
        inner = [exact(point) for point in with_ends(breakpoints, ends)[1:-1].tolist()]
        if len(breakpoints) and not ends[0] <= breakpoints[0] <= breakpoints[-1] <= ends[1]:
            raise InputError(f"the breakpoints must lie in the kernel's interval, {self.low}:{self.high}")
        return [self.low, *inner, self.high]

    def graph(self, boundaries: list[sympy.Expr]) -> RecoveredGraph:
        size, aligned = self._coarse_size(boundaries)
        coarse, coarse_cells = self._sampled(size, boundaries)
        if not coarse.inverse(0.0):
            return coarse.graph(coarse_cells, self.ridge, self.threshold)
        fine, fine_cells = self._sampled(2 * size, boundaries)
        if not fine.inverse(0.0) or _unexplained_bits(fine) - _unexplained_bits(coarse) > _MOST_BITS_LOST:
            return coarse.graph(coarse_cells, self.ridge, self.threshold, singular=True)
        found = fine.graph(fine_cells, self.ridge, self.threshold)
        if found.method == "published":
            return found
        lasting = _partial_correlations(fine, fine_cells) >= _PERSISTENCE * _partial_correlations(
            coarse, coarse_cells
        )
        scores = np.where(lasting, found.scores, 0.0)
        faded = np.count_nonzero(np.triu(found.adjacency & ~lasting, 1))
        notes: tuple[str, ...] = (
            f"numerical evidence from {size} and {2 * size} points; zeros hold to {ZERO_DIGITS} places",
        )
        notes += (f"{faded} pairs of cells are dependent on the grid, but fade as it is refined",) * bool(
            faded
        )
        notes += ("no grid fits the kernel's kinks, so lines may be drawn a cell too thick",) * (not aligned)
        return replace(
            found,
            method="refinement",
            scores=scores,
            adjacency=published.above(scores, 0.0),
            notes=found.notes + notes,
            _norms=found.scores.copy,
        )

    def _sampled(self, size: int, boundaries: list[sympy.Expr]) -> tuple[ExactSource, Partition]:
        if size not in self._grids:
            times = [self.low + (self.high - self.low) * (2 * k + 1) / (2 * size) for k in range(size)]
            self._grids[size] = on_grid(self.kernel, times, np.ones(size)), np.array(times, dtype=float)
        source, grid = self._grids[size]
        return source, cells_between(grid, np.array(boundaries, dtype=float))

    def _coarse_size(self, boundaries: list[sympy.Expr]) -> tuple[int, bool]:
        """A grid whose steps divide the kinks and, if affordable, the cells; and whether the kinks fit."""
        length = self.high - self.low
        narrowest = float(min(np.diff(boundaries)) / length)
        if 1 / narrowest > MAX_KERNEL_CELLS + 1e-9:
            raise InputError(
                f"a kernel's cells must be at least 1/{MAX_KERNEL_CELLS} of the "
                "interval; for finer ones give its covariance as a matrix of floats"
            )
        kinks = _denominator([kink / length for kink in _kinks(self.kernel.expression, self.low)])
        cells = _denominator([(boundary - self.low) / length for boundary in boundaries])
        wanted = max(_USUAL_COARSE_POINTS, _USUAL_PER_CELL / narrowest - 1e-9)
        for unit, aligned in ((math.lcm(kinks, cells), True), (kinks, True), (cells, False), (1, False)):
            size = min(math.ceil(wanted / unit), _MOST_COARSE_POINTS // unit) * unit
            if size * narrowest >= _FEWEST_PER_CELL - 1e-9:
                return size, aligned
        return _MOST_COARSE_POINTS, False


def _balls(kernel: Kernel, times: list[sympy.Expr]) -> np.ndarray:
    return from_flint(kernel.ball_matrix(times))


def _ends(interval: object) -> tuple[sympy.Expr, sympy.Expr]:
    parts = (
        interval.split(":")
        if isinstance(interval, str)
        else np.ravel(np.array(interval, dtype=object)).tolist()
    )
    ends = [exact(part, ()) for part in parts]
    if len(ends) != 2 or not ends[0] < ends[1]:
        raise InputError(f"the interval must be two increasing numbers, such as 0:1, not {interval!r}")
    return ends[0], ends[1]


def _kinks(expression: sympy.Expr, origin: sympy.Expr) -> list[sympy.Expr]:
    """The times (from `origin`) and the lags at which a formula switches between linear branches."""
    switches = [part.args[0] for part in expression.atoms(sympy.Abs, sympy.sign, sympy.Heaviside)]
    switches += [part.lhs - part.rhs for part in expression.atoms(sympy.core.relational.Relational)]
    for part in expression.atoms(sympy.Max, sympy.Min):
        switches += [one - part.args[0] for one in part.args[1:]]
    kinks = []
    for switch in switches:
        # Any one branch of an inner switch will do: the others differ by kinks that are found on their own.
        linear = switch.replace(
            lambda part: isinstance(part, sympy.Abs | sympy.Max | sympy.Min), lambda part: part.args[-1]
        )
        slopes = [slope for slope in (linear.diff(s), linear.diff(t)) if slope != 0]
        if slopes and all(slope.is_number for slope in slopes):
            kinks.append(linear.subs({s: origin, t: origin}) / slopes[0])
    return kinks


def _denominator(shares: list[sympy.Expr]) -> int:
    """The least common denominator, or one too large for any grid."""
    return math.lcm(*(int(share.q) if share.is_Rational else MAX_PRECISE_POINTS for share in shares))


def _partial_correlations(source: ExactSource, partition: Partition) -> Floats:
    inverse, kept = source.inverse(0.0), partition.cell_of[source.scaled.varying]
    assert inverse
    with working_precision(256):
        return spread(inverse.partial_correlations(runs(kept)), kept, partition.cells)


def _unexplained_bits(source: ExactSource) -> float:
    """Minus the binary logarithm of the variance that a typical point keeps given all the others."""
    inverse = source.inverse(0.0)
    assert inverse
    with working_precision(64):
        return float(np.median([float(entry.log()) for entry in inverse.precision.diagonal()]) / np.log(2))
