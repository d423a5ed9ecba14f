"""The default method: average parametric models by their evidence, then let the data overrule them."""

import functools
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.estimation import search
from workbench.estimation.arrays import Floats
from workbench.estimation.fit import Fit
from workbench.estimation.fragments import Fragments
from workbench.estimation.grids import choose_grid, distinct_times, nearest, resample
from workbench.estimation.mean_curve import MeanSmoother
from workbench.estimation.noise import likeliest_noise
from workbench.estimation.patterns import Patterns
from workbench.estimation.refinement import refine
from workbench.estimation.support import NEAR, pair_counts
from workbench.estimation.surface import Surface
from workbench.estimation.threads import one_blas_thread

# Shares of the variance added to the diagonals of data and model alike.
SEARCH_JITTERS = (0.03, 0.003)
FREE_JITTERS = (0.2, 0.01)
SEARCH_NODES = 48
_SEARCH_ENTRIES = 120_000  # of the patterns that the models are raced on
_GROSS_MISFIT = 1000  # log evidence against the current estimate


def fit_likelihood(fragments: Fragments, progress: Callable[[int, int], None] | None = None) -> Fit:
    def tick(share: float) -> None:
        if progress:
            progress(int(100 * share), 100)

    origin, length = fragments.times.min(), np.ptp(fragments.times)
    level, unit = fragments.values.mean(), np.ptp(fragments.values)
    data = _standardised(fragments, origin, length, level, unit or 1)
    grid = _grid_for(data)
    with one_blas_thread():
        state = _Estimation(data, grid)
        matrix, doubt, noise = state.covariance, state.covariance, 0.0
        if state.scale > 1e-7:
            state.average_models(functools.partial(_part, tick, 0, 0.4))
            state.set_free(functools.partial(_part, tick, 0.4, 0.55))
            matrix, doubt = state.scale**2 * state.covariance, state.curve.covariance
            noise = likeliest_noise(Surface(grid, matrix, True), data, state.curve.residuals(data))
    binned = bool(abs(grid[nearest(grid, data.times)] - data.times).max() > 1e-8)
    choices = {"nodes": len(grid), "times_binned": binned, "mean_freedom": round(state.curve.freedom, 1)}
    return Fit(
        method="likelihood",
        domain=(fragments.listed[0], fragments.listed[1]),
        grid=_in_own_units(grid, origin, length, fragments.times),
        mean_values=level + unit * state.curve.values,
        mean_covariance=unit**2 * doubt,
        matrix=unit**2 * matrix,
        counts=pair_counts(data, grid, NEAR if binned else 0),
        noise_variance=float(unit**2 * noise),
        choices=choices | state.choices,
        notes=() if state.choices else ("all subjects follow one curve, so the covariance is zero",),
    )


class _Estimation:
    """The stages of one fit to standardised data. Each refits the mean under the covariance that it found."""

    def __init__(self, data: Fragments, grid: Floats) -> None:
        self.data, self.grid, self.smoother = data, grid, MeanSmoother(grid)
        self.curve = self.smoother.start(data)
        self.scale = float(np.sqrt(np.mean(self.curve.residuals(data) ** 2)))
        self.patterns = Patterns(data, grid)
        self.covariance, self.noise = np.zeros((len(grid), len(grid))), 0.0  # in units of scale²
        self.choices: dict[str, Any] = {}

    def average_models(self, tick: Callable[[float], None]) -> None:
        """Race the models on blurred data, which forgives their faults, and again on sharp; average the two."""
        few, patterns = _for_search(self.data, self.patterns)
        first = search.first_model(self._load(patterns, few, SEARCH_JITTERS[0]))
        dispersion = patterns.dispersion(first.evaluation)
        start = search.average([first], self.grid, dispersion)
        self._adopt(start.covariance, start.noise, SEARCH_JITTERS[0])
        self._load(patterns, few, SEARCH_JITTERS[0])
        field = search.all_models(first, lambda share: tick(0.8 * share))
        blurred = search.average(field, self.grid, dispersion)
        self._adopt(blurred.covariance, blurred.noise, SEARCH_JITTERS[1])
        self._load(patterns, few, SEARCH_JITTERS[1])
        sharp = search.average(search.rerun(field), self.grid, dispersion)
        self._adopt(
            (blurred.covariance + sharp.covariance) / 2, (blurred.noise + sharp.noise) / 2, FREE_JITTERS[-1]
        )
        weights = (Counter(blurred.weights) + Counter(sharp.weights)).most_common()
        self.choices |= {
            "models": {name: round(weight / 2, 3) for name, weight in weights},
            "subjects_in_search": len(few.ids),
            "dispersion": round(dispersion, 2),
            "search_jitters": list(SEARCH_JITTERS),
        }

    def set_free(self, tick: Callable[[float], None]) -> None:
        """Let the entries leave the models: the broad features first, since fine ones would pin them."""
        freedom = 0.0
        for done, jitter in enumerate(FREE_JITTERS):
            self._load(self.patterns, self.data, jitter)
            # After a gross misfit, a second round starts from directions that suit the data.
            for attempt in range(2):
                start = (2 * done + attempt) / (2 * len(FREE_JITTERS))
                report = functools.partial(_part, tick, start, 1 / (2 * len(FREE_JITTERS)))
                refined = refine(self.patterns, self.covariance, self.noise, report)
                self.covariance, self.noise = refined.covariance, refined.noise
                freedom = max(freedom, refined.freedom)
                if refined.evidence < _GROSS_MISFIT:
                    break
        if freedom:
            self._adopt(self.covariance, self.noise, FREE_JITTERS[-1])
        self.choices |= {"free_entries": round(freedom, 1), "free_jitters": list(FREE_JITTERS)}

    def _load(self, patterns: Patterns, sample: Fragments, jitter: float) -> Patterns:
        doubt = resample(self.grid, self.curve.covariance, patterns.grid)
        patterns.load(self.curve.residuals(sample) / self.scale, jitter, doubt / self.scale**2)
        return patterns

    def _adopt(self, covariance: Floats, noise: float, jitter: float) -> None:
        self.covariance, self.noise = (covariance + covariance.T) / 2, noise
        patterns = self._load(self.patterns, self.data, jitter)
        evaluation = patterns.evaluate(patterns.at_pairs(covariance), noise)
        self.curve = self.smoother.update(self.curve, patterns, evaluation, self.scale)


def _part(tick: Callable[[float], None], start: float, length: float, share: float) -> None:
    tick(start + length * share)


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
    return choose_grid(data.times, size, max(size, 128))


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
