"""The graph of a covariance matrix in floating point.

Two cells are independent given the rest exactly when their block of the precision matrix is 0. In floating
point a block counts as 0 if rounding errors explain it. A singular matrix has no precision matrix, and gets
the published estimator with a small ridge.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from workbench import matrices
from workbench.recovery.arrays import Floats, Mask
from workbench.recovery.partition import Partition, runs, spread
from workbench.recovery.precision import published
from workbench.recovery.precision.floating import DenseCovariance, constant_points_note
from workbench.recovery.precision.inverse import DOUBLE_ROUNDING, Inverse
from workbench.recovery.precision.tails import tail_blocks
from workbench.recovery.result import RecoveredGraph, RidgePath

if TYPE_CHECKING:
    from workbench.matrices import Partial

# Entries whose last place is coarser than this share of the largest are more likely exact than rounded.
_COARSEST_ROUNDING = 1e-3
# The errors of a printed matrix add up in its inverse; this many times one of them explains what they do.
_ROUNDING_MARGIN = 5
# The ridge for a rounded singular matrix is this many times the size of its spurious eigenvalues.
_RIDGE_MARGIN = 100
# A note is made if rounding may hide partial correlations as large as this.
_NOTABLE_NOISE = 1e-3


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MatrixGraph(RecoveredGraph):
    """The graph of a known `matrix`. Its ridge path costs more than the graph, and is computed on first use."""

    matrix: Floats
    block_norms: Floats
    ridge_used: float = 0.0
    compute_path: Callable[[], RidgePath] = dict

    @property
    def ridge(self) -> float:
        return self.ridge_used

    @property
    def norms(self) -> Floats:
        return self.block_norms

    @cached_property
    def ridge_path(self) -> RidgePath:
        return self.compute_path() if self.depends_on_ridge else {}

    def covariance_at(self, points: slice) -> Floats:
        return self.matrix[points, points]


class MatrixSource:
    """A covariance matrix, inverted once for all the partitions that it is asked about."""

    def __init__(
        self, given: "Partial", weights: Floats, ridge: float | None, threshold: float | None
    ) -> None:
        self.ridge, self.threshold = ridge, threshold
        self.rounding = _rounding(given)
        self.notes = given.notes
        # An inverse without a ridge shows that the matrix is valid, which saves factoring it twice.
        is_regular = given.known.all() and given.values.diagonal().min() > 0
        if ridge or not is_regular or not self._invert(given.values, weights):
            given = matrices.read_covariance(given.values)
            self.notes += given.notes
            self._invert(given.values, weights)
        self.notes += constant_points_note(self.covariance.varying)

    def _invert(self, matrix: Floats, weights: Floats) -> bool:
        self.matrix, self.covariance = matrix, DenseCovariance.of(matrix, weights)
        self.plain_inverse = None if self.ridge else self.covariance.inverse(0.0)
        return self.plain_inverse is not None

    def inverse_at_ridge(self) -> Inverse:
        """The inverse at the ridge that was asked for, which must be large enough."""
        if inverse := self.covariance.inverse(self.ridge) if self.ridge else self.plain_inverse:
            return inverse
        raise published.too_small_a_ridge(self.ridge or 0.0, self.covariance.variances.max())

    def graph(self, partition: Partition) -> MatrixGraph:
        if self.ridge:
            return self._with_ridge(partition, self.ridge, DOUBLE_ROUNDING)
        inverse = self.inverse_at_ridge() if self.ridge == 0 else self.plain_inverse
        if inverse:
            cells = runs(partition.cell_of[self.covariance.varying])
            rounding = DOUBLE_ROUNDING
            nonzero = inverse.nonzero_blocks(cells, rounding)
            # Short decimals that leave some block exactly 0 are exact; otherwise they were rounded.
            if nonzero.all() and len(cells) > 2 and self.rounding > rounding and self.threshold is None:
                rounding = _ROUNDING_MARGIN * self.rounding
                nonzero = inverse.nonzero_blocks(cells, rounding)
            if self.ridge == 0 or inverse.resolves(rounding):
                return self._without_ridge(partition, inverse, nonzero, rounding)
        spurious_eigenvalue = self.rounding * np.sqrt(len(partition.times))
        share = max(published.SINGULAR_RIDGE, _RIDGE_MARGIN * spurious_eigenvalue)
        ridge = published.one_digit(share * self.covariance.variances.max())
        return self._with_ridge(partition, ridge, max(DOUBLE_ROUNDING, self.rounding))

    def _without_ridge(
        self, partition: Partition, inverse: Inverse, nonzero: Mask, rounding: float
    ) -> MatrixGraph:
        norms = self.covariance.norms(inverse, partition.cell_of, nonzero | np.eye(len(nonzero), dtype=bool))
        scores, notes, noise = norms, self.notes, inverse.noise(rounding)
        if rounding > DOUBLE_ROUNDING or noise > _NOTABLE_NOISE:
            notes += (f"rounding in the entries may hide partial correlations below {noise:.0e}",)
        if self.threshold is None:
            kept = partition.cell_of[self.covariance.varying]
            tails = tail_blocks(inverse.precision, runs(kept), nonzero)
            scores = norms * spread(~tails, kept, partition.cells)
            if pairs := tails.sum() // 2:
                notes += (f"{pairs} pairs of cells hold only the fading tail of an edge, and are not joined",)
            if scores.all() and len(scores) > 3:
                notes += (
                    "no block vanishes; if the matrix was estimated from curves, give the curves instead",
                )
        return MatrixGraph(
            method="zeros" if self.threshold is None else "published",
            scores=scores,
            adjacency=published.above(scores, self.threshold or 0.0),
            threshold=self.threshold or 0.0,
            partition=partition,
            notes=notes,
            matrix=self.matrix,
            block_norms=norms,
        )

    def _with_ridge(self, partition: Partition, ridge: float, rounding: float) -> MatrixGraph:
        found = self.covariance.at_ridge(ridge, partition.cell_of, rounding)
        adjacency, cut = found.thresholded(
            published.half_weakest_step if self.threshold is None else self.threshold
        )
        is_singular, notes = not self.ridge, self.notes
        if is_singular or found.dominates:
            notes += (published.SINGULAR_NOTE if is_singular else published.LARGE_RIDGE_NOTE,)
        return MatrixGraph(
            method="published",
            scores=found.norms,
            adjacency=adjacency,
            threshold=cut,
            partition=partition,
            notes=notes,
            depends_on_ridge=is_singular or found.dominates,
            matrix=self.matrix,
            block_norms=found.norms,
            ridge_used=ridge,
            compute_path=partial(self.covariance.ridge_path, partition.cell_of, rounding),
        )


def _rounding(given: "Partial") -> float:
    """How far a correlation may be off because the entries were rounded."""
    if not (rounding := given.rounding()):
        return 0.0
    steps = matrices.last_place(given.values)
    is_exact = steps is not None and steps.max() > _COARSEST_ROUNDING * np.nanmax(given.values)
    return 0.0 if is_exact else rounding
