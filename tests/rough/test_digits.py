"""The digits against values found by other methods: published ones, a quadrature, grids and the Galerkin solver."""

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb

import workbench as wb
from tests.rough.asking import ends, fractional, search
from workbench.arithmetic.precision import working_precision
from workbench.continuum.obstacles import Cause
from workbench.continuum.solvers.galerkin.projection import enclose_projection as galerkin


def assert_near(ball, value, tolerance):
    with working_precision(256):
        assert abs(ball - arb(value)) < tolerance


@pytest.mark.parametrize(
    ("formula", "value", "tolerance"),
    [
        (fractional("3/2"), "0.179391382008752717815925095", 1e-25),
        (fractional("1/2"), "0.260367600724848945471733708", 1e-25),
        ("(s*sqrt(s) + t*sqrt(t) - ((s-t)^2)^(3/4))/2", "0.179391382008752717815925095", 1e-25),
        ("(sqrt(s) + sqrt(t) - sqrt(max(s,t) - min(s,t)))/2", "0.260367600724848945471733708", 1e-25),
        ("s^(3/2) + t^(3/2) - ((s+t)^(3/2) + abs(s-t)^(3/2))/2", "0.07495163", 1e-7),
        ("(s+t)^(1/2) - abs(s-t)^(1/2)", "0.19936", 1e-5),
        (f"min(s,t) + {fractional('3/2')}", "0.38093901", 1e-7),
        ("exp(-abs(s-t)^(3/2))", "0.569616", 1e-6),
        ("1/(1 + abs(s-t)^(1/2))", "0.49125", 1e-5),
        ("3*abs(s-t)*besselk(1, 3*abs(s-t))", "0.2616219", 1e-7),
        ("erfc(abs(s-t))", "0.348209423443269348218950931", 1e-25),
        ("exp(-abs(s-t))*cos(3*abs(s-t)) + exp(-2*abs(s-t))", "0.134851253221006207631909515", 1e-25),
    ],
)
def test_reference_values(formula, value, tolerance):
    assert_near(search(formula, digits=round(-np.log10(tolerance)) + 1).ball, value, tolerance)


@pytest.mark.parametrize(("hurst", "time"), [("1/10", "3/4"), ("3/4", "3/4"), ("3/4", "1/2 + 1/4096")])
def test_fractional_brownian_motion_from_its_past_against_the_molchan_golosov_kernel(hurst, time):
    with working_precision(110):
        h, half, s = (mpmath.mpf(sympy.S(x)) for x in (hurst, "1/2", time))

        def volterra(t, u):
            return (t - u) ** (h - half) * mpmath.hyp2f1(h - half, half - h, h + half, 1 - t / u)

        def product(u):
            return volterra(s, u) * volterra(1, u)

        # Putting u = v^10/4 removes the singularity at 0.
        integral = mpmath.quad(lambda v: product(v**10 / 4) * 2.5 * v**9, [0, 1])
        integral += mpmath.quad(product, [0.25, 0.49, half])
        value = integral * mpmath.gamma(2 * h + 1) * mpmath.sinpi(h) / mpmath.gamma(h + half) ** 2
        assert_near(search(fractional(f"2*{hurst}"), "0:1/2", time, "1", 20).ball, str(value), 1e-19)


@pytest.mark.parametrize(
    "formula",
    [
        "Piecewise(((s^1.5 + t^1.5 - (t-s)^1.5)/2, s < t), ((s^1.5 + t^1.5 - (s-t)^1.5)/2, True))",
        "(min(s,t)^1.5 + max(s,t)^1.5 - (max(s,t) - min(s,t))^1.5)/2",
        "(s*sqrt(s) + t*sqrt(t) - abs(t-s)*sqrt(abs(s-t)))/2",
        "((s^2)^(3/4) + (t^2)^(3/4) - ((s-t)^2)^(3/4))/2",
    ],
)
def test_other_spellings_on_a_set_that_touches_the_origin(formula):
    ours, usual = (search(x, "0:1/2", "3/4", "1", 20).ball for x in (formula, fractional("3/2")))
    assert ours.overlaps(usual)
    assert ours.rad() < 1e-20


def on_grids(formula, chain, first, second, points=300):
    """The same chain of predictions from Chebyshev grids, in floating point."""
    kernel = wb.kernel(formula)
    nodes = (1 - np.cos(np.linspace(0, np.pi, points))) / 2
    times, weights = [float(sympy.S(second))], np.ones(1)
    for given in reversed(ends(chain)):
        pieces = [[float(sympy.S(end)) for end in piece] for piece in given]
        grid = np.unique(np.concatenate([low + (high - low) * nodes for low, high in pieces]))
        grid = grid[np.diag(kernel.float_matrix(grid)) > 0]
        weights = np.linalg.solve(kernel.float_matrix(grid), kernel.float_matrix(grid, times) @ weights)
        times = grid
    return float((kernel.float_matrix([float(sympy.S(first))], times) @ weights)[0])


