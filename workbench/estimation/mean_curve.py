"""The mean curve: generalised least squares under a Gaussian prior whose smoothness the data choose."""

from dataclasses import dataclass

import numpy as np

from workbench.estimation import shapes
from workbench.estimation.arrays import Floats
from workbench.estimation.fragments import Fragments
from workbench.estimation.grids import nearest
from workbench.estimation.patterns import Evaluation, Patterns

_AMPLITUDES = np.logspace(-5, 11, 49)


@dataclass(frozen=True, eq=False)
class MeanCurve:
    grid: Floats
    values: Floats
    covariance: Floats  # of the estimate
    freedom: float  # effective number of parameters

    def residuals(self, fragments: Fragments) -> Floats:
        return fragments.values - np.interp(fragments.times, self.grid, self.values)


class MeanSmoother:
    """Fits mean curves on one grid in [0, 1]."""

    def __init__(self, grid: Floats) -> None:
        self.grid = grid
        lag = abs(grid[:, None] - grid)
        priors = [
            shapes.exponential(lag),
            shapes.matern32(lag),
            shapes.matern52(2 * lag),
            shapes.gaussian(3 * lag),
        ]
        spectra = [np.linalg.eigh(prior + 1) for prior in priors]
        self._roots = [
            vectors[:, values > 1e-12] * np.sqrt(values[values > 1e-12]) for values, vectors in spectra
        ]

    def start(self, fragments: Fragments) -> MeanCurve:
        """A first curve, for which measurements count as independent."""
        node, size = nearest(self.grid, fragments.times), len(self.grid)
        counts = np.bincount(node, minlength=size)
        curve = MeanCurve(self.grid, np.zeros(size), np.zeros((size, size)), 0)
        for _ in range(4):
            residuals = curve.residuals(fragments)
            variance = np.mean(residuals**2) + 1e-14
            curve = self._solve(
                curve, np.diag(counts / variance), np.bincount(node, residuals, size) / variance
            )
        return curve

    def update(self, curve: MeanCurve, patterns: Patterns, at: Evaluation, scale: float) -> MeanCurve:
        """The curve given a covariance; `patterns` hold the residuals from `curve`, divided by `scale`."""
        matrix, right = patterns.normal_equations(at)
        return self._solve(curve, matrix / scale**2, right / scale)

    def _solve(self, curve: MeanCurve, matrix: Floats, right: Floats) -> MeanCurve:
        right = right + matrix @ curve.values
        options = []
        for root in self._roots:
            strengths, vectors = np.linalg.eigh(root.T @ matrix @ root)
            basis, strengths = root @ vectors, strengths.clip(0)
            scores = right @ basis
            variances = 1 / (strengths + 1 / _AMPLITUDES[:, None])
            evidence = variances @ scores**2 + np.log(variances / _AMPLITUDES[:, None]).sum(axis=1)
            best = variances[evidence.argmax()]
            fitted = MeanCurve(
                self.grid, basis @ (best * scores), basis * best @ basis.T, float(best @ strengths)
            )
            options.append((evidence.max(), fitted))
        return max(options, key=lambda option: option[0])[1]
