"""The solver's balls against closed forms, published digits and extrapolated grids."""

import pytest
import sympy

from tests.enclosures import grids
from tests.enclosures.asking import check, ends, holds, problem, search, spans
from workbench.continuum.obstacles import Cause
from workbench.continuum.solvers.galerkin.norm import enclose_squared_norm
from workbench.formulas import parse

MATERN32, MATERN52 = "(1+H)*exp(-H)", "(1+H+H^2/3)*exp(-H)"
NUGGET = "Piecewise((1, Eq(s, t)), (0, True))"


@pytest.mark.parametrize(
    ("kernel", "digits"),
    [
        ("min(s,t)*exp(-H^2)", "0.134396490332210199600964234"),
        ("min(s,t)^2*(3*max(s,t)-min(s,t))/6*exp(-H)", "0.0085803213600634971017714944"),
        ("1/(1+H)", "0.569486719656934142203073271"),
        ("(1+1.7*H)*exp(-sqrt(3)*H)", "0.652555654000034329708776465"),
        ("exp(-H)*exp(-2*sin(pi*H)^2)", "0.0360569280885364296633288"),
        ("2/pi*(acos(H/2)-H/2*sqrt(1-H^2/4))", "0.584730970872026301653801119"),
        ("erfc(H)", "0.348209423443269348218950931"),
        ("1-abs(atan(s)-atan(t))/pi", "0.833233403232605887924595741"),
        (f"{MATERN32}+exp(-H^2)", "1.45322256961123859402931989"),
        ("(1-H/2)*cos(pi*H/2)+sin(pi*H/2)/pi", "0.576698029335138994211282712"),
        (f"{MATERN52}+1", "1.92530203774462344975059939"),
    ],
)
def test_twenty_digits_agree_with_the_reference_values(kernel, digits):
    ball, proof = search(kernel)
    assert ball.rad() < 3e-20 and holds(ball, sympy.Float(digits, 40), slack=1e-23)
    again = check(kernel, proof)
    assert (again.mid(), again.rad()) == (ball.mid(), ball.rad())


@pytest.mark.parametrize(
    ("kernel", "first", "second", "chain", "exact"),
    [
        ("1-H", "1/5", "9/10", ["2/5:3/5"], "11/30"),
        ("min(s,t)+s^2*t^2", "1/5", "9/10", ["2/5:3/5"], "5857/23750"),
        ("min(s,t)-(s+t)/2+H^2/2+1/12", "1/5", "9/10", ["2/5:3/5"], "169/19200"),
        # Markov processes of orders one to three are their own completions.
        ("exp(-H)", "0", "1", ["1/10:1/2", "3/10:7/10", "7/10", "sqrt(2)/2:9/10"], "exp(-1)"),
        (MATERN32, "0", "1", ["1/5:1/2", "2/5:4/5"], "2*exp(-1)"),
        (MATERN52, "0", "1", ["1/5:1/2", "1/2:4/5"], "7/3*exp(-1)"),
        # The scale, and so the derivative, has a break at 1/2.
        (f"{MATERN32}*(1+abs(s-1/2))*(1+abs(t-1/2))", "0", "1", ["2/5:3/5"], "9/2*exp(-1)"),
        ("exp(-100*H)", "39/100", "61/100", ["2/5:3/5"], "exp(-22)"),
        ("exp(-H)", "39", "61", ["40:60"], "exp(-22)"),
        ("min(s,t)/10^9", "10^9", "10^9+1", ["10^9+2/5:10^9+3/5"], "1"),
        # A point does not know the derivative there.
        ("min(s,t)^2*(3*max(s,t)-min(s,t))/6", "1/5", "9/10", ["1/2"], "143/7500"),
        # The variance of a prediction: between two pieces, inside one, and from an end where X is 0.
        ("min(s,t)", "1/2", "1/2", ["0:1/4,1:2"], "1/2-1/6"),
        ("1/(1+H)", "1/2", "9/10", ["2/5:3/5"], "5/7"),
        ("min(s,t)^2*(3*max(s,t)-min(s,t))/6", "1", "1", ["0:3/5"], "1/3-8/375"),
        ("min(s,t)-s*t", "1/2", "1/2", ["0:1/4,3/4:1"], "1/4-1/8"),
        ("min(s,t)-(s+t)/2+H^2/2+1/12", "1/3", "1/3", ["0:1"], "1/12"),
        ("min(s,t)", "0", "1", ["1/4:1/2"], "0"),
        ("exp(-H)", "0", "1", [""], "0"),
        # An interval averages a nugget away, and a point does not.
        (f"exp(-H)+{NUGGET}", "0", "1", ["2/5:3/5"], "exp(-1)"),
        (f"exp(-H)+{NUGGET}", "0", "1", ["1/2"], "exp(-1)/2"),
    ],
)
def test_fifty_digits_agree_with_closed_forms(kernel, first, second, chain, exact):
    ball, _ = search(kernel, first, second, chain, digits=50)
    assert ball.rad() < 1e-49 and holds(ball, parse(exact))