@pytest.mark.parametrize(
    ("formula", "chain", "first", "second", "tolerance"),
    [
        (fractional("3/2"), "0:1/4,1/3,3/4:1", "3/5", "3/5", 1e-6),
        (fractional("sqrt(2)"), "1/4:1/2;11/20;3/5:3/4", "1/5", "9/10", 1e-6),
        (fractional("6/5"), "-1/4:1/2", "-7/10", "9/10", 1e-5),
        (fractional("3/2"), "1/4:1/2;1/2:3/4", "1/5", "9/10", 1e-5),
        (fractional("4/5"), "1/5:1/2;3/10:3/5;2/5:7/10", "1/10", "9/10", 1e-3),
        (fractional("3/2") + "*exp(-(s-t)^2)", "2/5:3/5", "1/5", "9/10", 1e-6),
        ("(1+s)*(1+t)*exp(-abs(s-t)^(6/5))", "1/10:1/5,2/5:3/5", "3/10", "9/10", 1e-5),
        ("1/sqrt(1 + 16*abs(s-t)^(3/2))", "2/5:3/5", "1/5", "9/10", 1e-5),
        ("cosh(3*(s-t)/4) - (2*sinh(abs(s-t)/2))^(3/2)/2", "2/5:3/5", "1/5", "9/10", 1e-6),
        ("matern(nu=3/2)*exp(-abs(s-t)^(3/2)) + matern(nu=5/2)", "2/5:3/5", "1/5", "9/10", 1e-6),
        ("matern(nu=7/10)", "2/5:3/5", "7/10", "9/10", 1e-6),
    ],
)
def test_against_grids(formula, chain, first, second, tolerance):
    ball = search(formula, chain, first, second, round(-np.log10(tolerance)) + 1).ball
    assert_near(ball, on_grids(formula, chain, first, second), tolerance)


@pytest.mark.parametrize(
    ("formula", "chain", "digits"),
    [
        ("1/(1 + 8*abs(s-t))", "2/5:3/5", 10),
        ("(1 + abs(s-t))*exp(-abs(s-t)) + exp(-(s-t)^2)", "2/5:3/5", 20),
        ("1 - abs(s-t)", "1/4:1/2;3/5:3/4", 20),
        ("min(s,t) + s^2*t^2", "3/10:3/5;2/5:4/5", 4),
    ],
)
def test_kinks_against_the_galerkin_solver(formula, chain, digits):
    ours, theirs = (search(formula, chain, digits=digits, **x).ball for x in ({}, {"solver": galerkin}))
    assert ours.overlaps(theirs)
    assert max(ours.rad(), theirs.rad()) < 3 * 10.0**-digits


def test_fifty_digits():
    assert search(fractional("3/2"), digits=50).ball.rad() < 1e-50


def test_a_hair_from_brownian_motion():
    """Brownian motion completes to itself, and H = 1/2 + 1e-30 is told from it only when the digits suffice."""
    assert_near(search(fractional("1"), digits=40).ball, "0.2", 1e-40)
    with working_precision(256):
        exponent = 1 + 2 * arb(10) ** -30
        kernel = (arb("0.2") ** exponent + arb("0.9") ** exponent - arb("0.7") ** exponent) / 2
    assert search(fractional("1 + 2/10^30"), digits=12).ball.overlaps(kernel)
    assert not search(fractional("1 + 2/10^30"), digits=40).ball.overlaps(kernel)


def test_a_nugget_is_averaged_out_of_an_interval_but_not_of_a_point():
    noisy = "exp(-abs(s-t)^(3/2)) + Piecewise((1, Eq(s, t)), (0, True))"
    assert_near(search(noisy).ball, "0.569616", 1e-5)
    assert_near(search(noisy, "1/2", digits=12).ball, np.exp(-(0.3**1.5) - 0.4**1.5) / 2, 1e-12)


def test_times_that_need_no_prediction():
    assert search(fractional("3/2"), first="0").ball.is_zero()
    assert search(fractional("3/2"), "0").ball.is_zero()
    assert_near(search(fractional("3/2"), first="1/2", second="1", digits=30).ball, "0.5", 1e-30)


def test_units_do_not_matter():
    with working_precision(256):
        ball = search(f"{fractional('3/2')}/10^40", "400:600", "200", "900", 20).ball
        assert_near(ball * 10**40 / arb(1000) ** 1.5, "0.179391382008752717815925095", 1e-20)


@pytest.mark.parametrize(
    ("formula", "chain"),
    [
        ("exp(-(s-t)^2)", "2/5:3/5"),
        ("exp(-abs(s^2 - t^2)^(1/2))", "2/5:3/5"),
        ("s^(3/2) + t^(3/2) - ((s+t)^(3/2) + abs(s-t)^(3/2))/2", "0:1/10"),
    ],
)
def test_kernels_of_other_kinds_are_declined(formula, chain):
    assert search(formula, chain).cause is Cause.DOES_NOT_APPLY
