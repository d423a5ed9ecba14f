"""Continuity in mean square.

A process is continuous at a time p exactly if K(s, s) - 2 K(s, p) + K(p, p) tends to 0 as s tends to p. Its covariance
is then continuous in both times, and a set of times tells as much as its closure.
"""

from typing import Any

from workbench.checker.algebra.pieces import S, T, at, branch, require_equal, vanishes
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, is_regular, point
from workbench.checker.algebra.terms import require, substitute
from workbench.checker.rules.graphs.intervals import open_cells
from workbench.checker.rules.representer import require_integrable


def require_continuous(times: Segment, cuts: list[Any], scope: Scope) -> None:
    """Inside each cell between the cuts, and at both its ends."""
    kernel, region = scope.kernel, scope.region
    for cell in open_cells(times, cuts, scope):
        require_integrable(kernel, cell, region)
        # That allows a nugget, whose noise could tie two cells together along a line that no formula here sees.
        along = (*region, (S, cell))
        above = branch(kernel, (*along, (T, Segment(S, cell.high))))
        require_equal(kernel, above, [(*along, (T, point(S)))], "the process has a nugget")
        for end in (cell.low, cell.high):
            increment = at(kernel, S, S) - at(kernel, S, end) * 2 + at(kernel, end, end)
            variance = branch(increment, along)
            require(
                is_regular(variance, (*region, (S, cell.closure)))
                and vanishes(substitute(variance, (S, end)), region),
                f"the process is not continuous at {end}",
            )
