"""The graph of a kernel on an interval, and the grid on which its covariance and its norms are shown.

`pairs` decides the graph itself. With a ridge or a threshold, the published estimator is run on the grid instead.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import sympy

from workbench import kernels, matrices
from workbench.arithmetic.rational import from_flint
from workbench.errors import InputError
from workbench.formulas import exact
from workbench.kernels import Kernel
from workbench.recovery.arrays import Floats, Mask
from workbench.recovery.kernel.kinks import Kinks
from workbench.recovery.kernel.pairs import PairJudge
from workbench.recovery.partition import DEFAULT_CELLS, Partition, cell_count, cells_between, with_ends
from workbench.recovery.precision.balls import MAX_PRECISE_POINTS
from workbench.recovery.precision.exact import ExactSource
from workbench.recovery.result import RecoveredGraph
from workbench.recovery.serrated import Rebuilt

# The grid has about 100 points, or 5 a cell if that is more; the published estimator uses twice as many.
_USUAL_POINTS, _MOST_POINTS = 100, MAX_PRECISE_POINTS // 2
_USUAL_PER_CELL, _FEWEST_PER_CELL = 5, 3
MAX_KERNEL_CELLS = _MOST_POINTS // _FEWEST_PER_CELL
# A rebuilt distance above this is worth explaining, since in the continuum it is 0.
_NOTABLE_DISTANCE = 1e-6


def read_kernel(kernel: object, assume: Any) -> tuple[Kernel, Kernel, tuple[str, ...]]:
    """A kernel, the same at typical values of its parameters, and a note of those values if it has any."""
    family = kernels.kernel(kernel, assume)
    if not family.parameters:
        return family, family, ()
    values = family.assumptions.sample()
    shown = ", ".join(f"{symbol} = {value}" for symbol, value in values.items())
    note = f"a pair is joined if it is for some allowed values; whatever is numerical was taken at {shown}"
    return family, family.subs(**{symbol.name: value for symbol, value in values.items()}), (note,)


def on_grid(kernel: Kernel, times: list[sympy.Expr], weights: np.ndarray) -> ExactSource:
    """The kernel's matrix at these times, refused if it is no covariance."""
    source = ExactSource(partial(_enclosures, kernel, times), weights)
    _require_covariance(source.matrix, times)
    return source


