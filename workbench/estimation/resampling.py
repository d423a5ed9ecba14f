"""Sampling error, from fits to subjects drawn with replacement."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.arguments import generator, whole_number
from workbench.errors import InputError
from workbench.estimation.arrays import Floats
from workbench.estimation.fragments import Fragments, check_estimable
from workbench.estimation.prediction import tail_of

if TYPE_CHECKING:
    from workbench.estimation.fit import Fit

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
        low, high = np.quantile(replicates, [tail_of(level), 1 - tail_of(level)], axis=0)
        return cls(np.std(replicates, axis=0, ddof=1), low, high)


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """The `Spread` of the covariance and mean at `times`, and of the noise; `failed` replicates had no fit.

    >>> from workbench.estimation import estimate, simulate
    >>> spread = estimate(simulate(np.minimum), method="spectral").bootstrap(20, at=[0.2, 0.9])
    >>> spread.covariance.sd.shape, spread.failed
    ((2, 2), 0)
    """

    times: Floats
    covariance: Spread
    mean: Spread
    noise_variance: Spread
    level: float
    replicates: int
    failed: int


def resample_subjects(
    fragments: Fragments,
    refit: Callable[[Fragments], "Fit"],
    times: Floats,
    replicates: int,
    level: float,
    seed: Any,
    progress: Callable[[int, int], None] | None,
) -> Bootstrap:
    whole_number(replicates, "replicates", 2, MAX_BOOTSTRAP_ENTRIES // max(len(times), 1) ** 2)
    tail_of(level)
    random, subjects = generator(seed), len(fragments.ids)
    results, failures = [], []
    for done in range(replicates):
        drawn = fragments.take(np.sort(random.integers(subjects, size=subjects)))
        try:
            check_estimable(drawn)
            fit = refit(drawn)
            results.append((fit.covariance(times), fit.mean(times), fit.noise_variance))
        except InputError as error:
            failures.append(error)
        if progress:
            progress(done + 1, replicates)
    if len(results) < max(2, replicates / 2):
        raise InputError(f"{len(failures)} of {replicates} resamples could not be fitted: {failures[0]}")
    covariance, mean, noise = (Spread.of(np.array(part), level) for part in zip(*results, strict=True))
    return Bootstrap(times, covariance, mean, noise, level, replicates, len(failures))
