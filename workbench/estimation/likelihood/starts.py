"""Where the fit of each model starts, given the models fitted before it.

The constants here only decide how soon a fit arrives, and at which peak if there are several.
"""

import numpy as np

from workbench.estimation.data.arrays import Floats
from workbench.estimation.likelihood import catalogue, shapes
from workbench.estimation.likelihood.models import DEGREES, Features, Model
from workbench.estimation.likelihood.scoring import Candidate

Start = tuple[Model, Floats]

PILOT_LOG_NOISE = -2.5
# Log rates, against Matérn 3/2, at which the shapes fall about equally far over a short lag.
LIKE_RATES, USUAL_LIKE_RATE = {shapes.EXPONENTIAL: -0.7, shapes.POWERED: -0.7, shapes.GAUSSIAN: 0.4}, 0.2
QUICK_PART, SLOW_PART = (-0.7, 0.5), (-0.9, -1.5)  # added to the log variance and log rate of one shape
LEAST_LOG_NOISE = -2  # against the jitter: noise far below it has no slope to climb
WAVE_FREQUENCIES = np.geomspace(np.pi, 8 * np.pi, 7)  # from half a period over the domain to four
WAVE_LOG_NOISE = -3.5  # forgives a frequency that is nearly right
RIPPLE_STEP, RIPPLE_SCORE, RIPPLE_VARIANCE = 2.5, 2.5, 0.5  # of frequencies; in standard errors; at most
FACTOR_PENALTY = 0.01 * (np.arange(DEGREES) + 0.1) ** 2  # keeps the φ smooth where there are no nodes
FACTOR_SHARE, SHAPE_SHARE = 0.8, 0.1  # of the leading components, for the φ and for a shape beside them
QUICK_LOG_RATE = 1.5  # of a shape beside the φ, which take the slow part
LEAST_FACTOR = 1e-6  # a variance: a φ that is zero has no slope to climb
ROUGH_PART, LEAST_ROUGH_PART = 4, 0.003  # its variance is this times the noise's, and this more


def from_nothing(model: Model) -> Start:
    """The middle of the priors, with enough noise to forgive any data."""
    start = model.centre.copy()
    start[-1] = PILOT_LOG_NOISE
    return model, start


def plain(source: Candidate) -> list[Start]:
    """The pilot's model, and the other shapes alone or in pairs."""
    starts = [(source.model, source.parameters)]
    starts += [(model, _inherited(model, source)) for model in catalogue.PLAIN]
    for model in catalogue.TWO_SCALES:
        start = _inherited(model, source)
        start[model.terms[1]] = source.parameters[:2] + SLOW_PART
        start[:2] += QUICK_PART
        starts.append((model, start))
    return starts


def waves(source: Candidate) -> list[Start]:
    """Oscillating models. Their likelihood has many peaks, so the frequency is scanned first."""
    starts = []
    for model in catalogue.WAVES:
        trials = np.tile(_inherited(model, source), (len(WAVE_FREQUENCIES), 1))
        trials[:, 1], trials[:, 2] = 0, np.log(WAVE_FREQUENCIES)
        trials[:, -1] = np.logaddexp(trials[:, -1], WAVE_LOG_NOISE)
        heights = [
            source.patterns.evaluate(
                model.covariance(trial, source.features), np.exp(trial[-1])
            ).log_likelihood
            for trial in trials
        ]
        starts.append((model, trials[np.argmax(heights)]))
    return starts


def ripple(source: Candidate) -> list[Start]:
    """The source plus a small wave, at the frequency along which the likelihood rises most surely, if any."""
    patterns, features = source.patterns, source.features
    frequencies = RIPPLE_STEP * np.arange(2, len(patterns.grid))
    scale = np.exp(features.scale @ source.parameters[source.model.blocks["scale"].where])
    ripples = np.cos(np.outer(features.times[1] - features.times[0], frequencies)) * scale[:, None]
    score = patterns.gradient(source.evaluation)[0] @ ripples
    information = patterns.information(source.evaluation, ripples, 0).diagonal()[:-1] + 1e-9
    best = np.argmax(score / np.sqrt(information))
    if score[best] <= RIPPLE_SCORE * np.sqrt(information[best]) or not source.model.shapes[0].stationary:
        return []
    model = Model((*source.model.shapes, shapes.SMOOTH_WAVE), warped=False)
    start = _inherited(model, source)
    variance = min(2 * score[best] / information[best], RIPPLE_VARIANCE)
    start[model.terms[-1]] = np.log(variance), 0, np.log(frequencies[best])
    return [(model, start)]


def factors(source: Candidate, best: Candidate) -> list[Start]:
    """Models with finite-rank terms, which start at the leading components of the best fit so far."""
    everywhere = Features.everywhere(source.patterns.grid)
    covariance = best.model.matrix(best.parameters, everywhere)
    starts = []
    for model in [
        *catalogue.FINITE_RANK,
        Model(source.model.shapes, 1, "polynomial"),
        *catalogue.SHAPE_AND_RANK,
    ]:
        start, basis = _inherited(model, source), everywhere.bases[model.basis]
        to_basis = np.linalg.solve(basis.T @ basis + np.diag(FACTOR_PENALTY), basis.T)
        if model.shapes:
            to_basis /= np.exp(everywhere.log_scale @ start[model.blocks["scale"].where])
        values, vectors = (np.flip(part, -1) for part in np.linalg.eigh(to_basis @ covariance @ to_basis.T))
        values, share = values.clip(LEAST_FACTOR), FACTOR_SHARE if model.shapes else 1
        start[model.blocks["factors"].where] = (vectors * np.sqrt(share * values)).T[: model.rank].ravel()
        # The remaining components go to the shape or, without one, to the noise.
        remaining = values[model.rank :].sum()
        if model.shapes:
            start[0] = np.log(remaining + SHAPE_SHARE * values.sum())
        else:
            start[-1] = np.logaddexp(start[-1], np.log(remaining))
        if model in catalogue.SHAPE_AND_RANK:
            start[1] = QUICK_LOG_RATE
        starts.append((model, start))
    return starts


def roughened(finite: Candidate) -> list[Start]:
    """A finite-rank model with a small rough part, which it may have mistaken for noise."""
    model = Model((shapes.POWERED,), finite.model.rank, finite.model.basis)
    start = model.centre.copy()
    start[model.blocks["factors"].where] = finite.parameters[finite.model.blocks["factors"].where]
    start[model.terms[0]] = np.log(ROUGH_PART * finite.noise + LEAST_ROUGH_PART), QUICK_LOG_RATE, 0
    start[-1] = finite.parameters[-1] - 1
    return [(model, start)]


def _inherited(model: Model, source: Candidate) -> Floats:
    """A start with the source's noise and, between shapes of a kind, its variance, rate and scale."""
    start, parameters = model.centre.copy(), source.parameters
    start[-1] = max(parameters[-1], np.log(source.patterns.jitter) + LEAST_LOG_NOISE)
    if not model.shapes:
        return start
    shape, earlier = model.shapes[0], source.model.shapes[0]
    start[0] = 0
    if shape == earlier:
        start[model.terms[0]] = parameters[source.model.terms[0]]
    elif shape.stationary and earlier.stationary:
        start[:2] = parameters[0], parameters[1] + LIKE_RATES.get(shape, USUAL_LIKE_RATE)
    if shape.stationary == earlier.stationary:
        start[model.blocks["scale"].where] = parameters[source.model.blocks["scale"].where]
    return start
