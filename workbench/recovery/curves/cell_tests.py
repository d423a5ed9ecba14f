"""Evidence for an edge between two cells: from links between their points, and from the cells as wholes."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from workbench.recovery.arrays import Floats, Indices, Mask
from workbench.recovery.curves.calibration import outlier_inflation
from workbench.recovery.curves.continuity import dependence_log_odds
from workbench.recovery.curves.lines import POSITIVE, link_log_odds
from workbench.recovery.curves.point_graph import PointGraph
from workbench.recovery.curves.regressions import DETERMINED
from workbench.recovery.curves.sample import FEWEST_TOGETHER, Sample
from workbench.recovery.partition import runs

# The largest log odds whose exponential is a float.
CERTAIN = 700.0
# A graph has edges only if some pair reaches these log odds, a confidence of 0.99.
_SURE = float(np.log(99))
# Neighbours are joined for their plain correlation only at these log odds, a confidence of 0.9.
_CLEARLY_CORRELATED = float(np.log(9))
# A cell with this many points may be a process of its own, such as one channel of a recording.
_FEWEST_IN_A_CHANNEL = 3
# Whole cells are compared through this many leading components, in three tests.
_COMPONENTS = (1, 3, 10)
_CURVES_PER_COMPONENT = 4
# Twice the prior number of pairs with a diffuse dependence among 20 cells or more; set on white noise.
_PRIOR_COUNT, _PRIOR_CELLS = 0.03, 20


def cell_log_odds(sample: Sample, graph: PointGraph, cell_of: Indices) -> Floats:
    """The log odds of an edge between every two cells; `cell_of` numbers each point's cell from 0 up."""
    cells = cell_of[-1] + 1
    log_odds = np.full((cells, cells), -CERTAIN)
    channel_starts = [
        cell.start for cell in runs(cell_of)[1:] if cell.stop - cell.start >= _FEWEST_IN_A_CHANNEL
    ]
    first, second, of_links = graph.weighed_links(np.array(channel_starts, dtype=np.intp))
    np.maximum.at(log_odds, (cell_of[first], cell_of[second]), of_links)
    log_odds = np.maximum(log_odds, log_odds.T)
    if sample.whole_curves is not None:
        diffuse = _diffuse_log_odds(sample.whole_curves, graph, cell_of, joined=log_odds > 0)
        log_odds = np.logaddexp(log_odds, np.maximum(diffuse, diffuse.T))
    np.fill_diagonal(log_odds, CERTAIN)
    _join_dependent_components(log_odds, sample, graph, cell_of)
    return np.minimum(log_odds, CERTAIN)


def _join_dependent_components(log_odds: Floats, sample: Sample, graph: PointGraph, cell_of: Indices) -> None:
    """Join neighbouring cells that are correlated, but that no path connects; the most credible pairs first.

    Cells in different components would be independent. With few curves a clear correlation can be spread over
    so many links that none of them stands out.
    """
    count, component = connected_components(log_odds > 0, directed=False)
    if count == 1:
        return
    last_points = np.flatnonzero(np.diff(cell_of))
    correlated = dependence_log_odds(sample, graph.fit, graph.inflation)[last_points]
    for cell in np.argsort(-np.diag(log_odds, 1)):
        if correlated[cell] > _CLEARLY_CORRELATED and component[cell] != component[cell + 1]:
            log_odds[cell, cell + 1] = log_odds[cell + 1, cell] = correlated[cell]
            component[component == component[cell]] = component[cell + 1]


def supported_pairs(sample: Sample, graph: PointGraph, cell_of: Indices) -> Mask:
    """The pairs of cells in which some two points were tested together in enough curves."""
    cells = runs(cell_of)
    if sample.seen is None:
        return np.ones((len(cells), len(cells)), dtype=bool)
    tested, starts = graph.scale.band.used.astype(np.float32), [cell.start for cell in cells]
    together = np.array(
        [np.maximum.reduceat((tested[cell] @ tested.T).max(axis=0), starts) for cell in cells]
    )
    supported = together >= min(FEWEST_TOGETHER, sample.curves)
    # The test of continuity needs only the two points that meet at a boundary.
    for before, start in enumerate(starts[1:]):
        if np.count_nonzero(sample.seen[start - 1] & sample.seen[start]) >= FEWEST_TOGETHER:
            supported[before, before + 1] = supported[before + 1, before] = True
    return supported | np.eye(len(cells), dtype=bool)


