"""The published estimator: add a ridge, take the norms of the precision blocks, and threshold them."""

import numpy as np

from workbench.recovery.neighbours import Floats, Mask

# As shares of the largest variance: the ridge for a singular covariance, and ladders that show its effect.
SINGULAR_RIDGE = 1e-10
RIDGE_LADDER = (1e-2, 1e-6, 1e-10)
PRECISE_RIDGE_LADDER = (*RIDGE_LADDER, 1e-15, 1e-30)


def ridge_note(chosen: bool) -> str:
    cause = (
        "the covariance is singular or nearly singular"
        if chosen
        else "the ridge outweighs the unexplained variance"
    )
    return f"{cause}, so this graph depends on the ridge and is not a property of the process alone"


def above(norms: Floats, threshold: float) -> Mask:
    return (norms > threshold) | np.eye(len(norms), dtype=bool)


def half_weakest_step(norms: Floats) -> float:
    """A threshold for norms that a ridge has made all non-zero: half the least between neighbouring cells."""
    steps = np.diag(norms, 1)
    return float(steps[steps > 0].min() / 2) if (steps > 0).any() else 0.0


def most_agreeable_threshold(norms: Floats, confidence: Floats) -> float:
    """The threshold with the fewest expected wrong pairs, if each is an edge with its `confidence`."""
    upper = np.triu_indices(len(norms), 1)
    order = np.argsort(-norms[upper])
    ranked = np.r_[2 * norms[upper].max(initial=0), norms[upper][order], 0]
    kept = np.argmax(np.r_[0, np.cumsum(2 * confidence[upper][order] - 1)])
    return float(ranked[kept : kept + 2].mean())


def cross_validated_ridge(centred: Floats) -> float:
    """The ridge under which left-out curves are likeliest, by generalised cross-validation.

    `centred` has one row a point, already multiplied by the root of its quadrature weight.
    """
    size, freedom = len(centred), centred.shape[1] - 1
    gram = centred @ centred.T if size <= freedom else centred.T @ centred
    spectrum = np.maximum(np.linalg.eigvalsh(gram)[-min(size, freedom) :], 0) / freedom
    largest_variance = np.einsum("ij,ij->i", centred, centred).max() / freedom
    ridges = largest_variance * np.geomspace(SINGULAR_RIDGE, 100, 121)
    shifted = spectrum + ridges[:, None]
    # One minus the mean leverage, as a sum of positive terms.
    slack = (freedom - len(spectrum) + (ridges[:, None] / shifted).sum(axis=1)) / freedom
    log_determinant = np.log(shifted).sum(axis=1) + (size - len(spectrum)) * np.log(ridges) + np.log(slack)
    return float(ridges[np.argmin(log_determinant + freedom * (1 - slack) / slack)])
