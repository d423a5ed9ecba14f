"""Regress each grid point on the points that it is linked to.

In a Gaussian graphical model a point depends on the rest only through its neighbours in the graph, and a link
is absent exactly when its regression coefficient is 0 (Meinshausen and Bühlmann, 2006). Each regression uses
the curves that have all of its points, which is valid if the gaps do not depend on the values.
"""

from dataclasses import dataclass, replace

import numpy as np

from workbench.recovery.arrays import Floats, Indices, Mask, batches, row_products
from workbench.recovery.curves.sample import FEWEST_TOGETHER, Sample

# Correlations carry rounding errors near 1e-16; this much on the diagonal keeps small systems solvable.
_ROUNDING_FLOOR = 1e-13
# A point with less than this share of its variance unexplained is a function of its neighbours.
DETERMINED = 20 * _ROUNDING_FLOOR
# The widest band to start from; anything wider is found by the search for further links.
_HIGHEST_ORDER = 12
_CURVES_PER_ORDER = 8
# With gaps, a band may cost all but this share of the curves that the narrowest band can use.
_LEAST_SHARE_KEPT = 0.4


@dataclass(frozen=True)
class Regressions:
    """One regression a point. Term k regresses `targets[k]` on `predictors[k]`, with the z-score `z[k]`.

    The other arrays have one row a point. `used` marks the curves in its regression. Its `residuals` have
    length 1; they are 0 in the other curves, and everywhere if the point is `determined` by its predictors.
    """

    targets: Indices
    predictors: Indices
    z: Floats
    residuals: Floats
    used: Mask
    determined: Mask

    @property
    def degree(self) -> Indices:
        """The number of predictors of each point."""
        return np.bincount(self.targets, minlength=len(self.used))

    @property
    def freedom(self) -> Indices:
        """The residual degrees of freedom of each regression."""
        return np.maximum(self.used.sum(axis=1) - 1 - self.degree, 0)

    @property
    def mostly_determined(self) -> bool:
        return bool(self.determined.mean() > 0.5)

    def differs_from(self, targets: Indices, predictors: Indices) -> Mask:
        """Which points have other predictors in this list of terms."""
        size = len(self.used)
        own_terms, other_terms = self.targets * size + self.predictors, targets * size + predictors
        return (
            np.bincount(np.setxor1d(own_terms, other_terms, assume_unique=True) // size, minlength=size) > 0
        )

    def links(self) -> tuple[Indices, Indices, Floats]:
        """The links first < second of a symmetric graph, each with the mean z-score of its two regressions."""
        reverse = np.argsort(self.predictors, kind="stable")
        upper = self.targets < self.predictors
        return self.targets[upper], self.predictors[upper], (self.z + self.z[reverse])[upper] / 2


def regress(sample: Sample, links: Mask, earlier: Regressions | None = None) -> Regressions:
    """Fit each point on the points marked in its row of `links`, reusing what `earlier` already fitted."""
    targets, predictors = np.divmod(np.flatnonzero(links), sample.size)
    return regress_terms(sample, targets, predictors, earlier)


def regress_terms(
    sample: Sample, targets: Indices, predictors: Indices, earlier: Regressions | None = None
) -> Regressions:
    """The same for a list of terms, sorted by target and then by predictor."""
    size, z = sample.size, np.zeros(len(targets))
    if earlier is None:
        is_stale = np.ones(size, dtype=bool)
        by_point = np.zeros_like(sample.points), np.zeros(sample.points.shape, bool), np.zeros(size, bool)
    else:
        is_stale = earlier.differs_from(targets, predictors)
        z[~is_stale[targets]] = earlier.z[~is_stale[earlier.targets]]
        by_point = earlier.residuals.copy(), earlier.used.copy(), earlier.determined.copy()
    fit = Regressions(targets, predictors, z, *by_point)

    degree = fit.degree
    first_term = np.cumsum(degree) - degree
    for count in np.unique(degree[is_stale]):
        alike = np.flatnonzero(is_stale & (degree == count))
        for batch in batches(len(alike), (count + 1) * sample.curves):
            points = alike[batch]
            _fit_into(fit, sample, points, terms=first_term[points, None] + np.arange(count))
    return fit


def with_one_sided_tests(sample: Sample, fit: Regressions, order: int) -> Regressions:
    """For curves with gaps: where few have a point's distant links on both sides, test each side alone.

    A link tested so gets the weaker of its two z-scores, since a third point that explains it away is held
    fixed in only one of its regressions.
    """
    if sample.seen is None:
        return fit
    lag, z = fit.predictors - fit.targets, fit.z.copy()
    is_one_sided = np.zeros(len(z), dtype=bool)
    for side in (-1, 1):
        kept = side * lag >= -order
        one_side = regress_terms(sample, fit.targets[kept], fit.predictors[kept], earlier=fit)
        is_better = one_side.freedom > 2 * fit.freedom
        replaced = kept & (side * lag > 0) & is_better[fit.targets]
        z[replaced] = one_side.z[replaced[kept]]
        is_one_sided |= replaced
    reverse = np.argsort(fit.predictors, kind="stable")
    return replace(fit, z=np.where(is_one_sided | is_one_sided[reverse], weaker(z, z[reverse]), z))


def weaker(one: Floats, other: Floats) -> Floats:
    """Of each two z-scores, the one nearer to 0."""
    return np.where(np.abs(one) < np.abs(other), one, other)


def _fit_into(fit: Regressions, sample: Sample, points: Indices, terms: Indices) -> None:
    """Fit `points`, which have equally many terms, from the inverses of their local correlation matrices."""
    windows, count = np.c_[points, fit.predictors[terms]], terms.shape[1]
    values, used = sample.complete_cases(windows)
    precision = np.linalg.inv(_floored(sample.correlations(windows, values)))
    diagonal = np.einsum("wpp->wp", precision)
    unexplained = 1 / diagonal[:, 0]
    coefficients = precision[:, 0] * unexplained[:, None]  # 1, then minus each slope.
    partial_correlations = -precision[:, 0, 1:] / np.sqrt(diagonal[:, :1] * diagonal[:, 1:])

    curves = used.sum(axis=1)
    freedom = curves - 1 - count
    is_fitted = freedom >= (1 if sample.seen is None else FEWEST_TOGETHER // 2)
    # Rounding errors pass through the coefficients, and fitting absorbs its share of the degrees of freedom.
    rounding = row_products(coefficients**2, sample.rounding[windows]) * freedom / np.maximum(curves - 1, 1)
    determined = is_fitted & (unexplained < DETERMINED + 2 * rounding)

    residuals = (coefficients[:, None, :] @ values)[:, 0]
    lengths = np.sqrt(row_products(residuals, residuals))
    has_residual = is_fitted & ~determined & (lengths > 0)
    fit.residuals[points] = residuals / np.where(has_residual, lengths, np.inf)[:, None]
    fit.z[terms] = _normal_score(partial_correlations, (freedom * is_fitted)[:, None])
    fit.used[points] = used & is_fitted[:, None]
    fit.determined[points] = determined


def markov_order(sample: Sample) -> int:
    """How many preceding points predict a typical point, by Akaike's criterion; at least 1."""
    most = _highest_affordable_order(sample)
    if most <= 1:
        return 1
    # Each window lists the predecessors of a point, nearest first, and then the point.
    windows = np.arange(most, sample.size)[:, None] - np.r_[1 : most + 1, 0]
    freedom = sample.counts(windows) - 1
    is_usable = freedom >= _CURVES_PER_ORDER * most
    windows, freedom = windows[is_usable], freedom[is_usable]
    last_rows = np.empty(windows.shape)
    for batch in batches(len(windows), (most + 1) * sample.curves):
        last_rows[batch] = np.linalg.cholesky(_floored(sample.correlations(windows[batch])))[:, -1]
    # Entry k of a Cholesky factor's last row, squared, is the variance that predecessor k + 1 adds.
    unexplained = np.maximum(np.cumsum(last_rows[:, ::-1] ** 2, axis=1)[:, ::-1], DETERMINED)
    deviances = -(freedom[:, None] - 1.5 - np.arange(most)) * np.diff(np.log(unexplained))
    gain_over_penalty = np.cumsum(deviances.mean(axis=0) - 2)
    return max(1, int(np.argmax(np.r_[0, gain_over_penalty])))


def _highest_affordable_order(sample: Sample) -> int:
    most = min(_HIGHEST_ORDER, (sample.curves - 1) // _CURVES_PER_ORDER, sample.size - 1)
    if sample.seen is None:
        return most

    def typical_count(order: int) -> float:
        width = min(2 * order + 1, sample.size)
        windows = np.arange(sample.size - width + 1)[:, None] + np.arange(width)
        return float(np.median(sample.counts(windows)))

    fewest = _LEAST_SHARE_KEPT * typical_count(1)
    order = 1
    while order < most and typical_count(order + 1) > max(fewest, _CURVES_PER_ORDER * (order + 1) + 1):
        order += 1
    return order


def _floored(correlations: Floats) -> Floats:
    """Set each diagonal just above 1, so that points which determine each other still give an inverse."""
    np.einsum("wpp->wp", correlations)[:] = 1 + _ROUNDING_FLOOR
    return correlations


def _normal_score(correlation: Floats, freedom: Indices) -> Floats:
    """A sample correlation as a standard normal variable (Wallace's approximation to Student's t)."""
    unexplained = np.maximum(1 - correlation**2, 1e-15)
    return np.sign(correlation) * np.sqrt(np.maximum(freedom - 0.5, 0) * -np.log(unexplained))
