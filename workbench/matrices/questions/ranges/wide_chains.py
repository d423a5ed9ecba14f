"""The cone programme of `chains` for wide cliques that differ by few rows, solved through its dual.

Give the whole chain one set of orthonormal coordinates z. Clique k then spans the directions that have entered
by its turn, less those that have left, so ‖f on clique k‖² is the difference of two sums of squares. With Q_k
that quadratic form, the largest (v·z)² subject to every Q_k(z) ≤ 1 is the least Σ μ_k + vᵀ(Σ μ_k Q_k)⁻¹v over
μ ≥ 0, halved and squared. That has only one unknown for each clique, and a primal-dual interior-point method
needs some twenty steps (Boyd and Vandenberghe, *Convex Optimization*, section 11.7).
"""

from itertools import pairwise

import numpy as np
import scipy.linalg

from workbench.arithmetic.protocol import Matrix
from workbench.matrices.questions.ranges.report import Range

MAX_WIDE_RANK = 5_000

_NARROW = (
    12  # coordinates of a clique; up to this, or by the costs below, the general solver is faster (timed)
)
_GENERAL_SOLVER_COST = 300  # for each cube of a clique's rank, in units of the cube of the chain's
_MOST_STEPS = 200
_GAP = 1e-10  # between the bounds on the variance
_TO_BOUNDARY = 0.95
_FASTEST_FALL = 0.1


def is_wide(maps: list[Matrix]) -> bool:
    ranks = np.array([each.shape[1] for each in maps], dtype=float)
    total = ranks.sum() - sum(map(len, maps[:-1]))
    return (
        ranks.max() > _NARROW
        and total <= MAX_WIDE_RANK
        and total**3 < _GENERAL_SOLVER_COST * (ranks**3).sum()
    )


class _Forms:
    """The forms Q_k. Coordinate a enters at clique `entered[a]`; row b of `leaving` is gone from `left[b]` on."""

    def __init__(self, maps: list[Matrix]) -> None:
        self.count = len(maps)
        fresh = [
            maps[0].shape[1],
            *(later.shape[1] - len(earlier) for earlier, later in pairwise(maps)),
        ]
        self.entered = np.repeat(np.arange(self.count), fresh)
        identity, leaving = np.eye(len(self.entered)), []
        present = identity[:0]
        for k, onward in enumerate(maps):
            clique = np.vstack([present, identity[self.entered == k]])
            present = onward @ clique
            leaving.append(np.linalg.qr(onward.T, mode="complete")[0][:, len(onward) :].T @ clique)
        self.first, (self.last,) = identity[0], present
        self.leaving = np.vstack(leaving[:-1])
        self.left = np.repeat(np.arange(1, self.count), list(map(len, leaving[:-1])))

    def weighted_sum(self, weights: Matrix) -> Matrix:
        """Σ μ_k Q_k."""
        from_here_on = weights[::-1].cumsum()[::-1]
        gone = self.leaving * np.sqrt(from_here_on[self.left])[:, None]
        return np.diag(from_here_on[self.entered]) - gone.T @ gone

    def times(self, z: Matrix) -> Matrix:
        """Q_k·z, in row k."""
        changes = np.zeros((self.count, len(z)))
        changes[self.entered, np.arange(len(z))] = z
        np.subtract.at(changes, self.left, self.leaving * (self.leaving @ z)[:, None])
        return changes.cumsum(axis=0)


def wide_range(maps: list[Matrix]) -> Range:
    forms = _Forms(maps)
    (of_difference, one_error), (of_sum, other_error) = (
        _largest_variance(forms, forms.first + sign * forms.last) for sign in (-1, 1)
    )
    return Range(1 - of_difference / 2, of_sum / 2 - 1, max(one_error, other_error))


def _largest_variance(forms: _Forms, v: Matrix) -> tuple[float, float]:
    """The largest (v·z)², and the gap between the bounds on it that z and the weights μ give.

    The optimum has Σ μ_k Q_k z = v, and μ_k (1 - Q_k(z)) = 0 for every k. Newton's method solves these with a
    falling `target` in place of the 0, keeping the weights and the slacks 1 - Q_k(z) positive.
    """
    z, weights, slacks = np.zeros(len(v)), np.full(forms.count, 1 / forms.count), np.ones(forms.count)
    lower, upper, length = 0.0, 4.0, 0.0
    for _ in range(_MOST_STEPS):
        gradients = forms.times(z)
        norms = gradients @ z
        try:
            root = np.linalg.cholesky(forms.weighted_sum(weights))
            whitened = scipy.linalg.solve_triangular(root, np.vstack([v, gradients]).T, lower=True)
            of_v, of_gradients = whitened[:, 0], whitened[:, 1:]
            upper = min(upper, (of_v @ of_v) * weights.sum())
            lower = max(lower, (v @ z) ** 2 / norms.max()) if z.any() else 0.0
            if upper - lower < _GAP:
                break
            target = max((1 - length) ** 2, _FASTEST_FALL) * (weights @ slacks) / forms.count
            system = scipy.linalg.cho_factor(2 * of_gradients.T @ of_gradients + np.diag(slacks / weights))
        except np.linalg.LinAlgError:
            break
        change = scipy.linalg.cho_solve(system, target / weights - 1 - norms + 2 * of_v @ of_gradients)
        step = scipy.linalg.solve_triangular(root, of_v - of_gradients @ change, lower=True, trans=1) - z
        slack_change = (target - slacks * change) / weights - slacks
        length = _TO_BOUNDARY / max((-change / weights).max(), (-slack_change / slacks).max(), _TO_BOUNDARY)
        z, weights, slacks = z + length * step, weights + length * change, slacks + length * slack_change
    return upper, upper - lower
