"""Chordality and cliques, found on the adjacency matrix itself by maximum cardinality search.

Tarjan and Yannakakis, *Simple linear-time algorithms to test chordality of graphs* (1984). The search works on any
storage through a function that lists neighbours, which is why it and its paths are not left to a library.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Neighbours = Callable[[int], Indices]


@dataclass(frozen=True)
class CliqueSequence:
    """The maximal cliques of a chordal graph, each joined to the earlier ones along one separator.

    Vertices are numbered by their position in `order`. Clique k consists of `separators[k]`, which lies
    within clique `parents[k]` (-1 if it is empty), and of the new positions from `bounds[k]` up to
    `bounds[k + 1]`. If the graph `is_serrated`, the vertices keep their order and each clique is consecutive.
    """

    order: Indices
    bounds: Indices
    separators: list[Indices]
    parents: Indices
    is_serrated: bool = False

    def __len__(self) -> int:
        return len(self.separators)

    def new(self, k: int) -> slice:
        return slice(int(self.bounds[k]), int(self.bounds[k + 1]))

    def clique(self, k: int) -> Indices:
        return np.concatenate([self.separators[k], np.arange(self.bounds[k], self.bounds[k + 1])])

    def between(self, i: int, j: int) -> list[Indices]:
        """The separators on the way from position i to position j that contain neither."""
        up, down = self._ancestors(i), self._ancestors(j)[::-1]
        shared = set(up) & set(down)
        crossed = (self.separators[k] for k in (*up, *down) if k not in shared)
        return [rows for rows in crossed if i not in rows and j not in rows]

    def _ancestors(self, position: int) -> list[int]:
        """The clique that brings a position, its parent, and so on to the root."""
        cliques = [int(np.searchsorted(self.bounds, position, side="right")) - 1]
        while (parent := int(self.parents[cliques[-1]])) >= 0:
            cliques.append(parent)
        return cliques

    @cached_property
    def positions(self) -> Indices:
        """The position of each vertex."""
        return np.argsort(self.order)


def clique_sequence(mask: Mask) -> CliqueSequence | list[int]:
    """The cliques of a symmetric mask with a true diagonal or, if it is not chordal, a chordless cycle."""
    first = mask.argmax(axis=1) if len(mask) else np.arange(0)
    return sequence_of(first, int(np.count_nonzero(mask)), lambda vertex: mask[vertex].nonzero()[0])


def sequence_of(first: Indices, entries: int, neighbours: Neighbours) -> CliqueSequence | list[int]:
    """`clique_sequence` for any storage: each row's first column, the number of entries, and each row."""
    size = len(first)
    entries_if_serrated = size + 2 * (np.arange(size) - first).sum()
    if (first[1:] >= first[:-1]).all() and entries == entries_if_serrated:
        return staircase(first)
    return _search(size, neighbours)


def staircase(first: Indices) -> CliqueSequence:
    """The cliques of the serrated pattern in which row i is known from column `first[i]` to the diagonal."""
    order = np.arange(len(first))
    starts = (first != np.concatenate([[-1], first[:-1]])).nonzero()[0]
    separators = [order[low:high] for low, high in zip(first[starts].tolist(), starts.tolist(), strict=True)]
    parents = np.where(first[starts] < starts, np.arange(len(starts)) - 1, -1)
    return CliqueSequence(order, np.append(starts, len(first)), separators, parents, is_serrated=True)


