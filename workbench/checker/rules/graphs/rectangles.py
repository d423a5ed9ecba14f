"""A union of closed rectangles, which holds the diagonal, as a graph.

Cut the times at the ends of the sides into points and open intervals, the *cells*. The times of one cell have the
same neighbours, so a minimal separator is a union of cells, and one of the finite graph on the cells.

Theorem. K has the graph exactly if, for each minimal separator W, the parts that W leaves are independent given W.
For a set that separates two times holds a minimal one that does, and weak union applies.

The minimal separators are generated as by Berry, Bordat and Cogis (2000): each is the boundary of a part that is left
by removing a vertex with its neighbours, or by removing a known separator with the neighbours of one of its vertices.
"""

import functools
import itertools
from typing import Any, NamedTuple

from workbench.checker.algebra.pieces import cells, compare
from workbench.checker.algebra.scope import Scope, whole
from workbench.checker.algebra.signs import Segment, point
from workbench.checker.algebra.terms import require
from workbench.checker.rules.graphs.intervals import WEAK_UNION, closed
from workbench.checker.rules.prediction import require_separated
from workbench.checker.rules.witness import require_dependent
from workbench.checker.statements import shown

MAX_SEPARATORS = 500
SEPARATORS = "the list of all minimal separators, which the checker generated"
Vertices = frozenset[int]


class Split(NamedTuple):
    """Two sets of times, and the set that separates them."""

    first: list[Segment]
    second: list[Segment]
    given: list[Segment]


class RectangleGraph:
    """The `cells` from left to right, and the `neighbours` of each, by number."""

    def __init__(self, rectangles: list[Any], scope: Scope) -> None:
        self.scope, self._rectangles = scope, rectangles
        pairs = [scope.intervals(sides) for sides in rectangles]
        sides = [side for pair in pairs for side in pair]
        ends = tuple(end for side in sides for end in side[:2])
        by_time = functools.cmp_to_key(lambda x, y: compare(x, y, scope.region))
        hull = closed(min(ends, key=by_time), max(ends, key=by_time))
        covered = (cell for cell in cells(hull, ends, scope.region) if scope.holds(sides, cell))
        self.cells = sorted(covered, key=lambda cell: by_time(cell.low + cell.high))
        self.neighbours: list[Vertices] = [frozenset()] * len(self.cells)
        for first, second in pairs:
            for rows, columns in itertools.permutations([self._within(first), self._within(second)]):
                for row in rows:
                    self.neighbours[row] |= columns
        for number, cell in enumerate(self.cells):
            require(number in self.neighbours[number], f"the rectangles miss the diagonal beside {cell.low}")

    def __str__(self) -> str:
        listed = ", ".join(f"{shown([first])} × {shown([second])}" for first, second in self._rectangles)
        return f"the union of {listed} and their mirror images"

    def times(self) -> list[Segment]:
        return self._closure(frozenset(range(len(self.cells))))

    def splits(self) -> list[Split]:
        """For each minimal separator, each part against all later ones."""
        found = []
        for separator in self._minimal_separators():
            parts = self._parts_without(separator)
            for index, part in enumerate(parts[:-1]):
                later = frozenset().union(*parts[index + 1 :])
                found.append(Split(*map(self._closure, (part, later, separator))))
        return found

    def split(self, number: Any) -> Split:
        """The one that a certificate names."""
        splits = self.splits()
        return splits[whole(number, range(len(splits)))]

    def _within(self, side: Segment) -> Vertices:
        return frozenset(number for number, cell in enumerate(self.cells) if self.scope.holds([side], cell))

    def _minimal_separators(self) -> list[Vertices]:
        found: set[Vertices] = set()
        removals = list(self.neighbours)
        while removals:
            for part in self._parts_without(removals.pop()):
                if (boundary := self._around(part) - part) not in found:
                    found.add(boundary)
                    removals += [boundary | self.neighbours[vertex] for vertex in boundary]
            require(len(found) <= MAX_SEPARATORS, f"there are more than {MAX_SEPARATORS} minimal separators")
        return sorted(found, key=sorted)

    def _around(self, vertices: Vertices) -> Vertices:
        return vertices.union(*(self.neighbours[vertex] for vertex in vertices))

    def _parts_without(self, removed: Vertices) -> list[Vertices]:
        """The connected components, in the order of their first cells."""
        remaining, parts = frozenset(range(len(self.cells))) - removed, []
        while remaining:
            part = frozenset([min(remaining)])
            while (larger := self._around(part) & remaining) != part:
                part = larger
            parts.append(part)
            remaining -= part
        return parts

    def _closure(self, vertices: Vertices) -> list[Segment]:
        """As closed intervals. A minimal separator is closed already, and a part gains only times of it."""
        merged: list[Segment] = []
        for cell in (self.cells[number] for number in sorted(vertices)):
            low = merged.pop().low if merged and merged[-1].high is cell.low else cell.low
            merged.append(point(low) if low is cell.high else closed(low, cell.high))
        return merged


def require_graph(graph: RectangleGraph, proof: dict[str, Any]) -> set[str]:
    grounds = {SEPARATORS, WEAK_UNION}
    for split, separation in zip(graph.splits(), proof["separations"], strict=True):
        grounds |= require_separated(*split, separation, graph.scope)
    return grounds


def require_not_graph(graph: RectangleGraph, proof: dict[str, Any]) -> set[str]:
    return require_dependent(*graph.split(proof["split"]), proof, graph.scope)
