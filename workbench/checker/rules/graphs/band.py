"""A band as a graph.

Theorem. A continuous covariance has the band |s - t| ≤ δ as a graph exactly when the separation equation holds across
[a, a + δ] for every a.

Proof. Each such interval separates. Conversely, if W separates u from a later v, let a be the supremum of the times
before v that can be reached from u. Then W holds (a, a + δ), which by continuity tells as much as its closure, and
weak union does the rest. Continuity is needed: one variable on [0, 1/4) and [1/2, 1], with 0 between, separates
across every [a, a + 1/4] but not across [1/4, 1/2).
"""

from typing import Any

from workbench.checker.algebra.pieces import cells, compare
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import ZERO, Term, require
from workbench.checker.rules.graphs.continuity import require_continuous
from workbench.checker.rules.graphs.intervals import closed, require_separated_across, with_moving_ends
from workbench.checker.rules.graphs.limiting import limiting_graph
from workbench.checker.rules.witness import require_dependent

BAND = "the band theorem: a band is a graph exactly if every interval of its width separates"
AROUND = "a set that holds a graph is a graph"


def require_band(width: Term, times: Segment, proof: dict[str, Any], scope: Scope) -> set[str]:
    """By a limiting graph that lies strictly inside the band, or by sweeping an interval along the times."""
    require(compare(width, ZERO, scope.region) > 0, "the band has no width")
    if compare(times.low + width, times.high, scope.region) >= 0:
        return {BAND}
    if "limiting" in proof:
        graph, grounds = limiting_graph(times, proof["limiting"], scope)
        is_inside = all(compare(lag, width, scope.region) < 0 for lag in graph.lags(times))
        require(is_inside, "the limiting graph does not lie strictly inside the band")
        return {AROUND, *grounds}
    require_continuous(times, proof["cuts"], scope)
    starts = Segment(times.low, times.high - width)
    stops = tuple(map(scope.constant, proof["stops"]))
    grounds = {BAND}
    for cell, separation in zip(cells(starts, stops, scope.region), proof["separations"], strict=True):
        moving, (start,) = (scope, [cell.low]) if cell.is_point else with_moving_ends(scope, 1, cell)
        grounds |= require_separated_across(closed(start, start + width), times, separation, moving)
    return grounds


def require_not_band(width: Term, times: Segment, proof: dict[str, Any], scope: Scope) -> set[str]:
    gap = scope.interval(proof["separator"])
    require(scope.holds([times], gap), "the separator lies outside the times")
    require(
        compare(gap.high - gap.low, width, scope.region) >= 0,
        "the separator is shorter than the band is wide",
    )
    before, after = closed(times.low, gap.low), closed(gap.high, times.high)
    return {BAND} | require_dependent([before], [after], [gap], proof, scope)
