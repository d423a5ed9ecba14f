"""Pictures of completions and conditional covariances in the continuum."""

import itertools
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from workbench.continuum import BandCompletion, Completion, Conditioned
from workbench.continuum.closed_forms.patched import Patched
from workbench.domains.covers import Span, Spans
from workbench.domains.regions import Band
from workbench.errors import InputError
from workbench.kernels.core import Kernel
from workbench.plots import style

_STEPS = 160


def plot_completion(completion: Completion | BandCompletion, kernel: Kernel | None = None) -> Figure:
    """Ω with the known values, K⋆, and K⋆ − K if the whole kernel K is given.

    >>> import workbench as wb
    >>> figure = plot_completion(wb.complete("triangle", "0:3/5, 2/5:1"), wb.kernel("triangle"))
    >>> figure.axes[0].get_title()
    'K on Ω'
    """
    grid, inside = _grid(completion)
    if isinstance(completion, BandCompletion):
        omega = np.abs(grid[:, None] - grid) <= float(completion.band.width)
    else:
        omega = np.any(
            [np.outer(*[_within(grid, clique)] * 2) for clique in completion.cover.cliques], axis=0
        )
    values = _values(completion, grid, inside)
    title = (
        "Canonical completion $K_\\star$"
        if completion.has_closed_form
        else "$K_\\star$ on a grid (no closed form)"
    )
    figure, axes = style.panels(2 if kernel is None else 3)
    limits = (float(np.nanmin(values)), float(np.nanmax(values)))
    style.heatmap(
        axes[0], grid, np.where(omega, values, np.nan), title="K on Ω", label="covariance", limits=limits
    )
    style.heatmap(axes[1], grid, values, title=title, label="covariance", limits=limits)
    if kernel is not None:
        gap = np.full(omega.shape, np.nan)
        gap[np.ix_(inside, inside)] = values[np.ix_(inside, inside)] - kernel.float_matrix(grid[inside])
        # The colour scale never zooms in on rounding.
        reach = max(float(np.nanmax(np.abs(gap))), 1e-9 * max(map(abs, limits))) or 1.0
        style.heatmap(
            axes[2],
            grid,
            gap,
            title="$K_\\star - K$",
            label="difference",
            signed=True,
            limits=(-reach, reach),
        )
    for panel in axes:
        if isinstance(completion, BandCompletion):
            _draw_band(panel, completion.band)
        else:
            _draw_squares(panel, completion.cover.cliques)
    return figure


def plot_conditioned(conditioned: Conditioned) -> Figure:
    """The conditional covariance, with the given set marked.

    >>> import workbench as wb
    >>> plot_conditioned(wb.condition("brownian", given="2/5:3/5")).axes[0].get_title()
    'Covariance given [2/5, 3/5]'
    """
    grid, inside = _grid(conditioned)
    values, title = _values(conditioned, grid, inside), f"Covariance given {conditioned.observed.in_words()}"
    title += "" if conditioned.has_closed_form else "\non a grid (no closed form)"
    figure, (axes,) = style.panels(width=5.2, height=4.2)
    style.heatmap(axes, grid, values, title=title, label="conditional covariance", signed=True)
    for low, high in conditioned.given:
        for band in (axes.axvspan, axes.axhspan):
            band(float(low), float(high), facecolor="none", edgecolor=style.GREY, hatch="///", linewidth=0.8)
    return figure


def _values(kernel: Patched, grid: NDArray[np.float64], inside: NDArray[np.bool_]) -> NDArray[np.float64]:
    """NaN outside the kernel's domain."""
    values = np.full((len(grid), len(grid)), np.nan)
    values[np.ix_(inside, inside)] = kernel.matrix_on_a_grid(grid[inside])
    return values


def _grid(kernel: Patched) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    if kernel.parameters:
        raise InputError(f"a picture needs numbers in place of {', '.join(map(str, kernel.parameters))}")
    edges = np.linspace(float(kernel.domain[0].low), float(kernel.domain[-1].high), _STEPS + 1)
    grid = (edges[1:] + edges[:-1]) / 2
    inside = _within(grid, kernel.domain)
    if edges[0] == edges[-1] or not inside.any():
        raise InputError("a picture needs intervals, not only points")
    return grid, inside


def _within(grid: NDArray[np.float64], spans: Sequence[Span]) -> NDArray[np.bool_]:
    return np.logical_or.reduce([(float(low) <= grid) & (grid <= float(high)) for low, high in spans])


def _draw_squares(axes: Axes, cliques: Sequence[Spans]) -> None:
    """The outline of each clique's square. Where a clique has a lone point, that part of Ω is a thick line."""
    for clique in cliques:
        for across, up in itertools.product(clique, repeat=2):
            (left, right), (bottom, top) = map(float, across), map(float, up)
            is_thin = left == right or bottom == top
            width = 3 if is_thin else 1.2 if len(cliques) < 6 else 0.4
            corners = [left, right, right, left, left], [bottom, bottom, top, top, bottom]
            axes.plot(*corners, color="black", linewidth=width, clip_on=False, scalex=False, scaley=False)


def _draw_band(axes: Axes, band: Band) -> None:
    """The two edges of the band."""
    (low, high), width = map(float, band.interval), float(band.width)
    if low + width < high:
        edge = [low, high - width], [low + width, high]
        axes.plot(*edge, *edge[::-1], color="black", linewidth=1.2, scalex=False, scaley=False)