def _matern(x, y):
    return (1 + abs(x - y)) * (-abs(x - y)).exp()


@pytest.mark.parametrize(
    ("kernel", "function", "first", "second", "chain"),
    [
        ("1/(1+H)", lambda x, y: 1 / (1 + abs(x - y)), "0", "1", ["1/5:3/5", "2/5:4/5"]),
        (
            "min(s,t)*exp(-H^2)",
            lambda x, y: x.min(y) * (-(x - y) * (x - y)).exp(),
            "1",
            "1",
            ["1/5:2/5,1/2,3/5:4/5"],
        ),
        (f"{MATERN32}+s*t", lambda x, y: _matern(x, y) + x * y, "0", "1", ["1/5:3/5", "2/5:4/5", "3/5"]),
        ("max(0,1-2*H)", lambda x, y: (1 - 2 * abs(x - y)).max(0), "0", "1", ["1/5:4/5"]),
        (
            "max(0,1-2*H)^2",
            lambda x, y: (1 - 2 * abs(x - y)).max(0) * (1 - 2 * abs(x - y)),
            "0",
            "1",
            ["1/10:7/10", "3/10:9/10"],
        ),
        (
            "exp(-H)*(1+abs(s-1/2))*(1+abs(t-1/2))+1",
            lambda x, y: (-abs(x - y)).exp() * (1 + abs(x - 0.5)) * (1 + abs(y - 0.5)) + 1,
            "0",
            "1",
            ["2/5:7/10"],
        ),
    ],
)
def test_chains_pieces_lags_and_cuts_agree_with_extrapolated_grids(kernel, function, first, second, chain):
    expected = grids.extrapolated(function, first, second, [*map(ends, chain)], "1/10", count=12)
    ball, _ = search(kernel, first, second, chain)
    assert ball.rad() < 1e-19 and holds(ball, sympy.Float(expected, 40), slack=1e-11)


def test_a_product_of_order_three_agrees_with_fine_grids():
    def function(x, y):
        return (1 + abs(x - y) + (x - y) * (x - y) / 3) * (x * y - abs(x - y)).exp()

    chain = ["2/5:3/5,4/5", "1/2:7/10,9/10"]
    expected = grids.extrapolated(function, "1/5", "1", [*map(ends, chain)], "1/100", count=5)
    assert holds(
        search(f"{MATERN52}*exp(s*t)", "1/5", "1", chain).ball, sympy.Float(expected, 40), slack=1e-6
    )


def test_the_kernel_is_used_on_neighbouring_sets_only():
    on_squares = "Piecewise((exp(-H), max(s,t) <= 3/5), (exp(-H), min(s,t) >= 2/5), (1/(s+t-11/10), True))"
    assert holds(search(on_squares).ball, parse("exp(-7/10)"))


