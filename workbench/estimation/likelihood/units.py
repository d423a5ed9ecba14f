"""Standard units, in which the default method gives the same fit whatever the data's own units are."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.estimation.data.arrays import Floats, Indices
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import distinct_times, nearest
from workbench.estimation.data.noise import likeliest_noise
from workbench.estimation.data.support import is_binned, support_counts
from workbench.estimation.data.surface import Surface
from workbench.estimation.likelihood import tuning
from workbench.estimation.likelihood.stages import Stages
from workbench.estimation.moments import Moments

_STEP = 2.0**-tuning.STANDARD_BITS


@dataclass(frozen=True, eq=False)
class Units:
    """The change of units that gives these fragments times in [0, 1], and values of mean 0 and range 1."""

    fragments: Fragments
    origin: float
    length: float
    level: float
    unit: float

    @classmethod
    def of(cls, fragments: Fragments) -> "Units":
        times, values = fragments.times, fragments.values
        return cls(fragments, times.min(), np.ptp(times), values.mean(), np.ptp(values) or 1)

    def standardised(self) -> Fragments:
        """The fragments in standard units, with the subjects in an order that does not depend on their names."""
        times = np.round((self.fragments.times - self.origin) / self.length / _STEP) * _STEP
        values = np.round((self.fragments.values - self.level) / self.unit / _STEP) * _STEP
        data = replace(self.fragments, times=times, values=values)
        first, last = data.spans
        return data.take(np.lexsort((np.bincount(data.subject, values), data.sizes, last, first)))

    def moments(self, state: Stages) -> Moments:
        """What the stages found, in the data's units, with the noise that is likeliest at the exact times."""
        data, grid = state.data, state.grid
        own_grid = self._own_nodes(grid)
        fixed = _fixed_values(self.fragments.values, nearest(own_grid, self.fragments.times), len(grid))
        varies = np.isnan(fixed)
        notes = [f"everybody has the same value at {np.sum(~varies)} of the times, which have zero variance"]
        free = np.outer(varies, varies) * (state.scale > tuning.NO_VARIATION)
        matrix, noise = state.scale**2 * state.covariance * free, 0.0
        if matrix.any() and varies[nearest(grid, data.times)].any():
            rest = data.where(varies[nearest(grid, data.times)])
            shape = None if state.noise_shape is None else np.interp(rest.times, grid, state.noise_shape)
            noise = likeliest_noise(Surface(grid, matrix, True), rest, state.curve.residuals(rest), shape)
        else:
            matrix, notes = 0 * matrix, ["all subjects follow one curve, so the covariance is zero"]
        binned = is_binned(data, grid)
        choices = {"nodes": len(grid), "times_binned": binned, "mean_freedom": round(state.curve.freedom, 1)}
        spent = min(tuning.SPENT_SUBJECTS, len(distinct_times(data.times)[0]) + 2)
        choices["band_widening"] = round(float(np.sqrt(1 + spent / len(data.ids))), 3)
        return Moments(
            method="likelihood",
            domain=self.fragments.domain,
            grid=own_grid,
            mean_values=np.where(varies, self.level + self.unit * state.curve.values, fixed),
            mean_covariance=self.unit**2 * state.curve.covariance * free,
            matrix=self.unit**2 * matrix,
            counts=support_counts(data, grid),
            noise_variance=float(self.unit**2 * noise),
            choices=choices | state.choices,
            notes=() if varies.all() and matrix.any() else tuple(notes),
            common_times=not binned,
            noise_shape=state.noise_shape,
            model_sd=(self.unit * state.scale) ** 2 * np.sqrt(state.model_variance) * free,
        )

    def _own_nodes(self, grid: Floats) -> Floats:
        """The nodes in the data's units; one that is a time of the data is that time exactly."""
        nodes, seen = self.origin + self.length * grid, distinct_times(self.fragments.times)[0]
        closest = seen[nearest(seen, nodes)]
        return np.where(abs(closest - nodes) < _STEP * self.length, closest, nodes)


def _fixed_values(values: Floats, node: Indices, size: int) -> Floats:
    """At each node, the value on which many measurements agree without exception, or else NaN."""
    low, high = np.full(size, np.inf), np.full(size, -np.inf)
    np.minimum.at(low, node, values)
    np.maximum.at(high, node, values)
    return np.where(
        (low == high) & (np.bincount(node, minlength=size) >= tuning.AGREEING_VALUES), low, np.nan
    )
