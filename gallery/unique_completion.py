"""When the overlap determines the process, the range of completions closes to one."""

import numpy as np
from matplotlib.figure import Figure

import workbench as wb
from workbench.plots import style

S, TIMES = 0.2, np.linspace(0, 1, 401)
RANK_THREE = wb.finite_rank(["1", "cos(2*pi*t)", "sin(2*pi*t)"], variances=["1/2", "1/2", "1/2"])
CASES = [
    ("Rank three, overlap {0.5}", RANK_THREE, "0:1/2, 1/2:1"),
    ("Rank three, overlap [0.45, 0.55]", RANK_THREE, "0:0.55, 0.45:1"),
    ("The same, plus min(s,t)/100", RANK_THREE + "min(s,t)/100", "0:0.55, 0.45:1"),
]


def draw() -> Figure:
    figure, panels = style.panels(3, width=3.5, height=3.3)
    for panel, (name, K, cover) in zip(panels, CASES, strict=True):
        (overlap,) = wb.cover(cover).overlaps
        star, remaining = wb.complete(K, cover)(S, TIMES), wb.condition(K, given=[overlap])(TIMES, TIMES)
        # With two intervals, K(s,t) can leave K⋆ by the product of the two conditional deviations.
        room = np.sqrt((np.interp(S, TIMES, remaining) * remaining).clip(0)) * (float(overlap.high) < TIMES)
        panel.fill_between(
            TIMES, star - room, star + room, color=style.SKY, alpha=0.3, linewidth=0, label="all completions"
        )
        panel.plot(TIMES, star, color=style.VERMILION, linewidth=2, label="canonical completion")
        panel.plot(TIMES, K(S, TIMES), color="black", linestyle="--", linewidth=1, label="the kernel itself")
        panel.axvline(float(overlap.high), color="black", linestyle=":", linewidth=1, label="edge of Ω")
        panel.set(xlabel="t", ylabel=f"K({S}, t)", xlim=(0, 1), ylim=(-1.05, 1.05))
        panel.set_title(f"{name}\nuniqueness is {wb.is_unique(K, cover).status}", fontsize="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    return figure
