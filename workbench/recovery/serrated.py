"""From a graph back to a covariance, through the smallest serrated domain that contains the graph."""

from dataclasses import dataclass

import numpy as np

from workbench.recovery.neighbours import Floats, Mask
from workbench.recovery.partition import Partition, grid_weights


@dataclass(frozen=True)
class Rebuilt:
    """The canonical completion from the `known` entries, and its L² distance from the full covariance.

    The distance is relative to the L² norm of the full covariance.

    >>> import workbench as wb
    >>> rebuilt = wb.recover_graph(covariance=np.eye(4), cells=2).rebuild()
    >>> int(rebuilt.known.sum()), rebuilt.distance
    (8, 0.0)
    """

    covariance: Floats
    known: Mask
    distance: float
    notes: tuple[str, ...] = ()


def cell_ranges(adjacency: Mask) -> list[tuple[int, int]]:
    """The first and last cell of each square: an edge needs the square that it is a corner of."""
    farthest = len(adjacency) - 1 - adjacency[:, ::-1].argmax(axis=1)
    reach = np.maximum.accumulate(farthest)
    return [(int(first), int(reach[first])) for first in np.flatnonzero(np.diff(reach, prepend=-1))]


def rebuild(
    covariance: Floats, partition: Partition, ranges: list[tuple[int, int]], curves: int | None
) -> Rebuilt:
    from workbench.matrices import completion_report

    known = np.zeros(covariance.shape, dtype=bool)
    starts, stops = np.searchsorted(partition.cell_of, np.add(ranges, [0, 1])).T
    for start, stop in zip(starts, stops, strict=True):
        known[start:stop, start:stop] = True
    if known.all():
        return Rebuilt(covariance, known, 0.0)
    completed = completion_report(np.where(known, (covariance + covariance.T) / 2, np.nan)).matrix
    weights, unit = grid_weights(partition.times), np.abs(covariance).max()
    lost, whole = (weights @ (part / unit) ** 2 @ weights for part in (completed - covariance, covariance))
    saturated = curves is not None and (stops[:-1] - starts[1:]).min() >= curves - 1
    note = "the overlaps have as many points as there are curves, so any graph would rebuild their covariance"
    return Rebuilt(completed, known, float(np.sqrt(lost / whole)), (note,) * bool(saturated))
