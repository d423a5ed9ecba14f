"""The analyticity rule.

Theorem (Waghmare and Panaretos 2022). If K is continuous on a closed square and real-analytic inside it, and W holds
an interval of the square's side, then W determines the process on the whole side: K(s, t) = <s,t>_W there. For a
combination of the process that is uncorrelated with X on W has an analytic covariance with X_s, which vanishes on an
interval.

Corollary. If K is such a formula F plus a nugget on the diagonal, and W lies in the side, then <s,t>_W = F(s, t) for s
outside W. For averages over an interval of W have no nugget, and the nugget at s is uncorrelated with X at other times.
"""

from typing import Any

from workbench.checker.algebra.pieces import (
    Grid,
    S,
    T,
    at,
    branch,
    compare,
    contains,
    pairs,
    parts,
    require_equal,
    vanishes,
)
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import NIL, Region, Segment, is_regular, point, signs
from workbench.checker.algebra.terms import ZERO, Term, cached, require, substitute

GROUND = "the analyticity theorem, whose hypothesis was checked: an interval determines an analytic process"


def require_step(
    step: dict[str, Any], cell: Segment, given: list[Segment], others: list[Segment], scope: Scope, grid: Grid
) -> None:
    """K(s, t) = <s,t>_W for s in the cell, and t among the others."""
    side, region = scope.interval(step["on"]), scope.region
    require(
        all(contains(side, segment, region) for segment in (cell, *others)),
        "the analytic square misses a point of the claim",
    )
    require(
        any(_share_an_interval(side, segment, region) for segment in given),
        "the given set holds no interval of the analytic square",
    )
    formula = scope.formula(step["formula"], "s", "t")
    if _has_nugget(scope.kernel, formula, side, grid, region):
        require(
            all(contains(side, segment, region) for segment in given),
            "the analytic square misses a given time",
        )
        for pair in parts(T, others, grid.around(S), (*region, (S, cell))):
            require_equal(scope.kernel, formula, [pair], "the nugget is not predicted")


def remainder(step: dict[str, Any], given: list[Segment], pair: Region, scope: Scope, grid: Grid) -> Term:
    """K(s, t) - <s,t>_W on a region in s and t, for a step that has been verified."""
    side, formula = scope.interval(step["on"]), scope.formula(step["formula"], "s", "t")
    if not _has_nugget(scope.kernel, formula, side, grid, scope.region):
        return ZERO
    require(contains(side, point(T), pair), "the analytic square misses a point of the claim")
    difference = branch(scope.kernel, pair) - branch(formula, pair)
    return ZERO if vanishes(difference, pair) else difference


def _share_an_interval(first: Segment, second: Segment, region: Region) -> bool:
    return all(compare(x.low, y.high, region) < 0 for x in (first, second) for y in (first, second))


@cached
def _has_nugget(kernel: Term, formula: Term, side: Segment, grid: Grid, region: Region) -> bool:
    """Verify the hypothesis off the diagonal, and say whether the kernel may differ from the formula on it."""
    square = (*region, (S, side), (T, side))
    inside = (*region, (S, side.interior), (T, side.interior))
    require(is_regular(formula, square), "the kernel is not proved continuous on the square")
    require(is_regular(formula, inside, S, T), "the kernel is not proved analytic inside the square")
    has_nugget = False
    for mine, theirs in {(kernel, formula), (at(kernel, T, S), at(formula, T, S))}:
        for pair in pairs([side], grid, region) if mine is not theirs else ():
            if not vanishes(branch(mine, pair) - branch(theirs, pair), pair):
                require(signs(T - S, pair) == NIL, "the kernel is not the analytic formula")
                variance = substitute(branch(mine, pair), (T, S))
                require(
                    is_regular(variance, (*region, (S, pair[-2][1].closure))), "the nugget is not bounded"
                )
                has_nugget = True
    return has_nugget
