"""Noise whose variance changes with time: its logarithm is a polynomial, or a multiple of the mean's."""

import numpy as np

from workbench.estimation.data.arrays import Floats
from workbench.estimation.likelihood import catalogue, tuning
from workbench.estimation.likelihood.averaging import ModelSearch
from workbench.estimation.likelihood.patterns import Patterns


def by_time(grid: Floats) -> Floats:
    """The directions in which the log noise may move with time, each of the size that its prior expects."""
    polynomials = np.polynomial.legendre.legvander(2 * grid - 1, len(tuning.NOISE_PRIOR))
    return polynomials[:, 1:] * np.array(tuning.NOISE_PRIOR)


def by_level(mean: Floats) -> Floats:
    """The same, for a variance that is a power of this positive mean."""
    return tuning.NOISE_POWER_PRIOR * (np.log(mean) - np.log(mean).mean())[:, None]


def first_noise_shape(patterns: Patterns, directions: Floats, insist: bool) -> Floats | None:
    """The noise's shape before any model is chosen; None if there is no evidence for one, unless told to `insist`.

    A model with a free clock takes noise that grows for a curve that gets rougher, and then finds no fault with
    constant noise. So the shape is found under an even clock, and only then are the two explanations compared.
    """
    shape, constant = patterns.noise_shape, patterns.noise_shape
    for done in range(tuning.NOISE_ROUNDS):
        patterns.set_noise_shape(shape)
        even = ModelSearch(patterns, first=catalogue.EVEN_PILOT)
        covariance = even.pilot.model.covariance(even.pilot.parameters, even.features)
        shape, evidence = fit_noise_shape(patterns, covariance, even.pilot.noise, directions)
        bar = -np.inf if insist else tuning.NOISE_EVIDENCE * even.dispersion
        if not done and evidence <= bar:
            return None
    patterns.set_noise_shape(shape)
    varying = ModelSearch(patterns).pilot.evidence - tuning.NOISE_DIRECTION_COST * directions.shape[1]
    patterns.set_noise_shape(constant)
    return shape if varying - ModelSearch(patterns).pilot.evidence > bar else None


def fit_noise_shape(
    patterns: Patterns, covariance: Floats, noise: float, directions: Floats
) -> tuple[Floats, float]:
    """The likeliest shape of the noise at the nodes, of mean 1, and its log evidence against a constant one."""
    level = np.full((len(directions), 1), tuning.NOISE_POWER_PRIOR)
    before = patterns.noise_shape
    noise = max(noise, tuning.FREE_NOISE_FLOOR * patterns.jitter)
    _, constant = _maximise(patterns, covariance, noise, level, np.ones_like(before))
    shape, varying = _maximise(patterns, covariance, noise, np.hstack([level, directions]), before)
    patterns.set_noise_shape(before)
    return shape / shape.mean(), varying - constant


def _maximise(
    patterns: Patterns, covariance: Floats, noise: float, basis: Floats, start: Floats
) -> tuple[Floats, float]:
    """Fisher scoring for the log shape `basis` × standard normal coefficients, with Laplace's evidence."""
    coefficients, step, height = np.linalg.lstsq(basis, np.log(start))[0], np.zeros(basis.shape[1]), -np.inf
    curvature = np.eye(len(step))
    for _ in range(tuning.NOISE_STEPS):
        trial = coefficients + step
        patterns.set_noise_shape(np.exp(basis @ trial))
        at = patterns.evaluate(covariance, noise)
        gain = at.log_likelihood - trial @ trial / 2 - height
        if not gain > 0:
            step /= 2
            continue
        coefficients, height = trial, at.log_likelihood - trial @ trial / 2
        score, information = patterns.noise_derivatives(at, noise)
        slope = score @ basis - coefficients
        curvature = basis.T @ information @ basis + np.eye(len(step))
        step[:] = np.linalg.solve(curvature, slope)
        if step @ slope < 2 * tuning.SETTLED_GAIN:
            break
        # No step goes further than one standard deviation of the prior.
        step /= max(1.0, float(np.linalg.norm(step)))
    return np.exp(basis @ coefficients), height - np.linalg.slogdet(curvature)[1] / 2
