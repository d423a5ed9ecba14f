"""The published estimator: add a ridge, take the norms of the precision blocks, and threshold them.

Source: Waghmare and Panaretos, *Continuously Indexed Graphical Models* (2024). The paper leaves the ridge and
the threshold to the user; the rules here for choosing them are ours.
"""

from collections.abc import Callable
from numbers import Real
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.recovery.arrays import Floats, Mask, row_products

# As shares of the largest variance: the ridge for a singular covariance, and ladders that show its effect.
SINGULAR_RIDGE = 1e-10
RIDGE_LADDER = (1e-2, 1e-6, 1e-10)
PRECISE_RIDGE_LADDER = (*RIDGE_LADDER, 1e-15, 1e-30)
# Cross-validation tries ten ridges a decade, as shares of the largest variance.
_RIDGES_TRIED = np.geomspace(SINGULAR_RIDGE, 100, 121)

_NOT_INTRINSIC = "so this graph depends on the ridge and is not a property of the process alone"
SINGULAR_NOTE = f"the covariance is singular or nearly singular, {_NOT_INTRINSIC}"
LARGE_RIDGE_NOTE = f"the ridge outweighs the unexplained variance, {_NOT_INTRINSIC}"


class RidgeNorms(NamedTuple):
    """The `norms` of the precision blocks at one ridge, and their `noise` relative to the diagonal blocks.

    The ridge `dominates` if it is most of the variance that a typical point keeps given all the others.
    """

    norms: Floats
    noise: float
    dominates: bool

    def thresholded(self, threshold: float | Callable[[Floats], float]) -> tuple[Mask, float]:
        """The graph and its threshold, which a function may choose. Rounding noise is never an edge."""
        scale = np.sqrt(np.diag(self.norms))
        resolved = np.where(self.norms > self.noise * np.outer(scale, scale), self.norms, 0)
        cut = threshold(resolved) if callable(threshold) else threshold
        return above(resolved, cut), cut


def checked_setting(value: object, name: str) -> float | None:
    """A ridge or a threshold, or None if it was left out."""
    if value is None:
        return None
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise InputError(f"the {name} must be a finite number, 0 or more, not {value!r}")
    return float(value)


def too_small_a_ridge(ridge: float, largest_variance: float) -> InputError:
    return InputError(
        f"with a ridge of {ridge:g} the covariance is singular in double precision, and its inverse "
        f"would be rounding noise: use a ridge of {SINGULAR_RIDGE * largest_variance:.1g} or more"
    )


def one_digit(ridge: float) -> float:
    """A ridge that we choose is rounded, so that users can type it back."""
    return float(f"{ridge:.1g}")


def above(scores: Floats, threshold: float) -> Mask:
    """The graph of the scores above a threshold, with its diagonal."""
    return (scores > threshold) | np.eye(len(scores), dtype=bool)


def half_weakest_step(norms: Floats) -> float:
    """A threshold for norms that a ridge has made all non-zero: half the least between neighbouring cells."""
    steps = np.diag(norms, 1)
    return float(steps[steps > 0].min() / 2) if (steps > 0).any() else 0.0


def most_agreeable_threshold(norms: Floats, confidence: Floats) -> float:
    """The threshold with the fewest expected wrong pairs, if each is an edge with its `confidence`."""
    upper = np.triu_indices(len(norms), 1)
    order = np.argsort(-norms[upper])
    expected_gain = np.r_[0, np.cumsum(2 * confidence[upper][order] - 1)]
    edges = np.argmax(expected_gain)
    ranked = np.r_[2 * norms[upper].max(initial=0), norms[upper][order], 0]
    return float((ranked[edges] + ranked[edges + 1]) / 2)


def cross_validated_ridge(factor: Floats) -> float:
    """The ridge under which left-out curves are likeliest, by generalised cross-validation.

    W^½ K W^½ is `factor` times its transpose, where `factor` has one column a centred curve.
    """
    size, freedom = len(factor), factor.shape[1] - 1
    gram = factor @ factor.T if size <= freedom else factor.T @ factor
    spectrum = np.maximum(np.linalg.eigvalsh(gram)[-min(size, freedom) :], 0)
    ridges = row_products(factor, factor).max() * _RIDGES_TRIED
    shifted = spectrum + ridges[:, None]
    # One minus the mean leverage of a curve, as a sum of positive terms.
    slack = (freedom - len(spectrum) + (ridges[:, None] / shifted).sum(axis=1)) / freedom
    log_determinant = np.log(shifted).sum(axis=1) + (size - len(spectrum)) * np.log(ridges) + np.log(slack)
    quadratic_form = freedom * (1 - slack) / slack
    return float(ridges[np.argmin(log_determinant + quadratic_form)])
