"""The models that enter the race, and where each starts given those already fitted."""

import numpy as np

from workbench.estimation import shapes
from workbench.estimation.arrays import Floats
from workbench.estimation.models import DEGREES, Features, Model
from workbench.estimation.scoring import Candidate

Entrant = tuple[Model, Floats]

FIRST = Model((shapes.MATERN32,))
_PLAIN = [
    Model(terms)
    for terms in (
        (shapes.EXPONENTIAL,),
        (shapes.MATERN52,),
        (shapes.GAUSSIAN,),
        (shapes.POWERED,),
        (shapes.RATIONAL,),
        (shapes.BROWNIAN,),
        (shapes.BRIDGE,),
        (shapes.FRACTIONAL,),
        (shapes.INTEGRATED,),
        (shapes.BROWNIAN, shapes.CONSTANT),
        (shapes.EXPONENTIAL, shapes.CONSTANT),
        (shapes.MATERN32, shapes.CONSTANT),
        (shapes.GAUSSIAN, shapes.CONSTANT),
        (shapes.MATERN52, shapes.EXPONENTIAL),
    )
]
_WAVES = [Model((shape,), warped=False) for shape in (shapes.PERIODIC, shapes.SMOOTH_WAVE, shapes.ROUGH_WAVE)]
_FINITE = [
    Model((), rank, basis)
    for basis, ranks in (("polynomial", (1, 2, 3, 4, 5)), ("Fourier", (2, 3, 4, 5)), ("cosine", (3, 5)))
    for rank in ranks
]
_MIXED = [
    Model((shape,), rank)
    for shape, rank in (
        (shapes.POWERED, 1),
        (shapes.EXPONENTIAL, 2),
        (shapes.GAUSSIAN, 2),
        (shapes.MATERN32, 3),
    )
]
# Log rates, against Matérn 3/2, at which the shapes fall about equally far over a short lag.
_LIKE_RATES = {shapes.EXPONENTIAL: -0.7, shapes.POWERED: -0.7, shapes.GAUSSIAN: 0.4}


def log_prior(model: Model) -> float:
    """Finite-rank terms stray furthest off Ω when they are wrong, and there are many of them."""
    if model.rank:
        return -1.5 - model.rank if model.shapes else -1.0 - 0.3 * model.rank
    return 1.5 if shapes.PERIODIC in model.shapes else 0.0


def plain(first: Candidate) -> list[Entrant]:
    return [(FIRST, first.parameters)] + [(model, _inherit(model, first)) for model in _PLAIN]


def waves(source: Candidate) -> list[Entrant]:
    """Oscillating models. Their likelihood has many peaks, so the frequency is scanned first."""
    patterns, features = source.patterns, source.features
    entrants = []
    for model in _WAVES:
        trials = np.tile(_inherit(model, source), (7, 1))
        trials[:, 1], trials[:, 2] = 0, np.log(np.geomspace(np.pi, 8 * np.pi, 7))
        trials[:, -1] = np.logaddexp(trials[:, -1], -3.5)
        fits = [patterns.evaluate(model.covariance(trial, features), np.exp(trial[-1])) for trial in trials]
        entrants.append((model, trials[np.argmax([fit.log_likelihood for fit in fits])]))
    # A ripple on top of the source starts at the frequency along which the likelihood rises most surely.
    frequencies = np.arange(5, 2.5 * len(patterns.grid), 2.5)
    scale = np.exp(features.scale @ source.parameters[source.model.blocks["scale"].where])
    ripples = np.cos(np.outer(features.times[1] - features.times[0], frequencies)) * scale[:, None]
    score = patterns.gradient(source.evaluation)[0] @ ripples
    information = patterns.information(source.evaluation, ripples, 0).diagonal()[:-1] + 1e-9
    best = np.argmax(score / np.sqrt(information))
    if score[best] > 2.5 * np.sqrt(information[best]) and source.model.shapes[0].stationary:
        model = Model((*source.model.shapes, shapes.SMOOTH_WAVE), warped=False)
        start = _inherit(model, source)
        variance = min(2 * score[best] / information[best], 0.5)
        start[model.terms[-1]] = np.log(variance), 0, np.log(frequencies[best])
        entrants.append((model, start))
    return entrants


def factors(source: Candidate, best: Candidate) -> list[Entrant]:
    """Models with finite-rank terms, which start at the leading components of the best fit so far."""
    everywhere = Features.everywhere(source.patterns.grid)
    covariance = best.model.matrix(best.parameters, everywhere)
    entrants = []
    for model in [*_FINITE, Model(source.model.shapes, 1, "polynomial"), *_MIXED]:
        start, basis = _inherit(model, source), everywhere.bases[model.basis]
        to_basis = np.linalg.solve(basis.T @ basis + np.diag(0.01 * (np.arange(DEGREES) + 0.1) ** 2), basis.T)
        if model.shapes:
            to_basis /= np.exp(everywhere.log_scale @ start[model.blocks["scale"].where])
        values, vectors = (np.flip(part, -1) for part in np.linalg.eigh(to_basis @ covariance @ to_basis.T))
        values, share = values.clip(1e-6), 0.8 if model.shapes else 1
        start[model.blocks["factors"].where] = (vectors * np.sqrt(share * values)).T[: model.rank].ravel()
        if model.shapes:
            start[0] = np.log(values[model.rank :].sum() + 0.1 * values.sum())
        else:
            start[-1] = np.logaddexp(start[-1], np.log(values[model.rank :].sum()))
        if model in _MIXED:
            start[1] = 1.5
        entrants.append((model, start))
    return entrants


def roughened(best: Candidate) -> list[Entrant]:
    """A leading finite-rank model with a small rough part, which it may have mistaken for noise."""
    model = Model((shapes.POWERED,), best.model.rank, best.model.basis)
    start = model.centre.copy()
    start[model.blocks["factors"].where] = best.parameters[best.model.blocks["factors"].where]
    start[model.terms[0]] = np.log(4 * best.noise + 0.003), 1.5, 0
    start[-1] = best.parameters[-1] - 1
    return [(model, start)]


def _inherit(model: Model, source: Candidate) -> Floats:
    """A start with the source's noise and, between shapes of a kind, its variance, rate and scale."""
    start, parameters = model.centre.copy(), source.parameters
    start[-1] = max(parameters[-1], np.log(source.patterns.jitter) - 2)
    if not model.shapes:
        return start
    shape, earlier = model.shapes[0], source.model.shapes[0]
    start[0] = 0
    if shape == earlier:
        start[model.terms[0]] = parameters[source.model.terms[0]]
    elif shape.stationary and earlier.stationary:
        start[:2] = parameters[0], parameters[1] + _LIKE_RATES.get(shape, 0.2)
    if shape.stationary == earlier.stationary:
        start[model.blocks["scale"].where] = parameters[source.model.blocks["scale"].where]
    return start
