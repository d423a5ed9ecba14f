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
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.noise import LONGEST_RUN
from workbench.estimation.data.scales import Scale
from workbench.estimation.data.strays import stray_times
from workbench.estimation.likelihood import tuning
from workbench.estimation.likelihood.effects import roughly_without_effects
from workbench.estimation.likelihood.pilot import fit_pilot
from workbench.estimation.likelihood.skewness import likeliest_scale
from workbench.estimation.moments import Moments

# All in standard deviations. They were set so that Gaussian data have about one false alarm in 100,000 values,
# and checked on the real studies of docs/accuracy.md.
SUSPECT = 4  # from the median at its time: the first pilot is fitted without such a value
ABSURD = 30  # a subject that is far out at most visits is still believed, up to here
LEAST_LIMIT = 4.5  # from its prediction: a value nearer than this is no outlier,
RUINOUS, RUINOUS_LIMIT = 6, 3  # unless it is this far in the population's terms, when this limit holds
IMPLAUSIBLE = 3  # from its prediction, in the population's terms: an outlier further off is set aside
DOUBTFUL = 3.5  # from its prediction: the next pilot is fitted without an implausible value that is further

LEAST_WEIGHT = 0.2  # a value that would keep less of its departure is set aside too
TAIL_SHARES = (0.15, 0.05)  # the tail of the errors is measured between these, and extended as an exponential
RARE = 1e-4  # to this share, which gives the limit
PRIOR_VISITS = 4  # a subject's own scale counts as if it had this many more ordinary visits
BELIEVED_VISITS, BELIEVED_SHARE = 3, 2 / 3  # suspects of one subject, from which they vouch for each other
BIN_SIZE, SMALLEST_BIN = 25, 5  # values that are pooled over nearby times; that suffice at one time
ROUNDS = 3  # of fitting the pilot to the values that the last round accepted
IGNORED = 1e6  # a value with this many times the noise has no say in predicting the others


@dataclass(frozen=True, eq=False)
class Screening:
    """The fragments to fit, a table of what was changed, and the scale on which skewed data are best described."""

    kept: Fragments
    outliers: pd.DataFrame
    scale: Scale | None


def unscreened(fragments: Fragments) -> Screening:
    """All measurements, as they are."""
    nothing = np.full(len(fragments.times), np.nan)
    return Screening(fragments, _table(fragments, np.ones_like(nothing), nothing, np.isfinite(nothing)), None)


def screen(fragments: Fragments, rescale: bool) -> Screening:
    """Set stray times and gross values aside, and draw in shocks. With `rescale`, a logarithm may be used."""
    stray = stray_times(fragments)
    data = fragments.where(~stray)
    if stray.any():
        data = replace(data, domain=(float(data.times.min()), float(data.times.max())))
    bins = _bins(data.times)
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
    return Screening(kept, _table(fragments, all_weights, all_expected, stray), scale)


def _judge(data: Fragments, bins: Indices, scale: Scale | None) -> tuple[Floats, Floats, Floats]:
    """For each measurement: its weight, its prediction from the subject's others, and the value to fit."""
    scaled = scale.forward(data.values) if scale else data.values
    adjusted = roughly_without_effects(replace(data, values=scaled))
    accepted, jury = ~_suspects(adjusted, bins), None
    for _ in range(ROUNDS):
        trusted = adjusted.where(accepted)
        if len(trusted.ids) < 2 or not trusted.follow_ups.any():
            break
        pilot = fit_pilot(trusted)
        if not pilot.matrix.any():
            break
        jury = _Jury(adjusted, pilot, bins, accepted, data.values, scale)
        jury.deliberate()
        # Gross values that the pilot was fitted to widen its errors, and so may have hidden behind each other.
        doubtful = jury.gross() & (abs(jury.errors) > DOUBTFUL * jury.deviations)
        if np.array_equal(accepted, jury.accepted & ~doubtful):
            break
        accepted = jury.accepted & ~doubtful
    if jury is None:
        return np.ones(len(scaled)), data.values, data.values
    expected = jury.expected(slice(None))
    pull = np.minimum(1, 1 / np.maximum(jury.excess(slice(None)), 1))
    shock = (jury.population_distance(slice(None)) <= IMPLAUSIBLE) & (pull >= LEAST_WEIGHT)
    weights = np.where(jury.accepted, 1, np.where(shock, pull, 0))
    drawn_in = scaled - (1 - weights) * jury.errors
    return weights, expected, np.where(weights == 1, data.values, scale.back(drawn_in) if scale else drawn_in)


