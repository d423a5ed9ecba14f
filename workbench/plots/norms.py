"""Pictures of the range of an entry over all completions, and of trial functions."""

from collections.abc import Mapping

import numpy as np
import sympy
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from workbench.continuum import EntryRange, entry_range
from workbench.domains.covers import CliqueTree, union
from workbench.errors import InputError
from workbench.kernels.core import Kernel
from workbench.plots import style

_STEPS = 400
_TIMES_IN_A_STRETCH = 6
_DIGITS_DRAWN = 3


def plot_range(found: EntryRange) -> Figure:
    """K(s, ·) where it is known, and the band that all completions fill beyond, with the entry's own range marked.

    >>> plot_range(entry_range("min(s,t)", "1/4", "1", "0:1/2, 1/2:1")).axes[0].get_ylabel()
    'K(1/4, t)'
    """
    figure, (axes,) = style.panels(width=6, height=3.8)
    draw_range(axes, found)
    axes.legend(fontsize="small")
    return figure


def draw_range(axes: Axes, found: EntryRange) -> None:
    """The same on axes of your own. Where the ends are only bracketed, the outer bounds are drawn."""
    _require_numbers(found.cover)
    (first, second), cover = found.at, found.cover
    holding = [span for span in cover.intervals if span.low <= first <= span.high]
    known = np.linspace(float(holding[0].low), float(holding[-1].high), _STEPS)
    axes.plot(known, found.kernel(np.array([float(first)]), known), color="black", label="known")
    label: str | None = "all completions" if found.is_sharp else "outer bounds"
    edge = holding[-1].high
    for span in (span for span in cover.intervals if span.high > holding[-1].high):
        # The band opens like a square root at each edge, so the times crowd there.
        start, edge = max(edge, span.low), span.high
        shares = (sympy.Rational(k, _TIMES_IN_A_STRETCH) ** 2 for k in range(_TIMES_IN_A_STRETCH + 1))
        times = [start + (edge - start) * share for share in shares]
        ranges = (
            entry_range(
                found.kernel, first, x, cover, digits=_DIGITS_DRAWN, assume_covariance=bool(found.assumptions)
            )
            for x in times
        )
        low, high = np.array([x.outer for x in ranges], dtype=float).T
        axes.fill_between(
            np.array(times, dtype=float), low, high, color=style.SKY, alpha=0.3, linewidth=0, label=label
        )
        label = None
    axes.plot(
        [float(second)] * 2,
        np.array(found.outer, dtype=float),
        "_-",
        color=style.VERMILION,
        label="the entry",
    )
    axes.set(title="The room that the cover leaves", xlabel="t", ylabel=f"K({first}, t)")


def plot_functions(functions: Mapping[str, sympy.Expr], cover: CliqueTree, title: str) -> Figure:
    """Functions of t by their names, over a cover whose cliques are shaded, so that its overlaps are darker.

    >>> import workbench as wb
    >>> len(plot_functions({"f": wb.formulas.t}, wb.cover("0:1"), "A line").axes[0].lines)
    1
    """
    _require_numbers(cover)
    figure, (axes,) = style.panels(width=6, height=3.6)
    for low, high in (span for clique in cover.cliques for span in clique):
        axes.axvspan(float(low), float(high), color=style.GREY, alpha=0.12, linewidth=0)
    domain = union([span for clique in cover.cliques for span in clique], cover.assumptions)
    for index, (name, function) in enumerate(functions.items()):
        for part, (low, high) in enumerate(domain):
            times = np.linspace(float(low), float(high), _STEPS)[1:-1]
            axes.plot(
                times, Kernel(function)(np.zeros(1), times), color=f"C{index}", label=None if part else name
            )
    axes.set(title=title, xlabel="t", ylabel="f(t)")
    axes.legend(fontsize="small")
    return figure


def _require_numbers(cover: CliqueTree) -> None:
    if cover.assumptions.symbols:
        raise InputError(
            f"a picture needs numbers in place of {', '.join(map(str, cover.assumptions.symbols))}"
        )
