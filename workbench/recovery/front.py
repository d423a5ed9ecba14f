"""`recover_graph`: sort out the arguments and hand them to the right source."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from workbench.arguments import real_array
from workbench.errors import InputError
from workbench.recovery import checks
from workbench.recovery.from_curves import CurveSource
from workbench.recovery.from_matrix import MatrixSource
from workbench.recovery.partition import (
    Partition,
    cells_between,
    equal_cells,
    grid_times,
    grid_weights,
)
from workbench.recovery.result import RecoveredGraph, RidgeWarning

DEFAULT_CELLS = 20
Progress = Callable[[int, int], None] | None


@overload
def recover_graph(
    curves: ArrayLike | None = None, cells: int | None = None, **options: Any
) -> RecoveredGraph: ...
@overload
def recover_graph(
    curves: ArrayLike | None = None, *, cells: Sequence[int], **options: Any
) -> list[RecoveredGraph]: ...
@overload
def recover_graph(curves: ArrayLike | None, cells: Sequence[int], **options: Any) -> list[RecoveredGraph]: ...
def recover_graph(  # type: ignore[misc]
    curves: ArrayLike | None = None,
    cells: int | Sequence[int] | None = None,
    *,
    covariance: ArrayLike | None = None,
    kernel: object = None,
    times: ArrayLike | None = None,
    breakpoints: ArrayLike | None = None,
    interval: object = None,
    ridge: float | None = None,
    threshold: float | None = None,
    progress: Progress = None,
) -> RecoveredGraph | list[RecoveredGraph]:
    """The conditional-independence graph of a process, between cells of its interval.

    Give one of `curves` (one row a curve), `covariance` (a matrix; integers and fractions are exact) and
    `kernel` (on `interval`, by default 0:1, or at `times`). `cells` is a number of equal cells (default 20),
    or a list of such numbers, which gives a list of graphs; `breakpoints` gives the cells' ends instead.
    `times` is the grid, and may be uneven.

    Nothing needs tuning. Setting `ridge` or `threshold` gives the estimator of Waghmare and Panaretos,
    *Continuously Indexed Graphical Models* (2024), with the other chosen from the data if it is left out.

    >>> steps = np.random.default_rng(0).standard_normal((50, 100))
    >>> found = recover_graph(steps.cumsum(axis=1), cells=5)
    >>> list(found.graph.edges), bool(found.confidence[0, 1] > 0.99)
    ([(0, 1), (1, 2), (2, 3), (3, 4)], True)
    >>> [found.follow_up for found in recover_graph(kernel="min(s,t)", cells=[5, 10])]
    [0.4, 0.2]
    """
    if sum(source is not None for source in (curves, covariance, kernel)) != 1:
        raise InputError("give exactly one of curves, covariance and kernel")
    if cells is not None and breakpoints is not None:
        raise InputError("give cells or breakpoints, not both")
    if interval is not None and (kernel is None or times is not None):
        raise InputError("an interval goes only with a kernel that has no times")
    ridge, threshold = checks.setting(ridge, "ridge"), checks.setting(threshold, "threshold")
    several = isinstance(cells, list | tuple | range) or np.ndim(cells) == 1  # type: ignore[arg-type]
    counts: list[Any] = list(cells) if several else [cells]  # type: ignore[arg-type]
    if not counts:
        raise InputError("the list of cell counts is empty")
    if kernel is not None and times is None:
        graphs = _in_continuum(kernel, interval, counts, breakpoints, ridge, threshold)
    else:
        graphs = _on_grid(curves, covariance, kernel, times, counts, breakpoints, ridge, threshold, progress)
    found = []
    for graph in graphs:
        found.append(replace(graph, notes=graph.partition.notes + graph.notes))
        if progress:
            progress(len(found), len(counts))
    if ridge is None and curves is None and found[0].depends_on_ridge:
        warnings.warn(f"{found[0].notes[-1]}; see .ridge_path", RidgeWarning, stacklevel=2)
    return found if several else found[0]


def _in_continuum(
    kernel: object,
    interval: object,
    counts: list[Any],
    breakpoints: ArrayLike | None,
    ridge: float | None,
    threshold: float | None,
) -> Iterator[RecoveredGraph]:
    from workbench import kernels
    from workbench.recovery.from_kernel import KernelSource

    source = KernelSource(kernels.kernel(kernel), (0, 1) if interval is None else interval, ridge, threshold)
    if breakpoints is not None:
        return map(source.graph, [source.cells_between(real_array(breakpoints, "the breakpoints"))])
    return map(
        source.graph, [source.equal_cells(DEFAULT_CELLS if count is None else count) for count in counts]
    )


def _on_grid(
    curves: ArrayLike | None,
    covariance: Any,
    kernel: object,
    times: Any,
    counts: list[Any],
    breakpoints: ArrayLike | None,
    ridge: float | None,
    threshold: float | None,
    progress: Progress,
) -> Iterator[RecoveredGraph]:
    entries = _exact_entries(covariance)
    if kernel is not None:
        values = np.empty((0, np.size(times)))
        times = _exact_values(np.array(times, dtype=object))
    elif curves is not None:
        values = checks.whole_curves(curves)
    else:
        values = checks.square_matrix(covariance if entries is None else entries)
    grid, order = grid_times(times, values.shape[1])
    weights = grid_weights(grid)
    partitions = [_partition(grid, count, breakpoints) for count in counts]

    if curves is not None:
        sampled = CurveSource(values[:, order], weights, ridge, threshold)
        if threshold is None:
            sampled.points(progress)
        return map(sampled.graph, partitions)
    if kernel is None and entries is None:
        return map(MatrixSource(values[order][:, order].copy(), weights, ridge, threshold).graph, partitions)

    from workbench import kernels
    from workbench.recovery.from_exact import ExactSource
    from workbench.recovery.from_kernel import on_grid

    if entries is None:
        source = on_grid(kernels.kernel(kernel), times[order].tolist(), weights)
    else:
        source = ExactSource.of_entries(entries[order][:, order], weights)
    return map(partial(source.graph, ridge=ridge, threshold=threshold), partitions)


def _partition(grid: np.ndarray, count: object, breakpoints: ArrayLike | None) -> Partition:
    if breakpoints is not None:
        return cells_between(grid, breakpoints)
    return equal_cells(grid, min(DEFAULT_CELLS, len(grid)) if count is None else count)


def _exact_entries(covariance: Any) -> np.ndarray | None:
    """The entries as SymPy numbers, unless a float is among them or they are a large integer array."""
    if covariance is None or (isinstance(covariance, np.ndarray) and covariance.dtype.kind in "fc"):
        return None
    entries = np.array(covariance, dtype=object)
    if entries.ndim != 2 or entries.shape[0] != entries.shape[1]:
        return None
    entries = np.where(np.equal(entries, np.array(None)), entries.T, entries)
    if any(entry is None or isinstance(entry, float | np.floating) for entry in entries.flat):
        return None

    from workbench.recovery.precise import MAX_PRECISE_POINTS

    if len(entries) > MAX_PRECISE_POINTS and all(isinstance(entry, int) for entry in entries.flat):
        return None
    return _exact_values(entries)


def _exact_values(values: np.ndarray) -> np.ndarray:
    from workbench.arithmetic.protocol import each
    from workbench.formulas import exact

    return each(exact, values)
