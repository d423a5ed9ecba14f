"""Pictures of a fit to fragments."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from workbench.errors import InputError
from workbench.estimation import Bootstrap, Fit, Fragments
from workbench.plots import style

_NODES = 121
_MOST_SUBJECTS = 500
_MOST_PAIRS = 20_000
_MOST_COMPONENTS, _MOST_SHARES = 4, 8
_MOST_PANELS, _PANELS_IN_A_ROW = 6, 3
_NEGATIVE_SHARE = 0.1  # of the largest covariance: one further below zero gets a two-sided colour scale


def plot_fit(fit: Fit | Mapping[Hashable, Fit], time: str | None = None, value: str | None = None) -> Figure:
    """The fragments, the observed pairs with Ω, and the estimate before and after completion; a row a group.

    >>> from workbench.estimation import estimate, simulate
    >>> plot_fit(estimate(simulate(np.minimum), method="spectral")).axes[3].get_title()
    'Completed'
    """
    fits = {None: fit} if isinstance(fit, Fit) else fit
    figure, axes = style.panels(4, len(fits))
    for row, (group, one) in enumerate(fits.items()):
        fragments, pairs, before, after = axes[4 * row : 4 * row + 4]
        across, up = _labels(one, time, value)
        _fragments(fragments, one)
        fragments.set_title("Fragments" if group is None else f"Fragments: {group}", parse_math=False)
        fragments.set(xlabel=across, ylabel=_on_its_scale(one, up))
        _pairs(pairs, one)
        grid = one.seen_times if one.common_times and len(one.seen_times) <= _NODES else _fine_times(one)
        covariance, supported = one.covariance(grid), one.supported(grid)
        signed = covariance.min() < -_NEGATIVE_SHARE * covariance.max()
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
                names=(across, across),
            )
        pairs.set(title="Observed pairs and Ω", xlabel=across, ylabel=across, aspect="equal")
        pairs.set(xlim=after.get_xlim(), ylim=after.get_ylim())
        style.outline(pairs, grid, supported, style.VERMILION)
        style.outline(after, grid, supported, "black" if signed else "white")
    return figure


def plot_components(fit: Fit, count: int | None = None, spread: Bootstrap | None = None) -> Figure:
    """The principal components and the variance that they explain, with the intervals of a bootstrap if given.

    >>> from workbench.estimation import estimate, simulate
    >>> [panel.get_title() for panel in plot_components(estimate(simulate(np.minimum), method="spectral")).axes]
    ['Principal components', 'Variance explained']
    """
    figure, (curves, shares) = style.panels(2, width=5)
    found = fit.components(count, _fine_times(fit))
    for number, function in enumerate(found.functions[: count or _MOST_COMPONENTS]):
        (line,) = curves.plot(found.times, function, label=f"{number + 1} ({found.fractions[number]:.1%})")
        if spread and number < len(spread.component_functions.low):
            ends = spread.component_functions.low[number], spread.component_functions.high[number]
            curves.fill_between(spread.times, *ends, color=line.get_color(), alpha=0.15, linewidth=0)
    curves.axhline(0, color=style.GREY, linewidth=0.5)
    curves.set(title="Principal components", xlabel=_labels(fit)[0], ylabel="function of unit norm")
    percent = 100 * found.fractions[: count or _MOST_SHARES]
    numbers = np.arange(1, len(percent) + 1)
    shares.bar(numbers, percent, color=style.SKY, label="each")
    shares.plot(numbers, percent.cumsum(), "o-", color=style.VERMILION, label="together")
    if spread:
        low, high = (
            spread.component_fractions.low[: len(numbers)],
            spread.component_fractions.high[: len(numbers)],
        )
        shares.vlines(
            numbers[: len(low)], 100 * low, 100 * high, color="black", label=f"{spread.level:.0%} interval"
        )
    shares.set(
        title="Variance explained",
        xlabel="component",
        ylabel="% of the variance",
        xticks=numbers,
        ylim=(0, 104),
    )
    if len(numbers):
        curves.legend(fontsize="small", framealpha=0.85, edgecolor="none")
        shares.legend(loc="center right", fontsize="small", frameon=False)
    return figure


def plot_predictions(fit: Fit, subjects: Any = None, level: float = 0.95) -> Figure:
    """Subjects' measurements and predicted curves, with the bands of the curve and of a new measurement.

    `subjects` are ids of fitted subjects, or a long table of new ones. Of many, a spread of six is drawn.

    >>> from workbench.estimation import estimate, simulate
    >>> fit = estimate(simulate(np.minimum), method="spectral")
    >>> [panel.get_title() for panel in plot_predictions(fit, [3, 17]).axes]
    ['id 3', 'id 17']
    """
    grid = _fine_times(fit)
    if isinstance(subjects, pd.DataFrame | Fragments):
        seen = (subjects if isinstance(subjects, Fragments) else fit.read_subjects(subjects)).thinned(
            _MOST_PANELS
        )
        predicted = fit.predict_subjects(seen, grid)
    else:
        read, kept = fit.fitted_subjects()
        chosen = read.thinned(_MOST_PANELS).ids if subjects is None else np.ravel(subjects)
        positions = pd.Index(read.ids).get_indexer(chosen)
        if not len(positions) or positions.min() < 0:
            raise InputError(f"there is no subject {next(iter(chosen[positions < 0]), 'to draw')}")
        seen = read.take(positions)
        predicted = fit.predict_kept(seen, kept.take(positions), grid)
    columns = min(len(seen.ids), _PANELS_IN_A_ROW)
    figure, axes = style.panels(columns, -(-len(seen.ids) // columns), height=3)
    across, up = _labels(fit)
    for position, panel in enumerate(axes[: len(seen.ids)]):
        one = predicted.of(position)
        shading: dict[str, Any] = {"color": style.BLUE, "linewidth": 0}
        new = one.band(level, measurement=True)
        panel.fill_between(grid, *new, alpha=0.12, label=f"{level:.0%} band of a new measurement", **shading)
        panel.fill_between(
            grid, *one.band(level), alpha=0.25, label=f"{level:.0%} band of the curve", **shading
        )
        panel.plot(grid, one.mean, color=style.BLUE, label="predicted")
        panel.plot(*seen.of(position), "ko", markersize=3, label="seen")
        panel.set_title(f"{fit.columns[0]} {seen.ids[position]}", parse_math=False)
        panel.set(xlabel=across, ylabel=up)
    for panel in axes[len(seen.ids) :]:
        panel.remove()
    figure.legend(
        *axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=columns + 1, frameon=False
    )
    return figure


def plot_effects(fit: Fit, level: float = 0.95) -> Figure:
    """Each covariate's effect on the mean over time, with its pointwise band.

    >>> from workbench.estimation import estimate, simulate
    >>> fit = estimate(simulate(np.minimum, 60, grid=11).eval("odd = id % 2"), covariates=["odd"])
    >>> plot_effects(fit).axes[0].get_title()
    'odd'
    """
    terms = list(fit.effects(_fine_times(fit), level).groupby("term", sort=False))
    columns = min(len(terms), _PANELS_IN_A_ROW)
    figure, axes = style.panels(columns, -(-len(terms) // columns), height=3)
    across, up = _labels(fit)
    for panel, (term, rows) in zip(axes, terms, strict=False):
        panel.fill_between(rows["time"], rows["low"], rows["high"], color=style.BLUE, alpha=0.2, linewidth=0)
        panel.plot(rows["time"], rows["effect"], color=style.BLUE)
        panel.axhline(0, color=style.GREY, linewidth=0.8)
        panel.set_title(term, parse_math=False)
        panel.set(xlabel=across, ylabel=f"effect on {_on_its_scale(fit, up)}")
    for panel in axes[len(terms) :]:
        panel.remove()
    return figure


def _fine_times(fit: Fit) -> np.ndarray:
    return np.linspace(fit.grid[0], fit.grid[-1], _NODES)


def _labels(fit: Fit, time: str | None = None, value: str | None = None) -> tuple[str, str]:
    """The names of time and value. A dollar sign in one would start Matplotlib's mathematics."""
    across, up = time or str(fit.columns[1]), value or str(fit.columns[2])
    return across.replace("$", r"\$"), up.replace("$", r"\$")


def _on_its_scale(fit: Fit, name: str) -> str:
    return str(fit.transform or "value").replace("value", name)


def _fragments(axes: Axes, fit: Fit) -> None:
    """The fragments as they were fitted, with the mean and two standard deviations of the curve."""
    grid = _fine_times(fit)
    deviation = np.sqrt(fit.covariance(grid).diagonal().clip(0))
    if fit.kept is not None:
        seen = fit.kept.thinned(_MOST_SUBJECTS)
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
    """The pairs of times at which one subject was seen, thinned if they are many."""
    if fit.kept is None:
        return
    seen = fit.kept.thinned(4 * _MOST_SUBJECTS)
    most = max(2, int(np.sqrt(_MOST_PAIRS / len(seen.ids))) * 3)
    pairs = []
    for subject in range(len(seen.ids)):
        times = seen.of(subject)[0]
        if len(times) > most:
            times = times[np.linspace(0, len(times) - 1, most).round().astype(int)]
        # As complex numbers, so that repeated pairs are easy to drop.
        pairs.append(np.add.outer(times, 1j * times).ravel())
    points = np.unique(np.concatenate(pairs))
    axes.plot(points.real, points.imag, ".", color=style.BLUE, markersize=1.5, alpha=0.5, rasterized=True)
