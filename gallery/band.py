"""Serrated domains that approach the band |s − t| ≤ 1/2 from inside, and their completions, all in closed form."""

from matplotlib.figure import Figure

import workbench as wb
from gallery._drawing import GRID, omega, squares
from workbench.plots import style

KERNEL, BAND, STEPS = wb.kernel("1 - abs(s-t)"), wb.domains.band("1/2"), (4, 8, 24)


def draw() -> Figure:
    covers = [wb.domains.largest_serrated(BAND, grid=steps + 1) for steps in STEPS]
    domains = {f"{len(cover)} intervals": cover for cover in covers} | {"The band": BAND}
    stars = {name: wb.complete(KERNEL, domain) for name, domain in domains.items()}
    gaps = {
        f"{name}\nK⋆(0, 1) = {float(star(0, 1)):.4f}": star.float_matrix(GRID) - KERNEL.float_matrix(GRID)
        for name, star in stars.items()
    }

    figure, panels = style.panels(4, width=2.6, height=2.7)
    reach = max(abs(gap).max() for gap in gaps.values())
    squares(panels, gaps, "K⋆ − K", (-reach, reach))
    for panel, cover in zip(panels, covers, strict=False):
        style.outline(panel, GRID, omega(cover))
    for panel in panels:
        panel.plot([0, 0.5], [0.5, 1], [0.5, 1], [0, 0.5], color=style.BLUE, linestyle="--", linewidth=1)
    return figure
