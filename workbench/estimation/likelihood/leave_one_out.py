"""Each value against its prediction from the subject's other values, and how far off it may be."""

from statistics import NormalDist

import numpy as np

from workbench.estimation.data.arrays import Floats, Indices, Mask
from workbench.estimation.data.bins import bin_quantile, spread_of_others
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.noise import LONGEST_RUN
from workbench.estimation.data.scales import Scale
from workbench.estimation.likelihood import tuning
from workbench.estimation.moments import Moments

# Errors of prediction, in standard deviations. A Gaussian one passes the least limit less than once in 100,000
# times. The others were chosen by spoiling cells of the real studies of docs/accuracy.md.
LEAST_LIMIT = 4.5  # its own: a smaller error is no outlier
IMPLAUSIBLE = 3  # the population's: a larger error is no real shock
RUINOUS, RUINOUS_LIMIT = (
    6,
    3,
)  # the population's: a larger error would rule the fit, and gets this lower limit

TAIL_SHARES = (0.15, 0.05)  # the tail of the errors is measured between these, and extended as an exponential
RARE = 1e-4  # to this share, which gives the limit
PRIOR_VISITS = 4  # a subject's own scale counts as if it had this many more ordinary visits
IGNORED = 1e6  # noise of this many times its variance takes a value out of the prediction of the others
_ALL = slice(None)


class LeaveOneOut:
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
        self.misfit = np.maximum(1, bin_quantile(sizes, bins, 0.5) / NormalDist().inv_cdf(0.75))
        self.limit = _tail_limit((sizes / self.misfit)[accepted])
        self.small_sample = np.sqrt(1 + tuning.SPENT_SUBJECTS / len(data.ids))
        self.raw_spread = spread_of_others(raw, bins, accepted) if scale else np.sqrt(self.variances)

    def settle(self) -> None:
        """In each run, reject the worst value or else take back those that now fit, until nothing changes."""
        for rows in self.stacks:
            for _ in range(2 * rows.shape[1]):
                excess, accepted = self.excess(rows), self.accepted[rows]
                excess_of_accepted = np.where(accepted, excess, 0)
                rejecting = excess_of_accepted.max(axis=1, initial=0) > 1
                restored = ~accepted & (excess <= 1) & ~rejecting[:, None]
                # Of two values that contradict each other, the one with the larger standard score goes.
                scores = np.where(excess_of_accepted > 1, abs(self.errors[rows]) / self.deviations[rows], 0)
                self.accepted[rows[rejecting, scores[rejecting].argmax(axis=1)]] = False
                self.accepted[rows[restored]] = True
                rows = rows[rejecting | restored.any(axis=1)]
                if not len(rows):
                    break
                self._predict(rows)

    def gross(self) -> Mask:
        """The values whose errors are implausible for the whole population, on either scale."""
        on_own_scale = self.population_distance() > IMPLAUSIBLE
        return on_own_scale | (abs(self.errors) > IMPLAUSIBLE * np.sqrt(self.variances))

    def excess(self, rows: Indices | slice = _ALL) -> Floats:
        """How many times its limit each error is."""
        ruinous = self.population_distance(rows) > RUINOUS
        limits = np.where(ruinous, RUINOUS_LIMIT, self.limit) * self.small_sample * self.misfit[rows]
        return abs(self.errors[rows]) / self.deviations[rows] / limits

    def expected(self, rows: Indices | slice = _ALL) -> Floats:
        """The predictions, on the data's own scale."""
        if self.scale is None:
            return self.raw[rows] - self.errors[rows]
        return self.scale.back(self.scale.forward(self.raw[rows]) - self.errors[rows])

    def population_distance(self, rows: Indices | slice = _ALL) -> Floats:
        """The errors on the data's own scale, in standard deviations of the population at that time."""
        return abs(self.raw[rows] - self.expected(rows)) / self.raw_spread[rows]

    def _predict(self, rows: Indices) -> None:
        """With P the precision, the error of a value given all others is (P r)_j / P_jj, of variance 1 / P_jj."""
        accepted, residuals = self.accepted[rows], self.residuals[rows]
        muting = np.where(accepted, 0, IGNORED * self.variances[rows])
        matrices = self.pilot.measurement_covariance(self.data.times[rows], tuning.PILOT_JITTER)
        np.einsum("nii->ni", matrices)[:] += muting
        precisions = np.linalg.inv(matrices)
        own, used = np.einsum("nii->ni", precisions), np.where(accepted, residuals, 0)
        solved = np.einsum("nij,nj->ni", precisions, used)
        self.errors[rows] = solved / own + residuals - used
        # The subject's own scale, from its other values, as under a multivariate t distribution.
        distance = np.sum(solved * used, axis=1, keepdims=True) - accepted * solved**2 / own
        others = accepted.sum(axis=1, keepdims=True) - accepted
        erratic = np.maximum(1, (PRIOR_VISITS + distance) / (PRIOR_VISITS + others))
        self.deviations[rows] = np.sqrt(erratic * (1 / own - muting))


def _tail_limit(sizes: Floats) -> float:
    """The size that only a share `RARE` of these errors would pass, judging by the bulk of their tail."""
    inner, outer = np.quantile(sizes, 1 - np.array(TAIL_SHARES))
    slope = (outer - inner) / np.log(TAIL_SHARES[0] / TAIL_SHARES[1])
    return max(LEAST_LIMIT, outer + slope * np.log(TAIL_SHARES[1] / RARE))
