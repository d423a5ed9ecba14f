"""Pictures of a limiting graph, and of a graph that a kernel has or lacks."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from workbench.continuum import Verdict, Witness
from workbench.continuum.graphs import LimitingGraph
from workbench.domains import Domain, domain, pattern
from workbench.formulas.printing import readable
from workbench.plots import style

_STEPS = 300


def plot_limiting_graph(graph: LimitingGraph) -> Figure:
    """The lines and points of a proved limiting graph, over the narrowest band that holds them.

    >>> from workbench.continuum.graphs import limiting_graph
    >>> plot_limiting_graph(limiting_graph("tent")).axes[0].get_title()
    'Limiting graph: follow-up 1'
    """
    figure, (axes,) = style.panels(width=4.6, height=4.4)
    draw_limiting_graph(axes, graph, "Limiting graph:")
    return figure


def draw_limiting_graph(axes: Axes, graph: LimitingGraph, heading: str) -> None:
    """Draw on given axes. The title is the heading, with the shortest follow-up after it.

    >>> from workbench.continuum.graphs import limiting_graph
    >>> _, (axes,) = style.panels()
    >>> draw_limiting_graph(axes, limiting_graph("brownian"), "Brownian motion,")
    """
    ends, reach = np.array(graph.times, dtype=float), float(graph.follow_up)
    corners = np.unique([ends[0], ends[0] + reach, ends[1] - reach, ends[1]])
    below, above = np.clip(corners - reach, *ends), np.clip(corners + reach, *ends)
    axes.fill_between(
        corners, below, above, color=style.BLUE, alpha=1 if graph.is_whole_square else 0.12, lw=0
    )
    for low, high, lag in np.array([(*graph.times, 0), *graph.lines], dtype=float):
        along = np.array([low, high])
        axes.plot(along, along + lag, along + lag, along, color=style.BLUE, linewidth=2)
    for s, t in np.array(graph.points, dtype=float):
        axes.plot([s, t], [t, s], "o", color=style.VERMILION, markersize=5, clip_on=False, zorder=3)
    needed = f"follow-up {readable(graph.follow_up)}" if reach else "any follow-up"
    axes.set(title=f"{heading} {needed}", xlim=ends, ylim=ends, xlabel="s", ylabel="t", aspect="equal")


def plot_graph_verdict(region: Domain | str, verdict: Verdict) -> Figure:
    """The region, and if it is no graph of the kernel, the separator and the pair of times that show it.

    >>> from workbench.continuum.graphs import has_graph
    >>> plot_graph_verdict("0:3/5, 2/5:1", has_graph("triangle", "0:3/5, 2/5:1")).axes[0].get_title()
    'A graph of K: refuted'
    """
    region = domain(region)
    edges = np.linspace(float(region.interval.low), float(region.interval.high), _STEPS + 1)
    figure, (axes,) = style.panels(width=4.6, height=4.8)
    inside = pattern(region, grid=(edges[1:] + edges[:-1]) / 2)
    axes.pcolormesh(edges, edges, inside, cmap=ListedColormap(["white", style.SKY]), vmin=0, rasterized=True)
    if isinstance(witness := verdict.witness, Witness):
        for number, (low, high) in enumerate(np.array(witness.given, dtype=float)):
            look: dict[str, Any] = {
                "facecolor": "none",
                "edgecolor": style.GREY,
                "hatch": "///",
                "linewidth": 0.8,
            }
            axes.axvspan(low, high, label=None if number else "separator", **look)
            axes.axhspan(low, high, **look)
        pair = [float(witness.s), float(witness.t)]
        axes.plot(pair, pair[::-1], "o", color=style.VERMILION, clip_on=False, label="dependent given it")
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
    axes.set(title=f"A graph of K: {verdict.status}", xlabel="s", ylabel="t", aspect="equal")
    return figure
