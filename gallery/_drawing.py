"""The few strokes that several figures share."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh

import workbench as wb
from workbench.plots import style

# The middles of 120 equal cells, so that ends such as 1/4 and 2/5 fall between pixels.
GRID = (np.arange(120) + 0.5) / 120


def omega(cover: object) -> np.ndarray:
    """Which pairs of GRID lie in the squares of a cover."""
    return wb.domains.pattern(wb.cover(cover), grid=GRID)


def share_bar(meshes: Sequence[QuadMesh], panels: Sequence[Axes], label: str) -> None:
    """Replace the colour bars of pictures on one scale by a single bar."""
    for mesh in meshes:
        mesh.colorbar.remove()
    panels[0].figure.colorbar(meshes[0], ax=panels, label=label, shrink=0.85, aspect=25)


def squares(
    panels: Sequence[Axes], pictures: dict[str, np.ndarray], label: str, limits: tuple[float, float]
) -> None:
    """Titled pictures on GRID, with one scale and one bar; a scale that is symmetric about 0 diverges."""
    signed = limits[0] == -limits[1]
    meshes = [
        style.heatmap(panel, GRID, values, title=title, label=label, signed=signed, limits=limits)
        for panel, (title, values) in zip(panels, pictures.items(), strict=True)
    ]
    share_bar(meshes, panels, label)
    for panel in panels:
        panel.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        panel.title.set_fontsize("medium")
