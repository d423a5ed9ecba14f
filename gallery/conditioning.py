"""The one operation: what remains of a covariance given the process on an interval."""

from matplotlib.figure import Figure

import workbench as wb
from gallery._drawing import GRID, squares
from workbench.plots import style

KERNELS = {
    "Brownian motion": "min(s,t)",
    "Triangle, 1 − |s−t|": "1 - abs(s-t)",
    "Tent, w = 1/2": "tent(w=1/2)",
}


def draw() -> Figure:
    remaining = {name: wb.condition(K, given="2/5:3/5").float_matrix(GRID) for name, K in KERNELS.items()}
    reach = max(abs(values).max() for values in remaining.values())
    figure, panels = style.panels(3, width=3.2, height=2.9)
    squares(panels, remaining, "covariance given X on W", (-reach, reach))
    for panel in panels:
        for strip in (panel.axvspan, panel.axhspan):
            strip(0.4, 0.6, facecolor="none", edgecolor=style.GREY, hatch="///", linewidth=0.5)
        panel.text(0.5, 0.5, "W", ha="center", va="center", backgroundcolor="white")
    return figure
