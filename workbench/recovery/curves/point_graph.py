"""A sparse graph of the grid points, grown from a band by adding candidates and weeding them out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.recovery.arrays import Floats, Indices, Mask, band
from workbench.recovery.curves import calibration, candidates
from workbench.recovery.curves.continuity import neighbour_log_odds
from workbench.recovery.curves.lines import SIGNED, link_log_odds
from workbench.recovery.curves.regressions import Regressions, markov_order, regress, with_one_sided_tests
from workbench.recovery.curves.sample import Sample

# The search settles in two to four rounds on the processes of the accuracy benchmark.
_ROUNDS = 8
# Twice the prior number of lone links on a grid of 100 points or more: so few that white noise has none.
_PRIOR_COUNT, _PRIOR_GRID = 0.2, 100
# Links are dropped in two steps, because one that is redundant beside false links may be needed without them.
_LOG_ODDS_TO_STAY = (-5.0, -2.0)
# A continuous process is taken to break between two points whose link has log odds under this.
_LOG_ODDS_OF_A_BREAK = -0.5


@dataclass(frozen=True)
class LinkScale:
    """What z-scores are measured against: the regressions on the starting `band`, of width `order`.

    `inflation` is the variance of a null z-score, and `redundancy` successive ones count as one.
    """

    sample: Sample
    band: Regressions
    order: int
    inflation: float
    redundancy: float

    def log_odds(self, fit: Regressions, breaks: Mask | None = None) -> Floats:
        """The log odds of each of `fit.links()`, given the `breaks` at which the process starts afresh."""
        first, second, z = with_one_sided_tests(self.sample, fit, self.order).links()
        size = self.sample.size
        log_odds = link_log_odds(
            first,
            second,
            calibration.robust_z(first, second, z, self.band, self.inflation),
            size=size,
            prior=_PRIOR_COUNT / max(size, _PRIOR_GRID) ** 2,
            strengths=SIGNED,
            order=self.order,
            redundancy=self.redundancy,
            breaks=breaks,
        )
        # Between points that their neighbours determine, a z-score measures only rounding errors.
        is_exact = fit.determined[first] & fit.determined[second] & (second - first <= self.order)
        return np.where(is_exact, np.inf, log_odds)


@dataclass(frozen=True)
class PointGraph:
    """The regressions on the links that stayed, and the log odds of those links by their `scale` alone.

    `continuity` has the log odds of the link from each point to the next, by the test of continuity.
    """

    fit: Regressions
    scale: LinkScale
    log_odds: Floats
    continuity: Floats

    @property
    def inflation(self) -> float:
        return self.scale.inflation

    def weighed_links(self, channel_starts: Indices) -> tuple[Indices, Indices, Floats]:
        """The links first < second with their log odds, when the grid may hold several processes end to end.

        Each of `channel_starts` is taken for a break unless it is linked to the point before it.
        """
        first, second, _ = self.fit.links()
        are_neighbours = second - first == 1
        if 2 * np.count_nonzero(self.continuity > 0) > len(self.continuity):
            # A line of strong links would vouch for a missing one, so each pair answers for itself.
            is_continuous = self.continuity > _LOG_ODDS_OF_A_BREAK
        else:
            is_continuous = np.maximum(self.log_odds[are_neighbours], self.continuity) > 0
        breaks = np.zeros(len(self.fit.used), dtype=bool)
        breaks[channel_starts] = ~is_continuous[channel_starts - 1]
        log_odds = self.scale.log_odds(self.fit, breaks) if breaks.any() else self.log_odds.copy()
        log_odds[are_neighbours] = np.maximum(log_odds[are_neighbours], self.continuity)
        return first, second, log_odds

    def linked_to(self, is_inside: Mask) -> Mask:
        """The points outside a set that are linked to a point in it."""
        is_linked = np.zeros_like(is_inside)
        is_linked[self.fit.predictors[is_inside[self.fit.targets]]] = True
        return is_linked & ~is_inside


def point_graph(sample: Sample, progress: Callable[[int, int], None] | None = None) -> PointGraph:
    """Search for the links between the points of a sample."""
    order, links, fit = _starting_band(sample)
    inflation = calibration.variance_inflation(fit, order)
    scale = LinkScale(sample, fit, order, inflation, calibration.diagonal_redundancy(fit, order))
    highest_degree, thickness = candidates.affordable_links(sample, fit, order)

    log_odds, tried, refitted = None, np.zeros_like(links), np.arange(sample.size)
    for done in range(_ROUNDS):
        if progress:
            progress(done, _ROUNDS)
        stretches = [
            *candidates.correlated_stretches(sample, fit, order, scale.redundancy, inflation),
            *candidates.missing_predictors(sample, fit, inflation, among=refitted),
        ]
        if not candidates.add_candidates(links, tried, stretches, thickness, highest_degree):
            break
        before = fit
        fit = regress(sample, links, fit)
        log_odds = scale.log_odds(fit)
        for least in _LOG_ODDS_TO_STAY:
            first, second, _ = fit.links()
            is_weak = (log_odds < least) & (second - first > order)
            if is_weak.any():
                links[first[is_weak], second[is_weak]] = links[second[is_weak], first[is_weak]] = False
                fit = regress(sample, links, fit)
                log_odds = scale.log_odds(fit)
        refitted = np.flatnonzero(before.differs_from(fit.targets, fit.predictors))
        if not len(refitted):
            break
    if log_odds is None:
        log_odds = scale.log_odds(fit)
    return PointGraph(fit, scale, log_odds, neighbour_log_odds(sample, fit, order, inflation))


def _starting_band(sample: Sample) -> tuple[int, Mask, Regressions]:
    """The order of the band to start from, its links, and the regressions on them."""

    def fitted_band(order: int) -> tuple[int, Mask, Regressions]:
        links = band(sample.size, order)
        np.fill_diagonal(links, False)
        return order, links, regress(sample, links)

    order, links, fit = fitted_band(markov_order(sample))
    if fit.mostly_determined:
        # More neighbours would only average rounding errors. One side must hold as many as both sides need.
        for each_side in range(1, (order + 1) // 2):
            if fitted_band(each_side)[2].mostly_determined:
                return fitted_band(2 * each_side)
    return order, links, fit
