"""Pictures of a Monte Carlo study."""

import textwrap
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from workbench.errors import InputError
from workbench.experiments.results import StudyResult
from workbench.plots.style import BLUE, COLOURS, GREY, ORANGE, panels

MOST_KERNELS_DRAWN = 12
MOST_LINES_DRAWN = 16
MOST_BARS_DRAWN = 40
_LABELS = {
    "error_on": "squared error on Ω",
    "error_off": "squared error off Ω",
    "f1": "F1 over pairs of cells",
    "wrong_pairs": "wrong pairs of cells",
}
_PARTS = {
    "error_on": ("error on Ω", GREY),
    "estimation_off": ("error of estimating the canonical completion, off Ω", BLUE),
    "bias_off": ("bias of the canonical completion", ORANGE),
}


def plot_study(result: StudyResult, measures: Sequence[str] | None = None) -> Figure:
    """Means ± two standard errors: one row a measure, one column a kernel, one line a setting.

    They are drawn against the number of subjects or, if that is fixed, against the first factor that is not.

    >>> from workbench.experiments import run_study
    >>> study = dict(kind="graph", kernels="brownian", subjects=30, grid=20, cells=4, replicates=2)
    >>> plot_study(run_study(study, workers=1)).axes[0].get_ylabel()
    'F1 over pairs of cells'
    """
    measures = measures or [measure for measure in _LABELS if measure in result.measures]
    if unknown := set(measures) - set(result.measures):
        raise InputError(f"{unknown.pop()} is not among the measures: {', '.join(result.measures)}")
    varying = _varying(result)
    across = "subjects" if "subjects" in varying or not varying else varying[0]
    summary = result.summary.assign(setting=_settings(result.summary, [f for f in varying if f != across]))
    kernels, settings = summary["kernel"].unique(), summary["setting"].unique()
    omitted = len(kernels) > MOST_KERNELS_DRAWN or len(settings) > MOST_LINES_DRAWN
    kernels, settings = kernels[:MOST_KERNELS_DRAWN], settings[:MOST_LINES_DRAWN]
    figure, axes = panels(len(kernels), len(measures), width=max(3.8, 6.5 / len(kernels)), height=3.3)
    panel_of = iter(axes)
    for measure in measures:
        for kernel in kernels:
            panel = next(panel_of)
            rows = summary[(summary["measure"] == measure) & (summary["kernel"] == kernel)]
            _draw_means(
                panel, rows, across, settings, logarithmic=measure.startswith(("error", "estimation"))
            )
            panel.set(title=textwrap.shorten(kernel, 40) if measure == measures[0] else "")
            panel.set(ylabel=_LABELS.get(measure, measure) if kernel == kernels[0] else "")
    if len(settings) > 1:
        columns = min(len(settings), max(2, len(kernels)))
        figure.legend(
            *axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=columns, frameon=False
        )
        figure.set_figheight(figure.get_figheight() + 0.25 * np.ceil(len(settings) / columns))
    _title(figure, result, omitted)
    return figure


