"""`recover_graph`: check the arguments, and hand them to the source that fits them."""

import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from workbench.arguments import real_array
from workbench.errors import InputError
from workbench.recovery.arrays import Floats
from workbench.recovery.partition import (
    Partition,
    cell_count,
    cells_between,
    equal_cells,
    grid_times,
    grid_weights,
)
from workbench.recovery.precision.published import checked_setting
from workbench.recovery.result import RecoveredGraph, RidgeWarning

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
    id: Hashable = None,
    time: Hashable = None,
    value: Hashable = None,
    covariance: ArrayLike | None = None,
    kernel: object = None,
    times: ArrayLike | None = None,
    breakpoints: ArrayLike | None = None,
    interval: object = None,
    assume: Any = None,
    prove_all: bool = False,
    ridge: float | None = None,
    threshold: float | None = None,
    progress: Progress = None,
) -> RecoveredGraph | list[RecoveredGraph]:
    """The conditional-independence graph of a process, between cells of its interval.

    Give one of:

    - `curves`, one a row with NaN in any gaps, or a DataFrame of measurements with its columns `id`, `time` and
      `value`;
    - `covariance`, a matrix in which integers and fractions are exact;
    - `kernel`, on `interval` (by default 0:1) or at `times`. `assume` declares its parameters, and `prove_all`
      asks for a proof of every edge.

    `cells` is a number of equal cells (default 20), or a list of such numbers, which gives a list of graphs;
    `breakpoints` gives the cells' ends instead. `times` is the grid, and may be uneven.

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
    if (interval is not None or assume or prove_all) and (kernel is None or times is not None):
        raise InputError("interval, assume and prove_all go only with a kernel that has no times")
    columns = {"id": id, "time": time, "value": value}
    columns = {role: name for role, name in columns.items() if name is not None}
    if columns and curves is None:
        raise InputError("id, time and value go only with a table of measurements")
    several = isinstance(cells, list | tuple | range) or np.ndim(cells) == 1  # type: ignore[arg-type]
    counts: list[Any] = list(cells) if several else [cells]  # type: ignore[arg-type]
    if not counts:
        raise InputError("the list of cell counts is empty")
    request = _Request(
        [None if count is None else cell_count(count) for count in counts],
        None if breakpoints is None else real_array(breakpoints, "the breakpoints"),
        checked_setting(ridge, "ridge"),
        checked_setting(threshold, "threshold"),
        progress,
    )

    if curves is not None:
        graphs = _from_curves(request, curves, times, columns)
    elif covariance is not None:
        graphs = _from_matrix(request, covariance, times)
    elif times is not None:
        graphs = _from_kernel_at(request, kernel, times)
    else:
        graphs = _from_kernel(request, kernel, (0, 1) if interval is None else interval, assume, prove_all)
    found = []
    for graph in graphs:
        found.append(replace(graph, notes=graph.partition.notes + graph.notes))
        if progress:
            progress(len(found), len(counts))
    if ridge is None and curves is None and found[0].depends_on_ridge:
        warnings.warn(f"{found[0].notes[-1]}; see .ridge_path", RidgeWarning, stacklevel=2)
    return found if several else found[0]


@dataclass(frozen=True)
class _Request:
    """What is asked of any source. A count of None is the default number of cells."""

    counts: list[int | None]
    breakpoints: Floats | None
    ridge: float | None
    threshold: float | None
    progress: Progress

    def partitions(self, times: Floats, notes: tuple[str, ...] = ()) -> list[Partition]:
        """One partition of the grid for each graph, carrying the `notes` on the grid."""
        if self.breakpoints is None:
            partitions = [equal_cells(times, count) for count in self.counts]
        else:
            partitions = [cells_between(times, self.breakpoints)]
        return [replace(partition, notes=notes + partition.notes) for partition in partitions]


# Each source is imported only when it is used: those for kernels and exact entries load SymPy.


def _from_curves(
    request: _Request, curves: Any, times: Any, columns: dict[str, Hashable]
) -> Iterator[RecoveredGraph]:
    from workbench.recovery.curves.graph import CurveSource
    from workbench.recovery.curves.table import read_curves

    finest = max(filter(None, request.counts), default=None)
    table = read_curves(curves, times, columns, finest)
    partitions = [partition.reaching(table.ends) for partition in request.partitions(table.times)]
    source = CurveSource(table, request.ridge, request.threshold)
    if request.threshold is None:
        source.points(request.progress)
    return map(source.graph, partitions)


def _from_matrix(request: _Request, covariance: Any, times: Any) -> Iterator[RecoveredGraph]:
    from workbench import matrices
    from workbench.recovery.precision.graph import MatrixSource

    given = matrices.read_partial(covariance, exact=False if _is_large_and_whole(covariance) else None)
    grid = grid_times(times, len(given))
    partitions, weights = request.partitions(grid.times, grid.notes), grid_weights(grid.times)
    # A copy, so that the result does not change if the caller's matrix does.
    values, known = (part[grid.order][:, grid.order].copy() for part in (given.values, given.known))
    given = replace(given, values=values, known=known)
    if given.mode.kind == "float":
        return map(MatrixSource(given, weights, request.ridge, request.threshold).graph, partitions)

    from workbench.recovery.precision.exact import ExactSource, require_few_points

    require_few_points(len(given))
    source = ExactSource.of_matrix(matrices.read_covariance(given.values, exact=True), weights)
    return (source.graph(partition, request.ridge, request.threshold) for partition in partitions)


def _is_large_and_whole(covariance: Any) -> bool:
    """Whether this is a matrix of integers with too many rows for exact work, which floats then hold."""
    try:
        entries = np.asarray(covariance)
    except ValueError:
        return False
    if entries.dtype.kind not in "iu" or entries.ndim != 2:
        return False
    from workbench.recovery.precision.balls import MAX_PRECISE_POINTS

    return len(entries) > MAX_PRECISE_POINTS


def _from_kernel_at(request: _Request, kernel: object, times: Any) -> Iterator[RecoveredGraph]:
    from workbench import kernels
    from workbench.arithmetic.protocol import each
    from workbench.formulas import exact
    from workbench.recovery.kernel.graph import on_grid

    exact_times = each(exact, np.array(times, dtype=object))
    grid = grid_times(real_array(exact_times, "the times"), exact_times.size)
    partitions = request.partitions(grid.times)
    source = on_grid(kernels.kernel(kernel), exact_times[grid.order].tolist(), grid_weights(grid.times))
    return (source.graph(partition, request.ridge, request.threshold) for partition in partitions)


def _from_kernel(
    request: _Request, kernel: object, interval: object, assume: Any, prove_all: bool
) -> Iterator[RecoveredGraph]:
    from workbench.recovery.kernel.graph import KernelSource

    source = KernelSource(kernel, interval, assume, prove_all, request.progress)
    if request.breakpoints is None:
        partitions = [source.equal_cells(count) for count in request.counts]
    else:
        partitions = [source.cells_between(request.breakpoints)]
    if request.ridge is None and request.threshold is None:
        return map(source.graph, partitions)
    return (source.published(boundaries, request.ridge, request.threshold) for boundaries in partitions)
