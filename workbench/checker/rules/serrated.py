"""A cover of the time axis by closed intervals, whose squares make a serrated domain. Its junction tree is a path."""

from collections.abc import Iterable
from typing import Any

from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.junction_tree import Cliques
from workbench.checker.statements import shown


class Serrated(Cliques):
    """`intervals`, verified to run from left to right with none inside another, and their `overlaps`.

    Each overlap is a set of times: an interval, a point, or empty at a gap. Only neighbours are ever compared, so the
    order of other ends may depend on the parameters.
    """

    def __init__(self, listed: list[Any], scope: Scope) -> None:
        self.intervals = scope.intervals(listed)
        super().__init__([[interval] for interval in listed], scope)

    def _join(self, p: int) -> tuple[list[Segment], int]:
        left, right = self.intervals[p : p + 2]
        in_order = self._order(left.low, right.low) < 0 and self._order(left.high, right.high) < 0
        require(in_order, "the intervals do not run from left to right")
        return self._intersection(left, right), p

    def __str__(self) -> str:
        return shown([interval for (interval,) in self.listed])

    def times(self, numbers: Iterable[int] | None = None) -> list[Segment]:
        first, *later = range(len(self.intervals)) if numbers is None else numbers
        merged = [self.intervals[first]]
        for q in later:
            following = self.intervals[q]
            merged.append(
                Segment(merged.pop().low, following.high, True, True) if self.overlaps[q - 1] else following
            )
        return merged

    def union(self, first: int = 0, last: int | None = None) -> list[Segment]:
        """The union of the intervals numbered from `first` to `last`; by default, of all."""
        return self.times(range(first, len(self.intervals) if last is None else last + 1))

    def overlaps_between(self, first: Term, second: Term) -> range:
        """For a first time that is not after the second, these are neighbours."""
        return range(max(self._around(first)), min(self._around(second)))


def read_cover(listed: list[Any], scope: Scope) -> Cliques:
    """A certificate lists intervals by their two ends, and any other clique as a list of intervals."""
    require(listed, "the cover is empty")
    return Serrated(listed, scope) if isinstance(listed[0][0], str) else Cliques(listed, scope)
