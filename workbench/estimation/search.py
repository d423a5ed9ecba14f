"""A race between the parametric models, and the average of those that the data cannot tell apart."""

from collections.abc import Callable

import numpy as np

from workbench.estimation import shapes
from workbench.estimation.arrays import Floats
from workbench.estimation.models import Features, Model
from workbench.estimation.patterns import Patterns
from workbench.estimation.scoring import Candidate

T = dict(soft=1.0, smear=0, skip=(), margin=6, steps=15)
_PLAIN = [
    Model((shape,))
    for shape in (
        shapes.EXPONENTIAL,
        shapes.MATERN52,
        shapes.GAUSSIAN,
        shapes.POWERED,
        shapes.RATIONAL,
        shapes.BROWNIAN,
        shapes.BRIDGE,
        shapes.FRACTIONAL,
        shapes.INTEGRATED,
    )
] + [
    Model((shapes.BROWNIAN, shapes.CONSTANT)),
    Model((shapes.MATERN52, shapes.EXPONENTIAL)),
    Model((shapes.MATERN32, shapes.CONSTANT)),
]
_FIRST = Model((shapes.MATERN32,))


def full_features(grid: Floats) -> Features:
    return Features(grid, *np.triu_indices(len(grid)))


def matrix_of(model: Model, parameters: Floats, features: Features) -> Floats:
    matrix = np.empty((len(features.grid),) * 2)
    values = model.covariance(parameters, features)
    matrix[features.rows, features.columns] = matrix[features.columns, features.rows] = values
    return matrix


def first_model(patterns: Patterns) -> Candidate:
    start = _FIRST.centre.copy()
    start[-1] = -2.5
    candidate = Candidate(_FIRST, start, patterns, Features(patterns.grid, patterns.rows, patterns.columns))
    race([candidate], [], 8)
    return candidate


def search(first: Candidate, temperature: float, tick: Callable[[float], None]) -> list[Candidate]:
    patterns, features = first.patterns, first.features
    everywhere = full_features(patterns.grid)
    field: list[Candidate] = []

    def enter(starts: list[tuple[Model, Floats]]) -> Candidate:
        entrants = [
            Candidate(model, start, patterns, features, temperature)
            for model, start in starts
            if model.name not in T["skip"]
        ]
        race(entrants, field, T["steps"])
        field.extend(entrants)
        return max(field, key=lambda candidate: candidate.evidence)

    enter([(_FIRST, first.parameters)] + [(model, _inherit(model, first)) for model in _PLAIN])
    tick(0.4)
    single = max((c for c in field if len(c.model.shapes) == 1), key=lambda candidate: candidate.evidence)
    best = enter(_wave_starts(single))
    tick(0.6)
    enter(_factor_starts(single, matrix_of(best.model, best.parameters, everywhere), everywhere))
    tick(1)
    return field


def race(entrants: list[Candidate], finished: list[Candidate], steps: int) -> None:
    """Advance each entrant until it settles or cannot hope to catch the leader."""
    running = entrants
    for _ in range(steps):
        for candidate in running:
            candidate.advance()
        lead = max(candidate.evidence for candidate in entrants + finished)
        running = [
            candidate
            for candidate in running
            if not candidate.settled
            and (candidate.steps < 3 or candidate.evidence + 5 * candidate.gain > lead - T["margin"])
        ]


def weights(field: list[Candidate]) -> Floats:
    evidence = np.array([candidate.evidence for candidate in field])
    odds = np.exp((evidence - evidence.max()) / T["soft"])
    odds[odds < 0.005] = 0
    return odds / odds.sum()


def average(field: list[Candidate], grid: Floats) -> tuple[Floats, float, dict[str, float]]:
    features, shares = full_features(grid), weights(field)
    kept = [(field[index], shares[index]) for index in np.argsort(-shares) if shares[index]]
    matrix = sum(share * matrix_of(each.model, each.parameters, features) for each, share in kept)
    noise = sum(share * each.noise for each, share in kept)
    return matrix, noise, {each.model.name: round(float(share), 3) for each, share in kept}


