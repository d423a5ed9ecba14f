"""The error of three estimators off Ω as the sample grows."""

from matplotlib.figure import Figure

import workbench as wb
from workbench.plots import style

KERNELS = {"brownian": "Brownian motion", "triangle": "Triangle, 1 − |s−t|"}
STUDY = {
    "kernels": list(KERNELS),
    "covers": "0:3/5, 2/5:1",
    "subjects": [100, 400, 1600, 6400],
    "replicates": 10,
    "methods": [
        {"name": "default", "method": "likelihood"},
        {"name": "spectral, growing rank", "method": "spectral", "ranks": 1, "rank_growth": 0.22},
        {"name": "spectral, 90% of the variance", "method": "spectral", "fraction": 0.9},
    ],
}


def draw() -> Figure:
    result = wb.experiments.run_study(STUDY, workers=1)
    if len(result.failures):
        raise RuntimeError(f"{len(result.failures)} runs failed, and the means would leave them out")
    measures = result.summary.set_index(["kernel", "measure"]).sort_index()
    figure, panels = style.panels(2, width=4.6, height=3.9)
    for panel, (kernel, title) in zip(panels, KERNELS.items(), strict=True):
        errors = measures.loc[kernel, "error_off"].groupby("method")
        for (method, rows), marker in zip(errors, "os^", strict=True):
            panel.errorbar(
                rows["subjects"], rows["mean"], 2 * rows["se"], marker=marker, capsize=2, label=method
            )
        if not wb.is_canonical(kernel, STUDY["covers"]):
            bias = measures.loc[kernel, "bias_off"]["mean"].iloc[0]
            panel.axhline(bias, color="black", linestyle="--", linewidth=1, label="bias of K⋆")
        panel.set(title=title, xscale="log", yscale="log", xlabel="subjects")
        panel.set_ylabel("relative squared error off Ω")
        panel.grid(color="#E4E4E4")
    figure.legend(*panels[-1].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    return figure
