"""Finding the measurements that cannot be what they say, and keeping them from ruling the fit.

A value is judged against its prediction from the subject's other values, so an unusual subject is no outlier.
How far off it may be depends on how heavy the tails of all such errors are, and on how erratic the rest of the
subject is. Beyond that limit, a value that is still plausible for the population may be a real shock: it is
drawn in to the limit, as in Huber's estimator. One that is not is set aside. This is the cell-wise view of
Rousseeuw and Van den Bossche, *Detecting Deviating Data Cells* (2018), with a covariance over time.
"""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
import pandas as pd

from workbench.estimation.data.arrays import Floats, Indices, Mask
from workbench.estimation.data.bins import bin_quantile, time_bins
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.scales import Scale
from workbench.estimation.data.strays import stray_times
from workbench.estimation.likelihood.effects import roughly_without_effects
from workbench.estimation.likelihood.leave_one_out import IMPLAUSIBLE, LeaveOneOut
from workbench.estimation.likelihood.pilot import fit_pilot
from workbench.estimation.likelihood.skewness import likeliest_scale

# In standard deviations; set as those in leave_one_out.py were.
SUSPECT = 4  # from the median at its time: the first pilot is fitted without such a value
ABSURD = 30  # likewise: a subject that is far out at most visits is still believed, up to here
DOUBTFUL = 3.5  # from its prediction: the next pilot is fitted without an implausible value that is further

BELIEVED_VISITS, BELIEVED_SHARE = 3, 3 / 4  # suspects of one subject, from which they vouch for each other
SPREAD_QUANTILES = (
    0.5,
    0.85,
)  # of the distances from a median; the second serves counts, which are often tied
LEAST_WEIGHT = 0.2  # a value that would keep less of its departure is set aside
ROUNDS = 3  # of fitting the pilot to the values that the last round accepted


@dataclass(frozen=True, eq=False)
class Screening:
    """The fragments to fit, a table of what was changed, and the scale on which skewed data are best described."""

    kept: Fragments
    weights: Floats  # of the measurements as they were read: 1 if untouched, and 0 if set aside
    outliers: pd.DataFrame
    scale: Scale | None


def unscreened(fragments: Fragments) -> Screening:
    """All measurements, as they are."""
    weights = np.ones(len(fragments.times))
    return Screening(fragments, weights, _table(fragments, weights, fragments.values, weights == 0), None)


def screen(fragments: Fragments, rescale: bool) -> Screening:
    """Set stray times and gross values aside, and draw in shocks. With `rescale`, a logarithm may be used."""
    stray = stray_times(fragments)
    data = fragments.where(~stray)
    if stray.any():
        data = replace(data, domain=(float(data.times.min()), float(data.times.max())))
    bins = time_bins(data.times)
    scale = likeliest_scale(data) if rescale else None
    weights, expected, used = _judge(data, bins, scale)
    if rescale and (weights == 0).any():
        # The gross values may be what made a logarithm look right, or wrong.
        earlier, scale = scale, likeliest_scale(data.where(weights > 0))
        if (scale is None) != (earlier is None):
            weights, expected, used = _judge(data, bins, scale)
    all_weights, all_expected = np.zeros(len(stray)), np.full(len(stray), np.nan)
    all_weights[~stray], all_expected[~stray] = weights, expected
    kept = replace(data, values=used).where(weights > 0)
    return Screening(kept, all_weights, _table(fragments, all_weights, all_expected, stray), scale)


def _judge(data: Fragments, bins: Indices, scale: Scale | None) -> tuple[Floats, Floats, Floats]:
    """For each measurement: its weight, its prediction from the subject's others, and the value to fit."""
    scaled = scale.forward(data.values) if scale else data.values
    adjusted = roughly_without_effects(replace(data, values=scaled))
    accepted, check = ~_suspects(adjusted, bins), None
    for _ in range(ROUNDS):
        trusted = adjusted.where(accepted)
        if len(trusted.ids) < 2 or not trusted.follow_ups.any():
            break
        pilot = fit_pilot(trusted)
        if not pilot.matrix.any():
            break
        check = LeaveOneOut(adjusted, pilot, bins, accepted, data.values, scale)
        check.settle()
        # Gross values that the pilot was fitted to widen its errors, and so may have hidden behind each other.
        doubtful = check.gross() & (abs(check.errors) > DOUBTFUL * check.deviations)
        if np.array_equal(accepted, check.accepted & ~doubtful):
            break
        accepted = check.accepted & ~doubtful
    if check is None:
        return np.ones(len(scaled)), data.values, data.values
    expected = check.expected()
    pull = 1 / np.maximum(check.excess(), 1)
    shock = (check.population_distance() <= IMPLAUSIBLE) & (pull >= LEAST_WEIGHT)
    weights = np.where(check.accepted, 1, np.where(shock, pull, 0))
    drawn_in = scaled - (1 - weights) * check.errors
    return weights, expected, np.where(weights == 1, data.values, scale.back(drawn_in) if scale else drawn_in)


def _suspects(data: Fragments, bins: Indices) -> Mask:
    """The values far from the median at their time, unless most of their subject's are too."""
    distances = abs(data.values - bin_quantile(data.values, bins, 0.5))
    spreads = [
        bin_quantile(distances, bins, share) / NormalDist().inv_cdf((1 + share) / 2)
        for share in SPREAD_QUANTILES
    ]
    spread = np.max(spreads, axis=0)
    spread = np.where(spread > 0, spread, spread.max() or np.inf)
    suspect = distances > SUSPECT * spread
    counts = np.bincount(data.subject, suspect)
    believed = (counts >= BELIEVED_VISITS) & (counts > BELIEVED_SHARE * data.sizes)
    return suspect & ~(believed[data.subject] & (distances < ABSURD * spread))


def _table(fragments: Fragments, weights: Floats, expected: Floats, stray: Mask) -> pd.DataFrame:
    rows = np.flatnonzero(weights < 1)
    return pd.DataFrame(
        {
            "id": fragments.ids[fragments.subject[rows]],
            "time": fragments.times[rows],
            "value": fragments.values[rows],
            "expected": expected[rows],
            "weight": weights[rows],
            "action": np.where(weights[rows] > 0, "down-weighted", "set aside"),
            "cause": np.where(stray[rows], "time", "value"),
        },
        index=pd.Index(fragments.labels[rows], name="row", tupleize_cols=False),
    )
