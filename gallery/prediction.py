"""A whole curve from one fragment, with a covariance that was itself estimated from fragments."""

import numpy as np
from matplotlib.figure import Figure

import workbench as wb
from workbench.plots import style

KERNEL, TIMES, NOISE = "matern32(l=7/10)", np.linspace(0, 1, 101), 0.1
WINDOWS = [slice(2, 35, 8), slice(34, 67, 8), slice(66, 99, 8)]


def draw() -> Figure:
    training = wb.estimation.simulate(KERNEL, 500, grid=None, points=(4, 8), noise=NOISE, seed=0)
    fit = wb.estimate(training)
    new = wb.estimation.simulate(KERNEL, len(WINDOWS), window=1, grid=TIMES, seed=1)
    random = np.random.default_rng(2)

    figure, panels = style.panels(3, width=3.5, height=3.1)
    for panel, window, (number, subject) in zip(panels, WINDOWS, new.groupby("id"), strict=True):
        panel.sharey(panels[0])
        curve = subject["value"].to_numpy()
        seen = random.normal(curve[window], NOISE)
        predicted = fit.predict(TIMES[window], seen, at=TIMES)
        panel.fill_between(
            TIMES, *predicted.band(0.95), color=style.SKY, alpha=0.3, linewidth=0, label="pointwise 95% band"
        )
        panel.plot(TIMES, predicted.mean, color=style.BLUE, linewidth=2, label="prediction")
        panel.plot(TIMES, curve, color="black", linestyle="--", linewidth=1, label="the hidden curve")
        panel.plot(TIMES[window], seen, "o", color=style.VERMILION, markersize=5, label="measurements")
        panel.set(title=f"New subject {number}", xlabel="t", ylabel="X(t)", xlim=(0, 1))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    return figure
