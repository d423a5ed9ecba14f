"""A cover of the time axis by closed intervals, whose squares make a serrated domain."""

import itertools
from typing import Any

from workbench.checker.algebra.pieces import compare
from workbench.checker.algebra.scope import Scope, whole
from workbench.checker.algebra.signs import Segment, point
from workbench.checker.algebra.terms import Term, require


class Serrated:
    """`intervals`, verified to run from left to right with none inside another, and their `overlaps`.

    Each overlap is a set of times: an interval, a point, or empty at a gap.
    """

    def __init__(self, listed: list[Any], scope: Scope) -> None:
        self.scope, self.intervals = scope, scope.intervals(listed)
        require(self.intervals, "the cover is empty")
        self.overlaps: list[list[Segment]] = []
        for left, right in itertools.pairwise(self.intervals):
            in_order = all(compare(a, b, scope.region) < 0 for a, b in zip(left[:2], right[:2], strict=True))
            require(in_order, "the intervals do not run from left to right")
            length = compare(left.high, right.low, scope.region)
            overlap = Segment(right.low, left.high, True, True) if length else point(right.low)
            self.overlaps.append([overlap] if length >= 0 else [])

    def union(self, first: int = 0, last: int | None = None) -> list[Segment]:
        """The union of the intervals numbered from `first` to `last`; by default, of all."""
        merged = [self.intervals[first]]
        for p in range(first, len(self.overlaps) if last is None else last):
            following = self.intervals[p + 1]
            merged.append(
                Segment(merged.pop().low, following.high, True, True) if self.overlaps[p] else following
            )
        return merged

    def overlaps_between(self, earlier: Term, later: Term) -> range:
        """The numbers of the overlaps that a prediction crosses from one time to another; none inside a square."""
        around_earlier, around_later = (
            [p for p, interval in enumerate(self.intervals) if self.scope.holds([interval], point(time))]
            for time in (earlier, later)
        )
        return range(max(around_earlier), min(around_later))

    def overlap_number(self, value: Any) -> int:
        return whole(value, range(len(self.overlaps)))

    def one_for_each_overlap(self, proofs: list[Any]) -> list[tuple[int, list[Segment], Any]]:
        """Each overlap's number, the overlap, and its proof."""
        require(len(proofs) == len(self.overlaps), "there must be one proof for each overlap")
        return [(p, self.overlaps[p], proof) for p, proof in enumerate(proofs)]
