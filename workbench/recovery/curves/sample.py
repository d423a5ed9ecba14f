"""Curves centred and scaled point by point, which is how every test reads them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.errors import InputError
from workbench.matrices import is_single_precision, last_place
from workbench.recovery.arrays import EPSILON, Floats, Indices, Mask, row_products

# Two points seen together in fewer curves than this say nothing of each other.
FEWEST_TOGETHER = 10
# Up to this many points, it pays to hold the whole correlation matrix.
_FEW_POINTS = 700
# A point whose spread is under this share of the largest is constant but for rounding.
_LEAST_SPREAD = 1e-13
# Steps that make up more than this share of a point's variance are counts or scores, not rounding.
_MOST_ROUNDING = 1e-3


@dataclass(frozen=True)
class Sample:
    """The grid points that vary, one a row: each row has mean 0 and length 1, and is 0 in the gaps.

    `seen` marks the values that are not gaps, and is None for whole curves. `deviations` are the rows'
    standard deviations before scaling, and `rounding` is the share of each variance that came from rounding.
    `varying` says which of all the grid points these are.
    """

    points: Floats
    seen: Mask | None
    deviations: Floats
    rounding: Floats
    varying: Mask

    @classmethod
    def of(cls, curves: Floats) -> "Sample":
        """From one row a curve, with NaN in the gaps."""
        seen = np.ascontiguousarray(~np.isnan(curves).T)
        counts = seen.sum(axis=1)
        filled = np.where(seen, curves.T, 0.0)
        means = filled.sum(axis=1) / np.maximum(counts, 1)
        centred = np.ascontiguousarray((filled - means[:, None]) * seen)
        spread = np.ptp(centred, axis=1)
        varying = spread > np.maximum(8 * EPSILON * np.abs(means), _LEAST_SPREAD * spread.max())
        if not varying.any():
            raise InputError("every point has zero variance, so there is no graph to recover")
        centred, counts = centred[varying], counts[varying]
        squares = row_products(centred, centred)
        variances = squares / (counts - 1)
        rounding = _rounding_variances(filled[varying]) / variances
        rounding[rounding > _MOST_ROUNDING] = 0
        centred /= np.sqrt(squares)[:, None]
        has_gaps = not seen[varying].all()
        return cls(centred, seen[varying] if has_gaps else None, np.sqrt(variances), rounding, varying)

    @property
    def size(self) -> int:
        return len(self.points)

    @property
    def curves(self) -> int:
        return self.points.shape[1]

    def counts(self, windows: Indices) -> Indices:
        """How many curves have every point of each window. A window is a row of point numbers."""
        if self.seen is None:
            return np.full(len(windows), self.curves)
        return self.seen[windows].all(axis=1).sum(axis=1)

    def complete_cases(self, windows: Indices) -> tuple[Floats, Mask]:
        """The values in each window, standardised over the curves that have all of it and 0 in the others.

        The values are indexed by window, point and curve; the mask of those curves by window and curve.
        """
        values = self.points[windows]
        if self.seen is None:
            return values, np.ones((len(windows), self.curves), dtype=bool)
        is_complete: Mask = np.logical_and.reduce(self.seen[windows], axis=1)
        used = is_complete[:, None, :]
        values *= used
        values -= values.sum(axis=2, keepdims=True) / np.maximum(used.sum(axis=2, keepdims=True), 1)
        values *= used
        lengths = np.sqrt(np.einsum("wpc,wpc->wp", values, values))
        values /= np.where(lengths > _LEAST_SPREAD, lengths, np.inf)[:, :, None]
        return values, is_complete

    def correlations(self, windows: Indices, values: Floats | None = None) -> Floats:
        """The correlation matrix of each window, over the curves that have all of it.

        `values` are its `complete_cases`, if the caller has them. A constant point has the correlations 0.
        """
        if self.seen is None and self.size <= _FEW_POINTS:
            return self._all_correlations[windows[:, :, None], windows[:, None, :]]
        if values is None:
            values, _ = self.complete_cases(windows)
        return values @ values.transpose(0, 2, 1)

    @cached_property
    def _all_correlations(self) -> Floats:
        return self.points @ self.points.T

    @cached_property
    def whole_curves(self) -> "Sample | None":
        """The sample of the curves without gaps, if they are most of the curves and vary at every point."""
        if self.seen is None:
            return self
        is_whole = self.seen.all(axis=0)
        if 2 * is_whole.sum() < self.curves or not np.ptp(self.points[:, is_whole], axis=1).all():
            return None
        whole = Sample.of(self.points[:, is_whole].T)
        return whole if whole.varying.all() else None


def _rounding_variances(points: Floats) -> Floats:
    """The variance that rounding added to each row, judged by the digits that the values show."""
    steps = last_place(points)
    if steps is None and is_single_precision(points):
        steps = np.spacing(points.astype(np.float32)).astype(float)
    if steps is None:
        steps = np.full((len(points), 1), float((points == np.rint(points)).all()))
    return (steps**2).mean(axis=1) / 12
