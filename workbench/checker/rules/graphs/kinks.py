"""A kernel with a regular kink, the hypothesis of several theorems here.

K has a *regular kink of order m* on an interval if K(s, t) = U(min, max) with U analytic near the closed triangle
s ≤ t, and U(s, t) - U(t, s) vanishes on the diagonal to the order 2m - 1 exactly, everywhere.

Lemma. For such a covariance, H(K) is a closed subspace of finite codimension in the Sobolev space H^m. If μ is a
distribution in the dual of H^m and Kμ is analytic on a subinterval, then μ is analytic there.

Proof. Differentiating Kμ 2m times gives the jump times μ, plus Volterra integrals of μ with analytic kernels from the
left and from the right. So K is a Fredholm operator from the dual of H^m to H^m. On a subinterval the equation is a
Volterra equation of the second kind with analytic data, and so has an analytic solution.
"""

from typing import Any

from workbench.checker.algebra.pieces import Grid, S, T, at, branch, pairs, require_equal, vanishes
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Region, Segment, Signs, is_regular, signs
from workbench.checker.algebra.terms import Rejected, Term, derivative, require, substitute

HIGHEST_ORDER = 8


def analytic_branch(side: Segment, scope: Scope) -> Term:
    """The formula U, proved to be analytic near the closed triangle over the side and to equal the kernel on it."""
    upper = branch(scope.kernel, (*scope.region, (S, side.interior), (T, Segment(S, side.high))))
    triangle = (*scope.region, (S, side), (T, Segment(S, side.high, True, True)))
    require(is_regular(upper, triangle, S, T), "the kernel is not analytic on each side of the diagonal")
    require_equal(
        scope.kernel, upper, pairs([side], Grid((), ()), scope.region), "the kernel has several formulas"
    )
    return upper


def kink(upper: Term, along: Region) -> tuple[int, Term]:
    """The order m of the kink along the diagonal, and its jump (-1)^m ∂_t^(2m-1) (U(s, t) - U(t, s)) at t = s."""
    # The difference is odd under the exchange of s and t, so its first derivative that is not 0 has an odd order.
    slope = derivative(upper - at(upper, T, S), T)
    for order in range(1, HIGHEST_ORDER + 1):
        if not vanishes(jump := substitute(slope, (T, S)), along):
            return order, jump * (-1) ** order
        slope = derivative(slope, T, 2)
    raise Rejected("the kernel has no kink on the diagonal")


def require_regular_kink(side: Segment, scope: Scope, factored_jump: Any = None) -> tuple[Term, int]:
    """The kernel has a regular kink on the side. Returns U and m."""
    upper, along = analytic_branch(side, scope), (*scope.region, (S, side))
    order, jump = kink(upper, along)
    require(0 not in signs_by(factored_jump, jump, along, scope), "the jump across the diagonal may vanish")
    return upper, order


def signs_by(factored: Any, term: Term, region: Region, scope: Scope) -> Signs:
    """The signs of a term on a region. A proof may offer a `factored` form of it, whose sign is plainer."""
    if factored is None:
        return signs(term, region)
    plainer = branch(scope.formula(factored, "s"), region)
    require(vanishes(term - plainer, region), f"a formula is not {factored!s:.80}")
    return signs(plainer, region)
