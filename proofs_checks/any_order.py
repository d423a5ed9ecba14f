"""Joining neighbouring intervals in any order gives the same K⋆."""

import itertools

import numpy as np

import workbench as wb
from proofs_checks import EXACT, NUMERICAL, SYMBOLIC, Claim, equal, require
from proofs_checks.support.examples import THREE, THREE_MEETING

claim = Claim("any-order", __doc__)
# Neither is its own completion, so every join has real work to do.
KERNELS = "1 - abs(s-t)", "min(s,t) + s^2*t^2"


def agree(completions: list[wb.kernels.Kernel], ends: list[str]) -> None:
    """Compare at a free x and a free y between the ends, and at the ends: at every pair off Ω."""
    cells = list(itertools.pairwise(ends))
    for (i, (x_low, x_high)), (j, (y_low, y_high)) in itertools.combinations(enumerate(cells), 2):
        if j > i + 1:  # neighbouring cells lie in one interval of these covers
            where = f"{x_low} < x < {x_high}, {y_low} < y < {y_high}"
            first, *others = (wb.kernel(completion, assume=where) for completion in completions)
            for x, y in itertools.product([x_low, "x"], ["y", y_high]):
                equal([other(x, y) for other in others], first(x, y), f"the orders differ at ({x}, {y})")


@claim.check(SYMBOLIC)
def three_intervals() -> None:
    """1 − |s−t| and min(s,t) + s²t² on three intervals with free ends, the overlaps apart or meeting: both
    orders, at every (s, t) off Ω."""
    for kernel, (cover, ends) in itertools.product(KERNELS, [THREE, THREE_MEETING]):
        both = [wb.complete(kernel, cover, assume=ends, order=order) for order in ([0, 1], [1, 0])]
        agree(list(both), ends.split(" < "))


@claim.check(EXACT)
def four_intervals() -> None:
    """1 − |s−t| on one cover of four intervals: all six orders, at every (s, t) off Ω."""
    cover = "0:2/5, 1/5:3/5, 2/5:4/5, 3/5:1"
    orders = itertools.permutations(range(3))
    agree([wb.complete(KERNELS[0], cover, order=order) for order in orders], [f"{k}/5" for k in range(6)])


@claim.control(EXACT, fails_on="the orders differ")
def not_neighbours() -> None:
    """Joining the first interval straight to the third gives another value."""
    in_turn, skipping = (
        wb.complete(KERNELS[0], cover) for cover in ("0:3/5, 1/5:4/5, 2/5:1", "0:3/5, 2/5:1")
    )
    agree([in_turn, skipping], ["0", "1/5", "4/5", "1"])


@claim.control(NUMERICAL, fails_on="the orders differ")
def truncated() -> None:
    """With conditioning cut to one eigenpair, as in the published estimator, the order matters."""
    K, cover = wb.kernel("min(s,t)").float_matrix(np.linspace(0, 1, 11)), [(0, 6), (2, 8), (4, 10)]
    rightwards = wb.estimation.truncated_completion(K, cover, ranks=1).matrix
    leftwards = np.flip(wb.estimation.truncated_completion(np.flip(K), cover, ranks=1).matrix)
    gap = abs(rightwards - leftwards).max()
    require(gap < 1e-9, f"the orders differ by {gap:.2g}")
