"""An estimate of the mean, the covariance and the noise: what either method hands to the fit."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats, Indices, Mask, vector
from workbench.estimation.data.covariates import Covariate, coded
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import interpolate, nearest
from workbench.estimation.data.surface import Surface

MAX_TIMES = 10_000  # of one covariance matrix
MARGIN = 0.1  # of the domain's length: how far beyond its ends a fit may be evaluated
# A node speaks for the times within this share of the domain. Where visits were moved to nodes, it speaks for
# this share of the usual step if that is more, so that the nodes' stretches meet.
NODE_REACH, BINNED_NODE_REACH = 1 / 30, 0.6


@dataclass(frozen=True, eq=False)
class Effects:
    """The effect of each term of the covariates and its standard error, one row a node and one column a term."""

    coding: tuple[Covariate, ...]
    values: Floats
    sd: Floats


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Moments:
    """The mean, covariance and noise at the nodes of `grid`, and from them at any times."""

    method: str
    domain: tuple[float, float]
    grid: Floats
    mean_values: Floats
    mean_covariance: Floats  # of the estimated mean
    matrix: Floats
    counts: Indices  # subjects behind each entry; 0 where it is completed
    noise_variance: float  # averaged over the measurements
    choices: dict[str, Any]
    notes: tuple[str, ...] = ()
    common_times: bool = False  # whether every visit is at a node
    noise_shape: Floats | None = None  # the noise variance at each node over `noise_variance`, if it varies
    covariate_effects: Effects | None = None
    model_sd: Floats | None = None  # of each entry, among the models

    def mean(self, times: ArrayLike | None = None, covariates: Any = None) -> Floats:
        """The mean curve: of the average subject, or of one with these `covariates`, such as {"sex": "f"}."""
        moments = self.checked_times(times)
        terms = None if covariates is None else coded(self.coding, covariates, len(moments))
        return self.mean_given(moments, terms)

    def covariance(self, times: ArrayLike | None = None) -> Floats:
        """The covariance matrix at these times."""
        surface = Surface(self.grid, self.matrix, bridged=self.method != "spectral")
        return surface.on(self.checked_times(times, MAX_TIMES))

    def noise(self, times: ArrayLike | None = None) -> Floats:
        """The noise variance at these times."""
        return self.noise_variance * self.noise_shape_at(self.checked_times(times))

    def pair_counts(self, times: ArrayLike | None = None) -> Indices:
        """How many subjects were seen at each pair of times; 0 for an entry that is completed."""
        moments = self.checked_times(times, MAX_TIMES)
        node, steps = nearest(self.grid, moments), np.diff(self.grid)
        reach = NODE_REACH * np.ptp(self.grid)
        if not self.common_times:
            reach = max(reach, BINNED_NODE_REACH * np.median(steps))
        inside = (moments >= self.grid[0] - steps[0] / 2) & (moments <= self.grid[-1] + steps[-1] / 2)
        inside &= abs(moments - self.grid[node]) <= reach
        return self.counts[np.ix_(node, node)] * np.outer(inside, inside)

    def supported(self, times: ArrayLike | None = None) -> Mask:
        """Ω: true where the data support an entry, false where it is completed."""
        return self.pair_counts(times) > 0

    @property
    def seen_times(self) -> Floats:
        """The nodes at or near which somebody was seen."""
        return self.grid[self.counts.diagonal() > 0]

    @cached_property
    def indefiniteness(self) -> float:
        """The relative distance from the nearest positive semidefinite matrix, in Frobenius norm."""
        values = np.linalg.eigvalsh(self.matrix / (abs(self.matrix).max() or 1))
        negative = values[values < -len(values) * np.finfo(float).eps * abs(values).max()]
        return float(np.linalg.norm(negative) / (np.linalg.norm(values) or 1))

    # The rest serves the package, and takes arrays of any shape that are already checked.

    def parts(self) -> dict[str, Any]:
        """The fields, from which a subclass can be made."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def coding(self) -> tuple[Covariate, ...]:
        """How the covariates become terms."""
        return self.covariate_effects.coding if self.covariate_effects else ()

    @cached_property
    def surface(self) -> Surface:
        """The covariance that predictions use: for a spectral fit, the nearest valid one."""
        if self.method == "spectral":
            return Surface(self.grid, self.matrix).positive_part()
        return Surface(self.grid, self.matrix, bridged=True)

    def mean_given(self, times: Floats, terms: Floats | None) -> Floats:
        """The mean at these times, where the covariates have these terms (on a last axis)."""
        mean = np.interp(times, self.grid, self.mean_values)
        if terms is None or self.covariate_effects is None:
            return mean
        return mean + (terms * interpolate(self.grid, self.covariate_effects.values, times)).sum(axis=-1)

    def residuals(self, fragments: Fragments) -> Floats:
        """The measurements less their means."""
        return fragments.values - self.mean_given(fragments.times, fragments.covariates)

    def noise_shape_at(self, times: Floats) -> Floats:
        """The noise variance at these times, over its average."""
        if self.noise_shape is None:
            return np.ones_like(times)
        return np.interp(times, self.grid, self.noise_shape)

    def prediction_noise(self, times: Floats) -> Floats:
        """The noise variance that goes with `surface`."""
        return self.choices.get("prediction_noise", self.noise_variance) * self.noise_shape_at(times)

    def total_variance(self, times: Floats) -> Floats:
        """The variance of a measurement."""
        return self.surface.between(times, times) + self.prediction_noise(times)

    def measurement_covariance(self, times: Floats, jitter: float) -> Floats:
        """A matrix for each row of times, with the noise and a share `jitter` of each variance on its diagonal."""
        extra = self.prediction_noise(times) + jitter * self.jitter_unit(times)
        return self.surface.among(times) + extra[:, :, None] * np.eye(times.shape[1])

    def jitter_unit(self, times: Floats) -> Floats:
        """The variance of a measurement, kept just above zero so that one can divide by it."""
        return self.total_variance(times) + (1e-6 * self.total_variance(self.grid).max() or 1.0)

    def checked_times(self, times: ArrayLike | None, most: float = np.inf) -> Floats:
        """The user's times as an array; by default the grid."""
        moments = self.grid if times is None else vector(times, "times")
        if len(moments) > most:
            raise InputError(f"a matrix at {len(moments):,} times was asked for; the limit is {most:,}")
        low, high = self.domain
        for time in moments[abs(moments - (low + high) / 2) > (0.5 + MARGIN) * (high - low)][:1]:
            raise InputError(f"the time {time:g} is far outside the data, which run from {low:g} to {high:g}")
        return moments
