"""Fitting all the models, and averaging those that the data cannot tell apart (Hoeting et al., 1999)."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.estimation.data.arrays import Floats
from workbench.estimation.likelihood import catalogue, starts, tuning
from workbench.estimation.likelihood.models import Features, Model
from workbench.estimation.likelihood.patterns import Patterns
from workbench.estimation.likelihood.scoring import Candidate


@dataclass(frozen=True, eq=False)
class Average:
    """A weighted average of models. `variance` is that of each entry among them."""

    covariance: Floats
    variance: Floats
    noise: float
    weights: Counter[str]
    mended: float  # the weight of models in which finite-rank terms mend a shape

    def halfway_to(self, other: "Average") -> "Average":
        """The average of both, with equal weights."""
        gap = other.covariance - self.covariance
        weights = Counter({name: weight / 2 for name, weight in (self.weights + other.weights).items()})
        return Average(
            self.covariance + gap / 2,
            (self.variance + other.variance) / 2 + gap**2 / 4,
            (self.noise + other.noise) / 2,
            +weights,
            (self.mended + other.mended) / 2,
        )


class ModelSearch:
    """The models fitted to one set of patterns, of subjects seen at lags up to `seen_lag`.

    It begins with the `first` model alone. `allowed` names the models and families to try, or is None for all.
    """

    def __init__(
        self,
        patterns: Patterns,
        seen_lag: float = 1.0,
        allowed: frozenset[str] | None = None,
        first: Model = catalogue.PILOT,
    ) -> None:
        self.patterns, self.seen_lag, self.allowed = patterns, seen_lag, allowed
        self.times = int(np.sum(patterns.rows == patterns.columns))
        self.features = Features(patterns.grid, patterns.rows, patterns.columns)
        self.pilot = Candidate(*starts.from_nothing(first), patterns, self.features)
        self.fitted = [self.pilot]
        self._improve(self.fitted)
        self.dispersion = patterns.dispersion(self.pilot.evaluation)

    def fit_all(self, tick: Callable[[float], None]) -> None:
        """Fit the models in rounds, each of which starts from the best of those before."""
        self.fitted = []
        self._add(starts.plain(self.pilot))
        tick(1 / 3)
        single = next((each for each in self.fitted if len(each.model.shapes) == 1), self.pilot)
        self._add(starts.waves(single) + starts.ripple(single))
        tick(1 / 2)
        self._add(starts.factors(single, (self.fitted or [self.pilot])[0]))
        if finite := [each for each in self.fitted[:3] if not each.model.shapes]:
            self._add(starts.roughened(finite[0]))
        tick(1)

    def refit_best(self) -> None:
        """Keep the best models only, and fit them again to what the patterns hold now."""
        bar = self._merit(self.fitted[0]) - tuning.REFITTED_WITHIN
        self.fitted = [each for each in self.fitted[: tuning.MOST_REFITTED] if self._merit(each) > bar]
        for candidate in self.fitted:
            candidate.restart()
        self._improve(self.fitted)

    def average(self, grid: Floats) -> Average:
        """The average by merit. Half of its variance weighs the models without the costs that guard the average.

        So a long wave that fits Ω best does not make the estimate, but does widen the doubt about it.
        """
        shares = self._shares([self._merit(each) for each in self.fitted])
        doubts = (shares + self._shares([self._merit(each, guarded=False) for each in self.fitted])) / 2
        used = np.flatnonzero(doubts)
        kept, shares, doubts = [self.fitted[index] for index in used], shares[used], doubts[used]
        everywhere = Features.everywhere(grid)
        matrices = np.array([each.model.matrix(each.posterior_mean(), everywhere) for each in kept])
        covariance = np.tensordot(shares, matrices, 1)
        weights: Counter[str] = Counter()
        for candidate, share in zip(kept, shares.tolist(), strict=True):
            weights[candidate.model.name] += share
        return Average(
            covariance,
            np.tensordot(doubts, (matrices - covariance) ** 2, 1),
            float(shares @ [each.noise for each in kept]),
            +weights,
            float(shares @ [bool(each.model.rank and each.model.shapes) for each in kept]),
        )

    def _shares(self, merits: list[float]) -> Floats:
        """Weights fall with the evidence by a power law, since no model is true and the evidence is rough."""
        behind = max(merits) - np.array(merits)
        odds = (1 + behind / (tuning.WEIGHT_TAIL * self.dispersion)) ** -tuning.WEIGHT_TAIL
        odds[~(odds > tuning.SLIGHT_WEIGHT)] = 0
        return odds / odds.sum()

    def _add(self, beginnings: list[starts.Start]) -> None:
        new = [
            Candidate(model, start, self.patterns, self.features)
            for model, start in beginnings
            if self.allowed is None or self.allowed & {model.name, catalogue.family_of(model)}
        ]
        self.fitted += new
        self._improve(new)

    def _improve(self, running: list[Candidate]) -> None:
        """Advance each model until it settles or cannot hope to come near the best; then put the best first."""
        for _ in range(tuning.SCORING_STEPS):
            if not running:
                break
            for candidate in running:
                candidate.advance()
            bar = max(map(self._merit, self.fitted)) - tuning.HOPELESS
            running = [
                each
                for each in running
                if not each.settled
                and (
                    each.steps < tuning.FEWEST_STEPS
                    or self._merit(each) + tuning.HOPED_STEPS * each.gain > bar
                )
            ]
        self.fitted.sort(key=self._merit, reverse=True)

    def _merit(self, candidate: Candidate, guarded: bool = True) -> float:
        """The log posterior odds of a model; unless `guarded`, without the costs of what it claims off Ω.

        Models that the user chose bear no such costs.
        """
        guarded = guarded and self.allowed is None
        subjects, seen_lag = (self.patterns.subjects, self.seen_lag) if guarded else (0, np.inf)
        return float(
            candidate.evidence
            + catalogue.log_prior(candidate.model, candidate.parameters, subjects, self.times, seen_lag)
        )
