"""The elementary covariances that the default method's models are sums of."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from workbench.estimation.arrays import Floats


def exponential(lag: Floats) -> Floats:
    return np.exp(-lag)


def matern32(lag: Floats) -> Floats:
    scaled = np.sqrt(3) * lag
    return (1 + scaled) * np.exp(-scaled)


def matern52(lag: Floats) -> Floats:
    scaled = np.sqrt(5) * lag
    return (1 + scaled + scaled**2 / 3) * np.exp(-scaled)


def gaussian(lag: Floats) -> Floats:
    return np.exp(-(lag**2) / 2)


@dataclass(frozen=True)
class Shape:
    """`function(x, *parameters)`, where x is a lag if `stationary`, else the two times as (earlier, later).

    `priors` hold each parameter's mean and standard deviation. Times run from 0 to 1.
    """

    name: str
    function: Callable[..., Floats]
    priors: tuple[tuple[float, float], ...] = ()
    stationary: bool = True


_RATE, _FREQUENCY = (0.7, 1.2), (2.3, 1.0)


def _scaled(name: str, correlation: Callable[[Floats], Floats]) -> Shape:
    return Shape(name, lambda lag, rate: correlation(np.exp(rate) * lag), (_RATE,))


def _damped(name: str, correlation: Callable[[Floats], Floats]) -> Shape:
    def function(lag: Floats, rate: float, frequency: float) -> Floats:
        return correlation(np.exp(rate) * lag) * np.cos(np.exp(frequency) * lag)

    return Shape(f"{name} × cosine", function, ((0, 1.5), _FREQUENCY))


def _powered(lag: Floats, rate: float, power: float) -> Floats:
    return np.exp(-((np.exp(rate) * lag) ** (2 * expit(power))))


def _rational(lag: Floats, rate: float, tail: float) -> Floats:
    return (1 + (np.exp(rate) * lag) ** 2 / (2 * np.exp(tail))) ** -np.exp(tail)


def _periodic(lag: Floats, rate: float, frequency: float) -> Floats:
    return np.exp(np.exp(rate) * (np.cos(np.exp(frequency) * lag) - 1))


def _fractional(times: Floats, hurst: float) -> Floats:
    power = 2 * expit(hurst)
    return (times[0] ** power + times[1] ** power - (times[1] - times[0]) ** power) / 2


EXPONENTIAL = _scaled("exponential", exponential)
MATERN32 = _scaled("Matérn 3/2", matern32)
MATERN52 = _scaled("Matérn 5/2", matern52)
GAUSSIAN = _scaled("Gaussian", gaussian)
POWERED = Shape("powered exponential", _powered, ((0.3, 1.5), (0, 1.2)))
RATIONAL = Shape("rational quadratic", _rational, (_RATE, (-0.5, 1.2)))
PERIODIC = Shape("periodic", _periodic, ((0, 1), _FREQUENCY))
ROUGH_WAVE = _damped("exponential", exponential)
SMOOTH_WAVE = _damped("Gaussian", gaussian)
CONSTANT = Shape("constant", np.ones_like)
BROWNIAN = Shape("Brownian motion", lambda times: times[0], stationary=False)
BRIDGE = Shape("Brownian bridge", lambda times: 4 * times[0] * (1 - times[1]), stationary=False)
FRACTIONAL = Shape("fractional Brownian motion", _fractional, ((0, 1.2),), stationary=False)
INTEGRATED = Shape(
    "integrated Brownian motion", lambda times: times[0] ** 2 * (3 * times[1] - times[0]), stationary=False
)
