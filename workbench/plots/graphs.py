"""A graph with a separating set, or with a path that avoids it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from workbench.domains.graphs import adjacency
from workbench.domains.separators import separates
from workbench.errors import InputError
from workbench.plots import style

MAX_DRAWN_EDGES = 50_000
_MOST_LABELS = 15


def separation(graph: Any, given: Any = (), u: Any = None, v: Any = None) -> Figure:
    """Draw a graph or mask with its vertices on a line and its edges as arcs, marking the set `given`.

    If that set does not separate `u` from `v`, a shortest path that avoids it is drawn too.

    >>> import networkx as nx
    >>> separation(nx.cycle_graph(5), given=[1], u=0, v=2).axes[0].get_title()
    'W does not separate 0 from 2'
    """
    mask, nodes = adjacency(graph)
    edges = np.argwhere(np.triu(mask, 1))
    if len(edges) > MAX_DRAWN_EDGES:
        raise InputError(f"a graph of more than {MAX_DRAWN_EDGES} edges cannot be seen; use a coarser grid")
    if (u is None) != (v is None):
        raise InputError("give both u and v, or neither")
    given, ends = list(given), [] if u is None else [u, v]
    verdict = separates(graph, given, *(ends or nodes[:1] * 2))
    place = {node: row for row, node in enumerate(nodes)}
    names = _names(graph, nodes)
    blocked = np.isin(np.arange(len(nodes)), [place[node] for node in given])
    figure, (axes,) = style.panels(width=8.0, height=3.8)
    cut, weight = blocked[edges].any(axis=1), min(1.0, max(0.15, 12 / np.sqrt(len(edges) + 1)))
    _arcs(axes, edges[cut], colors=style.ORANGE, linewidths=weight, alpha=0.4)
    _arcs(axes, edges[~cut], colors=style.GREY, linewidths=weight)
    size = min(60, max(6, 1800 / len(nodes)))
    _vertices(axes, np.flatnonzero(~blocked), s=size, color=style.GREY)
    _vertices(axes, np.flatnonzero(blocked), s=1.3 * size, color=style.ORANGE, marker="s", label="W")
    title = "The graph of Ω"
    if ends:
        path = [place[node] for node in verdict.path or []]
        if path:
            steps = np.column_stack([path[:-1], path[1:]])
            _arcs(axes, steps, colors=style.BLUE, linewidths=2.5, label="a path that avoids W")
        _vertices(axes, path, s=size, color=style.BLUE)
        _vertices(axes, [place[u], place[v]], s=90, color=style.BLUE, marker="D", label="u and v")
        title = (
            f"W {'separates' if verdict else 'does not separate'} {names[place[u]]} from {names[place[v]]}"
        )
    ticks = np.array(MaxNLocator(_MOST_LABELS, integer=True).tick_values(0, len(nodes)), dtype=int)
    ticks = ticks[(ticks >= 0) & (ticks < len(nodes))]
    axes.set_xticks(ticks, [names[tick] for tick in ticks], parse_math=False)
    axes.set_title(title, parse_math=False)
    axes.set(yticks=[], xlabel="vertex")
    axes.spines[["left", "right", "top"]].set_visible(False)
    axes.autoscale_view()
    if given or ends:
        figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def _names(graph: Any, nodes: list[Any]) -> list[str]:
    points = dict(graph.nodes(data="point")) if hasattr(graph, "nodes") else {}
    return [f"{node if points.get(node) is None else points[node]!s:.12}" for node in nodes]


def _vertices(axes: Axes, places: Any, **look: Any) -> None:
    if len(places):
        axes.scatter(places, np.zeros(len(places)), zorder=3, **look)


def _arcs(axes: Axes, edges: Any, **look: Any) -> None:
    angles = np.linspace(0, np.pi, 33)
    centres, radii = edges.mean(axis=1, keepdims=True), np.abs(np.diff(edges)) / 2
    arcs = np.stack([centres + radii * np.cos(angles), radii * np.sin(angles)], axis=-1)
    axes.add_collection(LineCollection(list(arcs), **look))
