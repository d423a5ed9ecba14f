"""Kernels of the literature, by how far each is from its own canonical completion."""

import csv
from pathlib import Path

from matplotlib.figure import Figure

import workbench as wb
from workbench.plots import style

TABLE = Path(__file__).parent.parent / "tests" / "continuum" / "kernels.csv"
COVER, EARLIER, LATER = "0:3/5, 2/5:1", "1/5", "9/10"
DPI = 110


def draw() -> Figure:
    with TABLE.open(encoding="utf-8") as table:
        formulas = {row["name"].removeprefix("not: "): row["formula"] for row in csv.DictReader(table)}
    gaps, canonical, invalid = {}, [], []
    for name, formula in formulas.items():
        try:
            if wb.is_canonical(formula, COVER):
                canonical.append(name)
            else:
                gaps[name] = gap_in_correlation(wb.kernel(formula))
        except wb.InputError:
            invalid.append(name)

    figure = style.panels(width=10, height=7.5)[0]
    figure.clear()
    chart, lists = figure.subplots(1, 2, width_ratios=[2, 1])
    names = sorted(gaps, key=lambda name: abs(gaps[name]))
    for is_above, colour, label in (
        (True, style.VERMILION, "$K_\\star > K$"),
        (False, style.BLUE, "$K_\\star < K$"),
    ):
        rows = [row for row, name in enumerate(names) if (gaps[name] > 0) == is_above]
        chart.plot([abs(gaps[names[row]]) for row in rows], rows, "o", color=colour, label=label)
    chart.set_yticks(range(len(names)), names, fontsize="small")
    chart.set(xscale="log", ylim=(-1, len(names)), title="Refuted: not their own completion")
    chart.set_xlabel("$|K_\\star - K|$ at (1/5, 9/10), as a correlation")
    chart.grid(alpha=0.3)
    chart.legend(loc="lower right")
    lists.axis("off")
    for top, title, members in (
        (1, "Proved: $K_\\star = K$", canonical),
        (0.3, "Proved to be no covariance", invalid),
    ):
        lists.text(0.05, top, title, fontsize="large", va="bottom")
        lists.text(0.05, top - 0.015, "\n".join(members), fontsize="small", va="top", linespacing=1.7)
    return figure


def gap_in_correlation(kernel: wb.Kernel) -> float:
    completed = wb.complete(kernel, COVER).evalf(EARLIER, LATER, digits=7)
    variances = kernel.evalf(EARLIER, EARLIER) * kernel.evalf(LATER, LATER)
    return float((completed - kernel.evalf(EARLIER, LATER)) / variances**0.5)
