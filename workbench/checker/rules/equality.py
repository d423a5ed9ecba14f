"""Whether two formulas are the same function on a square: an identity on each pair of cells, or a sign at one point."""

from typing import Any

from workbench.checker.algebra.pieces import S, T, branch, parts, require_equal
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import point, signs
from workbench.checker.algebra.terms import require
from workbench.checker.statements import Established, shown


def require_equal_claim(claim: dict[str, Any], scope: Scope) -> Established:
    times, other = scope.intervals(claim["on"]), scope.about(claim["other"]).kernel
    require(times, "the claim is about no points")
    grid = scope.grid(claim["proof"], *times)
    for region in parts(S, times, grid.cuts, scope.region):
        require_equal(
            scope.kernel, other, parts(T, times, grid.around(S), region), "the formulas are not proved equal"
        )
    return Established(
        f"K(s,t) = {claim['other']} on {shown(claim['on'])}", {"an identity on each pair of cells"}
    )


def require_different_claim(claim: dict[str, Any], scope: Scope) -> Established:
    times, other = scope.intervals(claim["on"]), scope.about(claim["other"]).kernel
    x, y = (scope.member(text, times) for text in claim["proof"]["at"])
    there = (*scope.region, (S, point(x)), (T, point(y)))
    difference = branch(scope.kernel, there) - branch(other, there)
    require(0 not in signs(difference, there), "the formulas are not proved to differ")
    return Established(
        f"K(s,t) is not {claim['other']} on {shown(claim['on'])}", {"a rigorous sign at one point"}
    )
