"""The least limiting graph: a closed set, with the diagonal in it, of which two things are proved.

Every neighbourhood of it is a graph of K; and it lies in the closure of every graph that holds the diagonal.
"""

from typing import Any

from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import Rejected
from workbench.checker.rules.graphs.antilocality import ANTILOCALITY, require_fractional_kink
from workbench.checker.rules.graphs.branch_point import require_branch_point
from workbench.checker.rules.graphs.dichotomy import require_corners, require_whole_square
from workbench.checker.rules.graphs.intervals import require_every_interval_separates
from workbench.checker.rules.graphs.splines import PRECISION, Spline
from workbench.checker.rules.graphs.thin_sets import ThinSet


def limiting_graph(times: Segment, proof: dict[str, Any], scope: Scope) -> tuple[ThinSet, set[str]]:
    """The set that the proof establishes, and what it rests on."""
    match proof["by"]:
        case "intervals":
            return ThinSet(), require_every_interval_separates(times, proof, scope)
        case "spline":
            return Spline(times, proof["cuts"], scope).limiting_graph(), {PRECISION}
        case "corners":
            return ThinSet(points=((times.low, times.high),)), require_corners(times, proof, scope)
        case "dichotomy":
            return ThinSet(is_whole=True), require_whole_square(times, proof, scope)
        case "antilocality":
            require_fractional_kink(times, proof, scope)
            return ThinSet(is_whole=True), {ANTILOCALITY}
        case "branch point":
            require_branch_point(times, proof, scope)
            return ThinSet(is_whole=True), {ANTILOCALITY}
    raise Rejected(f"no rule for a limiting graph is called {proof['by']!r:.40}")
