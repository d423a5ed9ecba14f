"""A kernel with a regular kink has edges everywhere inside the square, or nowhere but on its diagonal.

Theorem. Let a covariance have a regular kink on an interval. If some two open intervals inside it are dependent given
all other times, at a positive distance from each other and from the ends, then every two are. So every closed graph
is the whole square.

Proof. Use the lemma of `kinks`. A functional that vanishes on H(K) has an analytic density. If one such density is not
0, it ties every two intervals together. Otherwise each smooth bump φ is Kμ for a distribution μ, and <φ, ψ> = μ(ψ).
Two intervals A and B are independent given the rest exactly if μ vanishes on B for every φ in A. But μ is analytic on
each side of A, so it then vanishes on all of B's side. Exchanging the two roles moves A as well, and so every two
intervals are independent.

In that second case, if also every two intervals separate, only the two ends can be joined. Then an interval that fails
to separate shows that they are, and so that the corners lie in every closed graph.
"""

from typing import Any

from workbench.checker.algebra.pieces import compare
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.graphs.intervals import closed, require_every_two_intervals_separate
from workbench.checker.rules.graphs.kinks import require_regular_kink
from workbench.checker.rules.witness import require_dependent

DICHOTOMY = "the dichotomy for a regular kink, whose hypothesis was checked: one inner edge implies all"


def require_whole_square(times: Segment, proof: dict[str, Any], scope: Scope) -> set[str]:
    a, b, c, d = _increasing_times(times, proof["ends"], scope)
    rest = [closed(times.low, a), closed(b, c), closed(d, times.high)]
    return {DICHOTOMY} | require_dependent([closed(a, b)], [closed(c, d)], rest, proof["witness"], scope)


def require_corners(times: Segment, proof: dict[str, Any], scope: Scope) -> set[str]:
    a, b = _increasing_times(times, proof["ends"], scope)
    before, after = closed(times.low, a), closed(b, times.high)
    return (
        {DICHOTOMY}
        | require_every_two_intervals_separate(times, proof["separation"], scope)
        | require_dependent([before], [after], [closed(a, b)], proof["witness"], scope)
    )


def _increasing_times(times: Segment, listed: list[Any], scope: Scope) -> list[Term]:
    """The listed times, strictly inside an interval on which the kernel is proved to have a regular kink."""
    require_regular_kink(times, scope)
    ends = [scope.constant(end) for end in listed]
    steps = zip([times.low, *ends], [*ends, times.high], strict=True)
    require(all(compare(x, y, scope.region) < 0 for x, y in steps), "the ends are out of order")
    return ends
