"""The least and the greatest value of K(s, t) over all completions.

Only the overlaps between s and t matter, since a completion on some neighbouring intervals extends to all.

Theorem (Waghmare and Panaretos 2022). Across one overlap J, the values are <s,t>_J ± σ(s) σ(t), where σ² is the
variance that remains given J: the parts of X_s and X_t that J leaves can be correlated at will.

Corollary. Across overlaps that are single points, the angles between X_s, the values at those points and X_t are
bound only by the triangle inequalities on a sphere. Across a gap they are not bound at all.

Corollary. Across J_1, ..., J_k, the values include K⋆(s, t) ± σ(s given J_1) σ(t given J_k). For in K⋆ the variance of
X_t given J_1 is at least that given J_k. They usually reach further: `geodesic` gives their ends.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.pieces import S, T, branch, compare, vanishes
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, pinned, point
from workbench.checker.algebra.terms import HALF, ONE, ZERO, Term, require
from workbench.checker.rules.covariance.finite import value_at
from workbench.checker.rules.norms.geodesic import greatest_deviations
from workbench.checker.rules.norms.norm import BITS, Number, as_ball
from workbench.checker.rules.prediction import grid_of, require_separated
from workbench.checker.rules.representer import Functional
from workbench.checker.rules.separation import require_canonical
from workbench.checker.rules.serrated import Serrated
from workbench.checker.rules.uniqueness import require_unique
from workbench.checker.rules.witness import enclose_projection

Json = dict[str, Any]
Ends = tuple[Number, Number]


class Entry(NamedTuple):
    """Two times, the `earlier` first, with the `cover` by the intervals that lead from one to the other."""

    earlier: Term
    later: Term
    cover: Serrated

    @classmethod
    def read(cls, at: list[str], listed: list[Any], scope: Scope) -> "Entry":
        whole_cover = Serrated(listed, scope)
        earlier, later = (scope.member(text, whole_cover.intervals) for text in at)
        require(compare(earlier, later, scope.region) <= 0, "the times are not in order")
        crossed = whole_cover.overlaps_between(earlier, later)
        return cls(
            earlier, later, Serrated(listed[crossed.start : max(crossed.start, crossed.stop) + 1], scope)
        )

    @property
    def variances(self) -> tuple[Term, Term]:
        scope = self.cover.scope
        return value_at(self.earlier, self.earlier, scope), value_at(self.later, self.later, scope)


def projection(first: Term, second: Term, given: list[Segment], proof: Json, scope: Scope) -> Number:
    """<first, second>_W: enclosed, or equal to K, or from the representer of one of the two times."""
    if proof["by"] == "enclosure":
        return enclose_projection(first, second, [given], proof["enclosure"], scope)
    if proof["by"] == "separation":
        require_separated([point(first)], [point(second)], given, proof, scope)
        return value_at(first, second, scope)
    first, second = {"first": (first, second), "second": (second, first)}[proof["predicted"]]
    require_separated([point(first)], [], given, {**proof, "predicted": "first"}, scope)
    (step,), at_first = proof["steps"], (*scope.region, (S, point(first)))
    require(step["by"] == "representer", "a projection needs a representer")
    grid, at_both = grid_of(proof, given, scope, point(first), point(second)), (*at_first, (T, point(second)))
    covariance = Functional(step, given, scope, grid, at_first).covariance(at_both)
    return pinned(branch(covariance, at_both), at_both)


def _remaining(time: Term, given: list[Segment], proof: Json, scope: Scope) -> Number:
    """The variance that remains at a time."""
    variance, explained = value_at(time, time, scope), projection(time, time, given, proof, scope)
    return variance - explained if isinstance(explained, Term) else as_ball(variance) - explained


def _about(centre: Number, first: Number, second: Number, scope: Scope) -> Ends:
    """The centre, less and plus the root of the product of two variances."""
    if any(isinstance(x, Term) and vanishes(x, scope.region) for x in (first, second)):
        return centre, centre
    if isinstance(centre, Term) and isinstance(first, Term) and isinstance(second, Term):
        return centre - (first * second) ** HALF, centre + (first * second) ** HALF
    product = as_ball(first) * as_ball(second)
    reach = abs(product).upper().sqrt().union(product.lower().sqrt() if product > 0 else flint.arb(0))
    return as_ball(centre) - reach, as_ball(centre) + reach


def _known(entry: Entry, proof: Json, scope: Scope) -> Ends:
    require(not entry.cover.overlaps, "the two times do not lie in one interval")
    value = value_at(entry.earlier, entry.later, scope)
    return value, value


def _unique(entry: Entry, proof: Json, scope: Scope) -> Ends:
    """There is one completion, and it is K."""
    require_unique(entry.cover, proof["unique"])
    require_canonical(entry.cover, proof["canonical"])
    value = value_at(entry.earlier, entry.later, scope)
    return value, value


def _gap(entry: Entry, proof: Json, scope: Scope) -> Ends:
    """An overlap that is empty, or a point with no variance, tells nothing. Nor is any needed if an end has none."""

    def is_empty(overlap: list[Segment]) -> bool:
        return all(x.is_point and vanishes(value_at(x.low, x.low, scope), scope.region) for x in overlap)

    stops = [[point(entry.earlier)], *entry.cover.overlaps, [point(entry.later)]]
    require(any(map(is_empty, stops)), "there is no gap between the two times")
    return _about(ZERO, *entry.variances, scope)


def _one_overlap(entry: Entry, proof: Json, scope: Scope) -> Ends:
    (overlap,), (x, y) = entry.cover.overlaps, entry[:2]
    return _about(
        projection(x, y, overlap, proof["between"], scope),
        _remaining(x, overlap, proof["earlier"], scope),
        _remaining(y, overlap, proof["later"], scope),
        scope,
    )


class _Angle(NamedTuple):
    """An angle from 0 to π."""

    cosine: Term
    sine: Term

    def turned(self, by: "_Angle", sense: int) -> "_Angle":
        return _Angle(
            self.cosine * by.cosine - self.sine * by.sine * sense,
            self.sine * by.cosine + self.cosine * by.sine * sense,
        )


def _points(entry: Entry, proof: Json, scope: Scope) -> Ends:
    require(all(x and x[0].is_point for x in entry.cover.overlaps), "an overlap is not a point")
    times = [entry.earlier, *(x[0].low for x in entry.cover.overlaps), entry.later]
    deviations = [branch(value_at(time, time, scope) ** HALF, scope.region) for time in times]

    def exceeds(first: Term, second: Term) -> bool:
        return compare(first, second, scope.region) > 0

    least = most = _Angle(ONE, ZERO)
    for p in range(len(times) - 1):
        cosine = branch(
            value_at(times[p], times[p + 1], scope) / (deviations[p] * deviations[p + 1]), scope.region
        )
        step = _Angle(cosine, (1 - cosine**2) ** HALF)
        narrowest, widest = _Angle(ONE, ZERO), _Angle(-ONE, ZERO)
        if exceeds(cosine, least.cosine):
            narrowest = least.turned(step, -1)
        elif exceeds(most.cosine, cosine):
            narrowest = step.turned(most, -1)
        if exceeds(cosine, -most.cosine):
            widest = most.turned(step, 1)
        elif exceeds(-least.cosine, cosine):
            beyond = least.turned(step, 1)
            widest = _Angle(beyond.cosine, -beyond.sine)
        least, most = narrowest, widest
    scale = deviations[0] * deviations[-1]
    return most.cosine * scale, least.cosine * scale


def _ends_of_paths(entry: Entry, chain: list[list[Segment]], proof: Json, scope: Scope) -> list[flint.arb]:
    to_plus, to_minus = greatest_deviations(entry.earlier, entry.later, chain, proof, scope)
    variances = sum(map(as_ball, entry.variances))
    return [(variances - to_plus * to_plus) / 2, (to_minus * to_minus - variances) / 2]


def _paths(entry: Entry, proof: Json, scope: Scope) -> Ends:
    low, high = _ends_of_paths(entry, entry.cover.overlaps, proof, scope)
    return low, high


def _subsets(entry: Entry, proof: Json, scope: Scope) -> Ends:
    """Paths through parts of the overlaps give outer bounds.

    They give the ends if the prediction from each overlap, of the parts before and after it, uses its own part alone.
    For the path of least energy through the parts then satisfies the equations of that through the whole overlaps.
    """
    overlaps, chain = entry.cover.overlaps, [scope.intervals(listed) for listed in proof["through"]]
    for overlap, subset in zip(overlaps, chain, strict=True):
        require(all(scope.holds(overlap, part) for part in subset), "a path leaves an overlap")
    low, high = _ends_of_paths(entry, chain, proof["paths"], scope)
    if "closed" in proof:
        stops = [[point(entry.earlier)], *chain, [point(entry.later)]]
        for p, (overlap, prediction) in enumerate(zip(overlaps, proof["closed"], strict=True)):
            require_separated([*stops[p], *stops[p + 2]], overlap, chain[p], prediction, scope)
        return low, high
    if (inner := proof["inner"]) is None:
        return low.union(high), low.union(high)
    inner_low, inner_high = _about(
        enclose_projection(entry.earlier, entry.later, overlaps, inner["between"], scope),
        _remaining(entry.earlier, overlaps[0], inner["earlier"], scope),
        _remaining(entry.later, overlaps[-1], inner["later"], scope),
        scope,
    )
    return low.union(as_ball(inner_low)), high.union(as_ball(inner_high))


_RULES: dict[str, Callable[[Entry, Json, Scope], Ends]] = {
    "known": _known,
    "unique": _unique,
    "gap": _gap,
    "overlap": _one_overlap,
    "points": _points,
    "paths": _paths,
    "subsets": _subsets,
}


def ends_of_range(entry: Entry, proof: Json, scope: Scope) -> Ends:
    """The least and the greatest value, each exact or in a ball."""
    with working_precision(BITS):
        return _RULES[proof["by"]](entry, proof, scope)
