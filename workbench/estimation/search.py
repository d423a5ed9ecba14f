"""A race between the parametric models, and the average of those that the data cannot tell apart."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.estimation import entrants
from workbench.estimation.arrays import Floats
from workbench.estimation.models import Features
from workbench.estimation.patterns import Patterns
from workbench.estimation.scoring import Candidate

_STEPS = 25
_HOPELESS, _RETRIED = 8, 15  # log evidence behind the leader
_TAIL = 4


@dataclass(frozen=True, eq=False)
class Average:
    covariance: Floats
    noise: float
    weights: dict[str, float]
    patched: float  # the weight of models in which finite-rank terms mend a shape


def first_model(patterns: Patterns) -> Candidate:
    start = entrants.FIRST.centre.copy()
    start[-1] = -2.5
    first = Candidate(
        entrants.FIRST, start, patterns, Features(patterns.grid, patterns.rows, patterns.columns)
    )
    _race([first], [])
    return first


def all_models(first: Candidate, tick: Callable[[float], None]) -> list[Candidate]:
    field: list[Candidate] = []

    def enter(starts: list[entrants.Entrant]) -> None:
        newcomers = [Candidate(model, start, first.patterns, first.features) for model, start in starts]
        _race(newcomers, field)
        field.extend(newcomers)
        field.sort(key=lambda candidate: -candidate.evidence)

    enter(entrants.plain(first))
    tick(0.35)
    single = next(candidate for candidate in field if len(candidate.model.shapes) == 1)
    enter(entrants.waves(single))
    tick(0.5)
    enter(entrants.factors(single, field[0]))
    for finite in [candidate for candidate in field[:3] if not candidate.model.shapes][:1]:
        enter(entrants.roughened(finite))
    tick(1)
    return field


def rerun(field: list[Candidate]) -> list[Candidate]:
    """The leading models, fitted again to what their patterns hold now."""
    lead = max(candidate.evidence for candidate in field)
    leaders = [candidate for candidate in field if candidate.evidence > lead - _RETRIED]
    for candidate in leaders:
        candidate.restart()
    _race(leaders, [])
    return leaders


def average(field: list[Candidate], grid: Floats, dispersion: float) -> Average:
    """Weights fall with the evidence by a power law, since no model is true and the evidence is rough."""
    evidence = np.array([candidate.evidence + entrants.log_prior(candidate.model) for candidate in field])
    odds = (1 + (evidence.max() - evidence) / (_TAIL * dispersion)) ** -_TAIL
    kept = np.flatnonzero(odds > 0.005)
    everywhere, covariance = Features.everywhere(grid), np.zeros((len(grid),) * 2)
    weights: dict[str, float] = {}
    noise = patched = 0.0
    for index, weight in zip(kept, odds[kept] / odds[kept].sum(), strict=True):
        candidate = field[index]
        covariance += weight * candidate.model.matrix(candidate.posterior_mean(), everywhere)
        noise += weight * candidate.noise
        weights[candidate.model.name] = weights.get(candidate.model.name, 0) + float(weight)
        patched += weight * bool(candidate.model.rank and candidate.model.shapes)
    return Average(covariance, noise, weights, patched)


def _race(newcomers: list[Candidate], finished: list[Candidate]) -> None:
    """Advance each newcomer until it settles or cannot hope to catch the leader."""
    running = newcomers
    for _ in range(_STEPS):
        for candidate in running:
            candidate.advance()
        bar = max(candidate.evidence for candidate in newcomers + finished) - _HOPELESS
        running = [each for each in running if not each.settled and (each.steps < 3 or each.hope > bar)]
