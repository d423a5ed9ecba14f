"""Norms against the classical formulas, against grids, and outside the space."""

import mpmath
import numpy as np
import pytest
import sympy

import workbench as wb
from workbench.continuum import Bounds, certified_norm, variational_maximiser

t = sympy.Symbol("t", positive=True)
TWO, THREE = "0:3/5, 2/5:1", "0:1/2, 1/4:3/4, 3/5:1"


def energy(f, order=1):
    """∫ f^(order)² on [0, 1], by quadrature in a variable that removes the singularity at 0."""
    slope = sympy.lambdify(t, f.diff(t, order), "mpmath")
    return mpmath.quad(lambda u: slope(u**8) ** 2 * 8 * u**7, [0, 1])


def at(f, time):
    return mpmath.mpf(sympy.limit(f, t, time).evalf(30))


CLASSICAL = {
    "min(s,t)": energy,
    "exp(-abs(s-t))": lambda f: (at(f, 0) ** 2 + at(f, 1) ** 2 + energy(f) + energy(f, 0)) / 2,
    "1 - abs(s-t)": lambda f: (energy(f) + (at(f, 0) + at(f, 1)) ** 2) / 2,
}


@pytest.mark.parametrize("kernel", CLASSICAL)
@pytest.mark.parametrize(
    "f",
    [
        "t^2",
        "t^(3/4)",
        "t*log(t)",
        "sin(pi*t)",
        "t/(1+t)",
        "sin(t^2)",
        "t^(3/4)*cos(t)",
        "sin(t)^(3/4)*log(t)",
    ],
)
def test_the_classical_formulas(kernel, f):
    with mpmath.workdps(25):
        expected = CLASSICAL[kernel](sympy.sympify(f, {"t": t}))
    assert float(wb.squared_norm(kernel, f, on="0:1")) == pytest.approx(float(expected), rel=1e-13)


@pytest.mark.parametrize(
    ("kernel", "f", "expected"),
    [
        ("min(s,t)", "t^2", "4/3"),
        ("min(s,t)", "t^(3/4)", "9/8"),
        ("min(s,t)", "t^(51/100)", "2601/200"),
        ("min(s,t)", "max(0, t - 1/3)", "2/3"),
        ("min(s,t)", "1 - (1 - t)^(2/3)", "4/3"),
        ("brownian_bridge", "t*(1-t)", "1/3"),
        ("integrated_brownian", "t^(7/4)", "441/128"),
        ("integrated_brownian", "max(0, t - 1/2)^2", "2"),
        ("vanishing_brownian", "t^2*(t - 1/2)", "4/3"),
        ("quadratic", "t + 2*t^2", "5"),
        ("szego", "t^2", "16"),
        ("gaussian", "exp(-(t - 1/2)^2)", "1"),
        ("fractional_brownian", "(1 + t^(3/2) - (1 - t)^(3/2))/2", "1"),
    ],
)
def test_exact_norms(kernel, f, expected):
    found = certified_norm(kernel, f, on="0:1")
    assert found.value == sympy.Rational(expected) and wb.recheck(found.certificate).valid


@pytest.mark.parametrize(
    ("kernel", "f"),
    [
        ("min(s,t)", "sqrt(t)"),
        ("min(s,t)", "1 + t"),
        ("min(s,t)", "t + 1e-40"),
        ("min(s,t)", "t + 1e-40*sqrt(t)"),
        ("min(s,t)", "Heaviside(t - 1/2)"),
        ("min(s,t)", "Piecewise((1, t == 1/2), (t, True))"),
        ("min(s,t)", "1 - sqrt(1 - t^2)"),
        ("min(s,t)", "sqrt(sin(t))"),
        ("min(s,t)", "asin(t)"),
        ("brownian_bridge", "t"),
        ("matern32", "abs(t - 1/2)"),
        ("matern32", "t^(3/2)"),
        ("matern52", "max(0, t - 1/2)^2"),
        ("integrated_brownian", "t"),
        ("quadratic", "t^3"),
        ("cosine", "t"),
        ("gaussian", "abs(t - 1/2)^3"),
        ("gaussian", "t^(5/2)"),
        ("gaussian", "t^2"),
        ("1/(1 + abs(s-t))", "sqrt(t)"),
        ("fractional_brownian", "sqrt(t)"),
        ("min(s,t) - (s+t)/2 + (s-t)^2/2 + 1/12", "1"),
        ("nugget", "t"),
    ],
)
def test_functions_outside_the_space(kernel, f):
    found = certified_norm(kernel, f, on="0:1")
    assert found.value is sympy.oo and wb.recheck(found.certificate).valid


