"""Best linear reconstruction of whole curves from their fragments (Kneip and Liebl, 2020)."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from workbench.arithmetic import regression_weights
from workbench.estimation.data.arrays import Floats, Indices, normal_reach
from workbench.estimation.data.fragments import STACK_ENTRIES, Fragments
from workbench.estimation.data.grids import interpolate, locate, trapezoid_weights
from workbench.estimation.data.scales import Scale
from workbench.estimation.data.surface import Surface
from workbench.estimation.moments import Moments

EXACT_VISITS = 400  # of one subject; more are averaged within half cells of the grid
# Of the largest variance. With no noise at all, values that contradict each other could not be averaged.
LEAST_NOISE = 1e-11
# Bands are checked at this level, on at most so many subjects and visits. The Gaussian quantile of n errors has a
# relative standard error of QUANTILE_ERROR / √n, and an excess of two such errors is taken for real.
CHECKED_LEVEL, CHECKED_SUBJECTS, CHECKED_VISITS, QUANTILE_ERROR = 0.95, 2_000, 24, 0.95


@dataclass(frozen=True, eq=False)
class Prediction:
    """The reconstructed curve (`mean`) at `times`, and the pointwise `sd` of its error.

    `measurement_sd` is that of a new measurement. For several subjects, each has one row for each of `ids`.

    >>> found = Prediction(np.array([0.5]), np.array([3.0]), np.array([0.6]), measurement_sd=np.array([1.0]))
    >>> np.round(found.band(0.95), 2).ravel(), np.round(found.band(0.95, measurement=True), 2).ravel()
    (array([1.82, 4.18]), array([1.04, 4.96]))
    """

    times: Floats
    mean: Floats
    sd: Floats
    ids: np.ndarray | None = None
    measurement_sd: Floats = field(kw_only=True)
    # If the prediction was made on another scale: that scale, and the prediction there.
    _source: "tuple[Scale, Prediction] | None" = field(default=None, kw_only=True, repr=False)

    def band(self, level: float = 0.95, *, measurement: bool = False) -> tuple[Floats, Floats]:
        """The ends of the pointwise band for the curve, or for a new `measurement`."""
        if self._source is None:
            reach = normal_reach(level) * (self.measurement_sd if measurement else self.sd)
            return self.mean - reach, self.mean + reach
        scale, scaled = self._source
        low, high = scaled.band(level, measurement=measurement)
        noise = 0.0 if measurement else scaled.measurement_sd**2 - scaled.sd**2
        return scale.back(low, noise), scale.back(high, noise)

    def table(self, level: float = 0.95) -> pd.DataFrame:
        """One row for each subject and time, with the band of the curve and that of a new measurement."""
        columns = {"time": np.broadcast_to(self.times, self.mean.shape), "mean": self.mean, "sd": self.sd}
        columns["low"], columns["high"] = self.band(level)
        columns["measurement_low"], columns["measurement_high"] = self.band(level, measurement=True)
        ids = {} if self.ids is None else {"id": np.repeat(self.ids, len(self.times))}
        return pd.DataFrame(ids | {name: column.ravel() for name, column in columns.items()})

    def of(self, subject: int) -> "Prediction":
        """The prediction for the subject at this position of `ids`."""
        source = self._source and (self._source[0], self._source[1].of(subject))
        mean, sd, measurement_sd = self.mean[subject], self.sd[subject], self.measurement_sd[subject]
        return Prediction(self.times, mean, sd, measurement_sd=measurement_sd, _source=source)


def predict_curves(
    moments: Moments, scale: Scale | None, seen: Fragments, at: Floats, terms: Floats
) -> Prediction:
    """Each subject's curve. `moments` are on `scale`; `seen` and the result are on the data's own.

    `terms` are those of the covariates at the times `at`: subject × time × term. On another scale, the curve is
    the measurement that one would expect if one knew the subject's curve there.
    """
    if scale:
        seen = replace(seen, values=scale.forward(seen.values))
    centred, variances, sizes = _centred_curves(moments, seen, at)
    means = centred + moments.mean_given(at, terms)
    variances, noise = sizes[:, None] * variances, sizes[:, None] * moments.prediction_noise(at)
    widening, calibration = (
        moments.choices.get(name, 1) ** 2 for name in ("band_widening", "band_calibration")
    )
    of_curve = calibration * widening * variances
    of_measurement = of_curve + calibration * noise
    found = Prediction(at, means, np.sqrt(of_curve), seen.ids, measurement_sd=np.sqrt(of_measurement))
    if scale is None:
        return found
    # Caution widens the bands, but should not raise the forecast, as a larger variance would.
    return Prediction(
        at,
        scale.back_moments(means, variances, noise)[0],
        scale.back_moments(means, of_curve, noise)[1],
        seen.ids,
        measurement_sd=scale.back_moments(means, of_measurement)[1],
        _source=(scale, found),
    )


def predict_scores(moments: Moments, seen: Fragments, functions: Floats) -> tuple[Floats, Floats]:
    """The integral of each subject's centred curve against each function at the nodes, and its error's sd."""
    integrals = (functions * trapezoid_weights(moments.grid)).T
    with_curve = moments.surface.matrix @ integrals
    scores, sizes = np.zeros((len(seen.ids), len(functions))), np.ones(len(seen.ids))
    variances = scores + np.sum(integrals * with_curve, axis=0)
    for subjects, times, residuals, covariance in _stacks(moments, seen, len(functions)):
        cross = interpolate(moments.grid, with_curve, times)
        weights, sizes[subjects] = _regress(moments, covariance, cross, residuals)
        scores[subjects] = np.einsum("ni,nia->na", residuals, weights)
        variances[subjects] -= np.einsum("nia,nia->na", weights, cross)
    return scores, np.sqrt(variances.clip(0) * sizes[:, None]) * moments.choices.get("band_widening", 1)


def band_calibration(moments: Moments, seen: Fragments) -> float:
    """The factor by which bands must widen to hold the subjects' own last visits, forecast from the earlier ones.

    It is 1 unless they clearly miss too many, as when patients leave a study because they have got worse.
    """
    data, errors = seen.thinned(CHECKED_SUBJECTS), [np.zeros(0)]
    data = data.where(data.positions >= data.sizes[data.subject] - CHECKED_VISITS)
    for _, _, residuals, covariance in _stacks(moments, data, 1):
        if residuals.shape[1] > 1:
            cross, earlier = covariance[:, :-1, -1:], residuals[:, :-1]
            weights, sizes = _regress(moments, covariance[:, :-1, :-1], cross, earlier)
            variances = sizes * (covariance[:, -1, -1] - np.sum(weights * cross, axis=(1, 2)))
            misses = residuals[:, -1] - np.sum(weights[:, :, 0] * earlier, axis=1)
            errors.append(abs(misses[variances > 0]) / np.sqrt(variances[variances > 0]))
    if not (count := sum(map(len, errors))):
        return 1.0
    excess = np.quantile(np.concatenate(errors), CHECKED_LEVEL) / normal_reach(CHECKED_LEVEL)
    doubt = QUANTILE_ERROR / np.sqrt(count)
    return round(float(excess / (1 + doubt)), 3) if excess > 1 + 2 * doubt else 1.0


def carried_forward(seen: Fragments, at: Floats) -> Floats:
    """Each subject's covariates at these times: as at its last visit up to then, or else at its first."""
    if not seen.coding:
        return np.zeros((len(seen.ids), len(at), 0))
    order = np.argsort(at)
    first_reached = np.searchsorted(at[order], seen.times)
    arrivals = np.bincount(
        seen.subject * (len(at) + 1) + first_reached, minlength=len(seen.ids) * (len(at) + 1)
    )
    visits_so_far = arrivals.reshape(len(seen.ids), -1).cumsum(axis=1)[:, np.argsort(order)]
    return seen.covariates[seen.starts[:, None] + (visits_so_far - 1).clip(0)]