def _inherit(model: Model, source: Candidate) -> Floats:
    """A start with the source's noise and, between stationary shapes, its variance, range and scale."""
    start, parameters = model.centre.copy(), source.parameters
    start[-1] = max(parameters[-1], np.log(source.patterns.jitter) - 2)
    if not model.shapes:
        return start
    start[0] = 0
    if model.shapes[0] == source.model.shapes[0]:
        start[model.terms[0]] = parameters[source.model.terms[0]]
    elif model.shapes[0].stationary and source.model.shapes[0].stationary:
        start[:2] = parameters[:2] + np.array(
            [
                0,
                {shapes.EXPONENTIAL: -0.7, shapes.POWERED: -0.7, shapes.GAUSSIAN: 0.4}.get(
                    model.shapes[0], 0.2
                ),
            ]
        )
    if model.shapes[0].stationary == source.model.shapes[0].stationary:
        start[model.blocks["scale"].where] = parameters[source.model.blocks["scale"].where]
    return start


def _wave_starts(source: Candidate) -> list[tuple[Model, Floats]]:
    patterns = source.patterns
    lag = source.features.times[1] - source.features.times[0]
    starts = []
    for shape in (shapes.PERIODIC, shapes.SMOOTH_WAVE, shapes.ROUGH_WAVE):
        model = Model((shape,), warped=False)
        trials = []
        for frequency in np.log([3, 4.5, 6.3, 9, 12.6, 18, 25]):
            start = _inherit(model, source)
            start[1:3] = 0, frequency
            start[-1] = np.logaddexp(start[-1], -3.5)
            trials.append(
                (
                    patterns.evaluate(
                        model.covariance(start, source.features), np.exp(start[-1])
                    ).log_likelihood,
                    start,
                )
            )
        starts.append((model, max(trials, key=lambda trial: trial[0])[1]))
    # A further wave starts at the frequency along which the likelihood rises most surely.
    frequencies = np.arange(5, min(120, 2.5 * len(patterns.grid)), 2.5)
    scale = np.exp(source.features.scale @ source.parameters[source.model.blocks["scale"].where])
    waves = np.cos(np.outer(lag, frequencies)) * scale[:, None]
    score = patterns.gradient(source.evaluation)[0] @ waves
    information = patterns.information(source.evaluation, waves, 0).diagonal()[:-1] + 1e-9
    best = np.argmax(score / np.sqrt(information))
    if score[best] > 2.5 * np.sqrt(information[best]) and source.model.shapes[0].stationary:
        model = Model((*source.model.shapes, shapes.SMOOTH_WAVE), warped=False)
        start = _inherit(model, source)
        start[model.terms[-1]] = (
            np.log(min(2 * score[best] / information[best], 0.5)),
            0,
            np.log(frequencies[best]),
        )
        starts.append((model, start))
    return starts


def _factor_starts(source: Candidate, covariance: Floats, everywhere: Features) -> list[tuple[Model, Floats]]:
    polynomials = everywhere.polynomials
    fitted = np.linalg.solve(
        polynomials.T @ polynomials + np.diag(0.01 * np.arange(polynomials.shape[1]) ** 2), polynomials.T
    )
    values, vectors = np.linalg.eigh(fitted @ covariance @ fitted.T)
    factors = (vectors * np.sqrt(values.clip(1e-6)))[:, ::-1].T
    starts = []
    for rank in (1, 2, 3, 4, 5):
        model = Model((), rank)
        start = _inherit(model, source)
        start[model.blocks["factors"].where] = factors[:rank].ravel()
        start[-1] = np.logaddexp(start[-1], np.log(values[:-rank].clip(1e-9).sum()))
        starts.append((model, start))
    shape = source.model.shapes[0]
    for shape, rank in ((shape, 1), (shapes.EXPONENTIAL, 2), (shapes.MATERN32, 3)):
        model = Model((shape,), rank, warped=False)
        start = _inherit(model, source)
        start[model.blocks["scale"].where] = 0
        start[0] = -1.0 * rank
        if rank > 1:
            start[1] = 1.5
        start[model.blocks["factors"].where] = 0.8 * factors[:rank].ravel()
        starts.append((model, start))
    return starts
