"""How much noisier the residual correlations are than those of independent Gaussian curves.

A z-score is standard normal under independence only if the curves are alike and independent. Curves that
differ in roughness, follow on from each other or repeat make its variance larger, by an *inflation* that is
measured here on the residuals of the starting band. The constants were set on the simulations in
tests/recovery/test_curves.py, so that no kind of white noise there has edges.
"""

import numpy as np

from workbench.recovery.arrays import Floats, Indices, batches, row_products
from workbench.recovery.curves.regressions import Regressions

# How many standard errors make a likeness between curves real.
_SIGNIFICANT = 4.0
# Large inflations are underestimated, so the estimate is raised to this power.
_CAUTION = 1.3
# What a link resting on outliers may count for: enough to continue a line, too little to stand alone.
_OUTLIER_Z = 2.5
# Curves are compared with each other only if they have this many points, and only so many are compared.
_FEWEST_POINTS_TO_COMPARE = 20
_CURVES_COMPARED = 200


def diagonal_redundancy(band: Regressions, order: int) -> float:
    """How many successive z-scores along a diagonal are worth one independent z-score."""
    return 1 + 2 * sum(float(np.mean(nearby**2)) for nearby in _nearby_correlations(band, order))


def variance_inflation(band: Regressions, order: int) -> float:
    """The variance of a null z-score: 1 for independent Gaussian curves, and more for others."""
    has_residual = band.residuals.any(axis=1)
    if has_residual.sum() < 2:
        return 1.0
    residuals, used = band.residuals[has_residual], band.used[has_residual]
    # The sum over curves and over distinct points of products of squares, and its Gaussian expectation.
    observed = _sum_over_pairs(residuals**2)
    correlated = sum(np.sum(nearby**2) for nearby in _nearby_correlations(band, order))
    counts = used.sum(axis=1, keepdims=True)
    expected = _sum_over_pairs(used / counts) + 4 * correlated / np.median(counts)
    roughness = max(1.0, float(observed / expected)) if expected > 0 else 1.0

    dependence = _serial_inflation(residuals, roughness * diagonal_redundancy(band, order))
    if used.all():
        dependence = max(dependence, _repetition_inflation(residuals))
    return (roughness * dependence) ** _CAUTION


def outlier_inflation(fourth_moments: Floats, curves: int | Indices, typical: float) -> Floats:
    """A pair's own variance inflation, where a few curves make it clearly larger than the typical one."""
    standard_error = typical * np.sqrt(8 / curves)  # The product of two squared normals has variance 8.
    return np.maximum(typical, fourth_moments - 2 * standard_error)


def robust_z(first: Indices, second: Indices, z: Floats, band: Regressions, typical: float) -> Floats:
    """Each link's z-score over its standard deviation.

    That is read from the regressions on the `band` alone: a link hides the outlier that it was fitted to.
    """
    counts = band.used.sum(axis=1)
    inflation = np.empty(len(z))
    for batch in batches(len(z), 4 * band.used.shape[1]):
        one, other = first[batch], second[batch]
        products = band.residuals[one] * band.residuals[other]
        together = np.maximum((band.used[one] & band.used[other]).sum(axis=1), 1)
        gaussian = (1 + 2 * products.sum(axis=1) ** 2) * together / np.maximum(counts[one] * counts[other], 1)
        inflation[batch] = outlier_inflation(row_products(products, products) / gaussian, together, typical)
    with_outliers = np.minimum(np.abs(z) / np.sqrt(typical), _OUTLIER_Z)
    return np.sign(z) * np.maximum(np.abs(z) / np.sqrt(inflation), with_outliers)


def _sum_over_pairs(values: Floats) -> float:
    """The sum of values[s, c] * values[t, c] over all columns c and all rows s ≠ t."""
    return float(np.sum(values.sum(axis=0) ** 2) - np.sum(values**2))


def _serial_inflation(residuals: Floats, noisiness: float) -> float:
    """Bartlett's formula for curves that follow on from each other, summed while they clearly do."""
    size, curves = residuals.shape
    centring_bias = 1 / curves
    noise = _SIGNIFICANT * np.sqrt(noisiness / (size * curves)) + centring_bias
    inflation = 1.0
    for lag in range(1, curves // 4):
        autocorrelation = float(row_products(residuals[:, lag:], residuals[:, :-lag]).mean())
        if abs(autocorrelation) < noise:
            break
        inflation += 2 * autocorrelation**2
    return inflation


def _repetition_inflation(residuals: Floats) -> float:
    """The inflation from curves that repeat or closely resemble others, wherever in the table those are."""
    size, curves = residuals.shape
    if size < _FEWEST_POINTS_TO_COMPARE:
        return 1.0
    units = residuals / np.maximum(np.linalg.norm(residuals, axis=0), np.finfo(float).tiny)
    chosen = np.arange(0, curves, 1 + curves // _CURVES_COMPARED)
    centring_bias = -1 / (curves - 1)
    likeness = np.abs(units[:, chosen].T @ units - centring_bias)
    likeness[np.arange(len(chosen)), chosen] = 0
    generous_standard_error = 2 * float(np.median(likeness))
    is_alike = likeness > min(_SIGNIFICANT * generous_standard_error, 0.99)
    return 1 + float(np.sum(likeness[is_alike].clip(max=1) ** 2)) / len(chosen)


def _nearby_correlations(band: Regressions, order: int) -> list[Floats]:
    """The correlations of residuals 1, 2, ..., order + 1 points apart, which a band does not remove."""
    lags = range(1, min(order + 2, len(band.residuals)))
    return [row_products(band.residuals[lag:], band.residuals[:-lag]) for lag in lags]