class KernelSource:
    """A kernel on an interval, for any number of partitions of it."""

    def __init__(
        self,
        kernel: object,
        interval: object,
        assume: Any,
        prove_all: bool,
        progress: Callable[[int, int], None] | None,
    ) -> None:
        family, self.kernel, self.notes = read_kernel(kernel, assume)
        self.low, self.high = _ends(interval)
        self.judge = PairJudge(family, self.kernel, self.low, self.high, prove_all, progress)

    def equal_cells(self, cells: object) -> list[sympy.Expr]:
        """The ends of equal cells."""
        count = cell_count(DEFAULT_CELLS if cells is None else cells)
        return [self.low + (self.high - self.low) * k / count for k in range(count + 1)]

    def cells_between(self, breakpoints: Floats) -> list[sympy.Expr]:
        """The ends of the cells between these breakpoints."""
        ends = float(self.low), float(self.high)
        inner = [exact(point) for point in with_ends(breakpoints, ends)[1:-1].tolist()]
        if len(breakpoints) and not ends[0] <= breakpoints[0] <= breakpoints[-1] <= ends[1]:
            raise InputError(f"the breakpoints must lie in the kernel's interval, {self.low}:{self.high}")
        return [self.low, *inner, self.high]

    def graph(self, boundaries: list[sympy.Expr]) -> "KernelGraph":
        """The graph of the process."""
        times, partition = self._midpoints(self._grid_size(boundaries), boundaries)
        matrix = self.kernel.float_matrix(partition.times)
        _require_covariance(matrix, times)
        if not matrix.any():
            raise InputError("every point has zero variance, so there is no graph to recover")
        pairs = self.judge.decide(boundaries)
        return KernelGraph(
            method="continuum",
            scores=pairs.joined.astype(float),
            adjacency=pairs.joined,
            threshold=0.0,
            partition=partition,
            notes=self.notes + pairs.notes,
            proved_pairs=pairs.settled,
            kernel=self.kernel,
            exact_times=times,
            matrix=matrix,
        )

    def published(
        self, boundaries: list[sympy.Expr], ridge: float | None, threshold: float | None
    ) -> RecoveredGraph:
        """The published estimator on an even grid."""
        if self.notes:
            raise InputError("a ridge or a threshold needs values for the kernel's parameters")
        # A grid of an analytic process may have an inverse, but not one that a finer grid would confirm.
        is_singular = self.judge.derivatives is None
        size = self._grid_size(boundaries)
        times, partition = self._midpoints(size if is_singular else 2 * size, boundaries)
        return on_grid(self.kernel, times, np.ones(len(times))).graph(
            partition, ridge, threshold, is_singular
        )

    def _midpoints(self, size: int, boundaries: list[sympy.Expr]) -> tuple[list[sympy.Expr], Partition]:
        times = [self.low + (self.high - self.low) * (2 * k + 1) / (2 * size) for k in range(size)]
        return times, cells_between(np.array(times, dtype=float), np.array(boundaries, dtype=float))

    def _grid_size(self, boundaries: list[sympy.Expr]) -> int:
        """A number of steps that fits the kinks and the cells, as far as that is affordable."""
        length = self.high - self.low
        narrowest = min(np.diff(boundaries)) / length
        if narrowest * MAX_KERNEL_CELLS < 1 - 1e-9:
            raise InputError(
                f"a kernel's cells must be at least 1/{MAX_KERNEL_CELLS} of the "
                "interval; for finer ones give its covariance as a matrix of floats"
            )
        kinks = Kinks.of(self.kernel.expression)
        lags = [intercept for slope, intercept in kinks.lines if slope == 1]
        for_kinks = _denominator(
            [place / length for place in (*lags, *(time - self.low for time in kinks.times))]
        )
        for_cells = _denominator([(boundary - self.low) / length for boundary in boundaries])
        wanted = max(_USUAL_POINTS, _USUAL_PER_CELL / narrowest)
        for unit in (math.lcm(for_kinks, for_cells), for_kinks, for_cells, 1):
            size = min(math.ceil(wanted / unit), _MOST_POINTS // unit) * unit
            if size * narrowest >= _FEWEST_PER_CELL:
                return size
        return _MOST_POINTS


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class KernelGraph(RecoveredGraph):
    """The graph of a process in the continuum. Its covariance and its norms are those of an even grid."""

    proved_pairs: Mask
    kernel: Kernel
    exact_times: list[sympy.Expr]
    matrix: Floats

    @property
    def settled(self) -> Mask:
        return self.proved_pairs

    @property
    def ridge(self) -> float:
        return self._ridge_and_norms[0]

    @property
    def norms(self) -> Floats:
        return self._ridge_and_norms[1]

    def covariance_at(self, points: slice) -> Floats:
        return self.matrix[points, points]

    def rebuild(self) -> Rebuilt:
        rebuilt = super().rebuild()
        if rebuilt.distance <= _NOTABLE_DISTANCE:
            return rebuilt
        note = (
            f"the covariance was rebuilt on {len(self.times)} points in floating point, which miss some of a smooth "
            "process; `complete` with this cover rebuilds it in the continuum"
        )
        return replace(rebuilt, notes=(note,))

    @cached_property
    def _ridge_and_norms(self) -> tuple[float, Floats]:
        source = on_grid(self.kernel, self.exact_times, np.ones(len(self.exact_times)))
        ridge = 0.0 if source.inverse(0.0) else source.singular_ridge()
        return ridge, source.norms(ridge, self.partition.cell_of)


def _enclosures(kernel: Kernel, times: list[sympy.Expr]) -> np.ndarray:
    return from_flint(kernel.ball_matrix(times))


def _require_covariance(matrix: Floats, times: list[sympy.Expr]) -> None:
    try:
        matrices.read_covariance(matrix)
    except InputError as error:
        raise InputError(
            f"the kernel is not a covariance: its matrix at {len(times)} times from {times[0]} to {times[-1]} "
            "is not positive semidefinite",
            error.witness,
        ) from error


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


def _denominator(shares: list[sympy.Expr]) -> int:
    """The least common denominator, or one too large for any grid."""
    return math.lcm(*(int(share.q) if share.is_Rational else MAX_PRECISE_POINTS for share in shares))
