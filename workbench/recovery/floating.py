"""A covariance matrix in floating point, ready to be inverted at any ridge."""

from dataclasses import dataclass

import numpy as np

from workbench.errors import InputError
from workbench.recovery import checks
from workbench.recovery.neighbours import Floats, Indices, Mask
from workbench.recovery.operators import DOUBLE_ROUNDING, Inverse, invert
from workbench.recovery.partition import runs, spread
from workbench.recovery.published import RIDGE_LADDER


@dataclass(frozen=True)
class Scaled:
    """A covariance and its weights, with the correlations and standard deviations of its `varying` points."""

    matrix: Floats
    correlation: Floats
    deviations: Floats
    varying: Mask
    weights: Floats

    @classmethod
    def of(cls, matrix: Floats, weights: Floats) -> "Scaled":
        varying = checks.varying_points(matrix)
        if not varying.any():
            raise InputError("every point has zero variance, so there is no graph to recover")
        deviations = np.sqrt(np.diag(matrix)[varying])
        correlation = (matrix if varying.all() else matrix[np.ix_(varying, varying)]) / deviations
        correlation /= deviations[:, None]
        return cls(matrix, correlation, deviations, varying, weights)

    def variances(self) -> Floats:
        """The diagonal of W^½ K W^½."""
        return self.deviations**2 * self.weights[self.varying]

    def inverse(self, ridge: float) -> Inverse | None:
        return invert(self.correlation, ridge / self.variances() if ridge else np.zeros(len(self.deviations)))

    def resolved_inverse(self, ridge: float) -> Inverse:
        if inverse := self.inverse(ridge):
            return inverse
        raise InputError(
            f"with a ridge of {ridge:g} the covariance is singular in double precision, and its inverse "
            f"would be rounding noise: use a ridge of {1e-11 * self.variances().max():.1g} or more"
        )

    def norms(self, inverse: Inverse, cell_of: Indices, wanted: Mask | None = None) -> Floats:
        """Block norms over all cells; `wanted` is over those that have a varying point."""
        kept = cell_of[self.varying]
        return spread(inverse.norms(runs(kept), wanted), kept, cell_of[-1] + 1)

    def norms_at(self, ridge: float, cell_of: Indices) -> Floats:
        return self.norms(self.resolved_inverse(ridge), cell_of)

    def ridge_path(self, cell_of: Indices, rounding: float = DOUBLE_ROUNDING) -> dict[float, Floats]:
        """The norms at each ridge of the ladder that is large enough for rounding not to matter."""
        path = {}
        for share in RIDGE_LADDER:
            ridge = float(share * self.variances().max())
            if (inverse := self.inverse(ridge)) and inverse.resolves(rounding):
                path[ridge] = self.norms(inverse, cell_of)
        return path

    def notes(self) -> tuple[str, ...]:
        constant = np.count_nonzero(~self.varying)
        return (f"{constant} of the {len(self.varying)} points have zero variance and were left out",) * bool(
            constant
        )
