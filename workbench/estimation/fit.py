"""A fitted mean and covariance, and the questions that it answers."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench.arguments import whole_number
from workbench.errors import InputError
from workbench.estimation.arrays import Floats, Indices, Mask, floats, vector
from workbench.estimation.components import Components, principal_components, trapezoid_weights
from workbench.estimation.crosscheck import CrossCheck, repeat_precisely
from workbench.estimation.fragments import Fragments
from workbench.estimation.grids import nearest
from workbench.estimation.prediction import Prediction, Predictor
from workbench.estimation.resampling import Bootstrap, resample_subjects
from workbench.estimation.support import RANGE_NODES, range_of_entry
from workbench.estimation.surface import Surface

MARGIN = 0.1  # of the domain's length: how far beyond its ends a fit may be evaluated
MAX_TIMES = 10_000  # of one covariance matrix


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """What `estimate` returns. The covariance is that of the underlying curve; `noise_variance` stands apart.

    `choices` lists every tuning choice and `notes` whatever was left out. Times default to `grid`.

    >>> from workbench.estimation import estimate, simulate
    >>> fit = estimate(simulate(np.minimum, 300, noise=0.1))
    >>> fit.covariance([0.3, 0.9]).round(1).tolist(), round(fit.noise_variance, 2)
    ([[0.3, 0.3], [0.3, 0.9]], 0.01)
    >>> fit.supported([0.3, 0.9]).tolist()
    [[True, False], [False, True]]
    >>> low, high = fit.entry_range(0.3, 0.9)
    >>> low < 0.3 < high
    True
    >>> fit.predict([0.1, 0.3], [0.2, 0.8], at=[0.9]).sd.round(1)
    array([0.8])
    """

    method: str
    domain: tuple[float, float]
    grid: Floats
    mean_values: Floats
    mean_covariance: Floats  # of the estimated mean
    matrix: Floats
    counts: Indices  # subjects behind each entry; 0 where it is completed
    noise_variance: float
    choices: dict[str, Any]
    notes: tuple[str, ...] = ()
    fragments: Fragments | None = None
    refit: Callable[[Fragments], "Fit"] | None = field(default=None)

    def __repr__(self) -> str:
        return f"<Fit by the {self.method} method, on [{self.domain[0]:g}, {self.domain[1]:g}]>"

    def mean(self, times: ArrayLike | None = None) -> Floats:
        """The mean curve."""
        return np.interp(self._times(times), self.grid, self.mean_values)

    def covariance(self, times: ArrayLike | None = None) -> Floats:
        """The covariance matrix at these times."""
        return Surface(self.grid, self.matrix, self._valid).on(self._times(times, MAX_TIMES))

    def pair_counts(self, times: ArrayLike | None = None) -> Indices:
        """How many subjects were seen at each pair of times; 0 for an entry that is completed."""
        moments = self._times(times, MAX_TIMES)
        node, steps = nearest(self.grid, moments), np.diff(self.grid)
        inside = (moments >= self.grid[0] - steps[0] / 2) & (moments <= self.grid[-1] + steps[-1] / 2)
        inside &= abs(moments - self.grid[node]) <= max(0.6 * np.median(steps), np.ptp(self.grid) / 30)
        return self.counts[np.ix_(node, node)] * np.outer(inside, inside)

    def supported(self, times: ArrayLike | None = None) -> Mask:
        """Ω: true where the data support an entry, false where it is completed."""
        return self.pair_counts(times) > 0

    def entry_range(self, s: float, t: float) -> tuple[float, float]:
        """The least and greatest K(s, t) over all covariances that agree with this one on Ω."""
        pair = self._times([s, t])
        if self.supported(pair)[0, 1]:
            return (float(self.covariance(pair)[0, 1]),) * 2
        if pair[0] == pair[1]:
            return 0.0, np.inf
        nodes = self.grid[:: -(-len(self.grid) // RANGE_NODES)]
        times = np.union1d(nodes[abs(nodes[:, None] - pair).min(axis=1) > 1e-6 * np.ptp(self.grid)], pair)
        row, column = np.searchsorted(times, pair)
        return range_of_entry(self._predictor.curve.on(times), self.supported(times), row, column)

    def components(self, count: int | None = None, at: ArrayLike | None = None) -> Components:
        """The leading `count` principal components; by default those that explain 99% of the variance."""
        return principal_components(self.grid, self.matrix, count, self._times(at))

    def predict(self, times: ArrayLike, values: ArrayLike, at: ArrayLike | None = None) -> Prediction:
        """One subject's whole curve from its measurements, of which NaN ones are skipped."""
        moments, seen = np.atleast_1d(floats(times, "times")), np.atleast_1d(floats(values, "values"))
        if moments.ndim != 1 or moments.shape != seen.shape:
            raise InputError(
                f"times and values must be lists of one length, not {moments.shape} and {seen.shape}"
            )
        visits = np.unique(np.column_stack([moments, seen])[~np.isnan(moments + seen)], axis=0)
        found = self._predict(np.array([len(visits)]), visits[:, 0], visits[:, 1], self._times(at))
        return Prediction(found.times, found.mean[0], found.sd[0])

    def curves(self, at: ArrayLike | None = None, first: int | None = None) -> Prediction:
        """The whole curves of the fitted subjects, or of the `first` so many, one a row."""
        seen = self._data()
        if first is not None:
            seen = seen.take(np.arange(min(whole_number(first, "first", 1), len(seen.ids))))
        found = self._predict(seen.sizes, seen.times, seen.values, self._times(at))
        return Prediction(found.times, found.mean, found.sd, seen.ids)

    def scores(self, count: int | None = None, first: int | None = None) -> Floats:
        """The principal component scores of `curves`, one row a subject."""
        centred = self.curves(first=first).mean - self.mean_values
        return centred * trapezoid_weights(self.grid) @ self.components(count).functions.T

    def bootstrap(
        self,
        replicates: int = 100,
        *,
        at: ArrayLike | None = None,
        level: float = 0.95,
        seed: Any = 0,
        progress: Callable[[int, int], None] | None = None,
    ) -> Bootstrap:
        """Sampling error, by repeating the whole fit and its choices on subjects drawn with replacement."""
        fragments = self._data()
        if self.refit is None:
            raise InputError("an estimate on Ω that was given cannot be repeated on resampled subjects")
        return resample_subjects(fragments, self.refit, self._times(at), replicates, level, seed, progress)

    def cross_check(self, digits: int = 50) -> CrossCheck:
        """Repeat a spectral fit in mpmath, and compare."""
        return repeat_precisely(self, digits)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fit, without the measurements, as versioned JSON that `load_fit` reads."""
        from workbench.estimation.storage import save_fit

        save_fit(self, path)

    @cached_property
    def indefiniteness(self) -> float:
        """The relative distance from the nearest positive semidefinite matrix, in Frobenius norm."""
        values = np.linalg.eigvalsh(self.matrix / (abs(self.matrix).max() or 1))
        negative = values[values < -len(values) * np.finfo(float).eps * abs(values).max()]
        return float(np.linalg.norm(negative) / (np.linalg.norm(values) or 1))

    @property
    def _valid(self) -> bool:
        return self.method != "spectral"

    @cached_property
    def _predictor(self) -> Predictor:
        doubt = Surface(self.grid, self.mean_covariance)
        if self._valid:
            return Predictor(Surface(self.grid, self.matrix, True), doubt, self.noise_variance)
        return Predictor(
            Surface(self.grid, self.matrix).positive_part(), doubt, self.choices["prediction_noise"]
        )

    def _predict(self, sizes: Indices, times: Floats, values: Floats, at: Floats) -> Prediction:
        means, variances = self._predictor(sizes, times, values - self.mean(times), at)
        return Prediction(
            at, means + self.mean(at), np.sqrt(variances) * self.choices.get("band_widening", 1)
        )

    def _data(self) -> Fragments:
        if self.fragments is None:
            raise InputError("this fit does not hold the measurements: estimate it from the data")
        return self.fragments

    def _times(self, times: ArrayLike | None, most: float = np.inf) -> Floats:
        moments = self.grid if times is None else vector(times, "times")
        if len(moments) > most:
            raise InputError(f"a matrix at {len(moments):,} times was asked for; the limit is {most:,}")
        low, high = self.domain
        for time in moments[abs(moments - (low + high) / 2) > (0.5 + MARGIN) * (high - low)][:1]:
            raise InputError(f"the time {time:g} is far outside the data, which run from {low:g} to {high:g}")
        return moments
