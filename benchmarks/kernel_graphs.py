"""Proved graphs and sets of parameters. No other program gives them; the baseline is an inverse on a fine grid."""

from collections.abc import Iterator

import mpmath

from benchmarks.harness import Row, measure, measure_command, measure_fresh
from workbench.kernels import CATALOGUE

# The child process is started, and the libraries are loaded, before the clock is.
_SETUP = "import workbench as wb; wb.limiting_graph('2*min(s,t)', on='1:2'); wb.has_graph"
_FAMILIES = {
    "exp(-|s-t|) + c*exp(-2*|s-t|)": "c >= -1/2",
    "a + min(s,t) + b*s*t": "a >= 0, b >= 0",
    "(s^(2*H) + t^(2*H) - |s-t|^(2*H))/2": "0 < H < 1",
}


def _inverse_on_a_grid() -> object:
    with mpmath.workdps(50):
        grid = mpmath.linspace(0, 1, 61)
        return mpmath.matrix([[max(0, 1 - abs(x - y) * 10 / 7) for x in grid] for y in grid]) ** -1


def rows() -> Iterator[Row]:
    on_a_grid = ("its inverse on 61 points, in mpmath", measure(_inverse_on_a_grid, memory=False))
    for name in CATALOGUE:
        cost = measure_fresh(_SETUP, f"wb.limiting_graph({name!r})")
        yield Row(f"limiting_graph: {name}", "", cost, *(on_a_grid if name == "tent" else ()), target="2 s")
        cost = measure_fresh(_SETUP, f"wb.has_graph({name!r}, wb.domains.band('1/4'))")
        yield Row(f"has_graph: {name}", "band of 1/4", cost, target="2 s")
    yield Row("limiting_graph: tent", "40 pieces", measure_fresh(_SETUP, "wb.limiting_graph('tent(w=1/40)')"))
    for formula, assume in _FAMILIES.items():
        cost = measure_fresh(_SETUP, f"wb.is_canonical({formula!r}, '0:3/5, 2/5:1', {assume!r}).holds_for")
        yield Row("verdict and holds_for", assume, cost)
    yield Row("workbench limiting-graph", "", measure_command("limiting-graph", "tent"))
    yield Row("workbench has-graph", "", measure_command("has-graph", "triangle", "--band", "1/4"))
