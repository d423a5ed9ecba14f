"""The graphs of four kernels, at three resolutions."""

from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

import workbench as wb
from workbench.plots import style

CELLS = [5, 10, 20]
# Each kernel with the lags t − s of the lines in its limiting graph; the last has the whole square.
KERNELS = {
    "Gaussian kernel": ("exp(-(s-t)^2)", [0]),
    "Brownian motion": ("min(s,t)", [0]),
    "Windowed integral": ("windowed_brownian(w=1/2)", [-0.5, 0, 0.5]),
    "Exponential plus 1": ("exp(-abs(s-t)) + 1", []),
}


def draw() -> Figure:
    figure, panels = style.panels(len(KERNELS), len(CELLS), width=2.7, height=2.7)
    for column, (name, (formula, lags)) in enumerate(KERNELS.items()):
        graphs = wb.recover_graph(kernel=formula, cells=CELLS)
        for panel, found in zip(panels[column :: len(KERNELS)], graphs, strict=True):
            colours, ends = ListedColormap(["white", style.SKY]), found.boundaries
            panel.pcolormesh(ends, ends, found.adjacency, cmap=colours, vmin=0, edgecolor="white", lw=0.3)
            for lag in lags:
                line = panel.axline(
                    (0, lag), slope=1, color="black", linewidth=1, label="line of the limiting graph"
                )
            panel.set(xlim=(0, 1), ylim=(0, 1), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], aspect="equal")
            panel.set(xlabel="s", ylabel="t")
            panel.set_title(f"{name}, {len(ends) - 1} cells", fontsize="medium")
    joined = Patch(color=style.SKY, label="joined")
    figure.legend(handles=[joined, line], loc="outside lower center", ncols=2, frameon=False)
    return figure
