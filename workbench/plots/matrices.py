"""A covariance matrix, with the region where it was known outlined."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from workbench.errors import InputError
from workbench.matrices.input.containers import in_row_order
from workbench.matrices.input.entries import read_entries
from workbench.plots import style

_MOST_LABELS = 25
_MOST_CELLS = 1_000  # along a side; more than this could not be told apart


def completion(
    matrix: Any, known: Any = None, *, grid: Any = None, labels: Sequence[str] | None = None
) -> Figure:
    """Draw a matrix and its correlations, outlining the mask `known`; by default, the entries that it has.

    With a `grid` the axes are s and t. Otherwise the rows run downwards, under their `labels` if there are
    any.

    >>> completion([[1, 0.5, 0.25], [0.5, 1, 0.5], [0.25, 0.5, 1]], np.eye(3, dtype=bool)).axes[0].get_title()
    'Covariance (Ω outlined)'
    """
    (values,) = read_entries(in_row_order(matrix), exact=False)[1]
    mask = ~np.isnan(values) if known is None else np.asarray(known, dtype=bool)
    places = np.arange(len(values)) if grid is None else read_entries(grid, exact=False)[1][0]
    if not values.shape == mask.shape == (len(places), len(places)) or (
        labels and len(labels) != len(places)
    ):
        raise InputError("the matrix must be square, and its mask, grid and labels must match it")
    shown = slice(None, None, math.ceil(len(values) / _MOST_CELLS))
    values, mask, places = values[shown, shown], mask[shown, shown], places[shown]
    with np.errstate(all="ignore"):
        correlations = values / np.sqrt(values.diagonal()) / np.sqrt(values.diagonal())[:, None]
    figure, panels = style.panels(columns=2, width=4.8, height=4.0)
    names = ("column", "row") if grid is None else ("s", "t")
    for axes, cells, name in zip(panels, (values, correlations), ("covariance", "correlation"), strict=True):
        title, signed = f"{name.capitalize()} (Ω outlined)", bool((values < 0).any())
        style.heatmap(axes, places, cells.T, title=title, label=name, signed=signed, names=names)
        style.outline(axes, places, mask.T, colour="black" if signed else style.VERMILION)
        if grid is None:
            _number_rows(axes, labels)
    return figure


def _number_rows(axes: Axes, labels: Sequence[str] | None) -> None:
    axes.invert_yaxis()
    if not labels:
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
        axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
        return
    ticks = range(0, len(labels), math.ceil(len(labels) / _MOST_LABELS))
    names = [f"{labels[tick]!s:.20}" for tick in ticks]
    axes.set_xticks(ticks, names, rotation=90, parse_math=False, fontsize="small")
    axes.set_yticks(ticks, names, parse_math=False, fontsize="small")
    axes.set(xlabel="", ylabel="")
