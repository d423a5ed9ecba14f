"""Ω as a graph: a path may step from s to t when (s, t) is in Ω, and a separator stops every path."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

import workbench as wb
from gallery._drawing import GRID, omega
from workbench.plots import style

COVER, U, V = wb.cover("0:2/5, 1/4:3/4, 3/5:1"), "1/10", "9/10"
SETS = {"Nothing given": "", "Part of each overlap": "1/4:7/20, 2/3:3/4", "A whole overlap": "3/5:3/4"}


def draw() -> Figure:
    figure, panels = style.panels(3, width=3.3, height=3.7)
    ends = [float(wb.formulas.exact(point)) for point in (U, V)]
    for panel, (name, given) in zip(panels, SETS.items(), strict=True):
        for low, high in np.array(COVER.intervals, dtype=float):
            panel.add_patch(Rectangle((low, low), high - low, high - low, color="#E4E4E4", label="Ω"))
        style.outline(panel, GRID, omega(COVER))
        for low, high in wb.domains.point_set(given):
            for strip in (panel.axvspan, panel.axhspan):
                strip(
                    float(low), float(high), color=style.ORANGE, alpha=0.45, linewidth=0, label="s or t in W"
                )
        verdict = wb.domains.separates(COVER, given, U, V)
        if not verdict:
            # Each step goes up to the edge (s, t), and across to the vertex (t, t).
            corners = np.repeat(np.array(verdict.path, dtype=float), 2)
            label = "a path that avoids W"
            panel.plot(corners[:-1], corners[1:], "o-", color=style.BLUE, markevery=2, label=label)
        panel.plot(ends, ends, "D", color="black")
        for letter, end in zip("uv", ends, strict=True):
            panel.annotate(letter, (end, end), xytext=(5, -11), textcoords="offset points")
        panel.set(xlim=(0, 1), ylim=(0, 1), aspect="equal", xlabel="s", ylabel="t")
        answer = "separates" if verdict else "does not separate"
        panel.set_title(f"{name}:\nW {answer} u from v", fontsize="medium")
    keys = {label: key for key, label in zip(*panels[1].get_legend_handles_labels(), strict=True)}
    figure.legend(keys.values(), keys.keys(), loc="outside lower center", ncols=3, frameon=False)
    return figure