def plot_error_split(result: StudyResult) -> Figure:
    """The mean of each part of the error at the largest number of subjects, one panel a kernel.

    >>> from workbench.experiments import run_study
    >>> study = {"kernels": "triangle", "covers": "0:0.6, 0.4:1", "subjects": 40, "grid": 11, "replicates": 2}
    >>> plot_error_split(run_study(study, workers=1)).axes[0].get_title()
    'triangle, 40 subjects'
    """
    if "bias_off" not in result.measures:
        raise InputError("only a completion study splits its error")
    largest = result.summary[result.summary["subjects"] == result.summary["subjects"].max()]
    largest = largest.assign(setting=_settings(largest, [f for f in _varying(result) if f != "subjects"]))
    kernels, settings = largest["kernel"].unique(), largest["setting"].unique()
    omitted = len(kernels) > MOST_KERNELS_DRAWN or len(settings) > MOST_BARS_DRAWN
    kernels, settings = kernels[:MOST_KERNELS_DRAWN], settings[:MOST_BARS_DRAWN]
    figure, axes = panels(len(kernels), width=max(4.4, 7.5 / len(kernels)), height=1.9 + 0.3 * len(settings))
    for panel, kernel in zip(axes, kernels, strict=True):
        rows = largest[largest["kernel"] == kernel]
        means, left = (
            rows.pivot(index="setting", columns="measure", values="mean").loc[settings],
            np.zeros(len(settings)),
        )
        for measure, (label, colour) in _PARTS.items():
            panel.barh(range(len(settings)), means[measure], left=left, color=colour, label=label)
            left = left + means[measure].to_numpy()
        panel.plot(
            means["error"], range(len(settings)), "k|", markersize=12, label="total, with the cross term"
        )
        panel.set_yticks(range(len(settings)), settings if panel is axes[0] else [""] * len(settings))
        title = f"{textwrap.shorten(kernel, 30)}, {rows['subjects'].iloc[0]:,} subjects"
        panel.set(title=title, xlabel="relative squared error", ylim=(len(settings) - 0.5, -0.5))
        panel.set_xlim(0, 1.05 * np.nanmax([*left, *means["error"], 1e-300]))
        panel.ticklabel_format(axis="x", scilimits=(-2, 3), useMathText=True)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    _title(figure, result, omitted)
    return figure


def _draw_means(
    panel: Axes, rows: pd.DataFrame, across: str, settings: Sequence[str], logarithmic: bool
) -> None:
    """One line of means with error bars for each setting, against the factor `across`."""
    levels = rows[across].unique()
    places = dict(zip(levels, levels if across == "subjects" else range(len(levels)), strict=True))
    for index, (setting, colour, marker) in enumerate(zip(settings, cycle(COLOURS), cycle("osD^vP<"))):
        line = rows[rows["setting"] == setting]
        line = line.assign(place=line[across].map(places)).sort_values("place")
        dashes = "-" if index < len(COLOURS) else "--"
        style: dict[str, Any] = {
            "color": colour,
            "marker": marker,
            "markersize": 7 - min(index, 2) * 1.75,
            "linestyle": dashes,
            "capsize": 2,
        }
        mean, reach = line["mean"], 2 * line["se"].fillna(0)
        # On a logarithmic axis the bar is that of the logarithm, which cannot run off to 0.
        bars = (
            [mean * abs(np.expm1(sign * reach / mean)).fillna(0) for sign in (-1, 1)]
            if logarithmic
            else reach
        )
        panel.errorbar(line["place"], mean, bars, label=setting, **style)
    if across == "subjects":
        panel.set_xscale("log")
        panel.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)
    if logarithmic and (rows["mean"] > 0).any():
        panel.set_yscale("log")
        panel.set_ylim(bottom=rows["mean"][rows["mean"] > 0].min() / 2)
    panel.set_xticks(list(places.values()), [textwrap.fill(str(level), 14) for level in levels])
    panel.set_xlabel(across)


def _varying(result: StudyResult) -> list[str]:
    """The factors, other than the kernel, that have more than one level."""
    return [factor for factor in result.factors if factor != "kernel" and result.table[factor].nunique() > 1]


def _settings(rows: pd.DataFrame, factors: list[str]) -> list[str]:
    """For each row, its levels of these factors as a label for a legend."""
    factors = factors or ["method"]
    names = ["" if factor in ("method", "design") else f"{factor} " for factor in factors]
    labels = (", ".join(map("{}{}".format, names, row)) for row in rows[factors].itertuples(index=False))
    return [_plain(label) for label in labels]


def _title(figure: Figure, result: StudyResult, omitted: bool) -> None:
    remarks = [_plain(result.manifest["study"]["title"])]
    if omitted:
        remarks.append("some settings are not drawn")
    if len(result.failures):
        remarks.append(f"{len(result.failures):,} failed runs are left out")
    if any(remarks):
        figure.suptitle("; ".join(filter(None, remarks)))


def _plain(text: str) -> str:
    """Text that Matplotlib will neither read as mathematics nor hide from a legend."""
    return text.replace("$", r"\$").lstrip("_") or text
