"""The narrowest serrated domain from which the covariance of the curves can be rebuilt.

A graph estimated from curves can miss faint edges that together matter: a random level joins all cells, yet
shows in no single pair. So the domain of the graph is checked as a whole. A covariance is its own canonical
completion exactly when the past and the future are uncorrelated given each overlap (Waghmare and Panaretos,
2022). That is tested at every overlap, and the domain is widened until no test rejects and the rebuilt
covariance lies within sampling error of the sample's.
"""

from bisect import bisect_left
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.special import chdtrc

from workbench.arithmetic import regression_weights
from workbench.recovery.arrays import Floats, Indices, Mask, band, row_products
from workbench.recovery.curves.point_graph import PointGraph
from workbench.recovery.curves.regressions import DETERMINED
from workbench.recovery.curves.sample import FEWEST_TOGETHER, Sample
from workbench.recovery.serrated import Cliques, Rebuilt, smallest_cliques

# The chance that the tests reject a domain that is right. That of the graph is given up only for strong
# evidence; after that, a domain that is too wide does less harm than one that is too narrow.
_LEVEL_FOR_THE_GRAPH, _LEVEL_WHEN_WIDENING = 0.001, 0.05
# A right domain rebuilds to about one sampling error if the curves are rough, and closer if they are smooth.
_SAMPLING_ERRORS_ALLOWED = 1.25
# The past and the future are each represented by this many points, and an overlap by this many averages.
_POINTS_A_SIDE, _AVERAGES = 24, 48
# Each average of the overlap that is held fixed must be paid for by this many curves.
_CURVES_PER_AVERAGE = 5


def sufficient_cliques(
    adjacency: Mask,
    sample: Sample,
    graph: PointGraph,
    cell_of: Indices,
    rebuild: Callable[[Cliques], Rebuilt] | None,
) -> Cliques:
    """The domain of the graph, joined with the narrowest band of cells that makes it sufficient.

    `cell_of` gives the cell of each point of the sample. Curves with gaps have nothing to `rebuild`.
    """

    def widened(width: int) -> Cliques:
        return smallest_cliques(adjacency | band(len(adjacency), width))

    def is_sufficient(width: int) -> bool:
        cliques = widened(width)
        joins = list(pairwise(cliques))
        level = _LEVEL_WHEN_WIDENING if width else _LEVEL_FOR_THE_GRAPH
        for (_, last_of_earlier), (first_of_later, _) in joins:
            is_past, is_future = cell_of < first_of_later, cell_of > last_of_earlier
            if _separation_p_value(sample, graph, is_past, is_future) < level / len(joins):
                return False
        if rebuild is None or not joins:
            return True
        rebuilt = rebuild(cliques)
        assert rebuilt.sampling_error is not None
        return rebuilt.distance <= _SAMPLING_ERRORS_ALLOWED * rebuilt.sampling_error

    if is_sufficient(0):
        return widened(0)
    return widened(bisect_left(range(len(adjacency)), True, lo=1, hi=len(adjacency) - 1, key=is_sufficient))


def _separation_p_value(sample: Sample, graph: PointGraph, is_past: Mask, is_future: Mask) -> float:
    """Test that the past and the future are uncorrelated given the points between them.

    The statistic is the sum of their squared residual covariances. It is a weighted sum of chi-squared
    variables, approximated by one that has its mean and variance (Satterthwaite, 1946).
    """
    if not is_past.any() or not is_future.any():
        return 1.0
    given, usable = _overlap_summary(sample, graph, is_overlap=~is_past & ~is_future)
    freedom = np.count_nonzero(usable) - 1 - len(given)
    if freedom < FEWEST_TOGETHER // 2:
        return 1.0
    (past, seen_past), (future, seen_future) = (
        _residuals(sample, _thinned(side), given, usable) for side in (is_past, is_future)
    )
    # The variance of each residual covariance: as for Gaussian curves, or more if the curves show more.
    mean_squares = [
        row_products(side, side) / np.maximum(seen.sum(axis=1), 1)
        for side, seen in ((past, seen_past), (future, seen_future))
    ]
    together = seen_past.astype(float) @ seen_future.T
    is_tested = together >= min(FEWEST_TOGETHER, np.count_nonzero(usable))
    gaussian = np.sum(np.outer(*mean_squares) * together * is_tested)
    if gaussian == 0:
        return 1.0
    observed = np.sum((past**2 @ future.T**2) * is_tested)
    mean = max(observed, gaussian * graph.inflation) * np.count_nonzero(usable) / freedom

    statistic = np.sum((past @ future.T) ** 2 * is_tested)
    dimension = _effective_dimension(past[is_tested.any(axis=1)]) * _effective_dimension(
        future[is_tested.any(axis=0)]
    )
    dimension = max(
        1.0, dimension * is_tested.sum() / (is_tested.any(axis=1).sum() * is_tested.any(axis=0).sum())
    )
    return float(chdtrc(dimension, dimension * statistic / mean))


def _overlap_summary(sample: Sample, graph: PointGraph, is_overlap: Mask) -> tuple[Floats, Mask]:
    """What is held fixed of an overlap, one row a variable, and the curves that have it.

    An overlap may have more points than there are curves. Its points that are linked to the outside would be
    enough if the graph were right, and averages of short stretches stand for the others.
    """
    is_linked = graph.linked_to(~is_overlap)
    usable = np.ones(sample.curves, dtype=bool)
    if sample.seen is not None:
        usable &= sample.seen[is_linked].all(axis=0)
    others = sample.points[is_overlap & ~is_linked]
    count = min(len(others), _AVERAGES, int(usable.sum()) // _CURVES_PER_AVERAGE)
    averages = [stretch.mean(axis=0) for stretch in np.array_split(others, count)] if count else []
    return np.vstack([sample.points[is_linked], *averages]), usable


def _thinned(is_chosen: Mask) -> Indices:
    points = np.flatnonzero(is_chosen)
    return points[np.linspace(0, len(points) - 1, min(len(points), _POINTS_A_SIDE)).round().astype(int)]


def _residuals(sample: Sample, points: Indices, given: Floats, usable: Mask) -> tuple[Floats, Mask]:
    """What `given` leaves unexplained at `points`, and the curves in which that is known; it is 0 in the others."""
    design = np.vstack([np.ones(sample.curves), given])
    values = sample.points[points]
    if sample.seen is None:
        seen = np.ones(values.shape, dtype=bool)
        slopes = regression_weights(design @ design.T, design @ values.T).T
    else:
        seen = sample.seen[points] & usable
        seen &= seen.sum(axis=1, keepdims=True) >= len(design) + FEWEST_TOGETHER
        slopes = np.zeros((len(points), len(design)))
        for row in np.flatnonzero(seen.any(axis=1)):
            local = design[:, seen[row]]
            slopes[row] = regression_weights(local @ local.T, local @ values[row, seen[row], None])[:, 0]
    residuals = (values - slopes @ design) * seen
    is_determined = row_products(residuals, residuals) < DETERMINED + 2 * sample.rounding[points]
    residuals[is_determined] = 0
    return residuals, seen


def _effective_dimension(residuals: Floats) -> float:
    """The number of equal independent components whose total variance would fluctuate as much."""
    covariance = residuals @ residuals.T
    return float(np.trace(covariance) ** 2 / np.sum(covariance**2))
