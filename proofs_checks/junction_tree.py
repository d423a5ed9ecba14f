"""The theory of covers holds on the continuum when the cliques are unions of intervals that can be arranged in a
tree, each point lying in a connected part of it. A design with a common baseline visit is one."""

import itertools

import sympy

import workbench as wb
from proofs_checks import EXACT, SYMBOLIC, Claim, Contradicted, covariance, equal, proved

claim = Claim("junction-tree", __doc__)
BASELINE, STAR = "0:3/5; 0, 2/5:1", "1/4:3/4; 0:1/4, 1/2; 1/2, 3/4:1"
KERNEL = "2 - abs(s-t) + s*t"


@claim.check(EXACT)
def two_trees() -> None:
    """For 2 − |s−t| + st, on a baseline visit with two windows and on a star of three cliques: K⋆ is proved to be a
    covariance that separates across every overlap, and on nine points it does not depend on the order of the joins."""
    points = [sympy.Rational(k, 8) for k in range(9)]
    for cliques in (BASELINE, STAR):
        orders = itertools.permutations(range(len(wb.cover(cliques)) - 1))
        star, *others = (wb.complete(KERNEL, cliques, order=order) for order in orders)
        proved(wb.is_covariance(star))
        proved(wb.is_canonical(star, cliques))
        for other in others:
            equal(other.exact_matrix(points), star.exact_matrix(points), "the order matters")
        covariance(star.exact_matrix(points))


@claim.check(SYMBOLIC)
def a_baseline_recovers_the_triangle() -> None:
    """1 − |s−t| is its own completion from [0, b] and {0} ∪ [a, 1], for all 0 < a < b < 1."""
    proved(wb.is_canonical("1 - abs(s-t)", "0:b; 0, a:1", assume="0 < a < b < 1"))


@claim.control(EXACT, fails_on="refuted")
def no_baseline() -> None:
    """Without the baseline visit it is not."""
    proved(wb.is_canonical("1 - abs(s-t)", "0:3/5; 2/5:1"))


@claim.control(EXACT, fails_on="has no chord")
def a_ring() -> None:
    """[0, 1], [1, 2], [2, 3] and {0, 3} cannot be arranged in a tree."""
    try:
        wb.cover("0:1; 1:2; 2:3; 0, 3")
    except wb.InputError as refusal:
        raise Contradicted(str(refusal)) from None
