"""A covariance in floating point, with its precision norms at any ridge.

`DenseCovariance` inverts the whole matrix. `LowRankCovariance` is for fewer curves than points, and holds no
points × points matrix: by Woodbury's identity the inverse of U Uᵀ + ridge·I is (I - Q Qᵀ) / ridge, where Q has
the shape of U. The notation is that of `precision.inverse`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.errors import InputError
from workbench.recovery.arrays import Floats, Indices, Mask, row_products
from workbench.recovery.partition import runs, spread
from workbench.recovery.precision.inverse import (
    DOUBLE_ROUNDING,
    MOST_NOISE,
    Inverse,
    invert,
    largest_singular_value,
)
from workbench.recovery.precision.published import RIDGE_LADDER, RidgeNorms, too_small_a_ridge


@dataclass(frozen=True)
class FloatCovariance(ABC):
    """Which grid points are `varying`, and the `variances` of those: the diagonal of W^½ K W^½."""

    varying: Mask
    variances: Floats

    @abstractmethod
    def try_ridge(self, ridge: float, cell_of: Indices, rounding: float) -> RidgeNorms | None:
        """The norms at `ridge`, or None if it is too small for double precision."""

    def at_ridge(self, ridge: float, cell_of: Indices, rounding: float = DOUBLE_ROUNDING) -> RidgeNorms:
        """The norms at `ridge`, for entries that may be off by `rounding`."""
        if found := self.try_ridge(ridge, cell_of, rounding):
            return found
        raise too_small_a_ridge(ridge, self.variances.max())

    def ridge_path(self, cell_of: Indices, rounding: float = DOUBLE_ROUNDING) -> dict[float, Floats]:
        """The norms at each ridge of the ladder that is large enough for rounding not to matter."""
        path = {}
        for share in RIDGE_LADDER:
            ridge = float(share * self.variances.max())
            if (found := self.try_ridge(ridge, cell_of, rounding)) and found.noise <= MOST_NOISE:
                path[ridge] = found.norms
        return path


@dataclass(frozen=True)
class DenseCovariance(FloatCovariance):
    """A covariance held as the `correlation` matrix of its varying points."""

    correlation: Floats

    @classmethod
    def of(cls, matrix: Floats, weights: Floats) -> "DenseCovariance":
        varying = np.diag(matrix) > 0
        if not varying.any():
            raise InputError("every point has zero variance, so there is no graph to recover")
        deviations = np.sqrt(np.diag(matrix)[varying])
        correlation = (matrix if varying.all() else matrix[np.ix_(varying, varying)]) / deviations
        correlation /= deviations[:, None]
        return cls(varying, deviations**2 * weights[varying], correlation)

    def inverse(self, ridge: float) -> Inverse | None:
        """The inverse at `ridge`, or None if rounding would decide it."""
        return invert(self.correlation, ridge / self.variances if ridge else np.zeros(len(self.variances)))

    def norms(self, inverse: Inverse, cell_of: Indices, wanted: Mask | None = None) -> Floats:
        """Block norms over all cells; `wanted` is over those that have a varying point."""
        kept = cell_of[self.varying]
        return spread(inverse.norms(runs(kept), wanted), kept, cell_of[-1] + 1)

    def try_ridge(self, ridge: float, cell_of: Indices, rounding: float) -> RidgeNorms | None:
        if not (inverse := self.inverse(ridge)):
            return None
        ridge_shares = inverse.ridges * np.diag(inverse.precision)
        return RidgeNorms(
            self.norms(inverse, cell_of), inverse.noise(rounding), _is_mostly_ridge(ridge_shares)
        )


@dataclass(frozen=True)
class LowRankCovariance(FloatCovariance):
    """A singular covariance held as a `factor` U of W^½ K W^½ = U Uᵀ, with one row a varying point."""

    factor: Floats

    @cached_property
    def _principal_axes(self) -> tuple[Floats, Floats]:
        """The eigenvectors and the eigenvalues of U Uᵀ."""
        vectors, singular_values, _ = np.linalg.svd(self.factor, full_matrices=False)
        return vectors, singular_values**2

    def try_ridge(self, ridge: float, cell_of: Indices, rounding: float) -> RidgeNorms | None:
        # The smallest eigenvalue of A is the ridge, so this bounds the relative error of its inverse.
        condition = 1 + self.variances.max() / ridge if ridge else np.inf
        if DOUBLE_ROUNDING * condition > MOST_NOISE:
            return None
        vectors, eigenvalues = self._principal_axes
        correction = vectors * np.sqrt(eigenvalues / (eigenvalues + ridge))  # This is Q.

        # In the principal axes of a cell its block D is diagonal. Outside their span D = ridge·I and Q = 0.
        kept = cell_of[self.varying]
        diagonals, corrections = [], []
        for cell in runs(kept):
            axes, singular_values, _ = np.linalg.svd(self.factor[cell], full_matrices=False)
            diagonals.append(singular_values**2 + ridge)
            corrections.append(np.sqrt(diagonals[-1])[:, None] * (axes.T @ correction[cell]))
        norms = np.empty((len(diagonals), len(diagonals)))
        for i, j in zip(*np.triu_indices(len(norms)), strict=True):
            block = (np.diag(diagonals[i]) if i == j else 0) - corrections[i] @ corrections[j].T
            norms[i, j] = norms[j, i] = largest_singular_value(block) / ridge
        ridge_shares = 1 - row_products(correction, correction)
        return RidgeNorms(
            spread(norms, kept, cell_of[-1] + 1), rounding * condition, _is_mostly_ridge(ridge_shares)
        )


def _is_mostly_ridge(shares: Floats) -> bool:
    """Whether the ridge is over half of a typical point's variance given all the others."""
    return bool(np.median(shares) > 0.5)


def constant_points_note(varying: Mask) -> tuple[str, ...]:
    """A note on the points that were left out, if any were."""
    if varying.all():
        return ()
    return (
        f"{np.count_nonzero(~varying)} of the {len(varying)} points have zero variance and were left out",
    )