def _search(size: int, neighbours: Neighbours) -> CliqueSequence | list[int]:
    """Visit next the vertex with most visited neighbours; in a chordal graph those always form a clique."""
    visited_neighbours, step_of = np.zeros(size, np.int32), np.full(size, size)
    clique_of, marked_at = np.zeros(size, np.intp), np.full(size, -1)
    separators: list[Indices] = []
    members: list[list[int]] = []
    parents: list[int] = []
    previous_count = size
    for step in range(size):
        vertex = int(visited_neighbours.argmax())
        around = neighbours(vertex)
        steps = step_of[around]
        earlier, latest = around[steps < size], -1
        if len(earlier):
            # By induction, the earlier neighbours are a clique if the latest of them is joined to the rest.
            latest = int(earlier[steps[steps < size].argmax()])
            marked_at[neighbours(latest)] = step
            if (marked_at[earlier] != step).any():
                return _chordless_cycle(vertex, step_of < size, neighbours)
        if len(earlier) <= previous_count:  # the vertex does not extend the last clique, so it starts one
            separators.append(earlier)
            members.append([])
            parents.append(int(clique_of[latest]) if len(earlier) else -1)
        members[-1].append(vertex)
        previous_count, step_of[vertex], clique_of[vertex] = len(earlier), step, len(members) - 1
        visited_neighbours[around] += 1
        visited_neighbours[vertex] = -size - 1  # so that it is never chosen again
    return _depth_first(separators, members, parents)


def _depth_first(separators: list[Indices], members: list[list[int]], parents: list[int]) -> CliqueSequence:
    """Renumber so that each branch is finished before the next, which keeps overlapping cliques together."""
    children: dict[int, list[int]] = {}
    for clique, parent in reversed(list(enumerate(parents))):
        children.setdefault(parent, []).append(clique)
    visit, waiting = [], children[-1]
    while waiting:
        visit.append(waiting.pop())
        waiting += children.get(visit[-1], [])
    order = np.array([vertex for clique in visit for vertex in members[clique]], dtype=np.intp)
    positions, renumbered = np.argsort(order), np.append(np.argsort(visit), -1)
    return CliqueSequence(
        order,
        np.cumsum([0, *(len(members[clique]) for clique in visit)]),
        [np.sort(positions[separators[clique]]) for clique in visit],
        renumbered[np.array(parents)[visit]],
    )


def _chordless_cycle(vertex: int, visited: Mask, neighbours: Neighbours) -> list[int]:
    """The visited vertices are chordal and cease to be with `vertex`, so a chordless cycle passes through it.

    The cycle leaves by one neighbour, crosses one component of the other vertices, and returns by a neighbour
    not adjacent to the first.
    """
    near = np.zeros_like(visited)
    near[neighbours(vertex)] = True
    near &= visited
    far = visited & ~near
    while far.any():
        inside = np.zeros_like(far)
        inside[list(reach(int(far.argmax()), far, neighbours))] = True
        far &= ~inside
        border = np.zeros_like(far)
        for member in np.flatnonzero(inside).tolist():
            border[neighbours(member)] = True
        border &= near
        for start in np.flatnonzero(border).tolist():
            strangers = border.copy()
            strangers[neighbours(start)] = False
            if strangers.any():
                end = int(strangers.argmax())
                inside[end] = True
                return [vertex, *path_to(end, reach(start, inside, neighbours))]
    raise AssertionError("a failed search always leaves a chordless cycle")


def reach(start: int, allowed: Mask, neighbours: Neighbours) -> dict[int, int]:
    """Each vertex reached from `start` through allowed ones, and its predecessor on a shortest path."""
    unseen, before, queue = allowed.copy(), {start: start}, [start]
    unseen[start] = False
    for vertex in queue:
        around = neighbours(vertex)
        fresh = around[unseen[around]]
        unseen[fresh] = False
        before.update(dict.fromkeys(fresh.tolist(), vertex))
        queue += fresh.tolist()
    return before


def path_to(end: int, before: dict[int, int]) -> list[int]:
    """The path from the start of a `reach` to `end`."""
    path = [end]
    while before[path[-1]] != path[-1]:
        path.append(before[path[-1]])
    return path[::-1]


def component_labels(mask: Mask) -> Indices:
    """For each vertex of a symmetric mask, the number of its connected component."""
    from scipy.sparse import csgraph, csr_array

    return csgraph.connected_components(csr_array(mask), directed=False)[1]


def components(mask: Mask, allowed: Mask) -> list[Indices]:
    """The connected components of the allowed vertices."""
    vertices = np.flatnonzero(allowed)
    if not len(vertices):
        return []
    labels = component_labels(mask[vertices][:, vertices])
    return np.split(vertices[labels.argsort(kind="stable")], np.bincount(labels).cumsum()[:-1])
