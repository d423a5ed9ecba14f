"""In the finite, positive definite case K⋆ maximises the determinant, and is the one positive definite
completion whose inverse is zero off Ω (Dym and Gohberg, 1981)."""

import numpy as np
import sympy

import workbench as wb
from proofs_checks import EXACT, SYMBOLIC, Claim, covariance, equal, require
from proofs_checks.support.examples import FOUR_POINTS, Cliques, determinant, generic, instances, restricted
from proofs_checks.support.requirements import known

claim = Claim("max-determinant", __doc__)


def beats(K: sympy.Matrix, cliques: Cliques) -> None:
    """K⋆ has a larger determinant than K, and than completions on the way from one to the other."""
    partial = restricted(K, cliques)
    star = sympy.Matrix(wb.complete_matrix(partial))
    require(star != K, "there is no rival")
    for share in (1, sympy.Rational(1, 2), sympy.Rational(1, 1000)):
        rival = star + share * (K - star)
        covariance(rival, agreeing_with=partial)
        require(
            star.det() > rival.det(), f"K⋆ is not singled out: it has {star.det()}, a rival {rival.det()}"
        )


@claim.check(SYMBOLIC)
def four_points() -> None:
    """Both parts, for every partial covariance on four points with two positive definite 3 × 3 squares."""
    K = generic(4)  # k03 stands for any way to fill the hole
    star = sympy.Matrix(wb.complete_matrix(restricted(K, FOUR_POINTS)))
    gap, positive = K[0, 3] - star[0, 3], determinant(K[1:3, 1:3])
    equal(determinant(K), determinant(star) - positive * gap**2, "the determinant is greatest elsewhere")
    # This minor is −det K times the corner of the inverse.
    equal(determinant(K.minor_submatrix(3, 0)), positive * gap, "the inverse vanishes elsewhere")


@claim.check(EXACT)
def six_points() -> None:
    """Nine seeded definite partial covariances on six points: the inverse is zero off Ω, which is where the
    concave log det has zero gradient, and three rivals each have a smaller determinant."""
    for cliques, K in instances(ranks=(7, 8, 9)):
        partial = restricted(K, cliques)
        inverse = np.array(sympy.Matrix(wb.complete_matrix(partial)).inv())
        equal(inverse[~known(partial)], 0, "the inverse is not zero off Ω")
        beats(K, cliques)


@claim.control(EXACT, fails_on="is not singled out")
def singular() -> None:
    """If a square is singular, every completion has determinant 0 and K⋆ is not singled out."""
    beats(sympy.Matrix([[2, 1, 1, 2], [1, 1, 1, 1], [1, 1, 1, 1], [2, 1, 1, 3]]), FOUR_POINTS)
