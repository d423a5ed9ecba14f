"""How far the other completions of Brownian motion lie from the canonical one."""

import numpy as np
from matplotlib.figure import Figure

import workbench as wb
from workbench.plots import style

COVER, TIMES, ROW = "0:3/5, 2/5:1", np.linspace(0, 1, 21), 4


def draw() -> Figure:
    partial = wb.matrices.partial_matrix("min(s,t)", COVER, TIMES)
    low, high = partial.copy(), partial.copy()
    for i, j in np.argwhere(np.triu(np.isnan(partial))):
        low[i, j], high[i, j] = low[j, i], high[j, i] = wb.entry_range(partial, i, j)

    figure, (section, widths) = style.panels(2, width=4.8, height=3.7)
    section.fill_between(TIMES, low[ROW], high[ROW], color=style.SKY, alpha=0.3, linewidth=0, label="all")
    for seed in range(25):
        other = wb.matrices.random_completion(partial, seed)[ROW]
        section.plot(TIMES, other, color=style.GREY, linewidth=0.6, label="random" if seed == 0 else None)
    section.plot(
        TIMES, wb.complete_matrix(partial)[ROW], color=style.VERMILION, linewidth=2, label="canonical"
    )
    section.axvline(0.6, color="black", linestyle=":", linewidth=1)
    section.set(title="One row, known up to t = 0.6", xlabel="t", ylabel=f"K({TIMES[ROW]:g}, t)", xlim=(0, 1))
    section.legend(title="completions", frameon=False, loc="upper left")

    spread = np.where(np.isnan(partial), high - low, np.nan)
    style.heatmap(widths, TIMES, spread, title="The room left off Ω", label="greatest less least value")
    style.outline(widths, TIMES, ~np.isnan(partial))
    widths.text(0.5, 0.5, "Ω", ha="center", va="center", fontsize="x-large")
    return figure
