"""A grid of times, its quadrature weights, and its partition into cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from workbench.arguments import real_array, whole_number
from workbench.errors import InputError
from workbench.recovery.arrays import Floats, Indices

MAX_POINTS = 10_000
MAX_CELLS = 500
DEFAULT_CELLS = 20
# Times within this share of a step of an even grid are even: they may have been printed to a few digits.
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

    def reaching(self, ends: tuple[float, float] | None) -> "Partition":
        """The partition with its outer cells stretched to `ends`, if those lie beyond them."""
        if ends is None:
            return self
        first, *inner, last = self.boundaries
        return replace(self, boundaries=np.array([min(first, ends[0]), *inner, max(last, ends[1])]))

    def points_of(self, first: int, last: int) -> slice:
        """The grid points in the cells from `first` to `last`, both included."""
        return slice(*np.searchsorted(self.cell_of, [first, last + 1]).tolist())


class Grid(NamedTuple):
    """Increasing `times`, the index that puts the data in their `order`, and `notes` on how they were read."""

    times: Floats
    order: Indices | slice
    notes: tuple[str, ...] = ()


def grid_times(times: ArrayLike | None, size: int) -> Grid:
    """The checked times of `size` grid points: numbers, dates or durations, and 0, 1, 2, ... if None."""
    if size > MAX_POINTS:
        raise InputError(f"there are {size:,} grid points, and the limit is {MAX_POINTS:,}")
    if times is None:
        return Grid(np.arange(float(size)), slice(None))
    notes: tuple[str, ...] = ()
    if isinstance(times, np.ndarray) and times.dtype.kind in "fiu":
        given = real_array(times, "the times")
    else:
        from workbench.times import read_times  # It needs pandas, which is slow to import.

        given, notes, _ = read_times(times)
    if given.shape != (size,) or not np.isfinite(given).all():
        raise InputError(f"the times must be {size} finite numbers or dates, one for each grid point")
    order = np.argsort(given)
    if (repeated := np.flatnonzero(np.diff(given[order]) == 0)).size:
        raise InputError(f"the time {given[order[repeated[0]]]:g} occurs twice")
    return Grid(given[order], slice(None) if (np.diff(order) > 0).all() else order, notes)


def grid_weights(times: Floats) -> Floats:
    """Quadrature weights with mean 1, so that the unit of time does not matter."""
    if _is_even(times):
        return np.ones(len(times))
    widths = np.gradient(times)
    return widths / widths.mean()


def cell_count(cells: object) -> int:
    """The checked number of cells."""
    return whole_number(cells, "cells", 1, MAX_CELLS)


def split_indices(size: int, cells: object) -> Indices:
    """The cell of each index, as `numpy.array_split` deals them."""
    count = cell_count(cells)
    if count > size:
        raise InputError(f"there are more cells ({count}) than grid points ({size}): ask for fewer cells")
    return np.repeat(np.arange(count), size // count + (np.arange(count) < size % count))


def equal_cells(times: Floats, cells: object) -> Partition:
    """Cells of equal length, as far as the grid allows; by default 20, or one a point if those are fewer."""
    cell_of = split_indices(len(times), min(DEFAULT_CELLS, len(times)) if cells is None else cells)
    notes: tuple[str, ...] = ()
    if not _is_even(times):
        try:
            return cells_between(times, np.linspace(times[0], times[-1], cell_of[-1] + 2))
        except InputError:
            notes = ("cells of equal length would leave one empty, so each has an equal number of points",)
    last = np.flatnonzero(np.diff(cell_of))
    boundaries = np.r_[times[0], (times[last] + times[last + 1]) / 2, times[-1]]
    return Partition(times, cell_of, _tidy(boundaries), notes)


def cells_between(times: Floats, breakpoints: ArrayLike) -> Partition:
    """Cells [a, b) between breakpoints, which may include the two ends or leave them out."""
    boundaries = with_ends(breakpoints, (times[0], times[-1]))
    cell_of = np.searchsorted(boundaries[1:-1], times, side="right")
    if (empty := np.setdiff1d(np.arange(len(boundaries) - 1), cell_of)).size:
        low, high = boundaries[empty[0] : empty[0] + 2]
        raise InputError(f"the cell from {low:g} to {high:g} holds no grid point: move a breakpoint")
    return Partition(times, cell_of, boundaries)


def with_ends(breakpoints: ArrayLike, ends: Sequence[float]) -> Floats:
    """The checked breakpoints, with each of the two `ends` that they do not already reach."""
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
    """Round away the last bits, so that 0.30000000000000004 is reported as 0.3."""
    return np.array([float(f"{boundary:.15g}") for boundary in boundaries])
