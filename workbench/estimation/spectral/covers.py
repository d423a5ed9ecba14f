"""The cover of a spectral fit, as pairs of indices: chosen from the data, or given in units of time."""

from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats, Indices, Mask
from workbench.estimation.spectral.truncation import cover_mask

IndexCover = list[tuple[int, int]]

# A pair with few subjects spoils every join that uses it; these were chosen on simulated fragments.
ENOUGH_SUBJECTS, ENOUGH_SHARE = 5, 10
STEP_SHARE = 4  # each interval starts this fraction of the way into the last: long overlaps, and not too many
END_SLACK = 1e-6  # of the grid's step, by which a time may lie outside an interval through rounding


def cover_from_counts(counts: Indices, fewest: int) -> tuple[IndexCover, int]:
    """A cover of the pairs with enough subjects, and that number.

    Enough is 5, or a tenth of the subjects usual at one time if that is more, but at most half of those usual
    at neighbouring times. Neighbours themselves need only `fewest`, so that intervals overlap if they can.
    """
    usual, neighbouring = (int(np.median(counts.diagonal(lag))) for lag in (0, 1))
    needed = max(fewest, min(max(ENOUGH_SUBJECTS, usual // ENOUGH_SHARE), neighbouring // 2))
    return cover_inside(counts >= np.where(np.eye(len(counts), k=1), fewest, needed)), needed


def cover_inside(known: Mask) -> IndexCover:
    """Longest intervals whose squares are known, each starting about a quarter of the way into the last."""
    size = len(known)
    first_unknown = np.column_stack([np.triu(~known, 1), np.ones(size, dtype=bool)]).argmax(axis=1)
    reach = np.minimum.accumulate(first_unknown[::-1])[::-1] - 1
    cover = [(0, int(reach[0]))]
    while cover[-1][1] < size - 1:
        first, last = cover[-1]
        end = max(reach[first + (last - first) // STEP_SHARE], reach[np.searchsorted(reach, last + 1)])
        cover.append((int(np.searchsorted(reach, end)), int(end)))
    return cover


def given_cover(cover: Any, grid: Floats, known: Mask) -> IndexCover:
    """The nodes of each interval that the user gave, without those that lie inside another's."""
    from workbench.domains import covers

    slack = END_SLACK * np.diff(grid).min()
    intervals: IndexCover = []
    for span in covers.cover_by_intervals(cover).intervals:
        first, stop = np.searchsorted(grid, [float(span.low) - slack, float(span.high) + slack]).tolist()
        if intervals and first == intervals[-1][0]:
            intervals.pop()
        if first < stop and (not intervals or stop - 1 > intervals[-1][1]):
            intervals.append((first, stop - 1))
    inside = cover_mask(intervals, len(grid))
    for time in grid[~inside.diagonal()][:1]:
        raise InputError(
            f"the cover leaves out the time {time:g}; the data run from {grid[0]:g} to {grid[-1]:g}"
        )
    for s, t in grid[np.argwhere(inside & ~known)[:1]]:
        raise InputError(f"the cover holds the pair of times ({s:g}, {t:g}), where there is no estimate")
    return intervals
