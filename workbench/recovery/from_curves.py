"""The graph of a process from whole curves."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit

from workbench.errors import InputError
from workbench.recovery import published
from workbench.recovery.cell_tests import MAX_LOG_ODDS, best_cut, cell_log_odds
from workbench.recovery.checks import EPSILON
from workbench.recovery.floating import Scaled
from workbench.recovery.from_matrix import published_graph
from workbench.recovery.neighbours import Floats, Sample
from workbench.recovery.partition import Partition
from workbench.recovery.point_graph import PointGraph, point_graph
from workbench.recovery.result import RecoveredGraph
from workbench.recovery.rounding import rounding_variances

FEWEST_CURVES_TO_TEST = 4
_NOTABLE_INFLATION = 1.5
# Steps this coarse beside the spread of a point are counts or scores, not rounding.
_MOST_ROUNDING = 1e-3


class CurveSource:
    """Centred curves, whose graph of points is found once for all the partitions that it is asked about."""

    def __init__(self, curves: Floats, weights: Floats, ridge: float | None, threshold: float | None) -> None:
        if threshold is None and len(curves) < FEWEST_CURVES_TO_TEST:
            raise InputError(
                f"{len(curves)} curves are too few to judge an edge: {FEWEST_CURVES_TO_TEST} are needed"
            )
        if not 1e-140 < np.abs(curves).max() < 1e140 and curves.any():
            raise InputError("the squares of these values do not fit in floating point: change their unit")
        mean = curves.mean(axis=0)
        centred = np.ascontiguousarray((curves - mean).T)
        spread = np.ptp(centred, axis=1)
        centred[spread <= np.maximum(8 * EPSILON * np.abs(mean), 1e-13 * spread.max())] = 0
        self.scaled = Scaled.of(centred @ centred.T / (len(curves) - 1), weights)
        self.is_published = ridge is not None or threshold is not None
        self.threshold = threshold
        self.ridge = (
            published.cross_validated_ridge(centred * np.sqrt(weights)[:, None]) if ridge is None else ridge
        )
        lengths = self.scaled.deviations * np.sqrt(len(curves) - 1)
        rounding = rounding_variances(curves)[self.scaled.varying] / self.scaled.deviations**2
        rounding[rounding > _MOST_ROUNDING] = 0
        self.sample = Sample(
            centred[self.scaled.varying] / lengths[:, None], self.scaled.correlation, rounding
        )
        self._points: PointGraph | None = None

    def points(self, progress: Callable[[int, int], None] | None = None) -> PointGraph:
        if self._points is None:
            self._points = point_graph(self.sample, progress)
        return self._points

    def graph(self, partition: Partition) -> RecoveredGraph:
        found = self._published(partition) if self.is_published else self._tested(partition)
        return replace(found, curves=self.sample.freedom + 1)

    def _published(self, partition: Partition) -> RecoveredGraph:
        threshold = self.threshold
        choose = partial(self._threshold_for, partition) if threshold is None else threshold
        found = published_graph(self.scaled, partition, self.ridge, choose)
        testable = self.sample.freedom + 1 >= FEWEST_CURVES_TO_TEST
        return replace(found, _confidence=partial(self._confidence, partition) if testable else None)

    def _tested(self, partition: Partition) -> RecoveredGraph:
        log_odds = self._log_odds(partition)
        scores, threshold = _as_score(log_odds), float(_as_score(np.array(best_cut(log_odds))))
        points, notes = self.points(), self.scaled.notes()
        smooth = points.fit.mostly_determined
        if points.inflation > _NOTABLE_INFLATION and not smooth:
            curves = self.sample.freedom + 1
            notes += (
                f"the curves differ in roughness or depend on each other, so the {curves} of them were "
                f"counted as {curves / points.inflation:.0f}",
            )
        if smooth:
            notes += (
                "up to rounding, most points are functions of their neighbours: the graph there is the "
                "narrowest band that determines them, and the precision norms depend on the ridge",
            )
        return RecoveredGraph(
            "tests",
            scores,
            published.above(scores, threshold),
            self.ridge,
            threshold,
            partition,
            self.scaled.matrix,
            notes,
            smooth,
            _norms=partial(self.scaled.norms_at, self.ridge, partition.cell_of),
            _confidence=partial(expit, log_odds),
            _ridge_path=partial(self.scaled.ridge_path, partition.cell_of),
        )

    def _log_odds(self, partition: Partition) -> Floats:
        present, cell_of = np.unique(partition.cell_of[self.scaled.varying], return_inverse=True)
        log_odds = MAX_LOG_ODDS * (2 * np.eye(partition.cells) - 1)
        log_odds[np.ix_(present, present)] = cell_log_odds(self.sample, self.points(), cell_of, len(present))
        return log_odds

    def _confidence(self, partition: Partition) -> Floats:
        return expit(self._log_odds(partition))

    def _threshold_for(self, partition: Partition, norms: Floats) -> float:
        return published.most_agreeable_threshold(norms, self._confidence(partition))


def _as_score(log_odds: Floats) -> Floats:
    return np.logaddexp(0, log_odds) / np.log(10)
