"""Cliques and chordality of a pattern, given as a networkx graph or as a boolean mask."""

from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.domains.elimination import CliqueSequence, Indices, Mask, clique_sequence
from workbench.errors import InputError
from workbench.verdict import Verdict

if TYPE_CHECKING:
    import networkx

MAX_VERTICES = 40_000
MAX_LISTED = 100_000  # cliques, of which a graph can have exponentially many
CLIQUES_SEARCHED = 5_000  # where a search for one bad or singular clique gives up


@dataclass(frozen=True, repr=False)
class Chordality(Verdict):
    """Whether a graph is `chordal` and, if not, a `cycle` of four or more vertices that has no chord.

    >>> chordality(np.ones((4, 4), dtype=bool)).chordal
    True
    """

    @property
    def chordal(self) -> bool:
        return bool(self)

    @property
    def cycle(self) -> list[Any] | None:
        return self.witness


def chordality(graph: Any) -> Chordality:
    """Decide whether every partial covariance on a graph or mask can be completed.

    >>> import networkx as nx
    >>> chordality(nx.cycle_graph(4))
    the graph is chordal: REFUTED
      the cycle [3, 0, 1, 2] has no chord
    """
    mask, nodes = adjacency(graph)
    claim, found = "the graph is chordal", clique_sequence(mask)
    if not isinstance(found, list):
        return Chordality(claim, "proved", "its vertices have a perfect elimination order")
    cycle = [nodes[k] for k in found]
    return Chordality(claim, "refuted", f"the cycle {cycle!s:.200} has no chord", witness=cycle)


def maximal_cliques(graph: Any) -> list[frozenset[Any]]:
    """The maximal cliques. In a chordal graph, each meets all the earlier ones within just one of them.

    >>> import networkx as nx
    >>> maximal_cliques(nx.path_graph(3))
    [frozenset({0, 1}), frozenset({1, 2})]
    """
    mask, nodes = adjacency(graph)
    found = clique_sequence(mask)
    if not isinstance(found, list):
        return _cliques(found, nodes)
    cliques = list(islice(any_cliques(mask), MAX_LISTED + 1))
    if len(cliques) > MAX_LISTED:
        raise InputError(f"the graph has more than {MAX_LISTED} maximal cliques")
    return [frozenset(nodes[k] for k in clique) for clique in sorted(map(sorted, cliques))]


def any_cliques(mask: Mask) -> Any:
    """An iterator over the maximal cliques of a mask that need not be chordal."""
    import networkx

    return networkx.find_cliques(networkx.from_numpy_array(np.triu(mask, 1)))


def clique_tree(graph: Any) -> "networkx.Graph":
    """The maximal cliques of a chordal graph, joined so that those containing any vertex are connected.

    Each edge has its `separator`. A graph that is not connected gives a forest.

    >>> import networkx as nx
    >>> list(clique_tree(nx.path_graph(3)).edges(data="separator"))
    [(frozenset({0, 1}), frozenset({1, 2}), frozenset({1}))]
    """
    import networkx

    mask, nodes = adjacency(graph)
    found = clique_sequence(mask)
    if isinstance(found, list):
        cycle = [nodes[k] for k in found]
        raise InputError(f"there is no clique tree: the cycle {cycle!s:.200} has no chord", {"cycle": cycle})
    cliques, tree = _cliques(found, nodes), networkx.Graph()
    tree.add_nodes_from(cliques)
    for clique, parent in zip(cliques, found.parents.tolist(), strict=True):
        if parent >= 0:
            tree.add_edge(cliques[parent], clique, separator=clique & cliques[parent])
    return tree


def serrated_mask(graph: Any) -> Mask:
    """The largest serrated pattern inside a mask: the union of the squares on its diagonal.

    >>> serrated_mask([[1, 1, 1], [1, 1, 0], [1, 0, 1]]).astype(int)
    array([[1, 1, 0],
           [1, 1, 0],
           [0, 0, 1]])
    """
    mask = adjacency(graph)[0]
    reaches = np.arange(len(mask)) >= serrated_starts(mask)[:, None]
    return reaches & reaches.T


def serrated_starts(mask: Mask) -> Indices:
    """For each row, the first row of the largest square on the diagonal that ends there."""
    gaps = ~mask & np.tri(len(mask), dtype=bool)
    return np.maximum.accumulate(np.where(gaps.any(axis=1), len(mask) - gaps[:, ::-1].argmax(axis=1), 0))


def is_finite_pattern(source: Any) -> bool:
    """Whether this is a graph or a mask, and not a cover, whose pairs of ends may also form an array."""
    if not isinstance(source, np.ndarray | list | tuple):
        return hasattr(source, "is_directed") or hasattr(source, "to_numpy")
    square = all(isinstance(row, np.ndarray | list | tuple) and len(row) == len(source) for row in source)
    # Two pairs of nothing but 0 and 1 would make a pointless cover.
    return square and (len(source) != 2 or all(x in (0, 1) for row in source for x in row))


def adjacency(graph: Any) -> tuple[Mask, list[Any]]:
    """A new symmetric mask with a true diagonal, and the vertex of each row. One triangle is enough."""
    if hasattr(graph, "is_directed"):
        if graph.is_directed() or not 0 < len(graph) <= MAX_VERTICES:
            raise InputError(f"the graph must be undirected, with from 1 to {MAX_VERTICES} vertices")
        row_of = {node: row for row, node in enumerate(graph)}
        mask = np.eye(len(graph), dtype=bool)
        for node, neighbours in graph.adjacency():
            columns = np.fromiter(map(row_of.__getitem__, neighbours), np.intp, len(neighbours))
            mask[row_of[node], columns] = True
        return mask, list(graph)
    try:
        given = np.asarray(graph)
    except ValueError as error:
        raise InputError("the rows of the mask differ in length") from error
    if given.ndim != 2 or not 0 < len(given) == given.shape[1] <= MAX_VERTICES:
        raise InputError(f"expected a networkx graph or a square mask of 1 to {MAX_VERTICES} rows")
    if given.dtype != bool and not ((given == 0) | (given == 1)).all():
        raise InputError(
            "a mask holds only true and false, or 1 and 0; for a partial matrix use ~isnan(matrix)"
        )
    mask = given.astype(bool)
    if not np.array_equal(mask, mask.T):
        if np.triu(mask, 1).any() and np.tril(mask, -1).any():
            raise InputError("the mask is not symmetric at ({}, {})".format(*np.argwhere(mask != mask.T)[0]))
        mask = mask | mask.T
    np.fill_diagonal(mask, True)
    return mask, list(range(len(mask)))


def rows_of(nodes: list[Any], vertices: list[Any]) -> list[int]:
    """The rows of the mask that some vertices have."""
    row_of = {node: row for row, node in enumerate(nodes)}
    try:
        return [row_of[vertex] for vertex in vertices]
    except (KeyError, TypeError) as error:
        raise InputError(f"not a vertex of the graph: {error}") from error


def _cliques(sequence: CliqueSequence, nodes: list[Any]) -> list[frozenset[Any]]:
    ordered = np.fromiter(nodes, object, len(nodes))[sequence.order]
    return [frozenset(ordered[sequence.clique(k)].tolist()) for k in range(len(sequence))]
