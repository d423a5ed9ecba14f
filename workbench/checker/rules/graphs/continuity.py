"""Continuity in mean square, but for a nugget inside the cells.

A process is continuous at a time p exactly if K(s, s) - 2 K(s, p) + K(p, p) tends to 0 as s tends to p. Its covariance
is then continuous in both times, and a set of times tells as much as its closure. A nugget that vanishes at the cuts
is let through: every interval averages it out, and it adds nothing to the covariance of two different times.
"""

from typing import Any

from workbench.checker.algebra.pieces import S, at, branch, vanishes
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, is_regular
from workbench.checker.algebra.terms import require, substitute
from workbench.checker.rules.graphs.intervals import open_cells
from workbench.checker.rules.representer import require_integrable


def require_continuous(times: Segment, cuts: list[Any], scope: Scope) -> None:
    """Inside each cell between the cuts, and at both its ends."""
    kernel, region = scope.kernel, scope.region
    for cell in open_cells(times, cuts, scope):
        require_integrable(kernel, cell, region)
        for end in (cell.low, cell.high):
            increment = at(kernel, S, S) - at(kernel, S, end) * 2 + at(kernel, end, end)
            variance = branch(increment, (*region, (S, cell)))
            require(
                is_regular(variance, (*region, (S, cell.closure)))
                and vanishes(substitute(variance, (S, end)), region),
                f"the process is not continuous at {end}",
            )
