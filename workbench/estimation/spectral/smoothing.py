"""Local linear smoothers, with a Gaussian weight, of the mean and of products of a subject's residuals."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from workbench.estimation.data.arrays import Floats
from workbench.estimation.data.fragments import Fragments

_CHUNK_ROWS = 10_000
# Keeps a slope that the nearby data do not determine at zero, without moving one that they do.
_RIDGE = 1e-9
_REACHED = 1e-9  # of the greatest weight: a pair of nodes with less has no estimate
_LEAST_EXPONENT = -200  # keeps products of weights clear of subnormal numbers, which are slow


def smooth_curve(times: Floats, values: Floats, grid: Floats, bandwidth: float) -> Floats:
    """At each node, the intercept of the weighted least squares line."""
    sums = np.zeros((3, 2, len(grid)))
    for start in range(0, len(times), _CHUNK_ROWS):
        rows = slice(start, start + _CHUNK_ROWS)
        sums += np.array([np.ones_like(values[rows]), values[rows]]) @ _moments(times[rows], grid, bandwidth)
    (zeroth, total), (first, tilted), (second, _) = sums / sums[0, 0]
    return ((second + _RIDGE) * total - first * tilted) / (zeroth * (second + _RIDGE) - first**2)


def smooth_products(fragments: Fragments, residuals: Floats, grid: Floats, bandwidth: float) -> Floats:
    """The smooth of r_ij r_ik over j ≠ k, which noise does not bias; NaN where no pair has any weight."""
    powers = [(0, 0), (1, 0), (2, 0), (1, 1)]
    design, response = np.zeros((4, len(grid), len(grid))), np.zeros((2, len(grid), len(grid)))
    for rows in _whole_subjects(fragments):
        subject = fragments.subject[rows] - fragments.subject[rows.start]
        adding = sparse.csr_array((np.ones(len(subject)), (subject, np.arange(len(subject)))))
        moments = _moments(fragments.times[rows], grid, bandwidth)
        for sums, terms in ((design, moments), (response, moments[:2] * residuals[rows, None])):
            # The weight is a product, so a sum over pairs is a product of sums less the terms with j = k.
            totals = [adding @ term for term in terms]
            for target, (left, right) in zip(sums, powers, strict=False):
                target += totals[left].T @ totals[right] - terms[left].T @ terms[right]
    weight, first, second, mixed = design
    reached = weight > _REACHED * weight.max()
    ridge = _RIDGE * weight
    systems = np.array(
        [[weight, first, first.T], [first, second + ridge, mixed], [first.T, mixed, second.T + ridge]]
    )
    rights = np.array([response[0], response[1], response[1].T])
    smooth = np.full(weight.shape, np.nan)
    smooth[reached] = np.linalg.solve(systems[:, :, reached].T, rights[:, reached].T[:, :, None])[:, 0, 0]
    return (smooth + smooth.T) / 2


def _moments(times: Floats, grid: Floats, bandwidth: float) -> Floats:
    """Power × time × node: the weight times the scaled distance to the powers 0, 1 and 2."""
    distance = (times[:, None] - grid) / bandwidth
    moments = np.empty((3, *distance.shape))
    np.exp(np.maximum(distance * distance / -2, _LEAST_EXPONENT), out=moments[0])
    np.multiply(moments[0], distance, out=moments[1])
    np.multiply(moments[1], distance, out=moments[2])
    return moments


def _whole_subjects(fragments: Fragments) -> Iterator[slice]:
    """Stretches of about `_CHUNK_ROWS` measurements that split no subject."""
    edges = np.append(np.unique(fragments.starts[fragments.subject[::_CHUNK_ROWS]]), len(fragments.times))
    return map(slice, edges[:-1], edges[1:])
