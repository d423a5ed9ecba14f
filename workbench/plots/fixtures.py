"""Pictures of how an implementation fares on the fixtures."""

from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from workbench.fixtures import Convergence
from workbench.plots.style import COLOURS, panels

# Zero has no logarithm, so an error is drawn no lower than the rounding of a double.
_LOWEST_ERROR = 1e-16


def plot_convergence(convergence: Convergence) -> Figure:
    """The error against the size of the grid, one line for each case, coloured by what it shows.

    >>> from workbench import complete_matrix, fixtures
    >>> cases = fixtures.kernel_cases("1/(1 + abs(s-t))", "0:3/5, 2/5:1", 11, operations=["complete_kernel"])
    >>> found = fixtures.check_convergence(cases, lambda partial, cover: complete_matrix(partial))
    >>> len(plot_convergence(found).axes[0].lines)
    1
    """
    figure, (axes,) = panels(width=6.4, height=4.2)
    for status, colour in zip(
        ("converges", "wrong limit", "exact", "does not converge", "stalls"), COLOURS, strict=False
    ):
        trends = [trend for trend in convergence.trends if trend.status == status and trend.errors]
        for trend in trends:
            errors = [max(error, _LOWEST_ERROR) for error in trend.errors]
            label = f"{status} ({len(trends)})" if trend is trends[0] else None
            axes.loglog(trend.points, errors, "o-", color=colour, markersize=3, linewidth=1, label=label)
    sizes = convergence.trends[0].points
    axes.set_xticks(sizes, labels=list(map(str, sizes)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlabel="points in the grid", ylabel="error, relative to the value's natural size")
    if axes.lines:
        figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure
