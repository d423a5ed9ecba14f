"""Serrated domains that approach the band |s − t| ≤ 1/2 from inside, and their completions."""

from matplotlib.figure import Figure

import workbench as wb
from gallery._drawing import GRID, omega, squares
from workbench.plots import style

KERNEL, BAND, STEPS = wb.kernel("1 - abs(s-t)"), wb.domains.band("1/2"), (4, 8, 24)


def draw() -> Figure:
    covers = [wb.domains.largest_serrated(BAND, grid=steps + 1) for steps in STEPS]
    patterns = {f"{len(cover)} intervals": cover for cover in covers} | {"The band, on a grid": BAND}
    stars = {
        name: wb.complete_matrix(wb.matrices.partial_matrix(KERNEL, on, GRID))
        for name, on in patterns.items()
    }
    gaps = {name: star - KERNEL.float_matrix(GRID) for name, star in stars.items()}

    figure, panels = style.panels(4, width=2.6, height=2.5)
    reach = max(abs(gap).max() for gap in gaps.values())
    squares(panels, gaps, "K⋆ − K", (-reach, reach))
    for panel, cover in zip(panels, covers, strict=False):
        style.outline(panel, GRID, omega(cover))
    for panel in panels:
        panel.plot([0, 0.5], [0.5, 1], [0.5, 1], [0, 0.5], color=style.BLUE, linestyle="--", linewidth=1)
    return figure
