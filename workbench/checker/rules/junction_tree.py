"""Cliques arranged in a junction tree.

Theorem (junction-tree). Let each clique meet the union of the earlier ones within one of them, its parent, and call
that meeting its overlap. Then the theorems about covers hold with these cliques in place of the intervals. For each
proof joins two blocks that share one set of times, and never uses that this set is an interval.
"""

import functools
import itertools
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from workbench.checker.algebra.pieces import compare
from workbench.checker.algebra.scope import Scope, whole
from workbench.checker.algebra.signs import Segment, point
from workbench.checker.algebra.terms import Term, require
from workbench.checker.statements import shown


class Cliques:
    """The `cliques`, as they are `listed`. The overlap numbered p joins clique p + 1 to the clique `parents[p]`."""

    def __init__(self, listed: list[Any], scope: Scope) -> None:
        self.scope, self.listed = scope, listed
        self.cliques = [scope.intervals(clique) for clique in listed]
        require(self.cliques and all(self.cliques), "the cover or one of its cliques is empty")
        self.overlaps: list[list[Segment]] = []
        self.parents: list[int] = []
        for p in range(len(self.cliques) - 1):
            overlap, parent = self._join(p)
            self.overlaps.append(overlap)
            self.parents.append(parent)

    def _join(self, p: int) -> tuple[list[Segment], int]:
        """What clique p + 1 shares with the earlier ones, and the last of them that holds all of it."""
        pairs = itertools.product(self.cliques[p + 1], self.times(range(p + 1)))
        overlap = self._merged(part for pair in pairs for part in self._intersection(*pair))
        holding = [
            q for q in range(p + 1) if all(self.scope.holds(self.cliques[q], part) for part in overlap)
        ]
        require(holding, "a clique meets the earlier ones outside any one of them")
        return overlap, holding[-1]

    def __str__(self) -> str:
        return "; ".join(shown(clique) for clique in self.listed)

    @property
    def parts(self) -> list[Segment]:
        """All the intervals and points of the cliques."""
        return [part for clique in self.cliques for part in clique]

    def times(self, numbers: Iterable[int] | None = None) -> list[Segment]:
        """The union of some cliques that are joined to each other, from left to right; by default, of all."""
        return self._merged(self.parts if numbers is None else (x for q in numbers for x in self.cliques[q]))

    def block(self, clique: int, joined: Collection[int]) -> list[int]:
        """The numbers, in increasing order, of the cliques that the joined overlaps connect with one."""
        while clique - 1 in joined:
            clique = self.parents[clique - 1]
        found = {clique}
        for p in range(clique, len(self.overlaps)):
            if p in joined and self.parents[p] in found:
                found.add(p + 1)
        return sorted(found)

    def side(self, p: int, clique: int) -> list[int]:
        """The cliques on the same side of the overlap numbered p as the given one."""
        return self.block(clique, set(range(len(self.overlaps))) - {p})

    def path(self, first: int, second: int) -> list[int]:
        """The numbers of the overlaps on the way from one clique to another."""
        from_first, from_second = [], []
        while first != second:
            if first > second:
                from_first.append(first - 1)
                first = self.parents[first - 1]
            else:
                from_second.append(second - 1)
                second = self.parents[second - 1]
        return from_first + from_second[::-1]

    def overlaps_between(self, first: Term, second: Term) -> Sequence[int]:
        """The numbers of the overlaps that a prediction crosses from one time to another; none inside a clique."""
        around_first, around_second = self._around(first), self._around(second)
        # An overlap holds a time exactly if the cliques on both sides of it do.
        inside = [{q - 1 for q in around[1:]} for around in (around_first, around_second)]
        return [p for p in self.path(around_first[0], around_second[0]) if p not in inside[0] | inside[1]]

    def overlap_number(self, value: Any) -> int:
        return whole(value, range(len(self.overlaps)))

    def one_for_each_overlap(self, proofs: list[Any]) -> list[tuple[int, list[Segment], Any]]:
        """Each overlap's number, the overlap, and its proof."""
        require(len(proofs) == len(self.overlaps), "there must be one proof for each overlap")
        return [(p, self.overlaps[p], proof) for p, proof in enumerate(proofs)]

    def _around(self, time: Term) -> list[int]:
        """The numbers of the cliques that hold a time."""
        return [q for q, clique in enumerate(self.cliques) if self.scope.holds(clique, point(time))]

    def _order(self, first: Term, second: Term) -> int:
        return compare(first, second, self.scope.region)

    def _intersection(self, first: Segment, second: Segment) -> list[Segment]:
        low = first.low if self._order(first.low, second.low) >= 0 else second.low
        high = first.high if self._order(first.high, second.high) <= 0 else second.high
        length = self._order(high, low)
        return [] if length < 0 else [Segment(low, high, True, True) if length else point(low)]

    def _merged(self, parts: Iterable[Segment]) -> list[Segment]:
        """The same closed set, as disjoint segments from left to right."""
        merged: list[Segment] = []
        in_order = functools.cmp_to_key(self._order)
        for part in sorted(parts, key=lambda part: in_order(part.low)):
            if not merged or self._order(part.low, merged[-1].high) > 0:
                merged.append(part)
            elif self._order(part.high, merged[-1].high) > 0:
                merged[-1] = Segment(merged[-1].low, part.high, True, True)
        return merged
