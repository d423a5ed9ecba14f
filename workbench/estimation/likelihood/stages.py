"""The stages of the default method, on data in standard units: times in [0, 1] and values of range 1."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.estimation.data.arrays import Floats
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import choose_grid, interpolate, resample
from workbench.estimation.likelihood import tuning
from workbench.estimation.likelihood.averaging import Average, ModelSearch
from workbench.estimation.likelihood.batches import affordable, count_entries
from workbench.estimation.likelihood.free_entries import free_entries
from workbench.estimation.likelihood.mean_curve import MeanSmoother
from workbench.estimation.likelihood.patterns import Patterns
from workbench.estimation.likelihood.varying_noise import first_noise_shape, fit_noise_shape

Tick = Callable[[float], None]  # told which share of a task is done


def part_of(tick: Tick, start: float, length: float) -> Tick:
    """Reports the progress of a stage that takes this stretch of the whole."""
    return lambda share: tick(start + length * share)


class Stages:
    """The state of one fit. Each stage finds a covariance, and then fits the mean again under it."""

    def __init__(self, data: Fragments, grid: Floats) -> None:
        self.data, self.grid, self.smoother = data, grid, MeanSmoother(data, grid)
        self.pieces = affordable(data, grid)
        self.curve = self.smoother.start()
        self.scale = float(np.sqrt(np.mean(self.curve.residuals(data) ** 2)))
        self.patterns = Patterns(self.pieces, grid)
        # In units of scale²: the covariance, the noise variance, and the models' variance about the first.
        self.covariance, self.noise = np.zeros((len(grid), len(grid))), 0.0
        self.model_variance = np.zeros_like(self.covariance)
        self.noise_shape: Floats | None = None
        self.distrust = 0.0  # of the models off Ω, from 0 to 1
        self.choices: dict[str, Any] = {}

    def fit_pilot(self) -> None:
        """Fit one flexible model, in place of all the stages."""
        self._load(self.patterns, self.pieces, tuning.PILOT_JITTER)
        self._adopt_models(ModelSearch(self.patterns).average(self.grid), tuning.PILOT_JITTER)

    def average_models(
        self, allowed: frozenset[str] | None, noise_directions: Floats | None, insist: bool, tick: Tick
    ) -> None:
        """Fit the models to blurred data, which forgives their faults, then to sharp; average both.

        The noise varies along `noise_directions` if the evidence asks for it, or if told to `insist`.
        """
        more, less = tuning.SEARCH_JITTERS
        few, patterns = self._for_search()
        if noise_directions is not None:
            directions = interpolate(self.grid, noise_directions, patterns.grid)
            shape = first_noise_shape(self._load(patterns, few, tuning.PILOT_JITTER), directions, insist)
            self._shape_noise(None if shape is None else np.interp(self.grid, patterns.grid, shape))
        seen_lag = float(np.quantile(self.data.follow_ups, tuning.USUAL_FOLLOW_UP))
        search = ModelSearch(self._load(patterns, few, more), seen_lag, allowed)
        self._adopt_models(search.average(self.grid), more)
        self._load(patterns, few, more)
        search.fit_all(part_of(tick, 0, 0.8))
        blurred = search.average(self.grid)
        self._adopt_models(blurred, less)
        if noise_directions is not None and self.noise_shape is not None:
            self._refit_noise(
                noise_directions, -np.inf if insist else tuning.NOISE_EVIDENCE * search.dispersion
            )
        self._load(patterns, few, less)
        search.refit_best()
        both = blurred.halfway_to(search.average(self.grid))
        self._adopt_models(both, tuning.FREE_JITTERS[-1])
        self.distrust = both.mended
        self.choices |= {
            "models": {name: round(weight, 3) for name, weight in both.weights.most_common()},
            "subjects_in_search": len(few.ids),
            "dispersion": round(search.dispersion, 2),
            "search_jitters": list(tuning.SEARCH_JITTERS),
        }

    def free_the_entries(self, tick: Tick) -> None:
        """Let the entries leave the models: the broad features first, since fine ones would pin them."""
        freedom, share = 0.0, 1 / (2 * len(tuning.FREE_JITTERS))
        for done, jitter in enumerate(tuning.FREE_JITTERS):
            self._load(self.patterns, self.pieces, jitter)
            # After a gross misfit, a second round starts from directions that suit the data.
            for attempt in range(2):
                report = part_of(tick, (2 * done + attempt) * share, share)
                freed = free_entries(self.patterns, self.covariance, self.noise, report)
                self.covariance, self.noise = freed.covariance, freed.noise
                freedom = max(freedom, freed.freedom)
                if freed.evidence < tuning.GROSS_MISFIT:
                    break
        self.distrust = max(self.distrust, freedom / (freedom + tuning.HALF_DISTRUST))
        if freedom:
            self._adopt(self.covariance, self.noise, tuning.FREE_JITTERS[-1])
        self.choices |= {"free_entries": round(freedom, 1), "free_jitters": list(tuning.FREE_JITTERS)}
        if self.pieces is not self.data:
            self.choices["independent_pieces"] = len(self.pieces.ids)

    def _refit_noise(self, directions: Floats, bar: float) -> None:
        """The noise's shape under the present covariance; constant again unless its evidence passes the bar."""
        patterns = self._load(self.patterns, self.pieces, tuning.SEARCH_JITTERS[-1])
        shape, evidence = fit_noise_shape(
            patterns, patterns.at_pairs(self.covariance), self.noise, directions
        )
        self._shape_noise(shape if evidence > bar else None)

    def _shape_noise(self, shape: Floats | None) -> None:
        """Take this shape, scaled so that it averages to 1 over the measurements."""
        self.noise_shape = (
            None if shape is None else shape / np.interp(self.data.times, self.grid, shape).mean()
        )

    def _for_search(self) -> tuple[Fragments, Patterns]:
        """The data on a coarse grid and, if their patterns are many, a spread of the subjects."""
        if self.patterns.entries <= tuning.SEARCH_ENTRIES / 4 and len(self.grid) <= 1.5 * tuning.FEWEST_NODES:
            return self.pieces, self.patterns
        coarse = choose_grid(self.data.times, tuning.FEWEST_NODES, tuning.FEWEST_NODES)
        within_budget = len(self.data.ids) * tuning.SEARCH_ENTRIES // count_entries(self.data, coarse)
        few = self.data.thinned(max(tuning.FEWEST_IN_SEARCH, within_budget))
        return few, Patterns(few, coarse)

    def _load(self, patterns: Patterns, sample: Fragments, jitter: float) -> Patterns:
        """Give the patterns of this sample its residuals from the present mean, and the noise's shape."""
        mean_error = resample(self.grid, self.curve.covariance, patterns.grid)
        patterns.load(self.curve.residuals(sample) / self.scale, jitter, mean_error / self.scale**2)
        shape = np.ones_like(self.grid) if self.noise_shape is None else self.noise_shape
        patterns.set_noise_shape(np.interp(patterns.grid, self.grid, shape))
        return patterns

    def _adopt_models(self, average: Average, jitter: float) -> None:
        self.model_variance = average.variance
        self._adopt(average.covariance, average.noise, jitter)

    def _adopt(self, covariance: Floats, noise: float, jitter: float) -> None:
        """Take this covariance, and fit the mean under it."""
        self.covariance, self.noise = (covariance + covariance.T) / 2, noise
        patterns = self._load(self.patterns, self.pieces, jitter)
        evaluation = patterns.evaluate(patterns.at_pairs(covariance), noise)
        self.curve = self.smoother.update(self.curve, patterns, evaluation, self.scale)