class _Jury:
    """Decides, under one pilot, which values to accept. `data` are on `scale`, and `raw` are their own values."""

    def __init__(
        self, data: Fragments, pilot: Moments, bins: Indices, accepted: Mask, raw: Floats, scale: Scale | None
    ) -> None:
        self.data, self.pilot, self.raw, self.scale = data, pilot, raw, scale
        self.accepted, self.residuals = accepted.copy(), pilot.residuals(data)
        self.variances = pilot.jitter_unit(data.times)
        # Each value's error of prediction from the subject's accepted others, and its standard deviation.
        self.errors, self.deviations = np.zeros((2, len(raw)))
        self.stacks = list(data.runs(LONGEST_RUN))
        for rows in self.stacks:
            self._predict(rows)
        sizes = abs(self.errors) / self.deviations
        # Where the pilot fits badly, all errors are large.
        self.misfit = np.maximum(1, _bin_quantile(sizes, bins, 0.5) / NormalDist().inv_cdf(0.75))
        self.limit = _tail_limit((sizes / self.misfit)[accepted])
        self.small_sample = np.sqrt(1 + tuning.SPENT_SUBJECTS / len(data.ids))
        self.raw_spread = _spread_of_others(raw, bins, accepted) if scale else np.sqrt(self.variances)

    def deliberate(self) -> None:
        """In each run, reject the worst value or else take back those that now fit, until nothing changes."""
        for rows in self.stacks:
            for _ in range(2 * rows.shape[1]):
                excess, accepted = self.excess(rows), self.accepted[rows]
                standing = np.where(accepted, excess, 0)
                guilty = standing.max(axis=1, initial=0) > 1
                cleared = ~accepted & (excess <= 1) & ~guilty[:, None]
                # Of two values that contradict each other, the one with the larger standard score goes.
                scores = np.where(standing > 1, abs(self.errors[rows]) / self.deviations[rows], 0)
                self.accepted[rows[guilty, scores[guilty].argmax(axis=1)]] = False
                self.accepted[rows[cleared]] = True
                rows = rows[guilty | cleared.any(axis=1)]
                if not len(rows):
                    break
                self._predict(rows)

    def gross(self) -> Mask:
        """The values whose errors are implausible for the whole population, on either scale."""
        on_own_scale = self.population_distance(slice(None)) > IMPLAUSIBLE
        return on_own_scale | (abs(self.errors) > IMPLAUSIBLE * np.sqrt(self.variances))

    def excess(self, rows: Indices | slice) -> Floats:
        """How many times its limit each error is."""
        ruinous = self.population_distance(rows) > RUINOUS
        limits = np.where(ruinous, RUINOUS_LIMIT, self.limit) * self.small_sample * self.misfit[rows]
        return abs(self.errors[rows]) / self.deviations[rows] / limits

    def expected(self, rows: Indices | slice) -> Floats:
        """The predictions, on the data's own scale."""
        if self.scale is None:
            return self.raw[rows] - self.errors[rows]
        return self.scale.back(self.scale.forward(self.raw[rows]) - self.errors[rows])

    def population_distance(self, rows: Indices | slice) -> Floats:
        """The errors on the data's own scale, in standard deviations of the population at that time."""
        return abs(self.raw[rows] - self.expected(rows)) / self.raw_spread[rows]

    def _predict(self, rows: Indices) -> None:
        """With P the precision, the error of a value given all others is (P r)_j / P_jj, of variance 1 / P_jj."""
        accepted, residuals = self.accepted[rows], self.residuals[rows]
        muting = np.where(accepted, 0, IGNORED * self.variances[rows])
        matrices = self.pilot.measurement_covariance(self.data.times[rows], tuning.PILOT_JITTER)
        np.einsum("nii->ni", matrices)[:] += muting
        precisions = np.linalg.inv(matrices)
        own, residuals_heard = np.einsum("nii->ni", precisions), np.where(accepted, residuals, 0)
        solved = np.einsum("nij,nj->ni", precisions, residuals_heard)
        self.errors[rows] = solved / own + residuals - residuals_heard
        # The subject's own scale, from its other values, as under a multivariate t distribution.
        distance = np.sum(solved * residuals_heard, axis=1, keepdims=True) - accepted * solved**2 / own
        others = accepted.sum(axis=1, keepdims=True) - accepted
        erratic = np.maximum(1, (PRIOR_VISITS + distance) / (PRIOR_VISITS + others))
        self.deviations[rows] = np.sqrt(erratic * (1 / own - muting))


