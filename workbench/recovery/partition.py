"""Cut a grid into cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from workbench.arguments import real_array, whole_number
from workbench.errors import InputError
from workbench.recovery.neighbours import Floats, Indices

MAX_POINTS = 10_000
MAX_CELLS = 500
# Times printed to a few digits are still an even grid.
_EVEN_WITHIN = 0.1


@dataclass(frozen=True)
class Partition:
    """Increasing `times`, the cell that each lies in, and the cells' ends.

    >>> cut = equal_cells(np.arange(5.0), 2)
    >>> cut.cell_of.tolist(), cut.boundaries.tolist()
    ([0, 0, 0, 1, 1], [0.0, 2.5, 4.0])
    """

    times: Floats
    cell_of: Indices
    boundaries: Floats
    notes: tuple[str, ...] = ()

    @property
    def cells(self) -> int:
        return len(self.boundaries) - 1


def grid_times(times: ArrayLike | None, size: int) -> tuple[Floats, Indices | slice]:
    """Increasing times (0, 1, 2, ... if none are given) and the index that puts the data in their order."""
    if size > MAX_POINTS:
        raise InputError(f"there are {size:,} grid points, and the limit is {MAX_POINTS:,}")
    if times is None:
        return np.arange(float(size)), slice(None)
    given = real_array(times, "the times")
    if given.shape != (size,) or not np.isfinite(given).all():
        raise InputError(f"the times must be {size} finite numbers, one for each grid point")
    order = np.argsort(given)
    if (repeated := np.flatnonzero(np.diff(given[order]) == 0)).size:
        raise InputError(f"the time {given[order[repeated[0]]]:g} occurs twice")
    return given[order], slice(None) if (np.diff(order) > 0).all() else order


def grid_weights(times: Floats) -> Floats:
    """Quadrature weights with mean 1, so that the unit of time does not matter."""
    if _is_even(times):
        return np.ones(len(times))
    widths = np.gradient(times)
    return widths / widths.mean()


def cell_count(cells: object) -> int:
    return whole_number(cells, "cells", 1, MAX_CELLS)


def split_indices(size: int, cells: object) -> Indices:
    """The cell of each index, as `numpy.array_split` deals them."""
    count = cell_count(cells)
    if count > size:
        raise InputError(f"there are more cells ({count}) than grid points ({size}): ask for fewer cells")
    return np.repeat(np.arange(count), size // count + (np.arange(count) < size % count))


def equal_cells(times: Floats, cells: object) -> Partition:
    """Cells of equal length, as far as the grid allows."""
    cell_of = split_indices(len(times), cells)
    notes: tuple[str, ...] = ()
    if not _is_even(times):
        try:
            return cells_between(times, np.linspace(times[0], times[-1], cell_of[-1] + 2))
        except InputError:
            notes = ("cells of equal length would leave one empty, so each has an equal number of points",)
    last = np.flatnonzero(np.diff(cell_of))
    boundaries = np.r_[times[0], (times[last] + times[last + 1]) / 2, times[-1]]
    return Partition(times, cell_of, _tidy(boundaries), notes)


def cells_between(times: Floats, breakpoints: ArrayLike, ends: Sequence[float] | None = None) -> Partition:
    """Cells [a, b) between breakpoints, which may include the two ends or leave them out."""
    boundaries = with_ends(breakpoints, (times[0], times[-1]) if ends is None else ends)
    cell_of = np.searchsorted(boundaries[1:-1], times, side="right")
    if (empty := np.setdiff1d(np.arange(len(boundaries) - 1), cell_of)).size:
        low, high = boundaries[empty[0] : empty[0] + 2]
        raise InputError(f"the cell from {low:g} to {high:g} holds no grid point: move a breakpoint")
    return Partition(times, cell_of, boundaries)


def with_ends(breakpoints: ArrayLike, ends: Sequence[float]) -> Floats:
    points = real_array(breakpoints, "the breakpoints")
    if points.ndim != 1 or not np.isfinite(points).all() or (np.diff(points) <= 0).any():
        raise InputError("the breakpoints must be a list of finite numbers in increasing order")
    before = [] if (points <= ends[0]).any() else [ends[0]]
    after = [] if (points >= ends[1]).any() else [ends[1]]
    cell_count(len(before) + len(points) + len(after) - 1)
    return _tidy(np.r_[before, points, after])


def runs(cell_of: Indices) -> list[slice]:
    """The indices of each cell that has any."""
    starts = np.r_[np.unique(cell_of, return_index=True)[1], len(cell_of)].tolist()
    return list(map(slice, starts[:-1], starts[1:]))


def spread(values: np.ndarray, cell_of: Indices, cells: int) -> np.ndarray:
    """Widen a matrix over the cells that have points to all cells; an empty cell stands alone."""
    full = np.eye(cells, dtype=values.dtype)
    present = np.unique(cell_of)
    full[np.ix_(present, present)] = values
    return full


def _is_even(times: Floats) -> bool:
    if len(times) < 3:
        return True
    even, step = np.linspace(times[0], times[-1], len(times), retstep=True)
    return bool(np.abs(times - even).max() <= _EVEN_WITHIN * step)


def _tidy(boundaries: Floats) -> Floats:
    return np.array([float(f"{boundary:.15g}") for boundary in boundaries])
