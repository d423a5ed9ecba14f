"""Three best linear predictors: of values and a derivative, of values and a density, and from the whole past."""

from matplotlib.figure import Figure

import workbench as wb
from workbench.plots import style
from workbench.plots.predictors import draw_weights

CASES = {
    "Matérn 3/2": ("matern32", "0:1/2"),
    "Damped cosine": ("damped_cosine(w=3)", "0:1/2"),
    "Two exponentials, from the whole past": ("exp(-abs(s-t)) + 4*exp(-6*abs(s-t))", "-oo:1/2"),
}


def draw() -> Figure:
    figure, panels = style.panels(3, width=3.7, height=3.2)
    for panel, (title, (kernel, given)) in zip(panels, CASES.items(), strict=True):
        draw_weights(panel, wb.predictor(kernel, at="3/4", given=given))
        panel.set_title(title, fontsize="medium")
    return figure
