"""Completions from a band, against the delay equation solved by hand, published digits, and Toeplitz grids."""

import math

import numpy as np
import pytest
import scipy.linalg
import sympy

import workbench as wb
from workbench.continuum.bands.extrapolation import extrapolated
from workbench.domains import band

R = sympy.Rational
TWO_EXPONENTIALS, SPHERICAL = "exp(-abs(s-t)) + exp(-2*abs(s-t))", "1 - 3/2*abs(s-t) + abs(s-t)^3/2"


def autoregression(kernel, width, lag, steps):
    """The Yule-Walker extension on a grid with so many steps in the band, in floating point."""
    values = list(kernel(np.zeros(1), np.linspace(0, float(width), steps + 1)))
    weights = scipy.linalg.solve_toeplitz(values[:-1], values[1:])
    while len(values) <= lag * steps / width:
        values.append(weights @ values[: -steps - 1 : -1])
    return values[-1]


def toeplitz_limit(formula, width, lag):
    coarse, middle, fine = (autoregression(wb.kernel(formula), width, lag, n) for n in (100, 200, 400))
    return (8 * fine - 6 * middle + coarse) / 3


@pytest.mark.parametrize(
    ("formula", "width", "value"),
    [
        ("1 - abs(s-t)", "1/2", 0.325519957129),
        ("1 - abs(s-t)", "1/4", 0.40557943694),
        ("exp(-abs(s-t)) + 1", "1/2", 1.488676622206),
        (TWO_EXPONENTIALS, "1/2", 0.739546563537),
    ],
)
def test_reference_values(formula, width, value):
    completion = wb.complete(formula, band(width))
    assert float(completion("1/5", "9/10")) == pytest.approx(value, abs=1e-11)
    assert float(completion.evalf("9/10", "1/5", digits=30)) == pytest.approx(value, abs=1e-11)


@pytest.mark.parametrize("width", [R(1, 2), R(2, 7), 1 / sympy.pi])
def test_the_first_step_of_the_triangle_is_the_one_solved_by_hand(width):
    x = width / 3
    expected = x - 3 + width + 2 * (2 - width) * sympy.exp(-x / (2 - width))
    assert wb.formulas.is_zero(wb.complete("1 - abs(s-t)", band(width))(0, width + x) - expected)


@pytest.mark.parametrize(
    "formula",
    ["exp(-abs(s-t)) + 1", TWO_EXPONENTIALS, "exp(-abs(s-t))*cos(3*(s-t))", "(1 - abs(s-t))^2", SPHERICAL],
)
def test_every_step_agrees_with_toeplitz_grids(formula):
    completion = wb.complete(formula, band("1/4"))
    for lag in (R(2, 5), R(1, 2), R(7, 10), R(1)):
        expected = toeplitz_limit(formula, R(1, 4), lag)
        assert float(completion.evalf(0, lag)) == pytest.approx(expected, abs=2e-8)
        assert completion(np.array([1.0]), float(1 - lag))[0] == pytest.approx(expected, abs=2e-8)


def test_the_roots_of_one_completion_are_not_taken_for_those_of_another():
    for width in (R(1, 2), R(2, 5), R(1, 3)):
        value = wb.complete(SPHERICAL, band(width)).evalf(0, 2 * width)
        assert float(value) == pytest.approx(toeplitz_limit(SPHERICAL, width, 2 * width), abs=2e-8)


def test_a_formula_need_be_a_covariance_only_on_the_windows():
    completion = wb.complete("1 - abs(s-t)", band("1/2", "-2:3"))
    assert completion.assumed == ()
    assert float(completion.evalf(-2, 1)) == pytest.approx(
        toeplitz_limit("1 - abs(s-t)", R(1, 2), 3), abs=1e-8
    )
    assert np.linalg.eigvalsh(completion.float_matrix(np.linspace(-2, 3, 41))).min() > 0
    with pytest.raises(wb.InputError, match="not a covariance"):
        wb.complete("1 - abs(s-t)", band(3, "0:5"))


@pytest.mark.parametrize("formula", ["min(s,t)", "matern32", "exp(-(s-t)^2)", "s*t + s^2*t^2"])
def test_a_kernel_with_the_band_as_a_graph_is_unchanged(formula):
    assert wb.complete(formula, band("1/3")).expression == wb.kernel(formula).expression


def test_a_family_is_completed_for_all_its_values():
    family = wb.complete("exp(-θ*abs(s-t)) + c", band("1/2"), assume="θ > 0, c > 0")
    value = family("1/5", "9/10").subs(dict.fromkeys(family.parameters, 1))
    assert float(value) == pytest.approx(1.488676622206, abs=1e-11)


def test_without_a_closed_form_there_is_evidence_and_no_guarantee():
    completion = wb.complete("1/(1 + abs(s-t))", band("1/2"))
    found = completion.approximate("1/5", "9/10")
    assert abs(float(found) - 0.581971857572) < 1e-11 and found.error < 1e-9
    assert completion("1/5", "7/10") == R(2, 3)
    with pytest.raises(wb.NoClosedForm, match="approximate"):
        completion.evalf("1/5", "9/10")
    on_a_grid = completion.matrix_on_a_grid(np.array([0.2, 0.9]))
    assert on_a_grid[0, 1] == pytest.approx(float(found), abs=1e-3)


@pytest.mark.parametrize("formula", ["1 - abs(s-t)", "(1 + abs(s-t))*exp(-abs(s-t)) + 1", SPHERICAL])
@pytest.mark.parametrize("lag", [R(3, 4), sympy.sqrt(2) / 2])
def test_the_estimated_error_covers_the_true_one(formula, lag):
    found = extrapolated(wb.kernel(formula), R(1, 4), R(0), lag, 513)
    assert abs(found.value - wb.complete(formula, band("1/4")).evalf(0, lag, 20)) <= found.error < 1e-8


def test_a_kernel_that_is_not_stationary():
    # Rescaling the process rescales its completion.
    found = wb.complete("(1 + s)*(1 + t)*(1 - abs(s-t))", band("1/4")).approximate("1/5", "9/10")
    assert float(found) == pytest.approx(1.2 * 1.9 * 0.40557943694, abs=1e-10)


def test_a_kink_inside_the_band_is_followed():
    tent = "max(0, 1 - abs(s-t)/(3/10))"
    found = wb.complete(tent, band("1/2")).approximate("1/5", "9/10")
    assert found.error < 1e-9
    assert float(found) == pytest.approx(toeplitz_limit(tent, R(1, 2), R(7, 10)), abs=1e-7)


def test_a_python_function_gets_digits():
    found = wb.complete(lambda s, t: math.exp(-abs(s - t)) + 1, band("1/2")).approximate(0.2, 0.9)
    assert abs(float(found) - 1.488676622206) < max(found.error, 1e-12) < 1e-8


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("triangle", band(0)), {}, "width 0"),
        ((["triangle", "triangle"], band("1/2")), {}, "one kernel"),
        (("triangle", band("1/2")), {"order": [0]}, "no overlaps"),
        (("triangle", wb.domains.region("s*t <= 1/2")), {}, "a cover is needed"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(wb.InputError, match=message):
        wb.complete(*arguments, **options)
