from fractions import Fraction as F
from itertools import combinations

import flint
import pytest
import sympy

import workbench as wb

R = sympy.Rational
WATSON = "min(s,t) - (s+t)/2 + (s-t)^2/2 + 1/12"


def proved(kernel, **options):
    graph = wb.limiting_graph(kernel, **options)
    assert graph.verdict.status == "proved" and wb.recheck(graph.verdict.certificate).valid
    return graph


@pytest.mark.parametrize(
    "kernel",
    [
        "min(s,t)",
        "exp(-(s-t)^2)",
        "matern32",
        "legendre",
        "vanishing_brownian",
        "integrated_brownian + s^2*t^2",
    ],
)
def test_the_diagonal(kernel):
    graph = proved(kernel)
    assert (graph.lines, graph.points, graph.follow_up) == ((), (), 0)
    assert graph.contains("1/3", "1/3") and not graph.contains("1/3", "0.3334")


@pytest.mark.parametrize(
    "kernel",
    [
        "exp(-|s-t|) + 1",
        "min(s,t) + s^2*t^2/10^30",
        "matern52 + 1",
        WATSON,
        "fractional_brownian",
        "exp(-|s-t|^(1/2))",
        "matern(nu=1)",
        "matern(nu=3/4) + matern32",
    ],
)
def test_the_whole_square(kernel):
    graph = proved(kernel)
    assert graph.is_whole_square and graph.contains("1/5", "7/10") and graph.follow_up == 1


@pytest.mark.parametrize(
    ("kernel", "end"), [("1 - |s-t|", 1), ("1 - |s-t|", 2), ("cosh(|s-t| - 1/2)", 1), ("pi - |s-t|", 1)]
)
def test_the_corners(kernel, end):
    graph = proved(kernel, on=f"0:{end}")
    assert (graph.lines, graph.points, graph.follow_up) == ((), ((0, end),), end)


def test_the_windowed_integral_has_a_line_at_each_multiple_of_its_window():
    graph = proved("windowed_brownian(w=2/5)")
    assert graph.lines == ((0, R(3, 5), R(2, 5)), (0, R(1, 5), R(4, 5))) and not graph.points
    assert graph.contains("9/10", "1/10") and not graph.contains("1/5", "7/10")
    assert "longer than 4/5" in repr(graph)


def test_the_tent():
    w = R(3, 5)
    graph = proved("max(0, 1 - |s-t|/0.6)")
    assert graph.lines == ((0, 1 - w, w),) and graph.points == ((0, 1 - w), (0, 1), (1 - w, w), (w, 1))


def tent(w):
    return lambda s, t: max(0, 1 - abs(s - t) / w)


@pytest.mark.parametrize(
    ("kernel", "function"),
    [
        ("tent(w=3/10)", tent(F(3, 10))),
        ("tent(w=1/2) + 1", lambda s, t: tent(F(1, 2))(s, t) + 1),
        ("tent(w=2/5) + 2*tent(w=7/10)", lambda s, t: tent(F(2, 5))(s, t) + 2 * tent(F(7, 10))(s, t)),
        ("tent(w=3/5) + min(s,t) + s*t", lambda s, t: tent(F(3, 5))(s, t) + min(s, t) + s * t),
        (
            "1 + min(s,t) + |s-3/10|*|t-3/10|",
            lambda s, t: 1 + min(s, t) + abs((s - F(3, 10)) * (t - F(3, 10))),
        ),
    ],
)
def test_splines_against_the_exact_inverse_on_a_grid(kernel, function):
    """On a grid that holds the knots, each point of the graph is an edge, and each edge is within a step of one."""
    steps, graph = 40, proved(kernel)
    times = [F(k, steps) for k in range(steps + 1)]
    inverse = flint.fmpq_mat([[str(function(s, t)) for t in times] for s in times]).inv()
    on_lines = {
        (i, i + lag * steps) for low, high, lag in graph.lines for i in range(low * steps, high * steps + 1)
    }
    inside = {(i, j) for i, j in combinations(range(steps + 1), 2) if graph.contains(times[i], times[j])}
    edges = {(i, j) for i, j in combinations(range(steps + 1), 2) if inverse[i, j] != 0 and j > i + 1}
    beside_a_line = {(i, j) for i, j in edges if {(i, j - 1), (i, j + 1), (i - 1, j), (i + 1, j)} & on_lines}
    assert inside <= edges == inside | beside_a_line


def test_a_family_has_the_diagonal_for_all_its_parameters_or_is_undecided():
    assert proved("exp(-a*|s-t|)", assume="a > 0").follow_up == 0
    assert wb.limiting_graph("min(s,t) + c*s^2*t^2", assume="c >= 0").verdict.status == "undecided"


@pytest.mark.parametrize(
    "kernel",
    [
        "min(s,t) + max(0, s-1/2)^2*max(0, t-1/2)^2",  # A quarter of the square.
        "min(s,t) + s*t^2 + s^2*t + s^2*t^2",  # B(t) + t² B(1): the diagonal and two edges of the square.
        "min(|s-1/2|, |t-1/2|)",  # Each half repeats the other.
    ],
)
def test_other_shapes_are_undecided_and_nothing_is_said_of_them(kernel):
    graph = wb.limiting_graph(kernel)
    assert graph.verdict.status == "undecided" and graph.to_json()["graph"] is None
    with pytest.raises(wb.continuum.NoClosedForm, match="undecided"):
        graph.contains("1/5", "7/10")


def test_bad_input_is_refused():
    for on in ("0:1/3, 2/3:1", "1/2", "0:b"):
        with pytest.raises(wb.InputError, match="one interval"):
            wb.limiting_graph("brownian", on=on, assume="b > 0")
    with pytest.raises(wb.InputError, match="not a covariance"):
        wb.limiting_graph("1 - |s-t|", on="0:3")
    with pytest.raises(wb.InputError, match="outside"):
        wb.limiting_graph("brownian").contains(0, 2)
    with pytest.raises(wb.InputError, match="boundaries"):
        wb.limiting_graph("brownian").at_resolution([0, "1/2"])