@pytest.mark.parametrize("kernel", ["two_exponentials", "tent", "matern32", "1/(1 + abs(s-t))"])
def test_grids_approach_the_norm_from_below(kernel):
    norm, k = float(wb.squared_norm(kernel, "1 + t^2", on="0:1")), wb.kernel(kernel)
    gaps = []
    for steps in (100, 200):
        grid = np.linspace(0, 1, steps + 1)
        gaps.append(norm - (1 + grid**2) @ np.linalg.solve(k.float_matrix(grid), 1 + grid**2))
    assert 0 < gaps[1] < 0.6 * gaps[0] < 0.01 * norm


def test_parameters_stay_symbols():
    norm = wb.squared_norm("exp(-θ*abs(s-t))", "c", on="0:b", assume="θ > 0, b > 0, c > 0")
    b, c, θ = sorted(norm.free_symbols, key=str)
    assert sympy.expand(norm - c**2 * (1 + b * θ / 2)) == 0


def test_a_function_that_is_inside_for_one_parameter_gets_no_answer():
    with pytest.raises(wb.NoClosedForm):
        wb.squared_norm("min(s,t)", "t + c", on="0:1", assume="-1 < c < 1")


@pytest.mark.parametrize("cover", [TWO, THREE, "0:3/5; 0, 2/5:1"])
def test_the_norm_on_a_cover_is_that_of_the_completion(cover):
    completion = wb.complete("triangle", cover)
    assert wb.squared_norm("triangle", "t^2", on=cover) == wb.squared_norm(completion, "t^2", on="0:1")


def test_infinity_less_infinity_reads_infinity():
    assert wb.squared_norm("min(s,t)", "Heaviside(t - 1/2)", on=TWO) is sympy.oo


def test_digits_on_a_cover():
    rough, fine = (wb.squared_norm("1/(1 + abs(s-t))", "t", on=TWO, digits=d) for d in (8, 30))
    assert isinstance(fine, Bounds) and fine.digits >= 30 and rough.low < fine.low < fine.high < rough.high


def test_the_maximiser_attains_the_canonical_value_and_others_fall_short():
    best = variational_maximiser("triangle", "1/5", "9/10", TWO)
    assert wb.variational_bound("triangle", "1/5", "9/10", best, TWO) == sympy.Rational(11, 30)
    loss = wb.squared_norm("triangle", "t", on=TWO) / 2
    moved = wb.variational_bound("triangle", "1/5", "9/10", best + wb.formulas.t, TWO)
    assert moved == sympy.Rational(11, 30) - loss
    assert wb.variational_bound("triangle", "1/5", "9/10", "sqrt(t)", TWO) is -sympy.oo


def test_the_maximiser_of_an_analytic_kernel():
    best = variational_maximiser("gaussian", "1/5", "9/10", TWO)
    assert wb.variational_bound("gaussian", "1/5", "9/10", best, TWO) == sympy.exp(sympy.Rational(-49, 100))


def test_the_maximiser_with_named_constants():
    best = variational_maximiser("two_exponentials", "1/5", "9/10", TWO)
    expected = 2 + 0.732448514
    assert float(best.subs(wb.formulas.t, sympy.Rational(1, 5))) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kernel", "f", "message"),
    [
        ("min(s,t)", "1/t", "no finite real value"),
        ("min(s,t)", "s*t", "one time"),
        ("-min(s,t)", "t", "not a cov"),
    ],
)
def test_bad_input(kernel, f, message):
    with pytest.raises(wb.InputError, match=message):
        wb.squared_norm(kernel, f, on="0:1")


def test_matrices_keep_their_keywords():
    partial = [[1, 1, None], [1, 2, 2], [None, 2, 3]]
    assert wb.squared_norm(partial=partial, f=[1, 3, 6]) == 14
    assert wb.variational_bound(partial, i=0, j=2) == 1
    assert wb.entry_range(partial=partial, i=0, j=2, exact=False) == wb.entry_range(
        partial, 0, 2, exact=False
    )
