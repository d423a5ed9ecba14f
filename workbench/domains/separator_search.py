"""The minimal separators of any graph, one at a time.

They are the borders of the connected sets reached thus: remove a vertex u with its neighbours, and take a
component; then, again and again, remove from it the neighbours of one vertex of its border. The components that
hold v give the separators between u and v.

Kloks and Kratsch, *Listing all minimal separators of a graph* (1998).
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from workbench.domains.elimination import Mask
from workbench.errors import InputError

MAX_SEPARATORS = 1_000_000

_BATCH = 64  # separators that are found, and sorted, together

Bits = int  # a set of rows, with one bit for each


class LazySeparators(Sequence[frozenset[Any]]):
    """A list whose separators are found when they are asked for. `len` asks for all of them."""

    def __init__(self, search: Iterator[list[int]], nodes: list[Any]) -> None:
        self._search, self._nodes = search, nodes
        self._found: list[frozenset[Any]] = []

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            forwards = index.stop is not None and min(index.start or 0, index.stop, index.step or 1) >= 0
            return self._first(index.stop if forwards else None)[index]
        return self._first(index + 1 if index >= 0 else None)[index]

    def __len__(self) -> int:
        return len(self._first(None))

    def __bool__(self) -> bool:
        return bool(self._first(1))

    def __eq__(self, other: object) -> bool:
        return self._first(None) == other

    def __repr__(self) -> str:
        found = self._first(_BATCH + 1)
        return repr(found) if len(found) <= _BATCH else f"{repr(found[:_BATCH])[:-1]}, ...]"

    def _first(self, count: int | None) -> list[frozenset[Any]]:
        """Those found so far, once there are `count` of them or no more."""
        while count is None or len(self._found) < count:
            if len(self._found) > MAX_SEPARATORS:
                raise InputError(f"the graph has more than {MAX_SEPARATORS} minimal separators")
            if not (batch := sorted(islice(self._search, _BATCH))):
                break
            self._found += [frozenset(self._nodes[row] for row in rows) for rows in batch]
        return self._found


def search_separators(mask: Mask, pair: list[int] | None) -> Iterator[list[int]]:
    """Each minimal separator once, as a sorted list of rows."""
    around = [int.from_bytes(row.tobytes(), "little") for row in np.packbits(mask, axis=1, bitorder="little")]
    everything = (1 << len(mask)) - 1
    wanted = 1 << pair[1] if pair else everything
    seen_components: set[Bits] = set()
    seen_borders: set[Bits] = set()
    graph_components = _components(around, everything, seeds=everything)
    home = {row: component for component in graph_components for row in _rows(component)}
    if len(graph_components) > 1 and not (pair and home[pair[0]] & wanted):
        yield []
    for u in pair[:1] if pair else range(len(mask)):
        waiting = [(home[u], 0, u)]  # a connected set, its border, and the vertex whose neighbours go next
        while waiting:
            component, border, vertex = waiting.pop()
            removed, rest = component & around[vertex], component & ~around[vertex]
            for piece in _components(around, rest, seeds=_neighbours(around, removed) & rest):
                if piece & wanted and piece not in seen_components:
                    seen_components.add(piece)
                    rows = [row for row in _rows(border | removed) if around[row] & piece]
                    piece_border = sum(1 << row for row in rows)
                    waiting += [(piece, piece_border, row) for row in rows]
                    if piece_border not in seen_borders:
                        seen_borders.add(piece_border)
                        yield rows


def _components(around: list[Bits], vertices: Bits, seeds: Bits) -> list[Bits]:
    """The components of `vertices`, each of which holds a seed. The last needs no search beyond its seeds."""
    found = []
    while seeds:
        reached = frontier = seeds & -seeds  # the lowest bit
        while frontier and seeds & ~reached:
            frontier = _neighbours(around, frontier) & vertices & ~reached
            reached |= frontier
        seeds &= ~reached
        found.append(reached if seeds else vertices)
        vertices &= ~reached
    return found


def _neighbours(around: list[Bits], vertices: Bits) -> Bits:
    union = 0
    for row in _rows(vertices):
        union |= around[row]
    return union


def _rows(bits: Bits) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
