"""The elementary covariances that the default method's models are sums of."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from workbench.estimation.data.arrays import Floats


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

    `priors` hold each parameter's mean and standard deviation. Times run from 0 to 1, and rates and frequencies
    are logarithms. A wave's last parameter is its frequency, and it shows itself by the phase `visible_after`.
    """

    name: str
    function: Callable[..., Floats]
    priors: tuple[tuple[float, float], ...] = ()
    stationary: bool = True
    visible_after: float = 0.0


# The priors are wide: correlations that last from a twentieth of the domain to five times it, and so on.
_RATE, _POWERED_RATE, _DAMPING_RATE = (0.7, 1.2), (0.3, 1.5), (0, 1.5)
_FREQUENCY = (2.3, 1.0)
_EXPONENT = (0, 1.2)  # the logit of half a power of the lag
_RATIONAL_TAIL, _PERIODIC_DEPTH = (-0.5, 1.2), (0, 1)
_SLOPE, _TILT = (0, 1.2), (0, 0.8)
# A periodic correlation shows itself when it has risen half way again, and a damped wave by its first trough.
_HALF_RISEN, _FIRST_TROUGH = 1.5 * np.pi, np.pi


def _scaled(name: str, correlation: Callable[[Floats], Floats]) -> Shape:
    return Shape(name, lambda lag, rate: correlation(np.exp(rate) * lag), (_RATE,))


def _damped(name: str, correlation: Callable[[Floats], Floats]) -> Shape:
    def function(lag: Floats, rate: float, frequency: float) -> Floats:
        return correlation(np.exp(rate) * lag) * np.cos(np.exp(frequency) * lag)

    return Shape(f"{name} × cosine", function, (_DAMPING_RATE, _FREQUENCY), visible_after=_FIRST_TROUGH)


def _powered(lag: Floats, rate: float, power: float) -> Floats:
    return np.exp(-((np.exp(rate) * lag) ** (2 * expit(power))))


def _rational(lag: Floats, rate: float, tail: float) -> Floats:
    return (1 + (np.exp(rate) * lag) ** 2 / (2 * np.exp(tail))) ** -np.exp(tail)


def _periodic(lag: Floats, rate: float, frequency: float) -> Floats:
    return np.exp(np.exp(rate) * (np.cos(np.exp(frequency) * lag) - 1))


def _fractional(times: Floats, hurst: float) -> Floats:
    power = 2 * expit(hurst)
    return (times[0] ** power + times[1] ** power - (times[1] - times[0]) ** power) / 2


def _lines(times: Floats, slope: float, tilt: float) -> Floats:
    """The covariance of a + b (t − ½), where Var a = 1, sd b = exp(slope), and their correlation is tanh(tilt)."""
    earlier, later = np.exp(slope) * (times - 0.5)
    return 1 + np.tanh(tilt) * (earlier + later) + earlier * later


EXPONENTIAL = _scaled("exponential", exponential)
MATERN32 = _scaled("Matérn 3/2", matern32)
MATERN52 = _scaled("Matérn 5/2", matern52)
GAUSSIAN = _scaled("Gaussian", gaussian)
POWERED = Shape("powered exponential", _powered, (_POWERED_RATE, _EXPONENT))
RATIONAL = Shape("rational quadratic", _rational, (_RATE, _RATIONAL_TAIL))
PERIODIC = Shape("periodic", _periodic, (_PERIODIC_DEPTH, _FREQUENCY), visible_after=_HALF_RISEN)
ROUGH_WAVE = _damped("exponential", exponential)
SMOOTH_WAVE = _damped("Gaussian", gaussian)
CONSTANT = Shape("constant", np.ones_like)
BROWNIAN = Shape("Brownian motion", lambda times: times[0], stationary=False)
BRIDGE = Shape("Brownian bridge", lambda times: 4 * times[0] * (1 - times[1]), stationary=False)
FRACTIONAL = Shape("fractional Brownian motion", _fractional, (_EXPONENT,), stationary=False)
LINES = Shape("random intercept and slope", _lines, (_SLOPE, _TILT), stationary=False)
INTEGRATED = Shape(
    "integrated Brownian motion", lambda times: times[0] ** 2 * (3 * times[1] - times[0]), stationary=False
)
