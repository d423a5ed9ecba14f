"""How far the other completions of Brownian motion lie from the canonical one, on two intervals and on three."""

import numpy as np
from matplotlib.figure import Figure

import workbench as wb
from workbench.plots import style
from workbench.plots.norms import draw_range

TWO, THREE, AT = "0:3/5, 2/5:1", "0:1/2, 1/4:3/4, 3/5:1", ("1/5", "9/10")
ROW, TIMES = np.array([0.2]), np.linspace(0, 1, 201)


def draw() -> Figure:
    figure, (two, three) = style.panels(2, width=4.8, height=3.7)
    found = wb.entry_range("min(s,t)", *AT, cover=TWO)
    draw_range(two, found)
    for index, completion in enumerate(found.completions()):
        label = None if index else "completions that attain its ends"
        two.plot(TIMES, completion(ROW, TIMES), color="C0", linewidth=1, label=label, zorder=1)

    draw_range(three, wb.entry_range("min(s,t)", *AT, cover=THREE))
    for overlap, name in enumerate(("first", "second")):
        for sign in (-1, 1):
            completion = wb.continuum.from_contraction("min(s,t)", THREE, *AT, [[sign]], overlap)
            label = f"a contraction at the {name} overlap" if sign > 0 else None
            three.plot(
                TIMES, completion(ROW, TIMES), color=f"C{2 * overlap}", linewidth=1, label=label, zorder=1
            )

    for axes, title in ((two, "One overlap"), (three, "Two overlaps")):
        axes.set(title=title, xlim=(0, 1), ylim=(-0.1, 0.55))
        axes.legend(frameon=False, loc="upper left", fontsize="small")
    return figure
