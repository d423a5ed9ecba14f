"""From a graph back to a covariance, through a serrated domain that contains the graph.

A covariance is the canonical completion of its restriction to any such domain (Waghmare and Panaretos,
*Continuously Indexed Graphical Models*, 2024).
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from workbench.recovery.arrays import Floats, Mask
from workbench.recovery.partition import Partition, grid_weights

# A serrated domain, as the first and the last cell of each of its squares.
Cliques = list[tuple[int, int]]


@dataclass(frozen=True, eq=False)
class Rebuilt:
    """The canonical completion from the `known` entries, and its L² `distance` from the full covariance.

    The distance is relative to the L² norm of the full covariance. From curves, `sampling_error` is the
    standard error of their sample covariance in the same measure.

    >>> import workbench as wb
    >>> rebuilt = wb.recover_graph(covariance=np.eye(4), cells=2).rebuild()
    >>> int(rebuilt.known.sum()), rebuilt.distance
    (8, 0.0)
    """

    distance: float
    _squares: list[slice] = field(repr=False)
    _complete: Callable[[], Floats] = field(repr=False)
    sampling_error: float | None = None
    notes: tuple[str, ...] = ()

    @cached_property
    def covariance(self) -> Floats:
        """The completed matrix."""
        return self._complete()

    @cached_property
    def known(self) -> Mask:
        """The entries that it was completed from."""
        return _mask_of(self._squares)


def smallest_cliques(adjacency: Mask) -> Cliques:
    """The smallest serrated domain that contains a graph: an edge needs the square that it is a corner of."""
    farthest = len(adjacency) - 1 - adjacency[:, ::-1].argmax(axis=1)
    reach = np.maximum.accumulate(farthest)
    return [(int(first), int(reach[first])) for first in np.flatnonzero(np.diff(reach, prepend=-1))]


def rebuild(covariance: Floats, partition: Partition, cliques: Cliques) -> Rebuilt:
    """Complete a covariance matrix from its part on a serrated domain."""
    from workbench.matrices import completion_report

    squares = [partition.points_of(*clique) for clique in cliques]
    if len(squares) == 1:
        return Rebuilt(0.0, squares, covariance.copy)
    completed = completion_report(np.where(_mask_of(squares), (covariance + covariance.T) / 2, np.nan)).matrix
    weights, unit = grid_weights(partition.times), np.abs(covariance).max()
    lost, whole = (weights @ (part / unit) ** 2 @ weights for part in (completed - covariance, covariance))
    return Rebuilt(float(np.sqrt(lost / whole)), squares, completed.copy)


def _mask_of(squares: list[slice]) -> Mask:
    mask = np.zeros((squares[-1].stop, squares[-1].stop), dtype=bool)
    for square in squares:
        mask[square, square] = True
    return mask
