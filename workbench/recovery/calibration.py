"""How much noisier residual correlations are than those of independent Gaussian curves."""

import numpy as np

from workbench.recovery.neighbours import Floats, Regressions

_SIGNIFICANT = 4.0
_CAUTION = 1.3
# What a link resting on outliers may count for: enough to continue a line, too little to stand alone.
_OUTLIER_Z = 2.5
_FEWEST_POINTS_TO_COMPARE = 20
_CURVES_COMPARED = 200


def diagonal_redundancy(fit: Regressions, order: int) -> float:
    """How many successive z-scores along a diagonal are worth one independent z-score."""
    return 1 + 2 * sum(float(np.mean(_lagged(fit.residuals, lag) ** 2)) for lag in _lags(fit, order + 1))


def variance_inflation(fit: Regressions, order: int) -> float:
    """The variance of a null correlation over its Gaussian value, from uneven or dependent curves."""
    residuals = fit.residuals[~fit.determined]
    size, curves = residuals.shape
    if size < 2:
        return 1.0
    # Products of squares at distinct points, against what Gaussian residuals would give.
    squares = residuals**2
    products = curves * (np.sum(squares.sum(axis=0) ** 2) - np.sum(squares**2))
    near = sum(np.sum(_lagged(fit.residuals, lag) ** 2) for lag in _lags(fit, order + 1))
    inflation = max(1.0, float(products / (size * (size - 1) + 4 * near)))
    # Bartlett's formula, summed while the curves' autocorrelation is clearly not 0.
    noise = _SIGNIFICANT * np.sqrt(inflation * diagonal_redundancy(fit, order) / (size * curves)) + 1 / curves
    serial = 1.0
    for lag in range(1, curves // 4):
        autocorrelations = np.einsum("ij,ij->i", residuals[:, lag:], residuals[:, :-lag])
        if abs(autocorrelations.mean()) < noise:
            break
        serial += 2 * float(autocorrelations.mean()) ** 2
    # Both factors are underestimated when they are large, so their excess is stretched.
    return (inflation * max(serial, _clustering(residuals))) ** _CAUTION


def outlier_inflation(fourth_moments: Floats, curves: int, typical: float) -> Floats:
    """A pair's own variance inflation, where a few curves make it clearly larger than the typical one."""
    return np.maximum(typical, fourth_moments - typical * 2 * np.sqrt(8 / curves))


def robust_z(fit: Regressions, band: Regressions, typical: float) -> Floats:
    """Each link's z-score over its standard deviation.

    That is read from the regressions on the `band` alone: a link hides the outlier that it was fitted to.
    """
    curves = band.residuals.shape[1]
    moments = np.empty(len(fit.z))
    for part in np.array_split(np.arange(len(fit.z)), 1 + len(fit.z) * curves // 50_000):
        products = band.residuals[fit.first[part]] * band.residuals[fit.second[part]]
        moments[part] = curves * np.einsum("ij,ij->i", products, products) / (1 + 2 * products.sum(1) ** 2)
    cautious = np.abs(fit.z) / np.sqrt(outlier_inflation(moments, curves, typical))
    return np.sign(fit.z) * np.maximum(cautious, np.minimum(np.abs(fit.z) / np.sqrt(typical), _OUTLIER_Z))


def _clustering(residuals: Floats) -> float:
    """The inflation from curves that repeat or closely resemble others, wherever in the table those are."""
    size, curves = residuals.shape
    if size < _FEWEST_POINTS_TO_COMPARE:
        return 1.0
    units = residuals / np.maximum(np.linalg.norm(residuals, axis=0), 1e-300)
    chosen = np.arange(0, curves, 1 + curves // _CURVES_COMPARED)
    likeness = np.abs(units[:, chosen].T @ units + 1 / (curves - 1))  # Centring makes them slightly opposed.
    likeness[np.arange(len(chosen)), chosen] = 0
    bar = min(_SIGNIFICANT * 2 * float(np.median(likeness)), 0.99)
    return 1 + float(np.sum(likeness[likeness > bar].clip(max=1) ** 2)) / len(chosen)


def _lags(fit: Regressions, most: int) -> range:
    return range(1, min(most + 1, len(fit.residuals)))


def _lagged(residuals: Floats, lag: int) -> Floats:
    return np.einsum("ij,ij->i", residuals[lag:], residuals[:-lag])
