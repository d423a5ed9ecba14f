"""The graph of a covariance matrix in floating point."""

from collections.abc import Callable
from functools import partial

import numpy as np

from workbench.recovery import checks, published
from workbench.recovery.floating import Scaled
from workbench.recovery.neighbours import Floats, Mask
from workbench.recovery.operators import DOUBLE_ROUNDING, Inverse
from workbench.recovery.partition import Partition, runs, spread
from workbench.recovery.result import RecoveredGraph
from workbench.recovery.rounding import correlation_rounding
from workbench.recovery.tails import tail_blocks

_NOTABLE_NOISE = 1e-3


class MatrixSource:
    """A checked covariance, inverted once for all the partitions that it is asked about."""

    def __init__(self, matrix: Floats, weights: Floats, ridge: float | None, threshold: float | None) -> None:
        self.scaled, self.ridge, self.threshold = Scaled.of(matrix, weights), ridge, threshold
        self.rounding = correlation_rounding(matrix, self.scaled.varying, self.scaled.deviations)
        checks.require_symmetric(self.scaled.correlation, self.rounding)
        self.plain_inverse = None if ridge else self.scaled.inverse(0.0)
        if not self.plain_inverse:
            checks.require_semidefinite(self.scaled.correlation, self.rounding)

    def inverse_at_ridge(self) -> Inverse:
        return self.plain_inverse or self.scaled.resolved_inverse(self.ridge or 0.0)

    def graph(self, partition: Partition) -> RecoveredGraph:
        if self.ridge:
            return self._with_ridge(partition, self.ridge, DOUBLE_ROUNDING)
        cells = runs(partition.cell_of[self.scaled.varying])
        if inverse := self.inverse_at_ridge() if self.ridge == 0 else self.plain_inverse:
            rounding = DOUBLE_ROUNDING
            nonzero = inverse.nonzero_blocks(cells, rounding)
            # Short decimals that leave some block exactly 0 are exact; otherwise they were rounded.
            if nonzero.all() and len(cells) > 2 and self.rounding > rounding and self.threshold is None:
                rounding = 5 * self.rounding
                nonzero = inverse.nonzero_blocks(cells, rounding)
            if self.ridge == 0 or inverse.resolves(rounding):
                return self._without_ridge(partition, inverse, nonzero, rounding)
        share = max(published.SINGULAR_RIDGE, 100 * self.rounding * np.sqrt(len(partition.times)))
        ridge = float(f"{share * self.scaled.variances().max():.1g}")
        return self._with_ridge(partition, ridge, max(DOUBLE_ROUNDING, self.rounding))

    def _without_ridge(
        self, partition: Partition, inverse: Inverse, nonzero: Mask, rounding: float
    ) -> RecoveredGraph:
        kept = partition.cell_of[self.scaled.varying]
        norms = self.scaled.norms(inverse, partition.cell_of, nonzero | np.eye(len(nonzero), dtype=bool))
        notes, matrix, cut = self.scaled.notes(), self.scaled.matrix, self.threshold
        if rounding > DOUBLE_ROUNDING or inverse.noise(rounding) > _NOTABLE_NOISE:
            notes += (
                f"rounding in the entries may hide partial correlations below {inverse.noise(rounding):.0e}",
            )
        if cut is not None:
            return RecoveredGraph(
                "published", norms, published.above(norms, cut), 0.0, cut, partition, matrix, notes
            )
        tails = tail_blocks(inverse.precision, runs(kept), nonzero)
        scores = norms * spread(~tails, kept, partition.cells)
        if tails.any():
            notes += (
                f"{tails.sum() // 2} pairs of cells hold only the fading tail of an edge, and are not joined",
            )
        if scores.all() and len(scores) > 3:
            notes += ("no block vanishes; if the matrix was estimated from curves, give the curves instead",)
        adjacency = published.above(scores, 0.0)
        return RecoveredGraph(
            "zeros", scores, adjacency, 0.0, 0.0, partition, matrix, notes, _norms=norms.copy
        )

    def _with_ridge(self, partition: Partition, ridge: float, rounding: float) -> RecoveredGraph:
        choose = published.half_weakest_step if self.threshold is None else self.threshold
        return published_graph(
            self.scaled, partition, ridge, choose, chosen=not self.ridge, rounding=rounding
        )


def published_graph(
    scaled: Scaled,
    partition: Partition,
    ridge: float,
    threshold: float | Callable[[Floats], float],
    *,
    chosen: bool = False,
    rounding: float = DOUBLE_ROUNDING,
) -> RecoveredGraph:
    """Threshold the precision norms at `ridge`, given or else `chosen` for a singular covariance."""
    inverse = scaled.resolved_inverse(ridge)
    norms = scaled.norms(inverse, partition.cell_of)
    scale = np.sqrt(np.diag(norms))
    resolved = np.where(norms > inverse.noise(rounding) * np.outer(scale, scale), norms, 0)
    cut = threshold(resolved) if callable(threshold) else threshold
    depends = chosen or bool(np.median(inverse.ridges * np.diag(inverse.precision)) > 0.5)
    notes = scaled.notes() + (published.ridge_note(chosen),) * depends
    path = partial(scaled.ridge_path, partition.cell_of, rounding)
    adjacency = published.above(resolved, cut)
    return RecoveredGraph(
        "published", norms, adjacency, ridge, cut, partition, scaled.matrix, notes, depends, _ridge_path=path
    )
