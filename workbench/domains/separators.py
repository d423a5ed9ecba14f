"""Separation, in a graph and in the continuum."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.domains.elimination import Indices, Mask, clique_sequence, components, path_to, reach
from workbench.domains.graphs import MAX_LISTED, adjacency, is_finite_pattern
from workbench.errors import InputError


@dataclass(frozen=True)
class Separation:
    """Whether a set separates two vertices and, if not, a `path` between them that avoids it.

    >>> bool(separates("0:3/5, 2/5:1", "2/5:3/5", 0, 1))
    True
    """

    separated: bool
    path: list[Any] | None = None

    def __bool__(self) -> bool:
        return self.separated


def separates(graph: Any, given: Any, u: Any, v: Any) -> Separation:
    """Whether every path from u to v meets `given`, as it does if u or v is itself given.

    `graph` is a networkx graph or a mask, with `given` a collection of vertices. Or it is a cover, whose
    vertices are all the points of its intervals, with `given` points and intervals such as "1/5, 2/5:3/5".

    >>> import networkx as nx
    >>> separates(nx.cycle_graph(4), [1], 0, 2)
    Separation(separated=False, path=[0, 3, 2])
    >>> separates("0:3/5, 2/5:1", "2/5:1/2", "1/5", "9/10")
    Separation(separated=False, path=[1/5, 3/5, 9/10])
    """
    if not is_finite_pattern(graph):
        return _in_continuum(graph, given, u, v)
    mask, nodes = adjacency(graph)
    start, end, *blocked = _rows(nodes, [u, v, *(given if np.iterable(given) else [given])])
    allowed = np.ones(len(mask), dtype=bool)
    allowed[blocked] = False
    before = reach(start, allowed, lambda vertex: mask[vertex].nonzero()[0]) if allowed[start] else {}
    return Separation(False, [nodes[k] for k in path_to(end, before)]) if end in before else Separation(True)


def _in_continuum(source: Any, given: Any, u: Any, v: Any) -> Separation:
    """A step stays within one interval, so a path needs a free point in each overlap between u and v."""
    from workbench.domains.covers import Span, compare, cover, read_point_set
    from workbench.domains.regions import Domain

    if isinstance(source, Domain):
        raise InputError("separation in the continuum needs a cover; discretise any other domain first")
    omega = cover(source)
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
        """One past the closed span that covers the overlap's start, if any does, and before the next."""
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
        return Separation(True)
    backwards = homes[0][0] > homes[1][-1]
    left, right = homes[::-1] if backwards else homes
    steps = [overlap and free_point(overlap) for overlap in omega.overlaps[left[-1] : right[0]]]
    if any(step is None for step in steps):
        return Separation(True)
    return Separation(False, list(dict.fromkeys([ends[0], *(steps[::-1] if backwards else steps), ends[1]])))


def minimal_separators(graph: Any, u: Any = None, v: Any = None) -> list[frozenset[Any]]:
    """The sets that separate u from v and have no smaller subset that does; by default, for any u and v.

    The empty set is one if the graph is not connected. Adjacent vertices have none.

    >>> import networkx as nx
    >>> minimal_separators(nx.path_graph(4)), minimal_separators(nx.cycle_graph(4), 0, 2)
    ([frozenset({1}), frozenset({2})], [frozenset({1, 3})])
    """
    mask, nodes = adjacency(graph)
    if (u is None) != (v is None):
        raise InputError("give both u and v, or neither")
    pair = None if u is None else _rows(nodes, [u, v])
    if pair and mask[pair[0], pair[1]]:
        return []
    cliques = clique_sequence(mask)
    if isinstance(cliques, list):
        found = _all_separators(mask)
        if pair:
            found = [each for each in found if _is_minimal_between(mask, each, pair)]
    else:
        between = cliques.between(*cliques.positions[pair]) if pair else cliques.separators[1:]
        found = list(dict.fromkeys(frozenset(cliques.order[rows].tolist()) for rows in between))
        if pair:
            found = [each for each in found if not any(other < each for other in found)]
    return [frozenset(map(nodes.__getitem__, rows)) for rows in sorted(map(sorted, found))]


def _all_separators(mask: Mask) -> list[frozenset[int]]:
    """Borders of the components left by a vertex's neighbourhood, alone or with a separator it is in."""
    seen: dict[frozenset[int], None] = {}
    waiting = list(mask)
    while waiting:
        for _, border in _borders(mask, waiting.pop()):
            if (separator := frozenset(np.flatnonzero(border).tolist())) not in seen:
                seen[separator] = None
                waiting += [border | mask[vertex] for vertex in separator]
        if len(seen) > MAX_LISTED:
            raise InputError(f"the graph has more than {MAX_LISTED} minimal separators")
    return list(seen)


def _borders(mask: Mask, removed: Mask) -> Iterator[tuple[Indices, Mask]]:
    """Each component that is left, and its neighbours among the removed vertices."""
    return ((part, mask[part].any(axis=0) & removed) for part in components(mask, ~removed))


def _is_minimal_between(mask: Mask, separator: frozenset[int], pair: list[int]) -> bool:
    removed = np.isin(np.arange(len(mask)), list(separator))
    full = [part for part, border in _borders(mask, removed) if (border == removed).all()]
    return sum((pair[0] in part) != (pair[1] in part) for part in full) == 2


def _rows(nodes: list[Any], vertices: list[Any]) -> list[int]:
    row_of = {node: row for row, node in enumerate(nodes)}
    try:
        return [row_of[vertex] for vertex in vertices]
    except (KeyError, TypeError) as error:
        raise InputError(f"not a vertex of the graph: {error}") from error
