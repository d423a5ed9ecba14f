"""A fitted mean and covariance, and the questions that it answers."""

import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from workbench.arguments import whole_number
from workbench.arithmetic.threads import one_blas_thread
from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats, floats, normal_reach, tail_of
from workbench.estimation.data.covariates import coded
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import interpolate
from workbench.estimation.data.tables import new_subjects
from workbench.estimation.inference.components import Components, principal_components
from workbench.estimation.inference.prediction import (
    Prediction,
    carried_forward,
    predict_curves,
    predict_scores,
)
from workbench.estimation.inference.resampling import Bootstrap, resample_subjects
from workbench.estimation.inference.sampling_error import SamplingError, sampling_error
from workbench.estimation.moments import Moments
from workbench.estimation.record import Record
from workbench.estimation.spectral.cross_check import CrossCheck, repeat_precisely

Progress = Callable[[int, int], None]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Record):
    """What `estimate` returns. The covariance is that of the underlying curve; `noise_variance` stands apart.

    `choices` lists every tuning choice, `outliers` the measurements that were set aside or down-weighted, and
    `notes` whatever else was left out. Times default to `grid`.

    >>> from workbench.estimation import estimate, simulate
    >>> fit = estimate(simulate(np.minimum, 300, noise=0.1))
    >>> fit.covariance([0.3, 0.9]).round(1).tolist(), round(fit.noise_variance, 2)
    ([[0.3, 0.3], [0.3, 0.9]], 0.01)
    >>> fit.supported([0.3, 0.9]).tolist()
    [[True, False], [False, True]]
    >>> (least, most), (low, high) = fit.entry_range(0.3, 0.9), fit.interval(0.3, 0.9)
    >>> least < low < 0.3 < high < most
    True
    >>> fit.predict([0.1, 0.3], [0.2, 0.8], at=[0.9]).sd.round(1)
    array([0.8])
    """

    fragments: Fragments | None = None  # as they were read
    kept: Fragments | None = (
        None  # as they were fitted: on the scale of the transform, and with outliers treated
    )
    weights: Floats | None = None  # of the measurements in `fragments`; 0 for one that was set aside
    outlier_table: pd.DataFrame | None = None
    refit: Callable[..., "Fit"] | None = None  # repeats the whole fit on other fragments

    def __repr__(self) -> str:
        return f"<Fit by the {self.method} method, on [{self.domain[0]:g}, {self.domain[1]:g}]>"

    @property
    def outliers(self) -> pd.DataFrame:
        """The measurements set aside or down-weighted, under the labels of their rows in the data."""
        return _held(self.outlier_table).copy()

    def effects(self, times: ArrayLike | None = None, level: float = 0.95) -> pd.DataFrame:
        """Each covariate's `effect` on the mean at each time, with its `sd` and a band from `low` to `high`."""
        if self.covariate_effects is None:
            raise InputError("this fit has no covariates: name them with covariates=")
        moments, found = self.checked_times(times), self.covariate_effects
        values, sd = (interpolate(self.grid, part, moments).T.ravel() for part in (found.values, found.sd))
        terms, reach = [term for each in self.coding for term in each.terms], normal_reach(level) * sd
        where = {"term": np.repeat(terms, len(moments)), "time": np.tile(moments, len(terms))}
        return pd.DataFrame(
            where | {"effect": values, "sd": sd, "low": values - reach, "high": values + reach}
        )

    def entry_range(self, s: float, t: float, level: float = 0.95) -> tuple[float, float]:
        """The values of K(s, t) that the data allow, sampling error included, with no model off Ω."""
        from workbench.estimation.inference import ranges

        pair = self.checked_times([s, t])
        tail_of(level)
        if self._sampling_error is None:
            return ranges.exact_fit_range(self, pair)
        key = (*sorted(pair.tolist()), level)
        if key not in self._ranges:
            with one_blas_thread():
                self._ranges[key] = ranges.confidence_range(self, self._sampling_error, np.sort(pair), level)
        return self._ranges[key]

    def interval(self, s: float, t: float, level: float = 0.95) -> tuple[float, float]:
        """The values of K(s, t) that the models make likely: a part of `entry_range`."""
        from workbench.estimation.inference.ranges import model_interval

        if self.model_sd is None:
            raise InputError("this fit holds no models: estimate it from the data, by the default method")
        return model_interval(self, self.checked_times([s, t]), self.entry_range(s, t, level), level)

    def components(self, count: int | None = None, at: ArrayLike | None = None) -> Components:
        """The leading `count` principal components; by default those that explain 99% of the variance."""
        return principal_components(self.grid, self.matrix, count, self.checked_times(at))

    def scores(self, count: int | None = None, first: int | None = None) -> Floats:
        """The principal component scores of the fitted subjects, or of the `first` so many, one a row."""
        return predict_scores(self, self.fitted_subjects(first)[1], self.components(count).functions)[0]

    def score_sd(self, count: int | None = None, first: int | None = None) -> Floats:
        """The standard deviations of the errors of `scores`, as each curve is seen only in part."""
        return predict_scores(self, self.fitted_subjects(first)[1], self.components(count).functions)[1]

    def predict(
        self, times: ArrayLike, values: ArrayLike, at: ArrayLike | None = None, covariates: Any = None
    ) -> Prediction:
        """One subject's whole curve from its measurements, of which NaN ones are skipped.

        `covariates` maps each name to one value, or to one for each time, which holds until the next.
        """
        moments, seen = np.atleast_1d(floats(times, "times")), np.atleast_1d(floats(values, "values"))
        if moments.ndim != 1 or moments.shape != seen.shape:
            raise InputError(
                f"times and values must be lists of one length, not {moments.shape} and {seen.shape}"
            )
        if not len(moments):
            moments, seen = self.grid[:1], np.array([np.nan])
        rows = np.column_stack([moments, seen, coded(self.coding, covariates, len(moments))])
        # A visit without a value still says what the covariates were.
        rows = np.unique(rows, axis=0)
        subject = np.zeros(len(rows), dtype=np.intp)
        visits = Fragments(
            subject[:1], subject, rows[:, 0], rows[:, 1], rows[:, 2:], subject, self.domain, self.coding
        )
        measured, targets = ~np.isnan(visits.times + visits.values), self.checked_times(at)
        seen_visits = visits.regrouped(measured, visits.ids, subject[measured])
        return self.predict_fragments(seen_visits, targets, carried_forward(visits, targets)).of(0)

    def curves(self, at: ArrayLike | None = None, first: int | None = None) -> Prediction:
        """The whole curves of the fitted subjects, or of the `first` so many, one a row."""
        return self.predict_kept(*self.fitted_subjects(first), self.checked_times(at))

    def predict_kept(self, read: Fragments, kept: Fragments, at: Floats) -> Prediction:
        """The curves of some of `fitted_subjects`, from the values that were fitted."""
        if self.transform:
            kept = replace(kept, values=self.transform.back(kept.values))
        return self.predict_fragments(kept, at, carried_forward(read, at))

    def read_subjects(
        self, table: pd.DataFrame, id: Hashable = None, time: Hashable = None, value: Hashable = None
    ) -> Fragments:
        """The subjects of another long table, for `predict_subjects`. Columns are named as in the fitted data."""
        names = (
            own if given is None else given
            for given, own in zip((id, time, value), self.columns, strict=True)
        )
        return new_subjects(table, *names, coding=self.coding, origin=self.origin)

    def predict_subjects(self, subjects: pd.DataFrame | Fragments, at: ArrayLike | None = None) -> Prediction:
        """The whole curves of new subjects, one a row, from a long table with the columns of the fitted data."""
        seen = subjects if isinstance(subjects, Fragments) else self.read_subjects(subjects)
        targets = self.checked_times(at)
        return self.predict_fragments(seen, targets, carried_forward(seen, targets))

    def validate(
        self, folds: int = 5, *, level: float = 0.95, seed: Any = 0, progress: Progress | None = None
    ) -> pd.DataFrame:
        """How well a held-out subject's last visit is forecast: by this fit, and by three simple baselines.

        The columns are the root mean squared error, and the coverage and mean width of the bands.
        """
        from workbench.estimation.inference.validation import cross_validate

        fragments = replace(_held(self.fragments).where(_held(self.weights) > 0), domain=self.domain)
        refit = self._repeatable()

        def train(training: Fragments) -> Callable[[Fragments, Floats, Floats], Prediction]:
            return replace(refit(training), domain=self.domain).predict_fragments

        return cross_validate(fragments, train, folds, level, seed, progress)

    def bootstrap(
        self,
        replicates: int = 100,
        *,
        at: ArrayLike | None = None,
        components: int | None = None,
        level: float = 0.95,
        seed: Any = 0,
        progress: Progress | None = None,
    ) -> Bootstrap:
        """Sampling error, by repeating the whole fit and its choices on subjects drawn with replacement."""
        fragments, refit, times = _held(self.fragments), self._repeatable(), self.checked_times(at)

        def moments_of(drawn: Fragments) -> Moments:
            return replace(refit(drawn, predicting=False), domain=self.domain)

        reference = self.components(components)
        return resample_subjects(fragments, moments_of, reference, times, replicates, level, seed, progress)

    def cross_check(self, digits: int = 50) -> CrossCheck:
        """Repeat a spectral fit in mpmath, and compare."""
        return repeat_precisely(self, self.kept, digits)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fit, without the measurements, as versioned JSON that `load_fit` reads."""
        from workbench.estimation.storage import write_record

        write_record(replace(self, sampling=self._sampling_error), path)

    @cached_property
    def _sampling_error(self) -> SamplingError | None:
        """Worked out when it is first needed. An estimate on Ω that the user gave is taken as exact."""
        if self.kept is None or self.refit is None or not self.matrix.any():
            return self.sampling
        with one_blas_thread():
            return sampling_error(self, self.kept)

    @cached_property
    def _ranges(self) -> dict[tuple[float, ...], tuple[float, float]]:
        """The ranges found so far, which intervals need again."""
        return {}

    def predict_fragments(self, seen: Fragments, at: Floats, terms: Floats) -> Prediction:
        """What every prediction comes to. `terms` are the covariates' at the times `at`: subject × time × term."""
        self.checked_times(seen.times)
        moments, scale = (self.skewed.moments, self.skewed.scale) if self.skewed else (self, self.transform)
        found = predict_curves(moments, scale, seen, at, terms)
        return self.combination.applied(found, seen, terms) if self.combination else found

    def fitted_subjects(self, first: int | None = None) -> tuple[Fragments, Fragments]:
        """The first subjects as they were read, and as they were fitted, which may leave one without a visit."""
        read, kept = _held(self.fragments), _held(self.kept)
        if len(kept.ids) < len(read.ids):
            kept = replace(kept, ids=read.ids, subject=pd.Index(read.ids).get_indexer(kept.ids)[kept.subject])
        if first is None:
            return read, kept
        chosen = np.arange(min(whole_number(first, "first", 1), len(read.ids)))
        return read.take(chosen), kept.take(chosen)

    def _repeatable(self) -> Callable[..., "Fit"]:
        if self.refit is None:
            raise InputError("an estimate on Ω that was given cannot be repeated on resampled subjects")
        return self.refit


def _held(part: Any) -> Any:
    if part is None:
        raise InputError("this fit does not hold the measurements: estimate it from the data")
    return part


def load_fit(path: str | os.PathLike[str]) -> Fit:
    """Read a fit that `Fit.save` wrote. It does all that does not need the measurements themselves.

    >>> from workbench.estimation import estimate, simulate
    >>> fit, file = estimate(simulate(np.minimum), method="spectral"), getfixture("tmp_path") / "fit.json"
    >>> fit.save(file)
    >>> np.array_equal(load_fit(file).covariance(), fit.covariance())
    True
    """
    from workbench.estimation.storage import read_record

    return Fit(**read_record(path).parts())