def test_a_gap_of_1e_30_is_seen():
    ball, _ = search("exp(-H) + exp(-2*H)/10^30", digits=40)
    assert not holds(ball, parse("exp(-7/10) + exp(-7/5)/10^30"))
    assert holds(ball, parse("exp(-7/10) + exp(-7/5)/10^30"), slack=1e-30)


def test_a_narrow_spike_between_the_nodes_is_not_missed():
    # Brownian motion plus Z g. By Woodbury's identity, the variance of Z that is left is 1/(1 + ∫ g'²).
    spike = "1/(1+10^4*(s-0.5123)^2)"
    kernel = f"min(s,t) + {spike}*{spike.replace('s', 't')}"
    g = parse(spike)
    (s,) = g.free_symbols
    u = sympy.Symbol("u", real=True)
    primitive = 100 * sympy.integrate(sympy.diff(1 / (1 + u**2), u) ** 2, u)
    low, high = sympy.Rational(2, 5), sympy.Rational(3, 5)
    ends_in_u = [100 * (x - sympy.Rational(5123, 10000)) for x in (low, high)]
    energy = g.subs(s, low) ** 2 / low + primitive.subs(u, ends_in_u[1]) - primitive.subs(u, ends_in_u[0])
    left = (1 - high) + (g.subs(s, 1) - g.subs(s, high)) ** 2 / (1 + energy)
    ball, _ = search(kernel, "1", "1", digits=14)
    assert ball.rad() < 1e-13 and holds(ball, 1 + g.subs(s, 1) ** 2 - left)


@pytest.mark.parametrize(
    "kernel",
    ["exp(-H^2)", "exp(-H^(3/2))", "exp(-H^3)", "(1+1.7321*H)*exp(-sqrt(3)*H)", "exp(-H)+1/(s+t-1)^2"],
)
def test_other_kinds_of_kernel_are_declined(kernel):
    assert search(kernel).cause is Cause.DOES_NOT_APPLY


def test_a_pole_too_near_the_diagonal_gives_no_ball():
    assert search("exp(-H) + 1/(1+10^12*H^2)").cause is Cause.TOO_LARGE


@pytest.mark.parametrize(
    ("kernel", "function", "given", "exact"),
    [
        ("min(s,t)", "t^2", "0:1", "4/3"),
        ("min(s,t)", "abs(t-1/2)-1/2", "0:1", "1"),
        ("min(s,t)", "t^2", "0:1,3", "4/3+32"),
        ("min(s,t)-s*t", "sin(pi*t)", "0:1", "pi^2/2"),
        ("min(s,t)-(s+t)/2+H^2/2+1/12", "t^2-t+1/6", "0:1", "1/3"),
        ("1-H", "exp(t)/10^50", "0:1", "((exp(2)-1)/2+(1+exp(1))^2)/2/10^100"),
        ("1/(1+H)", "1/(1+abs(t-1/3))", "0:1", "1"),
        (f"{MATERN32}+1", "(3-t)*exp(t-2)+1", "0:2", "2"),
    ],
)
def test_squared_norms_agree_with_closed_forms(kernel, function, given, exact):
    ball, _ = enclose_squared_norm(problem(kernel), parse(function), spans(given), digits=20)
    assert ball.rad() < 1e-20 * ball and holds(ball, parse(exact))


@pytest.mark.parametrize(
    ("kernel", "function"),
    [
        ("min(s,t)", "t+1/10^40"),
        ("min(s,t)", "sqrt(t)"),
        ("min(s,t)", "t*sign(t-1/2)"),
        ("min(s,t)-s*t", "t"),
        ("min(s,t)-(s+t)/2+H^2/2+1/12", "t^2-t"),
        (MATERN32, "abs(t-1/2)"),
    ],
)
def test_a_function_outside_the_space_gets_no_norm(kernel, function):
    assert enclose_squared_norm(problem(kernel), parse(function), spans("0:1"), digits=5).cause
