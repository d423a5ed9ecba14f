"""The one style of every figure: readable in print and in colour-blind vision."""

import io
import os
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, QuadMesh
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from workbench.atomic import atomic_file
from workbench.errors import InputError

# The palette of Okabe and Ito.
BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, YELLOW, GREY = COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#F0E442", "#7F7F7F",
)  # fmt: skip
SEQUENTIAL, DIVERGING = "viridis", "RdBu_r"
FORMATS = (".png", ".pdf", ".svg")


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """Notebooks show a figure by themselves only once pyplot has been used."""
        picture = io.BytesIO()
        self.savefig(picture, format="png", bbox_inches="tight")
        return picture.getvalue()


def panels(
    columns: int = 1, rows: int = 1, width: float = 4.2, height: float = 3.6
) -> tuple[Figure, list[Axes]]:
    """A figure with a grid of axes, listed row by row."""
    figure = _Figure(figsize=(width * columns, height * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for panel in axes:
        panel.set_prop_cycle(color=COLOURS)
    return figure, axes


def heatmap(
    axes: Axes,
    grid: ArrayLike,
    values: ArrayLike,
    *,
    title: str,
    label: str,
    signed: bool = False,
    limits: tuple[float, float] | None = None,
    names: tuple[str, str] = ("s", "t"),
) -> QuadMesh:
    """Draw `values[i, j]` at (grid[i], grid[j]) with a colour bar; NaN stays blank, `signed` centres on 0."""
    cells = np.ma.masked_invalid(np.asarray(values, dtype=float))
    if signed and limits is None:
        reach = float(np.abs(cells.filled(0)).max()) or 1.0
        limits = (-reach, reach)
    low, high = limits or (None, None)
    edges = _cell_edges(grid)
    colours = DIVERGING if signed else SEQUENTIAL
    mesh = axes.pcolormesh(edges, edges, cells.T, cmap=colours, vmin=low, vmax=high, rasterized=True)
    axes.set(title=title, xlabel=names[0], ylabel=names[1], aspect="equal")
    axes.figure.colorbar(mesh, ax=axes, label=label, shrink=0.85)
    return mesh


def outline(axes: Axes, grid: ArrayLike, mask: ArrayLike, colour: str = "black") -> None:
    """Trace the border of the true cells of `mask` on a heatmap of the same grid."""
    edges = _cell_edges(grid)
    padded = np.pad(np.asarray(mask, dtype=bool), 1)
    upright = np.argwhere(padded[1:, 1:-1] != padded[:-1, 1:-1])
    level = np.argwhere(padded[1:-1, 1:] != padded[1:-1, :-1])
    segments = [[(edges[i], edges[j]), (edges[i], edges[j + 1])] for i, j in upright]
    segments += [[(edges[i], edges[j]), (edges[i + 1], edges[j])] for i, j in level]
    axes.add_collection(LineCollection(segments, colors=colour, linewidths=1.2), autolim=False)


def check_format(path: str | os.PathLike[str]) -> None:
    """Refuse a picture's name before the work that it would show is done."""
    if Path(path).suffix.lower() not in FORMATS:
        raise InputError(f"cannot draw {path}: the name must end in {', '.join(FORMATS)}")


def save(figure: Figure, path: str | os.PathLike[str], dpi: int = 150) -> None:
    """Write a figure atomically, in the format that the name's ending gives."""
    check_format(path)
    with atomic_file(path) as scratch:
        figure.savefig(scratch, dpi=dpi, bbox_inches="tight")


def _cell_edges(grid: ArrayLike) -> NDArray[np.float64]:
    points = np.asarray(grid, dtype=float)
    if len(points) == 1:
        return points[0] + np.array([-0.5, 0.5])
    middles = (points[1:] + points[:-1]) / 2
    return np.concatenate([[2 * points[0] - middles[0]], middles, [2 * points[-1] - middles[-1]]])
