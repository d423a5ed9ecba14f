"""A kernel with a regular kink separates across an interval only if it has a low rank.

Theorem. Let a covariance U(min, max) have a regular kink of order m around W = [a, b]. If the separation equation holds
across W for s in an interval to its left and t in one to its right, then U has rank at most m. So the determinant of
the ∂_s^i ∂_t^j U with i, j ≤ m vanishes everywhere.

Proof. By the lemma of `kinks`, the predictor L of X_t is made of an analytic density and of derivatives of orders below
m at a and b. The equation says U(s, t) = L_v U(s, v) left of a, and by analytic continuation a little beyond a. There
the predictor's own identity holds too, and the difference of the two is ∫_{v ≤ s} (U(s, v) - U(v, s)) L(dv) = 0. This
Volterra equation leaves L no part at a and no density. So U(s, t) = Σ_{k<m} w_k(t) ∂_t^k U(s, b).
"""

from typing import Any

from workbench.checker.algebra.pieces import S, T, at, compare
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import ONE, Term, add, cached, derivative, require
from workbench.checker.rules.graphs.kinks import require_regular_kink, signs_by

RANK = (
    "the rank theorem: a regular kink of order m separates across an interval only if its branch has rank m"
)


def require_high_rank(side: Segment, gap: Segment, proof: dict[str, Any], scope: Scope) -> None:
    require(compare(gap.low, gap.high, scope.region) < 0, "the given set is a point")
    upper, order = require_regular_kink(side, scope, proof["jump"])
    x, y = (scope.member(time, [side]) for time in proof["at"])
    require(compare(x, y, scope.region) <= 0, "the minor is taken below the diagonal")
    orders = range(order + 1)
    rows = tuple(tuple(at(derivative(derivative(upper, S, i), T, j), x, y) for j in orders) for i in orders)
    require(
        0 not in signs_by(proof["minor"], _determinant(rows), scope.region, scope), "the minor may vanish"
    )


@cached
def _determinant(rows: tuple[tuple[Term, ...], ...]) -> Term:
    """By expansion along the first row."""
    if not rows:
        return ONE
    minors = (tuple(row[:j] + row[j + 1 :] for row in rows[1:]) for j in range(len(rows)))
    return add(*(rows[0][j] * _determinant(minor) * (-1) ** j for j, minor in enumerate(minors)))
