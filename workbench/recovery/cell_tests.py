"""Evidence for an edge between two cells: from links between their points, and from the cells as wholes."""

import numpy as np
from scipy.special import expit

from workbench.recovery.calibration import outlier_inflation
from workbench.recovery.lines import POSITIVE, link_log_odds
from workbench.recovery.neighbours import DETERMINED, Floats, Indices, Mask, Sample
from workbench.recovery.point_graph import PointGraph

_COMPONENTS = (1, 3, 10)
_PRIOR_COUNT = 0.03
MAX_LOG_ODDS = 700.0
_SURE_LOG_ODDS = float(np.log(99))


def cell_log_odds(sample: Sample, graph: PointGraph, cell_of: Indices, cells: int) -> Floats:
    """The log odds of an edge between every two cells; `cell_of` gives each point's cell."""
    linked = np.full((cells, cells), -MAX_LOG_ODDS)
    np.maximum.at(linked, (cell_of[graph.fit.first], cell_of[graph.fit.second]), graph.log_odds)
    linked = np.maximum(linked, linked.T)
    diffuse = _diffuse_log_odds(sample, graph, cell_of, linked > 0)
    log_odds = np.minimum(np.logaddexp(linked, np.maximum(diffuse, diffuse.T)), MAX_LOG_ODDS)
    np.fill_diagonal(log_odds, MAX_LOG_ODDS)
    return log_odds


def best_cut(log_odds: Floats) -> float:
    """The log odds above which pairs are edges: the cut with the highest expected F1, if any pair is sure."""
    ranked = np.sort(log_odds[np.triu_indices(len(log_odds), 1)])[::-1]
    if not len(ranked) or ranked[0] <= _SURE_LOG_ODDS:
        return _SURE_LOG_ODDS
    confidence = expit(ranked)
    expected = 2 * np.cumsum(confidence) / (np.arange(1, len(ranked) + 1) + confidence.sum())
    # A further pair raises the expected F1 exactly when its confidence is over half of it.
    least = expected.max() / 2
    return float(np.log(least / (1 - least)))


def _diffuse_log_odds(sample: Sample, graph: PointGraph, cell_of: Indices, joined: Mask) -> Floats:
    """Dependence too smooth or scattered for any one link, by Pillai's trace between leading components."""
    cells, curves = len(joined), sample.points.shape[1]
    members = [np.flatnonzero(cell_of == cell) for cell in range(cells)]
    totals = np.array([sample.points[points].sum(axis=0) for points in members])
    most = min(_COMPONENTS[-1], max(map(len, members)))
    components, ranks, freedom = np.zeros((cells, most, curves)), np.zeros(cells), np.ones(cells)
    for cell, points in enumerate(members):
        outside = graph.links[points].any(axis=0) & (cell_of != cell)
        given = np.vstack([sample.points[outside], totals[joined[cell] & (np.arange(cells) != cell)]])
        spare = sample.freedom - len(given)
        if spare >= 4:
            leading = _leading_residuals(sample.points[points[~graph.fit.determined[points]]], given)
            leading = leading[: min(most, spare // 4)]
            components[cell, : len(leading)], ranks[cell], freedom[cell] = leading, len(leading), spare
    freedom = np.minimum.outer(freedom, freedom)
    prior = _PRIOR_COUNT / max(cells, 20) ** 2
    upper = np.nonzero(np.triu(~joined, 1))
    log_odds = np.full((cells, cells), -MAX_LOG_ODDS)
    for count in sorted({min(count, most) for count in _COMPONENTS}):
        rows = components[:, :count].reshape(cells * count, curves)
        trace = ((rows @ rows.T) ** 2).reshape(cells, count, cells, count).sum(axis=(1, 3))
        used = np.minimum(ranks, count)
        terms = np.maximum(np.outer(used, used), 1)
        leverage = (components[:, :count] ** 2).sum(axis=1)
        moments = curves * (leverage @ leverage.T) / (terms + 2 * trace)
        ratio = freedom * trace / terms / outlier_inflation(moments, curves, graph.inflation)
        # Wilson and Hilferty's normal approximation to a chi-squared variable over its degrees of freedom.
        z = (np.cbrt(ratio) - 1 + 2 / (9 * terms)) * np.sqrt(4.5 * terms)
        pooled = link_log_odds(upper[0], upper[1], z[upper], size=cells, prior=prior, strengths=POSITIVE)
        log_odds[upper] = np.logaddexp(log_odds[upper], pooled)
    return log_odds


def _leading_residuals(values: Floats, given: Floats) -> Floats:
    """Orthonormal principal components, largest first, of what `given` leaves unexplained in `values`."""
    basis = np.linalg.qr(given.T)[0]
    residuals = values - (values @ basis) @ basis.T
    variances, directions = np.linalg.eigh(residuals @ residuals.T)
    real = variances > max(DETERMINED * len(values), 1e-12 * variances.max(initial=0))
    return ((directions[:, real] / np.sqrt(variances[real])).T @ residuals)[::-1]
