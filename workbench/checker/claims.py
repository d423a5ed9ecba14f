"""The six claims, each reduced to statements about what a set predicts."""

import itertools
from typing import Any

from workbench.checker.algebra.pieces import S, T, branch, compare, contains
from workbench.checker.algebra.scope import Scope, whole
from workbench.checker.algebra.signs import POSITIVE, Segment, point, signs
from workbench.checker.algebra.terms import Term, add, require, substitute
from workbench.checker.rules.prediction import conditional_covariance, require_separated

SEPARATION = (
    "the separation theorem: K is its own canonical completion exactly if it separates across each overlap"
)
UNIQUENESS = "the uniqueness theorem: the completion is unique exactly if one interval determines the process"
WITNESS = "a witness: an exact representer of one point, and a rigorous sign"
EXISTENCE = "the existence theorem (the canonical completion is a covariance) and a negative quadratic form"


class Serrated:
    """A cover, verified to run from left to right with no interval inside another."""

    def __init__(self, listed: list[Any], scope: Scope) -> None:
        self.scope, self.intervals = scope, scope.intervals(listed)
        require(self.intervals, "the cover is empty")
        self.overlaps: list[list[Segment]] = []
        for left, right in itertools.pairwise(self.intervals):
            in_order = all(compare(a, b, scope.region) < 0 for a, b in zip(left[:2], right[:2], strict=True))
            require(in_order, "the intervals do not run from left to right")
            length = compare(left.high, right.low, scope.region)
            self.overlaps.append(
                {-1: [], 0: [point(right.low)], 1: [Segment(right.low, left.high, True, True)]}[length]
            )

    def up_to(self, last: int) -> list[Segment]:
        """The union of the intervals as far as the one numbered `last`."""
        merged = [self.intervals[0]]
        for interval, overlap in zip(self.intervals[1 : last + 1], self.overlaps, strict=False):
            merged.append(Segment(merged.pop().low, interval.high, True, True) if overlap else interval)
        return merged

    def canonical(self, proof: dict[str, Any]) -> set[str]:
        grounds = {SEPARATION}
        for p, (overlap, join) in enumerate(zip(self.overlaps, self._one_each(proof), strict=True)):
            grounds |= require_separated([self.intervals[p + 1]], self.up_to(p), overlap, join, self.scope)
        return grounds

    def not_canonical(self, proof: dict[str, Any]) -> set[str]:
        if "vector" in proof:
            _require_indefinite(proof, self.up_to(len(self.overlaps)), self.scope)
            return {EXISTENCE}
        p = whole(proof["overlap"], range(len(self.overlaps)))
        return {
            SEPARATION,
            *dependent([self.intervals[p + 1]], self.up_to(p), self.overlaps[p], proof, self.scope),
        }

    def unique(self, proof: dict[str, Any]) -> set[str]:
        grounds, r = {UNIQUENESS}, whole(proof["determined_by"], range(len(self.intervals)))
        for p, (overlap, join) in enumerate(zip(self.overlaps, self._one_each(proof), strict=True)):
            outer = [self.intervals[p if p < r else p + 1]]
            grounds |= require_separated(outer, outer, overlap, join, self.scope)
        return grounds

    def not_unique(self, proof: dict[str, Any]) -> set[str]:
        """Something new lies left of one overlap, and something new right of the same or a later one."""
        p, q = (whole(proof[side]["overlap"], range(len(self.overlaps))) for side in ("left", "right"))
        require(p <= q, "the two overlaps are in the wrong order")
        for witness, interval, overlap in ((proof["left"], p, p), (proof["right"], q + 1, q)):
            place = _member(witness["point"], [self.intervals[interval]], self.scope)
            variance = conditional_covariance(place, place, self.overlaps[overlap], witness, self.scope)
            require(variance == POSITIVE, f"the conditional variance at {place} is not proved positive")
        return {UNIQUENESS, WITNESS}

    def _one_each(self, proof: dict[str, Any]) -> Any:
        require(len(proof["overlaps"]) == len(self.overlaps), "there must be one proof for each overlap")
        return proof["overlaps"]


def dependent(
    first: list[Segment], second: list[Segment], given: list[Segment], proof: dict[str, Any], scope: Scope
) -> set[str]:
    if {"first": False, "second": True}[proof["taken_from"]]:
        first, second = second, first
    x, y = _member(proof["point"], first, scope), _member(proof["other"], second, scope)
    require(
        0 not in conditional_covariance(x, y, given, proof, scope), "the two sides are not proved to differ"
    )
    return {WITNESS}


def _member(text: str, segments: list[Segment], scope: Scope) -> Term:
    place = scope.constant(text)
    require(any(contains(x, point(place), scope.region) for x in segments), f"{place} lies outside its set")
    return place


def _require_indefinite(proof: dict[str, Any], domain: list[Segment], scope: Scope) -> None:
    places = [_member(text, domain, scope) for text in proof["points"]]
    weighted = list(zip(places, map(scope.constant, proof["vector"]), strict=True))
    terms = []
    for (x, c), (y, d) in itertools.product(weighted, repeat=2):
        value = branch(scope.kernel, (*scope.region, (S, point(x)), (T, point(y))))
        terms.append(c * d * substitute(value, (S, x), (T, y)))
    require(signs(add(*terms), scope.region) == {-1}, "the quadratic form is not proved negative")
