"""The graphs of three kernels, at three resolutions."""

import warnings

from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

import workbench as wb
from workbench.plots import style

CELLS = [5, 10, 20]
# Each kernel with the lags t − s of its limiting graph.
KERNELS = {
    "Gaussian kernel": ("exp(-(s-t)^2)", [0]),
    "Brownian motion": ("min(s,t)", [0]),
    "Windowed integral": ("windowed_brownian(w=1/2)", [-0.5, 0, 0.5]),
}


def draw() -> Figure:
    figure, panels = style.panels(3, 3, width=2.7, height=2.7)
    for column, (name, (formula, lags)) in enumerate(KERNELS.items()):
        with warnings.catch_warnings(action="ignore", category=wb.recovery.RidgeWarning):
            graphs = wb.recover_graph(kernel=formula, cells=CELLS)
        for panel, found in zip(panels[column::3], graphs, strict=True):
            colours = ListedColormap(["white", style.ORANGE if found.depends_on_ridge else style.SKY])
            ends = found.boundaries
            panel.pcolormesh(ends, ends, found.adjacency, cmap=colours, vmin=0, edgecolor="white", lw=0.3)
            for lag in lags:
                line = panel.axline((0, lag), slope=1, color="black", linewidth=1, label="limiting graph")
            panel.set(xlim=(0, 1), ylim=(0, 1), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], aspect="equal")
            panel.set(xlabel="s", ylabel="t")
            panel.set_title(f"{name}, {len(ends) - 1} cells", fontsize="medium")
    joined = Patch(color=style.SKY, label="joined")
    ridged = Patch(color=style.ORANGE, label="joined, but dependent on the ridge")
    figure.legend(handles=[joined, ridged, line], loc="outside lower center", ncols=3, frameon=False)
    return figure
