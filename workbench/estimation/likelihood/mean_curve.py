"""The mean curve: generalised least squares under a Gaussian prior whose smoothness the data choose.

Where the data fix the mean at a time by themselves, smoothing may move it only so far: the limited translation
of Efron and Morris (1972). On complete data the unsmoothed mean is the sample mean, whatever the covariance.
"""

from dataclasses import dataclass, replace

import numpy as np

from workbench.estimation.data.arrays import Floats
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import nearest
from workbench.estimation.likelihood import shapes, tuning
from workbench.estimation.likelihood.patterns import Evaluation, Patterns


@dataclass(frozen=True, eq=False)
class MeanCurve:
    grid: Floats
    values: Floats
    covariance: Floats  # of the estimate
    freedom: float  # effective number of parameters

    def residuals(self, fragments: Fragments) -> Floats:
        return fragments.values - np.interp(fragments.times, self.grid, self.values)


class MeanSmoother:
    """Fits mean curves to one set of fragments, on a grid in [0, 1]."""

    def __init__(self, fragments: Fragments, grid: Floats) -> None:
        self.fragments, self.grid = fragments, grid
        self._node = nearest(grid, fragments.times)
        lag = abs(grid[:, None] - grid)
        early = np.log1p(grid / tuning.EARLY_CLOCK) / np.log1p(1 / tuning.EARLY_CLOCK)
        priors = [
            shapes.exponential(lag),
            shapes.matern32(lag),
            shapes.matern52(2 * lag),
            shapes.gaussian(3 * lag),
            shapes.matern52(2 * abs(early[:, None] - early)),
        ]
        self._roots = []
        for prior in priors:
            values, vectors = np.linalg.eigh(prior + 1)
            real = values > tuning.MEAN_PRIOR_FLOOR
            self._roots.append(vectors[:, real] * np.sqrt(values[real]))

    def start(self) -> MeanCurve:
        """A first curve, for which measurements count as independent."""
        size = len(self.grid)
        counts = np.bincount(self._node, minlength=size)
        curve = MeanCurve(self.grid, np.zeros(size), np.zeros((size, size)), 0)
        for _ in range(tuning.MEAN_ROUNDS):
            residuals = curve.residuals(self.fragments)
            variance = np.mean(residuals**2) + (tuning.NO_VARIATION / 10) ** 2
            sums = np.bincount(self._node, residuals, size)
            curve = self._smoothed(curve, np.diag(counts / variance), sums / variance)
        return curve

    def update(self, curve: MeanCurve, patterns: Patterns, at: Evaluation, scale: float) -> MeanCurve:
        """The curve given a covariance; `patterns` hold the residuals from `curve`, divided by `scale`."""
        matrix, right = patterns.normal_equations(at)
        smoothed = self._smoothed(curve, matrix / scale**2, right / scale)
        seen = np.flatnonzero(matrix.diagonal() > 0)
        unsmoothed = curve.values[seen] + scale * np.linalg.solve(matrix[np.ix_(seen, seen)], right[seen])
        allowed = self._allowed_pull(curve)[seen]
        pull = smoothed.values[seen] - unsmoothed
        excess = np.interp(self.grid, self.grid[seen], pull - pull.clip(-allowed, allowed))
        return replace(smoothed, values=smoothed.values - excess)

    def _allowed_pull(self, curve: MeanCurve) -> Floats:
        """How far smoothing may move the mean at each node, from the standard error of the values there."""
        node, size = self._node, len(self.grid)
        residuals, counts = curve.residuals(self.fragments), np.bincount(node, minlength=size).clip(1)
        centred = residuals - (np.bincount(node, residuals, size) / counts)[node]
        new_visit = np.r_[True, (np.diff(node) != 0) | (np.diff(self.fragments.subject) != 0)]
        subjects = np.bincount(node[new_visit], minlength=size)
        errors = np.sqrt(np.bincount(node, centred**2, size) / counts / (subjects - 1).clip(1))
        balanced = subjects >= max(len(self.fragments.ids) / 2, 2)
        elsewhere = np.where(subjects >= tuning.FEWEST_FOR_ERROR, tuning.SPARSE_PULL * errors, np.inf)
        return np.where(balanced, tuning.BALANCED_PULL * errors, elsewhere)

    def _smoothed(self, curve: MeanCurve, matrix: Floats, right: Floats) -> MeanCurve:
        """The posterior under the likeliest prior, from the normal equations for a change of `curve`."""
        right = right + matrix @ curve.values
        amplitudes, options = tuning.MEAN_AMPLITUDES[:, None], []
        for root in self._roots:
            # In this basis both the prior and the information are diagonal.
            strengths, vectors = np.linalg.eigh(root.T @ matrix @ root)
            basis, strengths = root @ vectors, strengths.clip(0)
            scores = right @ basis
            variances = 1 / (strengths + 1 / amplitudes)
            evidence = variances @ scores**2 + np.log(variances / amplitudes).sum(axis=1)
            best = variances[evidence.argmax()]
            fitted = MeanCurve(
                self.grid, basis @ (best * scores), basis * best @ basis.T, float(best @ strengths)
            )
            options.append((evidence.max(), fitted))
        return max(options, key=lambda option: option[0])[1]
