"""Pictures of a predictor's weights, and of sample paths."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from workbench.continuum import BestPredictor
from workbench.errors import InputError
from workbench.kernels.core import Kernel
from workbench.plots import style

_STEPS = 400
# A half-line is drawn for this many times the distance to the predicted time.
_REACH_DRAWN = 3
_MARKERS = "o^sD"


def plot_predictor(predictor: BestPredictor) -> Figure:
    """The weights of the values and derivatives as stems, and the density as a curve, over the given set.

    >>> import workbench as wb
    >>> plot_predictor(wb.predictor("two_exponentials", at=1, given="0:1/2")).axes[0].get_title()
    'Weights in the prediction of X(1)'
    """
    figure, (axes,) = style.panels(width=6, height=3.6)
    draw_weights(axes, predictor)
    return figure


def draw_weights(axes: Axes, predictor: BestPredictor) -> None:
    """The same on axes of your own."""
    if predictor.parts is None:
        raise InputError(f"the prediction has no formula to draw: {predictor.obstacle}")
    if predictor.known.symbols:
        raise InputError(
            f"a picture needs numbers in place of {', '.join(map(str, predictor.known.symbols))}"
        )
    stretches = [(float(low), float(high)) for low, high in predictor.given]
    if (line := predictor.observed.half_line) is not None:
        far = float(line.end + _REACH_DRAWN * (line.end - predictor.at))
        axes.set_xlim(*sorted((far, float(predictor.at + (predictor.at - line.end) / 4))))
        stretches.append((min(far, float(line.end)), max(far, float(line.end))))
    for index, (low, high) in enumerate(stretches):
        axes.axvspan(low, high, color=style.GREY, alpha=0.15, label="given" if index == 0 else None)
    axes.axhline(0, color="black", linewidth=0.6)
    axes.axvline(float(predictor.at), color="black", linestyle=":", label="predicted time")
    ends = [*map(float, predictor.observed.ends), *(end for stretch in stretches for end in stretch)]
    if predictor.density != 0:
        times = np.linspace(min(ends), max(ends), _STEPS)
        density = Kernel(predictor.density)(np.zeros(1), times)
        axes.fill_between(times, density, color="C0", alpha=0.5, linewidth=0, label="density")
    weights = {**{(place, 0): weight for place, weight in predictor.values.items()}, **predictor.derivatives}
    for order in sorted({order for _, order in weights}):
        places, heights = zip(
            *((float(x), float(w)) for (x, k), w in weights.items() if k == order), strict=True
        )
        colour, name = f"C{order + 1}", "X" + "′" * order
        axes.vlines(places, 0, heights, color=colour)
        axes.plot(places, heights, _MARKERS[order % len(_MARKERS)], color=colour, label=f"weight of {name}")
    axes.set(title=f"Weights in the prediction of X({predictor.at})", xlabel="time", ylabel="weight")
    axes.legend(fontsize="small")


def plot_paths(times: NDArray[np.float64], paths: NDArray[np.float64]) -> Figure:
    """Sample paths, one for each row.

    >>> len(plot_paths(np.arange(3.0), np.eye(3)).axes[0].lines)
    3
    """
    figure, (axes,) = style.panels(width=6, height=3.6)
    axes.plot(times, paths.T, linewidth=1)
    axes.set(title="Sample paths", xlabel="time", ylabel="X(t)")
    return figure
