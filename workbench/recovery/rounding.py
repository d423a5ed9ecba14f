"""How coarsely values were rounded before they came here, judged by the digits that they show."""

import numpy as np

from workbench.recovery.checks import EPSILON
from workbench.recovery.neighbours import Floats

# Fewer digits than this are more likely exact counts or fractions; more are as good as a float.
_DIGITS = range(4, 14)
_INSPECTED = 5000


def last_place(values: Floats) -> Floats | None:
    """The unit in the last place of each value, if all have a fixed number of decimals or of digits."""
    picks = np.linspace(0, values.size - 1, min(values.size, _INSPECTED)).astype(int)
    sample = np.abs(values.flat[picks])
    sample = sample[(sample > 1e-200) & (sample < 1e200)]
    if not sample.size:
        return None
    magnitude = np.floor(np.log10(sample))
    for digits in range(1, _DIGITS.stop):
        if _are_multiples(sample, 10.0 ** (magnitude.max() + 1 - digits)):
            step = 10.0 ** (magnitude.max() + 1 - digits)
            return np.broadcast_to(step, values.shape) if digits in _DIGITS else None
        if _are_multiples(sample, 10.0 ** (magnitude + 1 - digits)):
            leading = np.floor(np.log10(np.maximum(np.abs(values), 1e-200)))
            return 10.0 ** (leading + 1 - digits) if digits in _DIGITS else None
    if _are_multiples(np.frexp(sample)[0], 2.0**-24):  # Single precision.
        return np.ldexp(1.0, np.frexp(values)[1] - 24) * (values != 0)
    return None


def correlation_rounding(matrix: Floats, varying: np.ndarray, deviations: Floats) -> float:
    """How far a correlation may be off because the covariances were rounded."""
    if (steps := last_place(matrix)) is None:
        return 0.0
    return float((steps[np.ix_(varying, varying)] / deviations / deviations[:, None]).max() / 2)


def rounding_variances(curves: Floats) -> Floats:
    """The variance that rounding added at each point."""
    steps = last_place(curves)
    return np.zeros(curves.shape[1]) if steps is None else (steps**2).mean(axis=0) / 12


def _are_multiples(values: Floats, step: Floats | float) -> bool:
    units = values / step
    return bool((np.abs(units - np.round(units)) <= 8 * EPSILON * units).all())
