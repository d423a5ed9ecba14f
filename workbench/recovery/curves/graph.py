"""The graph of a process from sampled curves: by tests of links between points, or as published."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.special import expit

from workbench.errors import InputError
from workbench.recovery.arrays import Floats, Mask
from workbench.recovery.curves import cell_tests
from workbench.recovery.curves.follow_up import sufficient_cliques
from workbench.recovery.curves.point_graph import PointGraph, point_graph
from workbench.recovery.curves.rebuilding import rebuild_from_factor
from workbench.recovery.curves.sample import FEWEST_TOGETHER, Sample
from workbench.recovery.curves.visits import CurveTable
from workbench.recovery.partition import Partition, grid_weights, spread
from workbench.recovery.precision import published
from workbench.recovery.precision.floating import (
    DenseCovariance,
    FloatCovariance,
    LowRankCovariance,
    constant_points_note,
)
from workbench.recovery.result import RecoveredGraph, RidgePath
from workbench.recovery.serrated import Cliques, Rebuilt

FEWEST_CURVES_TO_TEST = 4
# A note is made if the curves are worth this many times fewer than they are.
_NOTABLE_INFLATION = 1.5
# With this many points a curve, the low-rank form of the covariance is the faster as well as the smaller.
_LOW_RANK_FROM = 3


class CurveSource:
    """A sample of curves, whose graph of points is found once for all the partitions that it is asked about."""

    def __init__(self, table: CurveTable, ridge: float | None, threshold: float | None) -> None:
        self.sample, self.weights = Sample.of(table.values), grid_weights(table.times)
        self.given_ridge, self.threshold = ridge, threshold
        self.has_gaps = self.sample.seen is not None
        self.is_testable = self.sample.curves >= FEWEST_CURVES_TO_TEST
        self.is_published = ridge is not None or threshold is not None
        self.notes = table.notes + constant_points_note(self.sample.varying)
        self._points: PointGraph | None = None
        if threshold is None and not self.is_testable:
            raise InputError(
                f"{self.sample.curves} curves are too few to judge an edge: {FEWEST_CURVES_TO_TEST} are needed"
            )
        if self.has_gaps and self.is_published:
            raise InputError(
                "the curves have gaps, and a ridge or a threshold needs whole curves: leave it out"
            )

    def points(self, progress: Callable[[int, int], None] | None = None) -> PointGraph:
        """The graph of the points."""
        if self._points is None:
            self._points = point_graph(self.sample, progress)
        return self._points

    def factor(self) -> Floats:
        """The centred curves as columns, scaled so that their covariance is this matrix times its transpose."""
        factor = np.zeros((len(self.weights), self.sample.curves))
        factor[self.sample.varying] = self.sample.points * self.sample.deviations[:, None]
        return factor

    @cached_property
    def ridge(self) -> float:
        if self.given_ridge is not None or self.has_gaps:
            return self.given_ridge or 0.0
        return published.cross_validated_ridge(self.factor() * np.sqrt(self.weights)[:, None])

    @cached_property
    def covariance(self) -> FloatCovariance:
        """The sample covariance of whole curves, ready for its precision norms."""
        sample = self.sample
        variances = sample.deviations**2 * self.weights[sample.varying]
        if sample.size >= _LOW_RANK_FROM * sample.curves:
            return LowRankCovariance(sample.varying, variances, sample.points * np.sqrt(variances)[:, None])
        return DenseCovariance(sample.varying, variances, sample.points @ sample.points.T)

    def tests(self, partition: Partition) -> tuple[Floats, Mask]:
        """The log odds of an edge between every two cells, and which pairs the data support."""
        kept = partition.cell_of[self.sample.varying]
        present, cell_of = np.unique(kept, return_inverse=True)
        among_present = np.ix_(present, present)
        log_odds = np.where(np.eye(partition.cells), cell_tests.CERTAIN, -cell_tests.CERTAIN)
        log_odds[among_present] = cell_tests.cell_log_odds(self.sample, self.points(), cell_of)
        if not self.has_gaps:
            return log_odds, np.ones(log_odds.shape, dtype=bool)
        supported = spread(
            cell_tests.supported_pairs(self.sample, self.points(), cell_of), kept, partition.cells
        )
        return np.where(supported, log_odds, -cell_tests.CERTAIN), supported

    def graph(self, partition: Partition) -> "CurveGraph":
        return self._published(partition) if self.is_published else self._tested(partition)

    def _published(self, partition: Partition) -> "CurveGraph":
        found = self.covariance.at_ridge(self.ridge, partition.cell_of)
        tests = None
        if self.threshold is None:
            tests = self.tests(partition)
            adjacency, cut = found.thresholded(
                partial(published.most_agreeable_threshold, confidence=expit(tests[0]))
            )
        else:
            adjacency, cut = found.thresholded(self.threshold)
        return CurveGraph(
            method="published",
            scores=found.norms,
            adjacency=adjacency,
            threshold=cut,
            partition=partition,
            notes=(*self.notes, published.LARGE_RIDGE_NOTE) if found.dominates else self.notes,
            depends_on_ridge=found.dominates,
            curves=self.sample.curves,
            source=self,
            known_tests=tests,
        )

    def _tested(self, partition: Partition) -> "CurveGraph":
        log_odds, supported = self.tests(partition)
        if partition.cells > 1 and not np.triu(supported, 1).any():
            raise InputError(
                f"no two cells are seen together in {FEWEST_TOGETHER} curves, so the data support no pair: "
                "ask for fewer cells, or give only whole curves"
            )
        scores, threshold = _as_score(log_odds), float(_as_score(cell_tests.best_cut(log_odds)))
        is_smooth = self.points().fit.mostly_determined
        return CurveGraph(
            method="tests",
            scores=scores,
            adjacency=published.above(scores, threshold),
            threshold=threshold,
            partition=partition,
            notes=self.notes + self._notes_on_tests(supported),
            depends_on_ridge=is_smooth and not self.has_gaps,
            curves=self.sample.curves,
            has_gaps=self.has_gaps,
            source=self,
            known_tests=(log_odds, supported),
        )

    def _notes_on_tests(self, supported: Mask) -> tuple[str, ...]:
        points, curves, notes = self.points(), self.sample.curves, []
        if self.sample.seen is not None:
            notes.append(
                f"{np.count_nonzero(~self.sample.seen):,} of the {self.sample.seen.size:,} values are gaps; each "
                "test uses the curves that have its points, which assumes that gaps do not depend on the values"
            )
        if unsupported := np.count_nonzero(np.triu(~supported)):
            notes.append(
                f"the data say nothing of {unsupported} pairs of cells: fewer than {FEWEST_TOGETHER} curves have "
                "both, with their neighbours; the follow-up holds only if those pairs are not joined"
            )
        if points.fit.mostly_determined:
            notes.append(
                "up to rounding, most points are functions of their neighbours: the graph there is the "
                "narrowest band that determines them, and the precision norms depend on the ridge"
            )
        elif points.inflation > _NOTABLE_INFLATION:
            notes.append(
                f"the curves differ in roughness or depend on each other, so the {curves} of them were "
                f"counted as {curves / points.inflation:.0f}"
            )
        return tuple(notes)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CurveGraph(RecoveredGraph):
    """The graph of a sample of curves. `known_tests` holds `source.tests`, if the graph already needed them."""

    source: CurveSource
    known_tests: tuple[Floats, Mask] | None

    @property
    def ridge(self) -> float:
        return self.source.ridge

    @cached_property
    def norms(self) -> Floats | None:
        if self.method == "published":
            return self.scores
        return (
            None
            if self.has_gaps
            else self.source.covariance.at_ridge(self.ridge, self.partition.cell_of).norms
        )

    @cached_property
    def ridge_path(self) -> RidgePath:
        return self.source.covariance.ridge_path(self.partition.cell_of) if self.depends_on_ridge else {}

    @cached_property
    def confidence(self) -> Floats | None:
        if not self.source.is_testable:
            return None
        log_odds, _ = self.known_tests or self.source.tests(self.partition)
        return expit(log_odds)

    @property
    def supported(self) -> Mask:
        return self.known_tests[1] if self.known_tests else super().supported

    def covariance_at(self, points: slice) -> Floats:
        sample, factor = self.source.sample, self.source.factor()[points]
        if sample.seen is None:
            return factor @ factor.T
        seen = np.ones((len(sample.varying), sample.curves))
        seen[sample.varying] = sample.seen
        seen = seen[points]
        centred = factor * np.sqrt(seen.sum(axis=1, keepdims=True) - 1)
        together, sums = seen @ seen.T, centred @ seen.T
        together[together < min(FEWEST_TOGETHER, sample.curves)] = np.nan
        return (centred @ centred.T - sums * sums.T / together) / (together - 1)

    @cached_property
    def cliques(self) -> Cliques:
        source = self.source
        if not source.is_testable:
            return super().cliques
        cell_of = self.partition.cell_of[source.sample.varying]
        rebuild = None if source.has_gaps else self._rebuild_from
        return sufficient_cliques(self.adjacency, source.sample, source.points(), cell_of, rebuild)

    def rebuild(self) -> Rebuilt:
        if self.has_gaps:
            raise InputError(
                "curves with gaps have no full covariance to compare with: `estimate` completes theirs"
            )
        return self._rebuild_from(self.cliques)

    def _rebuild_from(self, cliques: Cliques) -> Rebuilt:
        squares = [self.partition.points_of(*clique) for clique in cliques]
        return rebuild_from_factor(self.source.factor(), self.source.weights, squares)


def _as_score(log_odds: Floats | float) -> Floats:
    """-log10(1 - confidence), computed without rounding the confidence to 1."""
    return np.logaddexp(0, log_odds) / np.log(10)
