"""K⋆ satisfies the separation equation for every W that separates in Ω, not only the overlaps, and no other
completion does. So a covariance is its own canonical completion exactly when the equation holds across each
overlap."""

import itertools

import numpy as np
import sympy

import workbench as wb
from proofs_checks import EXACT, SYMBOLIC, Claim, equal, proved, require
from proofs_checks.support.examples import FOUR_POINTS, TWO, generic, instances, restricted
from proofs_checks.support.requirements import known

claim = Claim("separation", __doc__)
COVER = "0:3/5, 2/5:1"


def separated(star: wb.kernels.Kernel, left: str, right: str, given: str, assume: str | None = None) -> None:
    # K⋆ is a covariance by the claim "existence".
    proved(wb.is_independent(star, left, right, given, assume=assume))


@claim.check(SYMBOLIC)
def sets_that_hold_an_overlap() -> None:
    """The completions of 1 − |s−t| and min(s,t) + s²t² on two intervals with free ends, for W the overlap and
    any interval around it; for the first also the overlap and a point on each side."""
    cover, ends = TWO
    for kernel in ("min(s,t) + s^2*t^2", "1 - abs(s-t)"):
        star = wb.complete(kernel, cover, assume=ends)
        separated(star, "0:a", "b:1", given="a:b")
        separated(star, "0:c", "d:1", given="c:d", assume="0 < c < a, b < d < 1")
    separated(star, "0:a", "b:1", given="c, a:b, d", assume="0 < c < a, b < d < 1")


@claim.check(EXACT)
def every_set() -> None:
    """Six seeded partial covariances on six points, half of them singular: every W, and every pair that it
    separates."""
    for cliques, K in instances(ranks=(2, 7)):
        partial = restricted(K, cliques)
        star, pattern = wb.complete_matrix(partial), known(partial)
        holes = np.argwhere(np.triu(~pattern)).tolist()
        for size in range(5):
            for W in map(list, itertools.combinations(range(6), size)):
                product = wb.matrices.projection(star, W)
                for u, v in holes:
                    if wb.domains.separates(pattern, W, u, v):
                        equal(star[u, v], product[u, v], f"the equation fails at ({u}, {v}) given {W}")


@claim.check(SYMBOLIC)
def no_other_completion() -> None:
    """No other completion does: every partial covariance on four points with two positive definite 3 × 3
    squares."""
    K = generic(4)  # k03 stands for any way to fill the hole
    star = wb.complete_matrix(restricted(K, FOUR_POINTS))
    product = (K[0, 1:3] * K[1:3, 1:3].inv(method="ADJ") * K[1:3, 3])[0]
    equal(K[0, 3] - product, K[0, 3] - star[0, 3], "the equation has another solution")


@claim.check(EXACT)
def exactly_when() -> None:
    """Six kernels on one cover: the equation holds across the overlap for three, and K⋆ = K at (1/5, 9/10);
    it fails for the rest, and K⋆ ≠ K."""
    holds = "brownian", "matern32", "quadratic"
    for name in (*holds, "triangle", "brownian_plus_quadratic", "exponential_plus_constant"):
        verdict = wb.is_independent(name, "0:2/5", "3/5:1", given="2/5:3/5")
        require(wb.recheck(verdict.certificate or verdict.refutation or {}), "a certificate is rejected")
        x, y = sympy.Rational(1, 5), sympy.Rational(9, 10)
        same = wb.formulas.is_zero(wb.complete(name, COVER)(x, y) - wb.kernel(name)(x, y))
        require(bool(verdict) == same == (name in holds), f"the two sides disagree for {name}")


@claim.control(EXACT, fails_on="refuted")
def half_an_overlap() -> None:
    """Half of the overlap does not separate, and the equation fails for it."""
    separated(wb.complete("1 - abs(s-t)", COVER), "0:2/5", "3/5:1", given="1/2:3/5")


@claim.control(EXACT, fails_on="refuted")
def another_completion() -> None:
    """1 − |s−t| completes its own restriction but is not K⋆, and the equation fails across the overlap."""
    separated(wb.kernel("1 - abs(s-t)"), "0:2/5", "3/5:1", given="2/5:3/5")
