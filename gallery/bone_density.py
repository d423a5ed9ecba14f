"""Spinal bone density of 423 young people, none followed for long: the fragments, their Ω, the completion."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import workbench as wb
from gallery._drawing import share_bar
from workbench.plots import style

DPI = 120  # the many thin lines compress poorly
DATA = "spnbmd.csv"
SOURCE = "It is `bone_ext` of the R package loon.data (Bachrach, Hastie, Wang, Narasimhan and Marcus, 1999)."


def draw(path: Path) -> Figure:
    columns = {"id": "idnum", "time": "age", "value": "spnbmd"}
    visits = wb.files.read_long(path, **columns).frame.sort_values("age")
    fit = wb.estimate(visits, **columns)
    ages = np.linspace(*fit.domain, 150)
    covariance, seen = 1000 * fit.covariance(ages), fit.supported(ages)

    figure, (fragments, pairs, whole) = style.panels(3, width=3.8, height=3.4)
    for _, person in visits.groupby("idnum", observed=True):
        fragments.plot(person["age"], person["spnbmd"], ".-", color="#A0A0A0", linewidth=0.5, markersize=1.5)
    fragments.plot(ages, fit.mean(ages), color=style.BLUE, linewidth=2.5, label="estimated mean")
    fragments.set(title="Short fragments", xlabel="age (years)", ylabel="spinal bone density (g/cm²)")
    fragments.legend(frameon=False, loc="lower right")

    label, names = "covariance (10⁻³ g²/cm⁴)", ("age (years)",) * 2
    limits = min(0, covariance.min()), covariance.max()
    pictures = {
        "What they reach: Ω": np.where(seen, covariance, np.nan),
        "The completed covariance": covariance,
    }
    meshes = [
        style.heatmap(panel, ages, values, title=title, label=label, limits=limits, names=names)
        for panel, (title, values) in zip((pairs, whole), pictures.items(), strict=True)
    ]
    share_bar(meshes, [pairs, whole], label)
    style.outline(pairs, ages, seen)
    style.outline(whole, ages, seen, "white")
    for panel in (pairs, whole):
        panel.set(xticks=[10, 15, 20, 25], yticks=[10, 15, 20, 25])
    return figure
