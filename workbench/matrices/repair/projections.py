"""A semidefinite matrix in a box, or nearest to given entries, by the alternating direction method of multipliers.

The matrix is split into overlapping blocks, each of which must be semidefinite. A step projects every block on
the semidefinite cone, and then reconciles the copies of each known entry. Unknown entries are free.

Boyd, Parikh, Chu, Peleato and Eckstein, *Distributed optimization and statistical learning via the alternating
direction method of multipliers* (2011), sections 5.1 and 7.2. The nearest matrix is that of Higham, *Computing
the nearest correlation matrix* (2002), with weight 0 on the unknown entries.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workbench.arithmetic.protocol import Indices, Matrix

# Chosen on rounded kernels and low-rank matrices of 6 to 200 rows, which need 2 to 50 steps.
_OVER_RELAXATION = 1.7
_FIRST_MARGIN = 0.1  # the least eigenvalue aimed at, in units of the box's half-width
_MARGIN_HALVED_AT = 15  # steps; a thin box leaves room only for a small margin
_MOST_STEPS = 3_000
_WORK = 5e10  # steps × the sum of the cubes of the block sizes: some ten seconds
_LEAST_STEPS = 12
_REFUTATION_EVERY = 12  # steps
_BLOCK_OVERHEAD = 2e5  # of handling one block, in the same units
_SETTLED = 1e-10  # a change in correlation at which the search for the nearest matrix ends,
_NEARLY_SETTLED = 1e-6  # and one that is too small to mention if it ends early
_PENALTY = 5.0  # the weight of the copies of an entry, against that of its given value,
_PENALTY_WITH_HOLES = 0.05  # which must be small if holes are to move, since only the penalty holds them


class Found(NamedTuple):
    """The last iterate, the least eigenvalue of its blocks, and whether the search was cut short for its size."""

    matrix: Matrix
    least_eigenvalue: float
    cut_short: bool


class Splitting:
    """The state of the method: the matrix, and for each block its copy and its scaled multiplier."""

    def __init__(self, start: Matrix, known: Matrix, blocks: list[Indices]) -> None:
        self.matrix, self.known = start, known
        self.places = [np.ix_(rows, rows) for rows in blocks]
        self.copies = [start[place] for place in self.places]
        self.multipliers = [np.zeros_like(copy) for copy in self.copies]
        self.counts = self.added_up([np.ones_like(copy) for copy in self.copies]).clip(min=1)
        affordable = int(_WORK / sum(len(rows) ** 3 + _BLOCK_OVERHEAD for rows in blocks))
        self.steps = min(_MOST_STEPS, max(_LEAST_STEPS, affordable))

    def step(self, margin: float, reconcile: Callable[[Matrix], Matrix]) -> float:
        """Lift each block's eigenvalues to `margin`, and `reconcile` the mean of the blocks' proposals.

        Returns the largest change to a copy or a multiplier.
        """
        proposals = []
        for copy, multiplier in zip(self.copies, self.multipliers, strict=True):
            lifted = copy + multiplier + _deficit(copy + multiplier, margin)
            proposals.append(_OVER_RELAXATION * lifted + (1 - _OVER_RELAXATION) * copy - multiplier)
        self.matrix = reconcile(self.added_up(proposals) / self.counts)
        change = 0.0
        for k, (place, proposal) in enumerate(zip(self.places, proposals, strict=True)):
            copy = np.where(self.known[place], self.matrix[place], proposal)
            multiplier = copy - proposal
            change = max(
                change, abs(copy - self.copies[k]).max(), abs(multiplier - self.multipliers[k]).max()
            )
            self.copies[k], self.multipliers[k] = copy, multiplier
        return change

    def is_definite(self) -> bool:
        try:
            for copy in self.copies:
                np.linalg.cholesky(copy)
        except np.linalg.LinAlgError:
            return False
        return True

    def found(self, finished: bool) -> Found:
        least = min(np.linalg.eigvalsh(copy)[0] for copy in self.copies)
        return Found(self.matrix, float(least), not finished and self.steps < _MOST_STEPS)

    def added_up(self, blocks: list[Matrix]) -> Matrix:
        total = np.zeros(self.known.shape)
        for place, block in zip(self.places, blocks, strict=True):
            total[place] += block
        return total


def definite_in_box(splitting: Splitting, low: Matrix, high: Matrix) -> Found | None:
    """Search between `low` and `high`, which are about 2 apart. None means that the box holds no such matrix."""
    for count in range(splitting.steps):
        splitting.step(_FIRST_MARGIN / (1 + count / _MARGIN_HALVED_AT), lambda mean: mean.clip(low, high))
        if splitting.is_definite():
            return splitting.found(finished=True)
        if count % _REFUTATION_EVERY == 1 and _is_refuted(splitting, low, high):
            return None
    return splitting.found(finished=False)


def nearest_correlations(splitting: Splitting, correlations: Matrix, margin: float) -> Found:
    """Minimise the sum of the squared changes to the known correlations, keeping the diagonal.

    The blocks are to have no eigenvalue below `margin`.
    """
    counts, diagonal = splitting.counts, np.eye(len(correlations), dtype=bool)
    has_holes = not all(splitting.known[place].all() for place in splitting.places)
    penalty = (_PENALTY_WITH_HOLES if has_holes else _PENALTY) / counts[splitting.known].mean()

    def reconcile(mean: Matrix) -> Matrix:
        return np.where(diagonal, 1.0, (correlations + penalty * counts * mean) / (1 + penalty * counts))

    for _ in range(splitting.steps):
        if (change := splitting.step(margin, reconcile)) < _SETTLED:
            break
    return splitting.found(finished=True)._replace(cut_short=change > _NEARLY_SETTLED)


def _deficit(block: Matrix, margin: float) -> Matrix:
    """The least semidefinite matrix whose addition leaves no eigenvalue below `margin`."""
    values, vectors = np.linalg.eigh(block)
    low = values < margin
    root = vectors[:, low] * np.sqrt(margin - values[low])
    return root @ root.T


def _is_refuted(splitting: Splitting, low: Matrix, high: Matrix) -> bool:
    """Whether a semidefinite Z has Σ Z·X < 0 for every X in the box, as it cannot have for a semidefinite X.

    Z is the negative part of each block. An unknown entry is bounded by the Cauchy-Schwarz inequality.
    """
    bound, greatest = np.sqrt(high.diagonal()), 0.0
    weights = []
    for place, copy, multiplier in zip(
        splitting.places, splitting.copies, splitting.multipliers, strict=True
    ):
        weight = _deficit(copy + multiplier, 0.0)
        greatest += np.sum(abs(weight) * bound[place[0]] * bound[place[1]], where=~splitting.known[place])
        weights.append(weight)
    total = splitting.added_up(weights)
    greatest += np.sum(total * np.where(total > 0, high, low), where=splitting.known)
    return bool(greatest < 0)
