"""The default method: average parametric models by their evidence, then let the data overrule them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.estimation import search
from workbench.estimation.arrays import Floats
from workbench.estimation.fit import Fit
from workbench.estimation.fragments import Fragments
from workbench.estimation.grids import choose_grid, distinct_times, nearest, resample
from workbench.estimation.mean_curve import MeanCurve, MeanSmoother
from workbench.estimation.noise import likeliest_noise
from workbench.estimation.patterns import Patterns
from workbench.estimation.refinement import refine
from workbench.estimation.support import NEAR, pair_counts
from workbench.estimation.surface import Surface

T = dict(jitter=0.01)
SEARCH_NODES = 48
_SEARCH_ENTRIES = 120_000  # of the patterns that the models are raced on


def fit_likelihood(fragments: Fragments, progress: Callable[[int, int], None] | None = None) -> Fit:
    def stage(start: int, length: int) -> Callable[[float], None]:
        return lambda share: progress(start + int(share * length), 100) if progress else None

    origin, length = fragments.times.min(), np.ptp(fragments.times)
    level, unit = fragments.values.mean(), np.ptp(fragments.values)
    data = _standardised(fragments, origin, length, level, unit or 1)
    size = int(np.clip(9 * len(data.ids) ** (1 / 3), SEARCH_NODES, 200))
    if data.sizes.mean() > 100:
        size = max(size, 100)
    grid = choose_grid(data.times, size, max(size, 128))
    curve, matrix, noise, choices = _fit_standardised(data, grid, stage)
    on_grid = abs(grid[nearest(grid, data.times)] - data.times).max() < 1e-8
    counts = pair_counts(data, grid, 0 if on_grid else NEAR)
    stage(100, 0)(1)
    return Fit(
        method="likelihood",
        domain=(fragments.listed[0], fragments.listed[1]),
        grid=_in_own_units(grid, origin, length, fragments.times),
        mean_values=level + unit * curve.values,
        mean_covariance=unit**2 * curve.covariance,
        matrix=unit**2 * matrix,
        counts=counts,
        noise_variance=float(unit**2 * noise),
        choices={
            "nodes": len(grid),
            "times_binned": not on_grid,
            "mean_freedom": round(curve.freedom, 1),
            **choices,
        },
    )


def _fit_standardised(
    data: Fragments, grid: Floats, stage: Callable[[int, int], Callable[[float], None]]
) -> tuple[MeanCurve, Floats, float, dict[str, Any]]:
    smoother = MeanSmoother(grid)
    curve = smoother.start(data)
    scale = float(np.sqrt(np.mean(curve.residuals(data) ** 2)))
    if scale < 1e-7:
        nothing = np.zeros_like(curve.covariance)
        return replace(curve, covariance=nothing), nothing, 0.0, {"models": {"no variation": 1.0}}
    patterns = Patterns(data, grid)
    few, coarse = _for_search(data, patterns)

    def load(target: Patterns, sample: Fragments) -> None:
        doubt = resample(grid, curve.covariance, target.grid)
        target.load(curve.residuals(sample) / scale, T["jitter"], doubt / scale**2)

    def settle_mean(covariance: Floats, noise: float) -> MeanCurve:
        load(patterns, data)
        return smoother.update(
            curve, patterns, patterns.evaluate(patterns.at_pairs(covariance), noise), scale
        )

    load(coarse, few)
    first = search.first_model(coarse)
    curve = settle_mean(*search.average([first], grid)[:2])
    load(coarse, few)
    field = search.search(first, 1.0, stage(5, 45))
    prior, noise, shares = search.average(field, grid)
    curve = settle_mean(prior, noise)
    load(patterns, data)
    dispersion = patterns.dispersion(patterns.evaluate(patterns.at_pairs(prior), noise))
    refined = refine(patterns, prior, noise, dispersion, stage(50, 45))
    curve = settle_mean(refined.covariance, refined.noise)
    matrix = scale**2 * (refined.covariance + refined.covariance.T) / 2
    choices = {
        "models": shares,
        "subjects_in_search": len(few.ids),
        "jitter": T["jitter"],
        "dispersion": round(dispersion, 2),
        "free_entries": round(refined.freedom, 1),
    }
    return curve, matrix, likeliest_noise(Surface(grid, matrix, True), data, curve.residuals(data)), choices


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


def _for_search(data: Fragments, patterns: Patterns) -> tuple[Fragments, Patterns]:
    """The data on a coarse grid and, if their patterns are many, a spread of the subjects."""
    if len(patterns.grid) > 1.34 * SEARCH_NODES:
        patterns = Patterns(data, choose_grid(data.times, SEARCH_NODES, SEARCH_NODES))
    if patterns.entries <= _SEARCH_ENTRIES:
        return data, patterns
    few = data.thinned(len(data.ids) * _SEARCH_ENTRIES // patterns.entries)
    return few, Patterns(few, patterns.grid)


def _in_own_units(grid: Floats, origin: float, length: float, times: Floats) -> Floats:
    """The nodes in the data's units; one that is a time of the data is that time exactly."""
    nodes, seen = origin + length * grid, distinct_times(times)[0]
    closest = seen[nearest(seen, nodes)]
    return np.where(abs(closest - nodes) < 2.0**-32 * length, closest, nodes)
