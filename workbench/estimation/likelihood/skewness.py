"""Choosing a logarithmic scale for skewed measurements, by likelihood (Box and Cox, 1964)."""

from dataclasses import replace

import numpy as np

from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.scales import Scale
from workbench.estimation.likelihood import tuning
from workbench.estimation.likelihood.effects import roughly_without_effects
from workbench.estimation.likelihood.pilot import fit_pilot, log_likelihood

EXTREME_SHARE = 0.03  # of the values at either end, which may be errors and so decide nothing
WIDE_RATIO = 3  # between the ends: over a narrower range a logarithm is almost a straight line
LOWER_KNEE = 0.5  # of the lower end: from there to the upper end the logarithm holds
SHIFTS = (0.25, 1.0)  # that are tried beside none, as multiples of the median
FEWEST_VALUES = 6  # distinct ones: fewer are categories, which no scale makes Gaussian
# The log likelihood that a scale must gain: far more than chance gives, and enough to matter in a large study.
LEAST_GAIN, LEAST_GAIN_EACH = 10, 0.02


def likeliest_scale(fragments: Fragments) -> Scale | None:
    """The logarithmic scale on which the data are clearly likelier than on their own, if there is one."""
    low, high = np.quantile(fragments.values, [EXTREME_SHARE, 1 - EXTREME_SHARE])
    if low < 0 or high <= WIDE_RATIO * low or len(np.unique(fragments.values)) < FEWEST_VALUES:
        return None
    # The few negative values are errors if a logarithm is right at all.
    sample = (
        fragments.where(fragments.values >= 0).thinned(tuning.PILOT_SUBJECTS).shortened(tuning.PILOT_VISITS)
    )
    if not sample.follow_ups.any():
        return None
    median = np.median(fragments.values[fragments.values > 0])
    shifts = [0.0] * bool(low > 0) + [float(median * share) for share in SHIFTS]
    scales = [Scale("log", shift, (float(low + shift) * LOWER_KNEE, float(high + shift))) for shift in shifts]

    def height(data: Fragments) -> float:
        adjusted = roughly_without_effects(data)
        return log_likelihood(fit_pilot(adjusted), adjusted)

    heights = [
        height(replace(sample, values=scale.forward(sample.values))) + scale.log_slope(sample.values).sum()
        for scale in scales
    ]
    gain = max(heights) - height(sample)
    return (
        scales[np.argmax(heights)] if gain > max(LEAST_GAIN, LEAST_GAIN_EACH * len(sample.values)) else None
    )
