"""Claims that fail for every allowed value of the parameters.

Each says that K is not a covariance with some property, so none needs K to be a covariance. Besides `rank` and
`antilocality` they use two facts about a kink. If it is regular or fractional on an interval, then H(K) has finite
codimension in a Sobolev space, and so holds functions that vanish on W but not beside it: a variance remains there.
And its jump is the leading term in the variance of a high difference of the process, so it cannot be negative.
"""

from typing import Any

from workbench.checker.algebra.pieces import S, T, branch, compare
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import POSITIVE, Segment, Signs, point
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.graphs.antilocality import ANTILOCALITY, require_fractional_kink
from workbench.checker.rules.graphs.intervals import closed
from workbench.checker.rules.graphs.kinks import analytic_branch, kink, require_regular_kink, signs_by
from workbench.checker.rules.graphs.rank import RANK, require_high_rank
from workbench.checker.rules.graphs.rectangles import RectangleGraph
from workbench.checker.rules.prediction import grid_of, require_separated
from workbench.checker.rules.representer import Functional
from workbench.checker.rules.serrated import Serrated, read_cover
from workbench.checker.rules.witness import EXACT
from workbench.checker.statements import ClaimRule, Established, shown

Json = dict[str, Any]
Times = list[Segment]
KINK = "a kink, whose form was checked: the process is rougher than any prediction of it from a distance"


def _require_dependent(first: Times, second: Times, given: Times, proof: Json, scope: Scope) -> set[str]:
    """The separation equation fails between the two sets."""
    if proof["by"] == "witness":
        x, y = scope.member(proof["point"], first), scope.member(proof["other"], second)
        require(0 not in _signs_of_remainder(x, y, given, proof, scope), "the two sides may be equal")
        return {EXACT}
    (gap,) = given
    side = _reaching_into(first, second, gap, proof, scope)
    if proof["by"] == "rank":
        require_high_rank(side, gap, proof, scope)
        return {RANK}
    require_fractional_kink(side, proof, scope)
    return {ANTILOCALITY}


def _reaching_into(first: Times, second: Times, gap: Segment, proof: Json, scope: Scope) -> Segment:
    """The proof's `side`: it holds the gap, an interval of one set before the gap, and one of the other after it."""
    side, region = scope.interval(proof["side"]), scope.region

    def holds(times: Times, end: Term, inwards: int) -> bool:
        holding = (part for part in times if scope.holds([part], point(end)))
        return any(
            compare(part.high if inwards > 0 else part.low, end, region) == inwards for part in holding
        )

    is_around = compare(side.low, gap.low, region) < 0 < compare(side.high, gap.high, region)
    reaches = any(
        holds(x, side.low, 1) and holds(y, side.high, -1) for x, y in ((first, second), (second, first))
    )
    require(is_around and reaches, "the interval does not reach into both sets")
    return side


def _signs_of_remainder(x: Term, y: Term, given: Times, proof: Json, scope: Scope) -> Signs:
    """Those of K(x, y) - <x,y>_W, by an exact representer of x and the factored `remainder`."""
    (step,) = proof["steps"]
    require(step["by"] == "representer" and proof["predicted"] == "first", "a witness needs a representer")
    require_separated([point(x)], [], given, proof, scope)
    at_first = (*scope.region, (S, point(x)))
    at_both = (*at_first, (T, point(y)))
    functional = Functional(step, given, scope, grid_of(proof, given, scope, point(x), point(y)), at_first)
    remainder = branch(scope.kernel, at_both) - functional.covariance(at_both)
    return signs_by(proof["remainder"], remainder, at_both, scope)


def _never_independent(claim: Json, scope: Scope) -> Established:
    first, second, given = (scope.intervals(claim[key]) for key in ("first", "second", "given"))
    return Established(
        f"K is not a covariance under which X on {shown(claim['first'])} and X on {shown(claim['second'])} are "
        f"independent given X on {shown(claim['given'])}",
        _require_dependent(first, second, given, claim["proof"], scope),
    )


def _never_canonical(claim: Json, scope: Scope) -> Established:
    cover, proof = read_cover(claim["cover"], scope), claim["proof"]
    p = cover.overlap_number(proof["overlap"])
    return Established(
        f"K is not its own canonical completion on the cover {cover}",
        _require_dependent(cover.cliques[p + 1], cover.times(range(p + 1)), cover.overlaps[p], proof, scope),
    )


def _never_graph(claim: Json, scope: Scope) -> Established:
    graph, proof = RectangleGraph(claim["rectangles"], scope), claim["proof"]
    return Established(
        f"K is not a covariance that has as a graph {graph}",
        _require_dependent(*graph.split(proof["split"]), proof, scope),
    )


def _never_band_graph(claim: Json, scope: Scope) -> Established:
    times, proof = scope.interval(claim["on"]), claim["proof"]
    gap = scope.interval(proof["separator"])
    is_long = compare(gap.high - gap.low, scope.constant(claim["width"]), scope.region) >= 0
    require(is_long and scope.holds([times], gap), "the interval does not separate in the band")
    return Established(
        f"K is not a covariance with the graph |s - t| ≤ {claim['width']} on {shown([claim['on']])}",
        _require_dependent([closed(times.low, gap.low)], [closed(gap.high, times.high)], [gap], proof, scope),
    )


def _never_unique(claim: Json, scope: Scope) -> Established:
    """A variance remains on both sides of one overlap."""
    cover, proof = Serrated(claim["cover"], scope), claim["proof"]
    statement = f"K has no unique completion on the cover {shown(claim['cover'])}"
    p = cover.overlap_number(proof["overlap"])
    (left, right), given = cover.intervals[p : p + 2], cover.overlaps[p]
    if proof["by"] == "witness":
        for interval, witness in zip((left, right), proof["sides"], strict=True):
            time = scope.member(witness["point"], [interval])
            require(
                _signs_of_remainder(time, time, given, witness, scope) == POSITIVE, "no variance may remain"
            )
        return Established(statement, {EXACT})
    (gap,) = given
    side = _reaching_into([left], [right], gap, proof, scope)
    if proof["by"] == "kink":
        require_regular_kink(side, scope, proof["jump"])
    else:
        require_fractional_kink(side, proof, scope)
    return Established(statement, {KINK})


def _never_covariance(claim: Json, scope: Scope) -> Established:
    proof = claim["proof"]
    side = scope.interval(proof["side"])
    require(not side.is_point and scope.holds(scope.intervals(claim["on"]), side), "the kink lies elsewhere")
    along = (*scope.region, (S, side))
    _, jump = kink(analytic_branch(side, scope), along)
    require(signs_by(proof["jump"], jump, along, scope) == {-1}, "the jump is not proved negative")
    return Established(f"K is not a covariance on {shown(claim['on'])}", {"a kink of the wrong sign"})


CLAIMS: dict[str, ClaimRule] = {
    "never independent": _never_independent,
    "never canonical": _never_canonical,
    "never graph": _never_graph,
    "never band graph": _never_band_graph,
    "never unique": _never_unique,
    "never covariance": _never_covariance,
}