def _centred_curves(moments: Moments, seen: Fragments, at: Floats) -> tuple[Floats, Floats, Floats]:
    """The means and variances of the curves less the mean, one row a subject; and each one's size of variance."""
    curve, mean_error = moments.surface, Surface(moments.grid, moments.mean_covariance)
    means, sizes = np.zeros((len(seen.ids), len(at))), np.ones(len(seen.ids))
    variances = means + curve.between(at, at) + mean_error.between(at, at)
    mean_error_at = interpolate(moments.grid, moments.mean_covariance, at).T.copy()
    for subjects, times, residuals, covariance in _stacks(moments, seen, len(at)):
        cross = curve.between(times[:, :, None], at)
        weights, sizes[subjects] = _regress(moments, covariance, cross, residuals)
        means[subjects] = np.einsum("ni,nia->na", residuals, weights)
        # An error e of the mean curve moves a prediction by e(at) − weights · e(times).
        passed_on = mean_error.among(times) @ weights - 2 * interpolate(moments.grid, mean_error_at, times)
        variances[subjects] += np.einsum("nia,nia->na", weights, passed_on - cross)
    return means, variances.clip(0), sizes


def _regress(moments: Moments, covariance: Floats, cross: Floats, residuals: Floats) -> tuple[Floats, Floats]:
    """The weights of the predictions, and the factor by which each subject's variances differ from the usual.

    The factor is 1 unless the data have heavy tails. They are then taken to follow a multivariate t distribution,
    under which a subject that has been erratic is expected to stay so.
    """
    solved = regression_weights(covariance, np.concatenate([cross, residuals[:, :, None]], axis=2))
    freedom = moments.choices.get("tail_freedom")
    if freedom is None:
        return solved[:, :, :-1], np.ones(len(solved))
    distances = np.sum(residuals * solved[:, :, -1], axis=1)
    return solved[:, :, :-1], (freedom - 2 + distances) / (freedom - 2 + residuals.shape[1])


def _stacks(
    moments: Moments, seen: Fragments, targets: int
) -> Iterator[tuple[Indices, Floats, Floats, Floats]]:
    """Subjects with equally many visits: their positions, times, residuals and covariance matrices."""
    cell, along = locate(moments.grid, seen.times)
    moved = (np.diff(2 * cell + (along > 0.5), prepend=-1) != 0) | (np.diff(seen.subject, prepend=-1) != 0)
    fresh = moved | (seen.sizes <= EXACT_VISITS)[seen.subject]
    visit = np.cumsum(fresh) - 1
    counts = np.bincount(visit)
    times, residuals = (np.bincount(visit, part) / counts for part in (seen.times, moments.residuals(seen)))
    least = LEAST_NOISE * moments.surface.matrix.diagonal().max() or 1.0
    noise = np.maximum(moments.prediction_noise(times) / counts, least)
    sizes = np.bincount(seen.subject[fresh], minlength=len(seen.ids))
    starts = np.cumsum(sizes) - sizes
    for size in np.unique(sizes[sizes > 0]):
        members = np.flatnonzero(sizes == size)
        step = max(1, STACK_ENTRIES // (size * (size + targets)))
        for subjects in np.split(members, range(step, len(members), step)):
            rows = starts[subjects, None] + np.arange(size)
            covariance = moments.surface.among(times[rows]) + np.eye(size) * noise[rows][:, None]
            yield subjects, times[rows], residuals[rows], covariance
