"""K⋆ is a covariance and agrees with K on Ω, for every partial covariance on a serrated domain."""

import itertools
from typing import Any

import numpy as np
import sympy

import workbench as wb
from proofs_checks import EXACT, SYMBOLIC, Claim, Contradicted, covariance, equal, require
from proofs_checks.support.examples import FOUR_POINTS, determinant, generic, instances, restricted
from proofs_checks.support.requirements import is_covariance, known

claim = Claim("existence", __doc__)


def completes(partial: np.ndarray) -> None:
    try:
        completion = wb.complete_matrix(partial)
    except wb.InputError as refusal:
        witness: Any = refusal.witness
        rows, vector = witness["rows"], np.array(witness["vector"])
        variance = vector @ partial[np.ix_(rows, rows)] @ vector
        require(variance < 0, "the witness of a refusal is wrong")
        raise Contradicted(f"no completion exists: {vector} on rows {rows} has variance {variance}") from None
    covariance(completion, agreeing_with=partial)


@claim.check(SYMBOLIC)
def four_points() -> None:
    """Every partial covariance on four points with two positive definite 3 × 3 squares."""
    K = generic(4)
    partial = restricted(K, FOUR_POINTS)
    star = wb.complete_matrix(partial)
    equal(star[known(partial)], partial[known(partial)], "a known entry has changed")
    equal(star, star.T, "K⋆ is not symmetric")
    # The first three leading minors are the first square's. The fourth is positive by this identity,
    # so Sylvester's criterion makes K⋆ positive definite.
    positive = determinant(K[:3, :3]) * determinant(K[1:, 1:]) / determinant(K[1:3, 1:3])
    equal(determinant(sympy.Matrix(star)), positive, "the determinant is another")


@claim.check(EXACT)
def singular_squares() -> None:
    """On those squares, every partial correlation matrix with entries in {−1, 0, 1/2, 1}; and 12 seeded
    partial covariances on six points, most of them singular."""
    # Only the squares are tested, so nothing in the choice presumes that a completion exists.
    for a, b, c, d, e in itertools.product([-1, 0, sympy.S.Half, 1], repeat=5):
        partial = np.array([[1, a, b, None], [a, 1, c, d], [b, c, 1, e], [None, d, e, 1]])
        if is_covariance(partial[:3, :3]) and is_covariance(partial[1:, 1:]):
            completes(partial)
    for cliques, K in instances():
        completes(restricted(K, cliques))


@claim.check(EXACT)
def valid_only_on_the_squares() -> None:
    """In the continuum, at 15 points: 1 − |s−t| on three intervals of [0, 7/2], where the formula itself is
    no covariance."""
    formula, cover = wb.kernel("1 - abs(s-t)"), "0:3/2, 1:5/2, 2:7/2"
    grid = [sympy.Rational(k, 4) for k in range(15)]
    require(not is_covariance(formula.exact_matrix(grid)), "the formula is a covariance")
    partial = wb.matrices.partial_matrix(formula, cover, grid, exact=True)
    covariance(wb.complete(formula, cover).exact_matrix(grid), agreeing_with=partial)


@claim.control(EXACT, fails_on="no completion exists")
def indefinite_square() -> None:
    """If a square is no covariance, there is no completion."""
    completes(np.array([[1, 0, None], [0, 1, 2], [None, 2, 1]]))
