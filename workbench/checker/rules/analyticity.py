"""The analyticity rule.

Theorem (Waghmare and Panaretos 2022). If K is continuous on a closed square and real-analytic inside it, and W holds
an interval of the square's side, then W determines the process on the whole side: K(s, t) = <s,t>_W there. For a
combination of the process that is uncorrelated with X on W has an analytic covariance with X_s, which vanishes on an
interval.
"""

from typing import Any

from workbench.checker.algebra.pieces import Grid, S, T, at, compare, contains, pairs, require_equal
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Region, Segment, is_regular
from workbench.checker.algebra.terms import Term, cached, require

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
    _require_analytic(scope.kernel, scope.formula(step["formula"], "s", "t"), side, grid, region)


def _share_an_interval(first: Segment, second: Segment, region: Region) -> bool:
    return all(compare(x.low, y.high, region) < 0 for x in (first, second) for y in (first, second))


@cached
def _require_analytic(kernel: Term, formula: Term, side: Segment, grid: Grid, region: Region) -> None:
    """The kernel is the formula on the square, and the formula meets the theorem's hypothesis."""
    square = (*region, (S, side), (T, side))
    inside = (*region, (S, side.interior), (T, side.interior))
    require(is_regular(formula, square), "the kernel is not proved continuous on the square")
    require(is_regular(formula, inside, S, T), "the kernel is not proved analytic inside the square")
    for mine, theirs in {(kernel, formula), (at(kernel, T, S), at(formula, T, S))}:
        if mine is not theirs:
            require_equal(mine, theirs, pairs([side], grid, region), "the kernel is not the analytic formula")
