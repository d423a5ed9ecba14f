"""Pictures of a recovered graph."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from workbench.plots.style import BLUE, SEQUENTIAL, VERMILION, heatmap, panels
from workbench.recovery.result import RecoveredGraph

# A finer covariance is thinned for drawing, and smaller norms all get the palest colour.
_MOST_PIXELS = 600
_MOST_DECADES, _DECADES_WITH_RIDGE = 8, 3
_PALEST, _UNSUPPORTED = "#D6E9F5", "#DDDDDD"


def plot_graph(found: RecoveredGraph | Sequence[RecoveredGraph]) -> Figure:
    """Covariance, precision norms and graph, one row a resolution; then the ridge path, if there is one.

    >>> import workbench as wb
    >>> figure = plot_graph(wb.recover_graph(covariance=np.eye(4), cells=2))
    >>> [axes.get_title() for axes in figure.axes[:3]]
    ['Covariance', 'Precision norms, ridge 0', 'Graph, 2 cells']
    """
    graphs = [found] if isinstance(found, RecoveredGraph) else list(found)
    path = list(graphs[-1].ridge_path.items())
    if len(path) > 3:
        path = [path[0], path[len(path) // 2], path[-1]]
    # Curves with gaps have no precision norms, and those of a kernel belong to a grid and not to its graph.
    has_norms = not graphs[0].has_gaps and graphs[0].method != "continuum"
    columns = 3 if has_norms else 2
    figure, axes = panels(columns, len(graphs) + bool(path))
    for row, graph in enumerate(graphs):
        thinned = slice(None, None, math.ceil(len(graph.times) / _MOST_PIXELS))
        covariance = graph.covariance_at(thinned)
        signed = bool(np.nanmin(covariance) < -0.05 * np.nanmax(covariance))
        first, *middle, last = axes[columns * row : columns * (row + 1)]
        heatmap(first, graph.times[thinned], covariance, title="Covariance", label="K(s, t)", signed=signed)
        if middle and graph.norms is not None:
            draw_norms(middle[0], graph.boundaries, graph.norms, graph.ridge)
        draw_graph(last, graph)
    for column, panel in enumerate(axes[columns * len(graphs) :]):
        if column < len(path):
            draw_norms(panel, graphs[-1].boundaries, path[column][1], path[column][0])
        else:
            panel.set_axis_off()
    if path:
        figure.suptitle("The precision norms depend on the ridge: see the last row")
    return figure


def draw_norms(axes: Axes, boundaries: NDArray[np.float64], norms: NDArray[np.float64], ridge: float) -> None:
    """Draw block norms on a logarithmic scale; an exact zero stays white.

    >>> figure, (axes,) = panels()
    >>> draw_norms(axes, np.arange(3.0), np.eye(2), ridge=0)
    """
    high = float(norms.max())
    low = min(max(float(norms[norms > 0].min()), high / 10**_MOST_DECADES), high / 10)
    if ridge:
        low = max(low, high / 10**_DECADES_WITH_RIDGE)
    colours = colormaps[SEQUENTIAL].with_extremes(bad="white")
    values = np.ma.masked_equal(norms, 0)
    mesh = axes.pcolormesh(
        boundaries, boundaries, values, cmap=colours, norm=LogNorm(low, high), rasterized=True
    )
    axes.set(title=f"Precision norms, ridge {ridge:.2g}", xlabel="s", ylabel="t", aspect="equal")
    axes.figure.colorbar(mesh, ax=axes, label="operator norm of the block", shrink=0.85)


def draw_graph(axes: Axes, found: RecoveredGraph) -> None:
    """Draw the edges, shaded by their confidence if they have one, inside their serrated domain.

    Pairs that the data do not support are grey, and pairs that are not settled have a dot.

    >>> import workbench as wb
    >>> figure, (axes,) = panels()
    >>> draw_graph(axes, wb.recover_graph(covariance=np.eye(4), cells=2))
    """
    shades = LinearSegmentedColormap.from_list("edges", [_PALEST, BLUE]).with_extremes(bad="white")
    strength = np.ones_like(found.scores) if found.confidence is None else found.confidence
    edges = np.ma.masked_where(~found.adjacency, strength)
    mesh = axes.pcolormesh(
        found.boundaries, found.boundaries, edges, cmap=shades, vmin=0, vmax=1, rasterized=True
    )
    if found.confidence is not None:
        axes.figure.colorbar(mesh, ax=axes, label="confidence in the edge", shrink=0.85)
    marks = _mark_unsure_pairs(axes, found)
    # The staircase of squares, without the sides that lie inside one another.
    starts, ends = np.array(found.intervals).T
    across, up = np.c_[starts, np.r_[starts[1:], ends[-1]]].ravel(), np.repeat(ends, 2)
    across, up = np.r_[starts[0], across], np.r_[starts[0], up]
    outline, _ = axes.plot(across, up, up, across, color=VERMILION, linewidth=1.4, clip_on=False, zorder=3)
    outline.set_label(f"serrated domain, follow-up {found.follow_up:.4g}")
    axes.legend(
        handles=[outline, *marks],
        loc="upper center",
        bbox_to_anchor=(0.5, -0.17),
        frameon=False,
        fontsize="small",
    )
    axes.set(title=f"Graph, {len(found.scores)} cells", xlabel="s", ylabel="t", aspect="equal")


def _mark_unsure_pairs(axes: Axes, found: RecoveredGraph) -> list[Artist]:
    """Mark the pairs that are not supported or not settled, and return their entries in the legend."""
    ends, marks = found.boundaries, list[Artist]()
    if not found.supported.all():
        grey = np.ma.masked_where(found.supported, found.scores)
        axes.pcolormesh(ends, ends, grey, cmap=ListedColormap([_UNSUPPORTED]), rasterized=True)
        marks.append(Patch(color=_UNSUPPORTED, label="too few curves to say"))
    if found.settled is not None and not found.settled.all():
        middles = (ends[:-1] + ends[1:]) / 2
        across, up = (middles[cells] for cells in np.nonzero(~found.settled))
        size = min(4, 50 / len(middles))
        marks += axes.plot(
            across, up, "ko", markersize=size, markeredgewidth=0, label="numerical evidence only"
        )
    return marks
