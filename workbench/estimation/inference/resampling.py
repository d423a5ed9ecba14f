"""Sampling error, from fits to subjects drawn with replacement (Efron, 1979)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.arguments import generator, whole_number
from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats, tail_of
from workbench.estimation.data.fragments import Fragments, check_estimable
from workbench.estimation.data.grids import trapezoid_weights
from workbench.estimation.inference.components import Components, principal_components
from workbench.estimation.moments import Moments

MAX_BOOTSTRAP_ENTRIES = 100_000_000  # replicates × times²


@dataclass(frozen=True, eq=False)
class Spread:
    """The standard deviation of a quantity over the replicates, and its percentile interval.

    >>> Spread.of(np.arange(101.0), level=0.9).high.round().item()
    95.0
    """

    sd: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, replicates: Floats, level: float) -> "Spread":
        """The spread along the first axis."""
        low, high = np.quantile(replicates, [tail_of(level), 1 - tail_of(level)], axis=0)
        return cls(np.std(replicates, axis=0, ddof=1), low, high)


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """The `Spread` of each part of a fit, at `times`; `failed` replicates had no fit.

    >>> from workbench.estimation import estimate, simulate
    >>> spread = estimate(simulate(np.minimum), method="spectral").bootstrap(20, at=[0.2, 0.9], components=3)
    >>> spread.covariance.sd.shape, spread.component_functions.sd.shape, spread.failed
    ((2, 2), (3, 2), 0)
    """

    times: Floats
    covariance: Spread
    mean: Spread
    noise_variance: Spread
    component_functions: Spread
    component_variances: Spread
    component_fractions: Spread
    level: float
    replicates: int
    failed: int


def resample_subjects(
    fragments: Fragments,
    refit: Callable[[Fragments], Moments],
    reference: Components,
    times: Floats,
    replicates: int,
    level: float,
    seed: Any,
    progress: Callable[[int, int], None] | None,
) -> Bootstrap:
    """Each replicate's components take the signs that bring them nearest to the `reference`, the fit's own."""
    whole_number(replicates, "replicates", 2, MAX_BOOTSTRAP_ENTRIES // max(len(times), 1) ** 2)
    tail_of(level)
    random, subjects, grid = generator(seed), len(fragments.ids), reference.times
    results, failures = [], []
    for done in range(replicates):
        drawn = fragments.take(np.sort(random.integers(subjects, size=subjects)))
        try:
            check_estimable(drawn)
            fit = refit(drawn)
            found = principal_components(
                grid, fit.covariance(grid), len(reference.variances), np.r_[grid, times]
            )
            on_grid, at_times = np.split(found.functions, [len(grid)], axis=1)
            overlaps = (on_grid * reference.functions) @ trapezoid_weights(grid)
            components = np.copysign(1, overlaps)[:, None] * at_times, found.variances, found.fractions
            results.append((fit.covariance(times), fit.mean(times), fit.noise_variance, *components))
        except InputError as error:
            failures.append(error)
        if progress:
            progress(done + 1, replicates)
    if len(results) < max(2, replicates / 2):
        raise InputError(f"{len(failures)} of {replicates} resamples could not be fitted: {failures[0]}")
    covariance, mean, noise, functions, variances, fractions = (
        Spread.of(np.array(part), level) for part in zip(*results, strict=True)
    )
    return Bootstrap(
        times, covariance, mean, noise, functions, variances, fractions, level, replicates, len(failures)
    )