def _suspects(data: Fragments, bins: Indices) -> Mask:
    """The values far from the median at their time, unless most of their subject's are too."""
    distances = abs(data.values - _bin_quantile(data.values, bins, 0.5))
    # The second measure of spread serves counts, of which over half may be equal.
    spreads = [
        _bin_quantile(distances, bins, share) / NormalDist().inv_cdf((1 + share) / 2) for share in (0.5, 0.85)
    ]
    spread = np.max(spreads, axis=0)
    spread = np.where(spread > 0, spread, spread.max() or np.inf)
    suspect = distances > SUSPECT * spread
    counts = np.bincount(data.subject, suspect)
    believed = (counts >= BELIEVED_VISITS) & (counts > BELIEVED_SHARE * data.sizes)
    return suspect & ~(believed[data.subject] & (distances < ABSURD * spread))


def _tail_limit(sizes: Floats) -> float:
    """The size that only a share `RARE` of these errors would pass, judging by the bulk of their tail."""
    inner, outer = np.quantile(sizes, 1 - np.array(TAIL_SHARES))
    slope = (outer - inner) / np.log(TAIL_SHARES[0] / TAIL_SHARES[1])
    return max(LEAST_LIMIT, outer + slope * np.log(TAIL_SHARES[1] / RARE))


def _bins(times: Floats) -> Indices:
    """Groups of nearby times: each time alone if it has a few values, else enough times for `BIN_SIZE` values."""
    _, which, counts = np.unique(times, return_inverse=True, return_counts=True)
    if counts.min() >= SMALLEST_BIN:
        return which
    groups = max(1, len(times) // BIN_SIZE)
    return np.unique((np.cumsum(counts) - counts) * groups // len(times), return_inverse=True)[1][which]


def _bin_quantile(values: Floats, bins: Indices, share: float) -> Floats:
    """For each value, this quantile of its bin."""
    counts, ordered = np.bincount(bins), values[np.lexsort((values, bins))]
    position = np.cumsum(counts) - counts + share * (counts - 1)
    below = ordered[np.floor(position).astype(np.intp)]
    # Only the median is interpolated: in a small bin the value above a high quantile may be the outlier.
    return ((below + ordered[np.ceil(position).astype(np.intp)]) / 2 if share == 0.5 else below)[bins]


def _spread_of_others(values: Floats, bins: Indices, accepted: Mask) -> Floats:
    """For each value, the root mean square distance from the median of the other accepted ones in its bin."""
    squares = np.where(accepted, values - _bin_quantile(values, bins, 0.5), 0) ** 2
    others = np.bincount(bins, accepted)[bins] - accepted
    spread = np.sqrt((np.bincount(bins, squares)[bins] - squares).clip(0) / others.clip(1))
    return np.maximum(spread, np.median(spread) or np.inf)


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
