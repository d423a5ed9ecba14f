"""The workbench's two estimators against the recorded errors of R packages, on the same samples."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import gmean

from benchmarks.accuracy import errors
from benchmarks.accuracy_cases import Case
from workbench.plots import style

DATA = "peers.csv"
SOURCE = (
    "The recorded cases, a folder each beside that file, are not published; "
    "their real curves are in the R packages fds and fda.usc."
)
# Each column of the table, with its label, marker and colour.
LOOKS = {
    "covcomp-FVE": ("covcomp", "v", style.GREY),
    "mcfda-SP": ("mcfda, semiparametric", "^", style.GREEN),
    "mcfda-FOURIER": ("mcfda, Fourier", "D", style.PURPLE),
    "face": ("face", "s", style.ORANGE),
    "spectral": ("workbench, spectral", "X", style.VERMILION),
    "likelihood": ("workbench, default", "o", style.BLUE),
}


def read_case(folder: Path) -> Case:
    samples = [pd.read_csv(file) for file in sorted(folder.glob("[0-9].csv"))]
    return Case(folder.name, np.loadtxt(folder / "truth.csv", delimiter=","), samples)


def draw(path: Path) -> Figure:
    table = pd.read_csv(path, index_col="case")
    table = table.join(errors(read_case(path.parent / name) for name in table.index))
    table.loc["geometric mean"] = gmean(table)
    names = [name.replace("_", " ").replace("-", ", ") for name in table.index]

    figure, (panel,) = style.panels(width=7.6, height=5.2)
    for column, (label, marker, colour) in LOOKS.items():
        fill = "full" if label.startswith("workbench") else "none"
        panel.semilogx(table[column], names, marker, color=colour, fillstyle=fill, markersize=7, label=label)
    panel.axhline(len(names) - 1.5, color="black", linewidth=0.8)
    panel.set(xlabel="relative squared error, median of five samples", ylim=(len(names) - 0.5, -0.5))
    panel.grid(color="#E4E4E4")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure
