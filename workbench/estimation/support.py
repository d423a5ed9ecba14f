"""Which entries of a covariance the data support, and how far the others could be moved."""

import numpy as np

from workbench.estimation.arrays import Floats, Indices, Mask
from workbench.estimation.fragments import Fragments
from workbench.estimation.grids import nearest

NEAR = 1 / 25  # of the domain: how close an irregular visit must come to a node to speak for it
RANGE_NODES = 48
# Of the largest variance, added to each. Without it, detail at the level of rounding would narrow a range.
RANGE_SLACK = 1e-7
_CHUNK_ENTRIES = 4_000_000


def pair_counts(fragments: Fragments, grid: Floats, near: float) -> Indices:
    """For each pair of nodes, the subjects followed over both and seen within `near` × domain of each."""
    size, reach = len(grid), near * np.ptp(grid)
    node = nearest(grid, fragments.times)
    first, last = (nearest(grid, ends)[fragments.subject] for ends in fragments.spans)
    starts = np.searchsorted(grid, fragments.times - reach * 1.000123).clip(first, node)
    stops = np.searchsorted(grid, fragments.times + reach * 1.000123).clip(node + 1, last + 1)
    counts = np.zeros((size, size))
    edges = np.append(fragments.starts[:: max(1, _CHUNK_ENTRIES // size)], len(node))
    for rows in map(slice, edges[:-1], edges[1:]):
        offsets = (fragments.subject[rows] - fragments.subject[rows.start]) * (size + 1)
        length = offsets[-1] + size + 1
        changes = np.bincount(offsets + starts[rows], minlength=length)
        changes -= np.bincount(offsets + stops[rows], minlength=length)
        seen = (np.cumsum(changes).reshape(-1, size + 1)[:, :size] > 0).astype(np.float32)
        counts += seen.T @ seen
    return counts.astype(np.intp)


def range_of_entry(covariance: Floats, supported: Mask, row: int, column: int) -> tuple[float, float]:
    """The range of an unsupported entry over the completions of `covariance` from the region it was seen on.

    That region is the smallest serrated one around the supported pairs. If the entry is a hole in it, the
    pairs further out are given up too, which keeps the region serrated and can only widen the range.
    """
    from workbench.matrices import entry_range

    row, column = sorted((row, column))
    bound = float(np.sqrt(covariance[row, row]) * np.sqrt(covariance[column, column]))
    if not (bound and supported[row, row] and supported[column, column]):
        return 0.0 - bound, bound
    known = np.logical_or.accumulate(np.triu(supported)[:, ::-1], axis=1)[:, ::-1]
    known = np.triu(np.logical_or.accumulate(known, axis=0))
    known[: row + 1, column:] = False
    seen = np.flatnonzero(supported.diagonal())
    partial = np.where(known | known.T, covariance, np.nan)[np.ix_(seen, seen)]
    partial[np.diag_indices(len(seen))] += RANGE_SLACK * covariance.diagonal().max()
    low, high = entry_range(partial, *map(int, np.searchsorted(seen, (row, column))))
    return max(float(low), -bound), min(float(high), bound)
