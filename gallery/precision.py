"""Completing an analytic kernel on finer and finer grids, in double and in high precision."""

import warnings

import mpmath
from matplotlib.figure import Figure

import workbench as wb
from workbench.plots import style

KERNEL, COVER, SIZES, DIGITS = wb.kernel("exp(-(s-t)^2)"), "0:3/5, 2/5:1", range(11, 102, 10), 50


def draw() -> Figure:
    truth, double, precise = KERNEL.evalf(0, 1, DIGITS), [], []
    for size in SIZES:
        partial = wb.matrices.partial_matrix(KERNEL, COVER, size, exact=True)
        with warnings.catch_warnings(action="ignore", category=wb.matrices.AccuracyWarning):
            double.append(abs(wb.complete_matrix(partial, exact=False)[0, -1] - float(truth)))
        corner = wb.complete_matrix(partial, digits=DIGITS)[0, -1]
        precise.append(abs(float(mpmath.fsub(corner, truth, exact=True))))

    figure, (panel,) = style.panels(width=5.8, height=3.8)
    panel.semilogy(SIZES, precise, "o-", color=style.BLUE, label=f"{DIGITS} guaranteed digits")
    panel.semilogy(SIZES, double, "s--", color=style.VERMILION, fillstyle="none", label="double precision")
    panel.set(title="exp(−(s−t)²) from the overlap [2/5, 3/5]", xlabel="grid points on [0, 1]")
    panel.set(ylabel="|K⋆(0,1) − K(0,1)| on the grid", xticks=SIZES)
    panel.grid(color="#E4E4E4")
    panel.legend(loc="lower left")
    return figure
