"""The canonical completion, one join at a time, in two orders."""

import numpy as np
from matplotlib.figure import Figure

import workbench as wb
from gallery._drawing import GRID, omega, squares
from workbench.plots import style

KERNEL, COVER = "1 - abs(s-t)", wb.cover("0:2/5, 1/5:3/5, 2/5:4/5, 3/5:1")
ORDERS = {"Left to right": [0, 1, 2], "Ends first": [2, 0, 1]}


def filled(joins: list[int]) -> np.ndarray:
    """The pairs that are known after joining across these overlaps."""
    starts = [interval.low for p, interval in enumerate(COVER.intervals) if p - 1 not in joins]
    ends = [interval.high for p, interval in enumerate(COVER.intervals) if p not in joins]
    return omega(list(zip(starts, ends, strict=True)))


def draw() -> Figure:
    figure, panels = style.panels(4, 2, width=2.6, height=2.45)
    for row, (name, order) in zip((panels[:4], panels[4:]), ORDERS.items(), strict=True):
        star = wb.complete(KERNEL, COVER, order=order).float_matrix(GRID)
        titles = [f"{name}: K on Ω", *(f"join across $J_{p + 1}$" for p in order)]
        known = [filled(order[:step]) for step in range(4)]
        pictures = {title: np.where(mask, star, np.nan) for title, mask in zip(titles, known, strict=True)}
        squares(row, pictures, "covariance", (0, 1))
        for panel, before, after in zip(row[1:], known, known[1:], strict=False):
            style.outline(panel, GRID, after & ~before)
    return figure
