"""The default method on a user's data: into standard units, through its stages, and back."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from workbench.arithmetic.threads import one_blas_thread
from workbench.estimation.arrays import Floats, Indices
from workbench.estimation.fit import Fit
from workbench.estimation.fragments import Fragments
from workbench.estimation.grids import choose_grid, distinct_times, nearest
from workbench.estimation.noise import likeliest_noise
from workbench.estimation.stages import SEARCH_NODES, Stages, part_of
from workbench.estimation.support import NEAR, pair_counts
from workbench.estimation.surface import Surface

_FIXED_BY = 20  # measurements that must all agree before a time is taken to have no variance
# As in regression, predictions vary more than the fit says, by a factor 1 + this / subjects (by simulation).
_SPENT_SUBJECTS = 12


def fit_likelihood(fragments: Fragments, progress: Callable[[int, int], None] | None = None) -> Fit:
    def tick(share: float) -> None:
        if progress:
            progress(int(100 * share), 100)

    origin, length = fragments.times.min(), np.ptp(fragments.times)
    level, unit = fragments.values.mean(), np.ptp(fragments.values)
    data = _standardised(fragments, origin, length, level, unit or 1)
    grid = _grid_for(data)
    node = nearest(grid, data.times)
    binned = bool(abs(grid[node] - data.times).max() > 1e-8)
    fixed = _fixed_values(fragments.values, nearest(grid, (fragments.times - origin) / length), len(grid))
    varies = np.isnan(fixed)
    matrix, doubt, noise = np.zeros((len(grid),) * 2), np.zeros((len(grid),) * 2), 0.0
    with one_blas_thread():
        state = Stages(data, grid)
        if state.scale > 1e-6 and varies[node].any():
            state.average_models(part_of(tick, 0, 0.4))
            state.set_free(part_of(tick, 0.4, 0.55))
            state.hedge()
            free = np.outer(varies, varies)
            matrix, doubt = state.scale**2 * state.covariance * free, state.curve.covariance * free
            rest = data.where(varies[node])
            noise = likeliest_noise(Surface(grid, matrix, True), rest, state.curve.residuals(rest))
    notes = [f"everybody has the same value at {np.sum(~varies)} of the times, which have zero variance"]
    if not state.choices:
        notes = ["all subjects follow one curve, so the covariance is zero"]
    choices = {"nodes": len(grid), "times_binned": binned, "mean_freedom": round(state.curve.freedom, 1)}
    choices["band_widening"] = round(float(np.sqrt(1 + _SPENT_SUBJECTS / len(data.ids))), 3)
    # On a fine grid sparse visits seldom meet exactly, though they speak for the nodes around them.
    counts = pair_counts(data, grid, NEAR if binned or np.median(np.diff(grid)) < NEAR * 0.999 else 0)
    visited = np.bincount(node, minlength=len(grid)) > 0
    return Fit(
        method="likelihood",
        domain=(fragments.listed[0], fragments.listed[1]),
        grid=_in_own_units(grid, origin, length, fragments.times),
        mean_values=np.where(varies, level + unit * state.curve.values, fixed),
        mean_covariance=unit**2 * doubt,
        matrix=unit**2 * matrix,
        counts=counts if binned else counts * np.outer(visited, visited),
        noise_variance=float(unit**2 * noise),
        choices=choices | state.choices,
        notes=() if varies.all() and state.choices else tuple(notes),
    )


def _standardised(fragments: Fragments, origin: float, length: float, level: float, unit: float) -> Fragments:
    """Times in [0, 1], values of range 1, and subjects in an order that does not depend on their names.

    Rounding to 32 bits gives the search the very same numbers in any units, so that it takes the same path.
    """
    times, values = (
        np.round(part * 2.0**32) / 2.0**32
        for part in ((fragments.times - origin) / length, (fragments.values - level) / unit)
    )
    data = replace(fragments, times=times, values=values)
    first, last = data.spans
    return data.take(np.lexsort((np.bincount(data.subject, values), data.sizes, last, first)))


def _grid_for(data: Fragments) -> Floats:
    """Finer as subjects accumulate, or when each brings a whole curve."""
    size = int(np.clip(9 * len(data.ids) ** (1 / 3), 100 if data.sizes.mean() > 100 else SEARCH_NODES, 200))
    return choose_grid(data.times, size, max(2 * size, 128))


def _fixed_values(values: Floats, node: Indices, size: int) -> Floats:
    """At each node, the value on which many measurements agree without exception, or else NaN."""
    low, high = np.full(size, np.inf), np.full(size, -np.inf)
    np.minimum.at(low, node, values)
    np.maximum.at(high, node, values)
    return np.where((low == high) & (np.bincount(node, minlength=size) >= _FIXED_BY), low, np.nan)


def _in_own_units(grid: Floats, origin: float, length: float, times: Floats) -> Floats:
    """The nodes in the data's units; one that is a time of the data is that time exactly."""
    nodes, seen = origin + length * grid, distinct_times(times)[0]
    closest = seen[nearest(seen, nodes)]
    return np.where(abs(closest - nodes) < 2.0**-32 * length, closest, nodes)
