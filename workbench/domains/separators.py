"""Separation, in a graph and in the continuum."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.domains.elimination import CliqueSequence, clique_sequence, path_to, reach
from workbench.domains.graphs import adjacency, is_finite_pattern, rows_of
from workbench.domains.separator_search import LazySeparators, search_separators
from workbench.errors import InputError
from workbench.verdict import Verdict


@dataclass(frozen=True, repr=False)
class Separation(Verdict):
    """Whether a set has `separated` two vertices and, if not, a `path` between them that avoids it.

    >>> separates("0:3/5, 2/5:1", "2/5:3/5", 0, 1).separated
    True
    """

    @property
    def separated(self) -> bool:
        return bool(self)

    @property
    def path(self) -> list[Any] | None:
        return self.witness


def separates(graph: Any, given: Any, u: Any, v: Any) -> Separation:
    """Whether every path from u to v meets `given`, as it does if u or v is itself given.

    `graph` is a networkx graph or a mask, with `given` a collection of vertices. Or it is a cover, whose
    vertices are all the points of its intervals, with `given` points and intervals such as "1/5, 2/5:3/5".

    >>> import networkx as nx
    >>> separates(nx.cycle_graph(4), [1], 0, 2)
    the set separates 0 from 2: REFUTED
      the path [0, 3, 2] avoids it
    >>> separates("0:3/5, 2/5:1", "2/5:1/2", "1/5", "9/10").path
    [1/5, 3/5, 9/10]
    """
    find_path = _path_in_graph if is_finite_pattern(graph) else _path_in_continuum
    claim, path = f"the set separates {u} from {v}", find_path(graph, given, u, v)
    if path is None:
        return Separation(claim, "proved", "every path between them meets it")
    return Separation(claim, "refuted", f"the path {path!s:.200} avoids it", witness=path)


def _path_in_graph(graph: Any, given: Any, u: Any, v: Any) -> list[Any] | None:
    """A shortest path that avoids the given vertices, if there is one."""
    mask, nodes = adjacency(graph)
    start, end, *blocked = rows_of(nodes, [u, v, *(given if np.iterable(given) else [given])])
    allowed = np.ones(len(mask), dtype=bool)
    allowed[blocked] = False
    before = reach(start, allowed, lambda vertex: mask[vertex].nonzero()[0]) if allowed[start] else {}
    return [nodes[row] for row in path_to(end, before)] if end in before else None


def _path_in_continuum(source: Any, given: Any, u: Any, v: Any) -> list[Any] | None:
    """A step stays within one interval, so a path needs a free point in each overlap between u and v."""
    from workbench.domains.covers import Span, compare, cover_by_intervals, read_point_set
    from workbench.domains.regions import Domain

    if isinstance(source, Domain):
        raise InputError("separation in the continuum needs a cover; discretise any other domain first")
    omega = cover_by_intervals(source)
    blocked, known = read_point_set(given, omega.assumptions)
    ends = []
    for point in (u, v):
        spans, known = read_point_set([point], known)
        if spans[0].low != spans[0].high:
            raise InputError(f"u and v must be points, not {spans[0]}")
        ends.append(spans[0].low)

    def holds(span: Span, point: Any) -> bool:
        return compare(span.low, point, known) <= 0 <= compare(span.high, point, known)

    def free_point(overlap: Span) -> Any:
        """A point of the overlap that is not given: its start, or a point in the first gap after it."""
        covering = next((span for span in blocked if holds(span, overlap.low)), None)
        if covering is None:
            return overlap.low
        if holds(covering, overlap.high):
            return None
        following = next((span.low for span in blocked if compare(span.low, covering.high, known) > 0), None)
        reaches_end = following is None or compare(following, overlap.high, known) > 0
        return overlap.high if reaches_end else (covering.high + following) / 2

    homes = [[k for k, span in enumerate(omega.intervals) if holds(span, point)] for point in ends]
    for point, home in zip(ends, homes, strict=True):
        if not home:
            raise InputError(f"the point {point} lies in no interval of the cover")
    if any(holds(span, point) for span in blocked for point in ends):
        return None
    backwards = homes[0][0] > homes[1][-1]
    left, right = homes[::-1] if backwards else homes
    steps = [overlap and free_point(overlap) for overlap in omega.overlaps[left[-1] : right[0]]]
    if any(step is None for step in steps):
        return None
    return list(dict.fromkeys([ends[0], *(steps[::-1] if backwards else steps), ends[1]]))


def minimal_separators(graph: Any, u: Any = None, v: Any = None) -> Sequence[frozenset[Any]]:
    """The sets that separate u from v and have no smaller subset that does; by default, for any u and v.

    The empty set is one if the graph is not connected. Adjacent vertices have none. A graph that is not
    chordal can have exponentially many, so they are found only as they are asked for.

    >>> import networkx as nx
    >>> minimal_separators(nx.path_graph(4)), minimal_separators(nx.cycle_graph(4), 0, 2)
    ([frozenset({1}), frozenset({2})], [frozenset({1, 3})])
    >>> len(minimal_separators(nx.cycle_graph(500))[:3])
    3
    """
    mask, nodes = adjacency(graph)
    if (u is None) != (v is None):
        raise InputError("give both u and v, or neither")
    pair = None if u is None else rows_of(nodes, [u, v])
    if pair and mask[pair[0], pair[1]]:
        return []
    cliques = clique_sequence(mask)
    if isinstance(cliques, list):
        return LazySeparators(search_separators(mask, pair), nodes)
    return [frozenset(nodes[row] for row in rows) for rows in _of_clique_tree(cliques, pair)]


def _of_clique_tree(cliques: CliqueSequence, pair: list[int] | None) -> list[list[int]]:
    """In a chordal graph, the minimal separators are those of a clique tree."""
    separators = cliques.between(*cliques.positions[pair]) if pair else cliques.separators[1:]
    found = {frozenset(cliques.order[positions].tolist()) for positions in separators}
    if pair:
        found = {each for each in found if not any(other < each for other in found)}
    return sorted(map(sorted, found))
