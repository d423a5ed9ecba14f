"""The default method: average parametric models by their evidence, then let the data overrule them."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.estimation import search
from workbench.estimation.arrays import Floats
from workbench.estimation.batches import affordable, count_entries
from workbench.estimation.fragments import Fragments
from workbench.estimation.grids import choose_grid, resample
from workbench.estimation.mean_curve import MeanSmoother
from workbench.estimation.patterns import Patterns
from workbench.estimation.refinement import refine
from workbench.estimation.support import pair_counts
from workbench.estimation.surface import Surface

# Shares of the variance added to the diagonals of data and model alike.
SEARCH_JITTERS = (0.05, 0.003)
FREE_JITTERS = (0.2, 0.01)
SEARCH_NODES = 48
_SEARCH_ENTRIES = 400_000  # of the patterns that the models are raced on
_FEWEST_IN_SEARCH = 400
_MOST_CANONICAL = 0.7
_GROSS_MISFIT = 1000  # log evidence against the current estimate


class Stages:
    """The stages of one fit to standardised data. Each refits the mean under the covariance that it found."""

    def __init__(self, data: Fragments, grid: Floats) -> None:
        self.data, self.grid, self.smoother = data, grid, MeanSmoother(grid)
        self.pieces = affordable(data, grid)
        self.curve = self.smoother.start(data)
        self.scale = float(np.sqrt(np.mean(self.curve.residuals(data) ** 2)))
        self.patterns = Patterns(self.pieces, grid)
        self.covariance, self.noise = np.zeros((len(grid), len(grid))), 0.0  # in units of scale²
        self.choices: dict[str, Any] = {}
        self._distrust = 0.0  # of the models off Ω, from 0 to 1

    def average_models(self, tick: Callable[[float], None]) -> None:
        """Race the models on blurred data, which forgives their faults, then on sharp; average both."""
        few, patterns = self._for_search()
        first = search.first_model(self._load(patterns, few, SEARCH_JITTERS[0]))
        dispersion = patterns.dispersion(first.evaluation)
        start = search.average([first], self.grid, dispersion)
        self._adopt(start.covariance, start.noise, SEARCH_JITTERS[0])
        self._load(patterns, few, SEARCH_JITTERS[0])
        field = search.all_models(first, part_of(tick, 0, 0.8))
        blurred = search.average(field, self.grid, dispersion)
        self._adopt(blurred.covariance, blurred.noise, SEARCH_JITTERS[1])
        self._load(patterns, few, SEARCH_JITTERS[1])
        sharp = search.average(search.rerun(field), self.grid, dispersion)
        self._adopt(
            (blurred.covariance + sharp.covariance) / 2, (blurred.noise + sharp.noise) / 2, FREE_JITTERS[-1]
        )
        self._distrust = (blurred.patched + sharp.patched) / 2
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
            self._load(self.patterns, self.pieces, jitter)
            # After a gross misfit, a second round starts from directions that suit the data.
            for attempt in range(2):
                start = (2 * done + attempt) / (2 * len(FREE_JITTERS))
                report = part_of(tick, start, 1 / (2 * len(FREE_JITTERS)))
                refined = refine(self.patterns, self.covariance, self.noise, report)
                self.covariance, self.noise = refined.covariance, refined.noise
                freedom = max(freedom, refined.freedom)
                if refined.evidence < _GROSS_MISFIT:
                    break
        self._distrust = max(self._distrust, freedom / (freedom + 200))
        if freedom:
            self._adopt(self.covariance, self.noise, FREE_JITTERS[-1])
        self.choices |= {"free_entries": round(freedom, 1), "free_jitters": list(FREE_JITTERS)}
        if self.pieces is not self.data:
            self.choices["independent_pieces"] = len(self.pieces.ids)

    def hedge(self) -> None:
        """Off Ω, lean towards the canonical completion as far as the models needed mending on Ω.

        Whatever mended them was chosen for its fit near the diagonal, and says little about the rest.
        """
        weight = _MOST_CANONICAL * self._distrust if self._distrust > 0.05 else 0.0
        self.choices["canonical_weight"] = round(float(weight), 2)
        if not weight:
            return
        from workbench.matrices import completion_report

        known = (pair_counts(self.data, self.grid, 1) > 0) | (abs(self.grid[:, None] - self.grid) < 0.15)
        variances = self.covariance.diagonal()
        # Blurred, since the exact completion would magnify the finest detail, which is the least certain.
        share = FREE_JITTERS[-1] * min(1, np.sqrt(300 / len(self.data.ids)))
        blur = np.diag(share * (variances + 1e-3 * variances.mean()))
        canonical = completion_report(np.where(known, self.covariance + blur, np.nan)).matrix - blur
        valid = Surface(self.grid, self.covariance + weight * (canonical - self.covariance)).positive_part()
        self.covariance = (valid.matrix + valid.matrix.T) / 2

    def _for_search(self) -> tuple[Fragments, Patterns]:
        """The data on a coarse grid and, if their patterns are many, a spread of the subjects."""
        if self.patterns.entries <= _SEARCH_ENTRIES / 4 and len(self.grid) <= 1.5 * SEARCH_NODES:
            return self.pieces, self.patterns
        coarse = choose_grid(self.data.times, SEARCH_NODES, SEARCH_NODES)
        entries = count_entries(self.data, coarse)
        few = self.data.thinned(max(_FEWEST_IN_SEARCH, len(self.data.ids) * _SEARCH_ENTRIES // entries))
        return few, Patterns(few, coarse)

    def _load(self, patterns: Patterns, sample: Fragments, jitter: float) -> Patterns:
        doubt = resample(self.grid, self.curve.covariance, patterns.grid)
        patterns.load(self.curve.residuals(sample) / self.scale, jitter, doubt / self.scale**2)
        return patterns

    def _adopt(self, covariance: Floats, noise: float, jitter: float) -> None:
        self.covariance, self.noise = (covariance + covariance.T) / 2, noise
        patterns = self._load(self.patterns, self.pieces, jitter)
        evaluation = patterns.evaluate(patterns.at_pairs(covariance), noise)
        self.curve = self.smoother.update(self.curve, patterns, evaluation, self.scale)


def part_of(tick: Callable[[float], None], start: float, length: float) -> Callable[[float], None]:
    """Reports the progress of a stage that takes this stretch of the whole."""
    return lambda share: tick(start + length * share)
