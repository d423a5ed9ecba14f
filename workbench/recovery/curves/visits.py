"""Put measurements made at any times on one grid, with a gap wherever a subject was not seen.

Subjects who share their times keep them. Otherwise each visit moves to the nearest point of an even grid.
One visit stands for a subject at each point: averaging several would smooth the process, and an averaged
Markov process is not Markov.
"""

from typing import NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.recovery.arrays import Floats, Indices, Mask
from workbench.recovery.partition import DEFAULT_CELLS, MAX_POINTS

MAX_TABLE_ENTRIES = 50_000_000
# Times count as shared if this share of the steps from a visit to the next skip no time.
_UNBROKEN_SHARE = 0.5
# The grid's spacing is this quantile of the steps, so that most subjects fill neighbouring points.
_STEP_QUANTILE = 0.75
# With fewer visits near a grid point, a fitted slope would add more noise than it removes.
_FEWEST_FOR_A_SLOPE = 10


class Visits(NamedTuple):
    """Measurements in any order: a number for the subject, the time and the value of each."""

    subjects: Indices
    times: Floats
    values: Floats


class CurveTable(NamedTuple):
    """One row a curve and one column for each of the increasing `times`, with NaN in the gaps.

    If the times are the middles of bins, `ends` are the first and the last time at which anybody was seen.
    """

    values: Floats
    times: Floats
    notes: tuple[str, ...]
    ends: tuple[float, float] | None = None


def on_grid(visits: Visits, cells: int | None, notes: tuple[str, ...]) -> CurveTable:
    """The table of these visits. A grid that has to be made fits `cells` equal cells."""
    if not len(visits.values):
        raise InputError("there are no measurements")
    order = np.lexsort((visits.values, visits.times, visits.subjects))
    subjects = np.unique(visits.subjects[order], return_inverse=True)[1]
    times, values = visits.times[order], visits.values[order]
    grid, points = np.unique(times, return_inverse=True)

    is_step = (np.diff(subjects) == 0) & (np.diff(points) > 0)
    if not is_step.any():
        raise InputError("nobody has two visits at different times, so there is no graph to recover")
    ends = None
    if np.mean(np.diff(points)[is_step] == 1) < _UNBROKEN_SHARE:
        size = _bin_count(grid[-1] - grid[0], np.diff(times)[is_step], cells)
        if size < len(grid):
            ends, spacing = (float(grid[0]), float(grid[-1])), (grid[-1] - grid[0]) / size
            grid = ends[0] + spacing * (np.arange(size) + 0.5)
            points = np.minimum((times - ends[0]) / spacing, size - 1).astype(np.intp)
            values = _without_trend(values, times - grid[points], points)
            notes += (
                f"the subjects share few times, so each visit was moved to the nearest of {size:,} "
                f"times, {spacing:.3g} apart",
            )

    if (subjects[-1] + 1) * len(grid) > MAX_TABLE_ENTRIES:
        raise InputError(
            f"{subjects[-1] + 1:,} subjects at {len(grid):,} times make a table of more than "
            f"{MAX_TABLE_ENTRIES:,} entries, which is the limit"
        )
    table = np.full((subjects[-1] + 1, len(grid)), np.nan)
    slots = subjects * len(grid) + points
    nearest = _nearest(slots, times, np.abs(times - grid[points]))
    filled, slot_of = np.unique(slots[nearest], return_inverse=True)
    table.flat[filled] = np.bincount(slot_of, values[nearest]) / np.bincount(slot_of)
    if further := np.count_nonzero(~nearest):
        notes += (f"left out {further:,} of {len(values):,} visits: another is nearer to the same time",)
    if replicates := np.count_nonzero(nearest) - len(filled):
        notes += (f"averaged {replicates:,} repeated measurements with another of that subject and time",)
    return CurveTable(table, grid, notes, ends)


def _bin_count(length: float, steps: Floats, cells: int | None) -> int:
    """How many bins to cut a `length` of time into: a multiple of the cells, each about a step wide."""
    bins = int(np.clip(round(length / np.quantile(steps, _STEP_QUANTILE)), 2, MAX_POINTS))
    cells = cells or min(DEFAULT_CELLS, bins)
    return cells * max(bins // cells, 1)


def _without_trend(values: Floats, offsets: Floats, points: Indices) -> Floats:
    """Remove the slope of the mean around each grid point, which moving the visits would turn into noise."""
    counts = np.bincount(points)
    offsets = offsets - np.bincount(points, offsets)[points] / counts[points]
    spread, covariation = np.bincount(points, offsets**2), np.bincount(points, offsets * values)
    has_slope = (counts >= _FEWEST_FOR_A_SLOPE) & (spread > 1e-12 * spread.max())
    slopes = np.divide(covariation, spread, out=np.zeros(len(counts)), where=has_slope)
    return values - slopes[points] * offsets


def _nearest(slots: Indices, times: Floats, distances: Floats) -> Mask:
    """Which visits were made at the time that is nearest to their slot of the table."""
    order = np.lexsort((distances, slots))
    distinct, firsts = np.unique(slots[order], return_index=True)
    nearest_times = times[order[firsts]]
    return times == nearest_times[np.searchsorted(distinct, slots)]
