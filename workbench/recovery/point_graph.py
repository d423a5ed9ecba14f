"""A sparse graph of the grid points, grown from a band by adding candidates and weeding them out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.recovery import calibration, candidates
from workbench.recovery.lines import SIGNED, link_log_odds
from workbench.recovery.neighbours import Floats, Mask, Regressions, Sample, markov_order, regress

MAX_ROUNDS = 8
# Twice the prior number of lone links on a grid of 100 points or more: so few that white noise has none.
_PRIOR_COUNT = 0.2
# Links are dropped in two steps, because one that is redundant beside false links may be needed without them.
_LOG_ODDS_TO_STAY = (-5.0, -2.0)


@dataclass(frozen=True)
class PointGraph:
    links: Mask
    fit: Regressions
    log_odds: Floats  # Of each link of `fit`.
    inflation: float


def point_graph(sample: Sample, progress: Callable[[int, int], None] | None) -> PointGraph:
    size = len(sample.points)
    order, links, band = _starting_band(sample)
    tried, fit = np.zeros_like(links), band
    redundancy = calibration.diagonal_redundancy(fit, order)
    inflation = calibration.variance_inflation(fit, order)

    prior = _PRIOR_COUNT / max(size, 100) ** 2

    def weigh(fit: Regressions) -> Floats:
        z = calibration.robust_z(fit, band, inflation)
        log_odds = link_log_odds(
            fit.first,
            fit.second,
            z,
            size=size,
            prior=prior,
            strengths=SIGNED,
            order=order,
            redundancy=redundancy,
        )
        # Between points that their neighbours determine, a z-score measures only rounding errors.
        exact = fit.determined[fit.first] & fit.determined[fit.second] & (fit.second - fit.first <= order)
        return np.where(exact, np.inf, log_odds)

    log_odds = None
    for done in range(MAX_ROUNDS):
        if progress:
            progress(done, MAX_ROUNDS)
        stretches = [
            *candidates.correlated_stretches(fit, sample.freedom, order, redundancy, inflation),
            *candidates.missing_predictors(sample, fit, inflation),
        ]
        before = links.copy()
        if not candidates.add_candidates(links, tried, stretches, order, sample.freedom):
            break
        fit = regress(sample, links)
        log_odds = weigh(fit)
        for least in _LOG_ODDS_TO_STAY:
            weak = (log_odds < least) & (fit.second - fit.first > order)
            if weak.any():
                links[fit.first[weak], fit.second[weak]] = links[fit.second[weak], fit.first[weak]] = False
                fit = regress(sample, links)
                log_odds = weigh(fit)
        if np.array_equal(links, before):
            break
    return PointGraph(links, fit, weigh(fit) if log_odds is None else log_odds, inflation)


def _starting_band(sample: Sample) -> tuple[int, Mask, Regressions]:
    def band(order: int) -> tuple[int, Mask, Regressions]:
        links = np.tri(len(sample.points), k=order, dtype=bool) & ~np.tri(
            len(sample.points), k=-order - 1, dtype=bool
        )
        np.fill_diagonal(links, False)
        return order, links, regress(sample, links)

    order, links, fit = band(markov_order(sample))
    if fit.mostly_determined:
        # More neighbours would only average rounding errors. One side must hold as many as both sides need.
        for each_side in range(1, (order + 1) // 2):
            if band(each_side)[2].mostly_determined:
                return band(2 * each_side)
    return order, links, fit
