"""Kernels that are their own canonical completion, and kernels that are not."""

from matplotlib.figure import Figure

import workbench as wb
from gallery._drawing import GRID, omega, squares
from workbench.plots import style

COVER = "0:3/5, 2/5:1"
KERNELS = {
    "exp(−|s−t|)": "exp(-abs(s-t))",
    "exp(−2(s−t)²)": "exp(-2*(s-t)^2)",
    "1 − |s−t|": "1 - abs(s-t)",
    "(exp(−4|s−t|) + 1)/2": "(exp(-4*abs(s-t)) + 1)/2",
}


def draw() -> Figure:
    truths, gaps = {}, {}
    for name, formula in KERNELS.items():
        truths[name] = wb.kernel(formula).float_matrix(GRID)
        title = f"K⋆ = K is {wb.is_canonical(formula, COVER).status}"
        gaps[f"{name}\n{title}"] = wb.complete(formula, COVER).float_matrix(GRID) - truths[name]
    reach = max(abs(gap).max() for gap in gaps.values())
    figure, panels = style.panels(4, 2, width=2.6, height=2.5)
    squares(panels[:4], truths, "K", (0, 1))
    squares(panels[4:], gaps, "K⋆ − K", (-reach, reach))
    for above, below in zip(panels[:4], panels[4:], strict=True):
        style.outline(above, GRID, omega(COVER), "white")
        style.outline(below, GRID, omega(COVER))
        below.set_title(below.get_title().partition("\n")[2], fontsize="medium")
    return figure
