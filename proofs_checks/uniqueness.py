"""The completion is unique exactly when there is an r such that I_p has zero Schur complement on J_p for
every p < r, and I_{q+1} has zero Schur complement on J_q for every q ≥ r. Every X_t then lies in the closed
span of X on I_r."""

import numpy as np
import sympy

import workbench as wb
from proofs_checks import EXACT, NUMERICAL, SYMBOLIC, Claim, covariance, equal, proved, require
from proofs_checks.support.examples import (
    THREE,
    TWO,
    Cliques,
    determinant,
    generic,
    instances,
    overlaps,
    restricted,
)
from proofs_checks.support.requirements import known

claim = Claim("uniqueness", __doc__)


def determines(K: wb.kernels.Kernel, given: str, on: str) -> None:
    remaining = wb.condition(K, given, on=on)
    equal([region.formula for region in remaining.regions], 0, f"{given} does not determine {on}")


def criterion(K: sympy.Matrix, cliques: Cliques) -> list[int]:
    """Every r that meets the condition: a Schur complement is zero when the overlap has the square's rank."""
    squares, shared = ([K.extract(C, C).rank() for C in sets] for sets in (cliques, overlaps(cliques)))
    return [r for r in range(len(cliques)) if squares[:r] + squares[r + 1 :] == shared]


@claim.check(SYMBOLIC)
def one_hole() -> None:
    """Both directions, for every partial covariance on three points whose middle variance is positive."""
    K = generic(3)
    (A, _, gap), _, (_, _, C) = wb.matrices.schur_complement(K, [1])
    # So K is a covariance exactly when gap² ≤ AC, which fixes k02 exactly when A or C is zero.
    equal(determinant(K), K[1, 1] * (A * C - gap**2), "the determinant is another")


@claim.check(SYMBOLIC)
def each_choice_of_r() -> None:
    """Brownian motion that runs only on the part of I_r that no other interval holds, for r = 1, 2, 3 and
    free ends: the condition holds, I_r determines X, and the certificate of uniqueness names it."""
    (cover, ends), intervals, shared = THREE, ["0:b", "a:d", "c:1"], ["a:b", "c:d"]
    for r, clock in enumerate(["min(t, a)", "min(max(t, b), c)", "max(t, d)"]):
        K = wb.kernel("min(s,t)").time_change(clock, assume=ends)
        for overlap, interval in zip(shared, intervals[:r] + intervals[r + 1 :], strict=True):
            determines(K, overlap, on=interval)
        determines(K, intervals[r], on="0:1")
        verdict = wb.continuum.is_unique(K, cover)
        proved(verdict)
        require(verdict.determined_by == wb.cover(cover, ends).cliques[r][0], "another interval is named")


@claim.check(SYMBOLIC)
def no_such_r() -> None:
    """1 − |s−t| on two intervals with free ends: a variance remains on each side, and K and K⋆ are two
    completions."""
    cover, ends = TWO
    K = wb.kernel("1 - abs(s-t)", assume=ends)
    ((_, b),), ((a, _),) = wb.cover(cover, ends).cliques
    remaining, star = wb.condition(K, "a:b"), wb.complete(K, cover)
    # Each right-hand side is plainly positive for 0 < a < b < 1.
    equal(remaining(0, 0), 2 * a * (2 - b) / (2 - b + a), "the left variance is another")
    equal(remaining(1, 1), 2 * (1 - b) * (1 + a) / (2 - b + a), "the right variance is another")
    equal(star(0, 1) - K(0, 1), 2 * a * (1 - b) / (2 - b + a), "the two completions differ otherwise")


@claim.check(EXACT)
def second_completions() -> None:
    """12 seeded partial covariances on six points: without such an r two different completions are exhibited,
    and with one I_r has the rank of the whole."""
    for cliques, K in instances():
        partial = restricted(K, cliques)
        verdict, found = wb.matrices.uniqueness(partial), criterion(K, cliques)
        require(verdict.unique == bool(found), "the verdict is not the criterion's")
        for r in found:
            equal(K.extract(cliques[r], cliques[r]).rank(), K.rank(), "I_r does not span the process")
        if not found:
            one, other = np.array(verdict.completions)
            covariance(one, agreeing_with=partial)
            covariance(other, agreeing_with=partial)
            require((one != other).any(), "the two completions are the same")


@claim.check(NUMERICAL)
def ranges_collapse() -> None:
    """On the same 12, every unknown entry has a range of length zero exactly when there is such an r."""
    for cliques, K in instances():
        partial = restricted(K, cliques)
        holes = np.argwhere(np.triu(~known(partial))).tolist()
        ranges = (wb.entry_range(partial, i, j) for i, j in holes)
        fixed = all(high - low < 1e-5 for low, high in ranges)
        require(fixed == bool(criterion(K, cliques)), "the ranges contradict the criterion")


@claim.control(EXACT, fails_on="refuted")
def in_the_wrong_order() -> None:
    """It is not enough that each overlap determines one of its sides: Brownian motion that rests on the
    middle interval has many completions."""
    K = wb.kernel("min(s,t)").time_change("min(t, 1/5) + max(0, t - 4/5)")
    determines(K, "1/5:2/5", on="1/5:4/5")
    determines(K, "3/5:4/5", on="1/5:4/5")
    proved(wb.is_unique(K, "0:2/5, 1/5:4/5, 3/5:1"))