def best_cut(log_odds: Floats) -> float:
    """The log odds above which pairs are edges: the cut with the highest expected F1, if any pair is sure."""
    ranked = np.sort(log_odds[np.triu_indices(len(log_odds), 1)])[::-1]
    if not len(ranked) or ranked[0] <= _SURE:
        return _SURE
    confidence = expit(ranked)
    expected_f1 = 2 * np.cumsum(confidence) / (np.arange(1, len(ranked) + 1) + confidence.sum())
    # A further pair raises the expected F1 exactly when its confidence is over half of it.
    least = expected_f1.max() / 2
    return float(np.log(least / (1 - least)))


def _diffuse_log_odds(sample: Sample, graph: PointGraph, cell_of: Indices, joined: Mask) -> Floats:
    """Dependence too smooth or scattered for any one link, by Pillai's trace between leading components."""
    cells = len(joined)
    components, freedom = _residual_components(sample, graph, cell_of, joined)
    freedom = np.minimum.outer(freedom, freedom)
    prior = _PRIOR_COUNT / max(cells, _PRIOR_CELLS) ** 2
    pairs = np.nonzero(np.triu(~joined, 1))
    log_odds = np.full((cells, cells), -CERTAIN)
    for count in sorted({min(count, components.shape[1]) for count in _COMPONENTS}):
        leading = components[:, :count]
        stacked = leading.reshape(cells * count, sample.curves)
        trace = ((stacked @ stacked.T) ** 2).reshape(cells, count, cells, count).sum(axis=(1, 3))
        ranks = leading.any(axis=2).sum(axis=1)
        terms = np.maximum(np.outer(ranks, ranks), 1)
        leverage = (leading**2).sum(axis=1)
        fourth_moments = sample.curves * (leverage @ leverage.T) / (terms + 2 * trace)
        mean_square = (
            freedom * trace / terms / outlier_inflation(fourth_moments, sample.curves, graph.inflation)
        )
        # Wilson and Hilferty's normal approximation to a chi-squared variable over its degrees of freedom.
        z = (np.cbrt(mean_square) - 1 + 2 / (9 * terms)) * np.sqrt(4.5 * terms)
        pooled = link_log_odds(pairs[0], pairs[1], z[pairs], size=cells, prior=prior, strengths=POSITIVE)
        log_odds[pairs] = np.logaddexp(log_odds[pairs], pooled)
    return log_odds


def _residual_components(
    sample: Sample, graph: PointGraph, cell_of: Indices, joined: Mask
) -> tuple[Floats, Floats]:
    """The leading components of each cell given what it is joined to, and the degrees of freedom left.

    The components are indexed by cell, rank and curve, and are 0 beyond those that a cell has.
    """
    cells = runs(cell_of)
    totals = np.array([sample.points[cell].sum(axis=0) for cell in cells])
    most = min(_COMPONENTS[-1], max(cell.stop - cell.start for cell in cells))
    components, freedom = np.zeros((len(cells), most, sample.curves)), np.ones(len(cells))
    for number, cell in enumerate(cells):
        joined_cells = joined[number] & (np.arange(len(cells)) != number)
        given = np.vstack([sample.points[graph.linked_to(cell_of == number)], totals[joined_cells]])
        spare = sample.curves - 1 - len(given)
        if spare >= _CURVES_PER_COMPONENT:
            leading = _principal_residuals(sample.points[cell][~graph.fit.determined[cell]], given)
            leading = leading[: min(most, spare // _CURVES_PER_COMPONENT)]
            components[number, : len(leading)], freedom[number] = leading, spare
    return components, freedom


def _principal_residuals(values: Floats, given: Floats) -> Floats:
    """Orthonormal principal components, largest first, of what `given` leaves unexplained in `values`."""
    basis = np.linalg.qr(given.T)[0]
    residuals = values - (values @ basis) @ basis.T
    least = DETERMINED * len(values)
    if len(values) > values.shape[1]:
        residuals = np.linalg.qr(residuals, mode="r")  # Fewer rows, with the same components.
    variances, directions = np.linalg.eigh(residuals @ residuals.T)
    is_real = variances > max(least, 1e-12 * variances.max(initial=0))
    return ((directions[:, is_real] / np.sqrt(variances[is_real])).T @ residuals)[::-1]
