"""Pictures of a fit to fragments."""

from collections.abc import Hashable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from workbench.estimation import Fit
from workbench.plots import style

_NODES = 121
_MOST_SUBJECTS = 500
_MOST_PAIRS = 20_000


def plot_fit(fit: Fit | Mapping[Hashable, Fit], time: str = "time", value: str = "value") -> Figure:
    """The fragments, the observed pairs with Ω, and the estimate before and after completion; a row a group.

    >>> from workbench.estimation import estimate, simulate
    >>> plot_fit(estimate(simulate(np.minimum), method="spectral")).axes[3].get_title()
    'Completed'
    """
    fits = {None: fit} if isinstance(fit, Fit) else fit
    figure, axes = style.panels(4, len(fits))
    # A dollar sign in a user's label would start Matplotlib's mathematics.
    time, value = (name.replace("$", r"\$") for name in (time, value))
    for row, (group, one) in enumerate(fits.items()):
        fragments, pairs, before, after = axes[4 * row : 4 * row + 4]
        grid = np.linspace(one.grid[0], one.grid[-1], _NODES)
        covariance, supported = one.covariance(grid), one.supported(grid)
        _fragments(fragments, one, grid, np.sqrt(covariance.diagonal().clip(0)))
        fragments.set_title("Fragments" if group is None else f"Fragments: {group}", parse_math=False)
        fragments.set(xlabel=time, ylabel=value)
        _pairs(pairs, one)
        signed = covariance.min() < -0.1 * covariance.max()
        limits = (-abs(covariance).max() if signed else min(covariance.min(), 0), abs(covariance).max() or 1)
        shown = {"Estimate on Ω": np.where(supported, covariance, np.nan), "Completed": covariance}
        for panel, (title, values) in zip((before, after), shown.items(), strict=True):
            style.heatmap(
                panel,
                grid,
                values,
                title=title,
                label="covariance",
                signed=signed,
                limits=limits,
                names=(time, time),
            )
        pairs.set(title="Observed pairs and Ω", xlabel=time, ylabel=time, aspect="equal")
        pairs.set(xlim=after.get_xlim(), ylim=after.get_ylim())
        style.outline(pairs, grid, supported, style.VERMILION)
        style.outline(after, grid, supported, "black" if signed else "white")
    return figure


def _fragments(axes: Axes, fit: Fit, grid: np.ndarray, deviation: np.ndarray) -> None:
    if fit.fragments is not None:
        seen = fit.fragments.thinned(_MOST_SUBJECTS)
        lines = [np.column_stack(seen.of(subject)) for subject in range(len(seen.ids))]
        axes.add_collection(
            LineCollection(lines, colors=style.GREY, linewidths=0.5, alpha=0.6, rasterized=True)
        )
        alone = seen.starts[seen.sizes == 1]
        axes.plot(seen.times[alone], seen.values[alone], ".", color=style.GREY, markersize=2)
    mean = fit.mean(grid)
    axes.plot(grid, mean, color=style.BLUE, linewidth=2, label="mean")
    band = np.column_stack([mean - 2 * deviation, mean + 2 * deviation])
    axes.plot(grid, band, color=style.BLUE, linewidth=1, linestyle="--", label=["± 2 sd", "_"])
    axes.legend(loc="upper left", framealpha=0.85, edgecolor="none", fontsize="small")


def _pairs(axes: Axes, fit: Fit) -> None:
    if fit.fragments is None:
        return
    seen = fit.fragments.thinned(4 * _MOST_SUBJECTS)
    most = max(2, int(np.sqrt(_MOST_PAIRS / len(seen.ids))) * 3)
    pairs = []
    for subject in range(len(seen.ids)):
        times = seen.of(subject)[0]
        if len(times) > most:
            times = times[np.linspace(0, len(times) - 1, most).round().astype(int)]
        pairs.append(np.add.outer(times, 1j * times).ravel())
    points = np.unique(np.concatenate(pairs))
    axes.plot(points.real, points.imag, ".", color=style.BLUE, markersize=1.5, alpha=0.5, rasterized=True)
