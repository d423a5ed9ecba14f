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
from workbench.checker.algebra.signs import Region, Segment, is_regular, signs
from workbench.checker.algebra.terms import Rejected, Term, derivative, require, substitute

_HIGHEST_ORDER = 8


def analytic_branch(side: Segment, scope: Scope) -> Term:
    """The formula U, proved to be analytic near the closed triangle over the side and to equal the kernel on it."""
    upper = branch(scope.kernel, (*scope.region, (S, side.interior), (T, Segment(S, side.high))))
    triangle = (*scope.region, (S, side), (T, Segment(S, side.high, True, True)))
    require(is_regular(upper, triangle, S, T), "the kernel is not analytic on each side of the diagonal")
    require_equal(
        scope.kernel, upper, pairs([side], Grid((), ()), scope.region), "the kernel has several formulas"
    )
    return upper


def order_of_kink(upper: Term, side: Segment, scope: Scope, factored_jump: Any = None) -> int:
    """The order m of the kink, whose jump is proved not to vanish on the side."""
    along = (*scope.region, (S, side))
    # The difference is odd under the exchange of s and t, so its first derivative that is not 0 has an odd order.
    slope = derivative(upper - at(upper, T, S), T)
    for order in range(1, _HIGHEST_ORDER + 1):
        if not vanishes(jump := substitute(slope, (T, S)), along):
            require_nonzero(jump, factored_jump, along, scope, "the jump across the diagonal")
            return order
        slope = derivative(slope, T, 2)
    raise Rejected("the kernel has no kink on the diagonal")


def require_nonzero(term: Term, factored: Any, region: Region, scope: Scope, name: str) -> None:
    """The term vanishes nowhere on the region. A proof may offer a `factored` form, whose sign is plainer."""
    if factored is not None:
        plainer = branch(scope.formula(factored, "s"), region)
        require(vanishes(term - plainer, region), f"{name} is not {factored!s:.80}")
        term = plainer
    require(0 not in signs(term, region), f"{name} may vanish")
