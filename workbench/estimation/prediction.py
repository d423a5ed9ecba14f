"""Best linear reconstruction of whole curves from their fragments (Kneip and Liebl, 2020)."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from workbench.errors import InputError
from workbench.estimation.arrays import Floats, Indices, positive
from workbench.estimation.grids import interpolate, locate
from workbench.estimation.surface import Surface

_EXACT_UP_TO = 400  # measurements of one subject; more are averaged within half cells of the grid
_CHUNK_ENTRIES = 200_000


@dataclass(frozen=True, eq=False)
class Prediction:
    """The reconstructed curve (`mean`) at `times`, and the pointwise `sd` of its error, without noise.

    For several subjects, `mean` and `sd` have one row for each of `ids`.

    >>> low, high = Prediction(np.array([0.5]), np.array([3.0]), np.array([1.0])).band(0.95)
    >>> low.round(2), high.round(2)
    (array([1.04]), array([4.96]))
    """

    times: Floats
    mean: Floats
    sd: Floats
    ids: np.ndarray | None = None

    def band(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """The ends of the pointwise Gaussian band."""
        reach = -NormalDist().inv_cdf(tail_of(level)) * self.sd
        return self.mean - reach, self.mean + reach


def tail_of(level: float) -> float:
    if positive(level, "level") >= 1:
        raise InputError(f"level must be below 1, such as 0.95, not {level}")
    return (1 - level) / 2


@dataclass(frozen=True, eq=False)
class Predictor:
    """Predicts a centred curve. `doubt` is the covariance of the error of the mean that centred it."""

    curve: Surface
    doubt: Surface
    noise: float

    def __call__(self, sizes: Indices, times: Floats, residuals: Floats, at: Floats) -> tuple[Floats, Floats]:
        """Means and variances, one row a subject; each has `sizes` measurements in a row, sorted by time."""
        sizes, times, residuals, counts = self._shortened(sizes, times, residuals)
        starts = np.cumsum(sizes) - sizes
        means = np.zeros((len(sizes), len(at)))
        variances = means + self.curve.between(at, at) + self.doubt.between(at, at)
        # Without it, a curve seen without noise at more times than it has dimensions could not be solved for.
        floor = 1e-11 * self.curve.matrix.diagonal().max() or 1.0
        doubt_at = interpolate(self.doubt.grid, self.doubt.matrix, at).T.copy()
        for size in np.unique(sizes[sizes > 0]):
            members = np.flatnonzero(sizes == size)
            step = max(1, _CHUNK_ENTRIES // (size * (size + len(at))))
            for chunk in np.split(members, range(step, len(members), step)):
                rows = starts[chunk, None] + np.arange(size)
                down, across = times[rows][:, :, None], times[rows][:, None, :]
                noise = np.eye(size) * np.maximum(self.noise / counts[rows], floor)[:, None]
                cross = self.curve.between(down, at)
                weights = np.linalg.solve(self.curve.between(down, across) + noise, cross)
                means[chunk] = np.einsum("ni,nia->na", residuals[rows], weights)
                passed_on = self.doubt.between(down, across) @ weights
                passed_on -= 2 * interpolate(self.doubt.grid, doubt_at, times[rows])
                variances[chunk] += np.einsum("nia,nia->na", weights, passed_on - cross)
        return means, variances.clip(0)

    def _shortened(
        self, sizes: Indices, times: Floats, residuals: Floats
    ) -> tuple[Indices, Floats, Floats, Indices]:
        subject = np.repeat(np.arange(len(sizes)), sizes)
        cell, along = locate(self.curve.grid, times)
        moved = (np.diff(2 * cell + (along > 0.5), prepend=-1) != 0) | (np.diff(subject, prepend=-1) != 0)
        fresh = moved | (sizes <= _EXACT_UP_TO)[subject]
        visit = np.cumsum(fresh) - 1
        counts = np.bincount(visit)
        times, residuals = (np.bincount(visit, values) / counts for values in (times, residuals))
        return np.bincount(subject[fresh], minlength=len(sizes)), times, residuals, counts
