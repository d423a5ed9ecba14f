"""The proved limiting graphs of six kernels, and the follow-up that each needs."""

from matplotlib.figure import Figure

import workbench as wb
from workbench.plots import style
from workbench.plots.kernel_graphs import draw_limiting_graph

KERNELS = {
    "Brownian motion": "min(s,t)",
    "Windowed integral, w = 1/2": "windowed_brownian(w=1/2)",
    "Windowed integral, w = 2/5": "windowed_brownian(w=2/5)",
    "Triangle": "1 - abs(s-t)",
    "Tent, w = 7/10": "tent(w=7/10)",
    "Exponential plus 1": "exp(-abs(s-t)) + 1",
}


def draw() -> Figure:
    figure, panels = style.panels(3, 2, width=3.2, height=3.4)
    for panel, (name, formula) in zip(panels, KERNELS.items(), strict=True):
        draw_limiting_graph(panel, wb.limiting_graph(formula, on="0:1"), f"{name}\nneeds")
        panel.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        panel.title.set_fontsize("medium")
    return figure
