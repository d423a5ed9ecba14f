"""Predictors, observations, half-lines, nuggets, equality and sample paths, against grids and known formulas."""

import copy
import json
from fractions import Fraction as F
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy
from scipy import integrate

import workbench as wb
from tests.continuum import oracle
from workbench.formulas import is_zero, t

R, TWO = sympy.Rational, "0:3/5, 2/5:1"


def two_exponentials(s, t):
    return mpmath.exp(-abs(s - t)) + mpmath.exp(-2 * abs(s - t))


def test_the_tangent_predicts_integrated_brownian_motion():
    p = wb.predictor("integrated_brownian", at=1, given="2/5:3/5")
    assert str(p) == "X(3/5) + 2/5 X′(3/5)" and isinstance(p, wb.Predictor)
    assert (p.values, p.derivatives, p.density) == ({R(3, 5): 1}, {(R(3, 5), 1): R(2, 5)}, 0)
    assert (p("t^2"), p.variance) == (R(21, 25), R(8, 375))
    assert wb.recheck(json.loads(json.dumps(p.certificate))).valid


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("two_exponentials", two_exponentials),
        ("tent", lambda s, t: max(0, 1 - abs(s - t) * 10 / 7)),
        ("1/(1 + abs(s-t))", lambda s, t: 1 / (1 + abs(s - t))),
    ],
)
def test_the_variance_and_the_value_on_a_section_of_the_kernel(text, plain):
    """On the path K(x, ·) the prediction of X(y) is <x,y>_W."""
    given, x, y = [(F(1, 4), F(1, 2))], F(1, 10), F(9, 10)
    p = wb.predictor(text, at=y, given=given)
    variance, error = oracle.limit(lambda step: oracle.conditional(plain, given, y, y, step))
    assert abs(float(p.variance) - variance) <= error
    remainder, error = oracle.limit(lambda step: oracle.conditional(plain, given, x, y, step))
    assert abs(float(p(wb.kernel(text)(x, t))) - (plain(0.1, 0.9) - remainder)) <= error


def test_an_integral_and_a_value():
    # Var ∫B = 1/3, Cov(B(1), ∫B) = 1/2; the bridge's integral has variance 1/12 and covariance t(1-t)/2 with it.
    assert wb.predictor("brownian", at=1, given="integral(0:1)").variance == 1 - R(1, 4) * 3
    remaining = wb.condition("brownian", "1, integral(0:1)")
    assert wb.is_equal(remaining, "min(s,t) - s*t - 3*s*(1-s)*t*(1-t)").status == "proved"
    assert wb.is_covariance(remaining).status == "proved"


def test_derivatives_give_a_taylor_series():
    # exp(-(s-t)²) = exp(-s²) exp(-t²) Σ (2st)^n/n!, and the derivatives at 0 reveal the terms one by one.
    p = wb.predictor("gaussian", at=1, given="0, X'(0), X''(0)")
    assert is_zero(p.variance - (1 - sympy.exp(-2) * (1 + 2 + 2)))
    assert is_zero(p("t^2*exp(-t^2)") - sympy.exp(-1))


@pytest.mark.parametrize(
    ("kernel", "given", "cause"),
    [
        ("brownian", "X'(1/2)", "not shown to exist"),
        ("brownian", "-oo:0", "not a covariance"),
        ("exponential", "-oo:2", "outside the half-line"),
        ("exponential", "oo:0", "no half-line"),
        ("exponential", "integral(1/2)", "needs an interval"),
    ],
)
def test_what_cannot_be_given(kernel, given, cause):
    with pytest.raises(wb.InputError, match=cause):
        wb.predictor(kernel, at=1, given=given)


def test_the_whole_past_against_the_spectral_factor():
    # The spectrum 6(2 + ω²)/((1 + ω²)(4 + ω²)) has the causal factor below; the error is the integral of its square.
    def response(u):
        return np.sqrt(6) * ((np.sqrt(2) - 1) * np.exp(-u) + (2 - np.sqrt(2)) * np.exp(-2 * u))

    p = wb.predictor("two_exponentials", at=1, given="-oo:0")
    assert float(p.variance) == pytest.approx(integrate.quad(lambda u: response(u) ** 2, 0, 1)[0], rel=1e-12)
    assert is_zero(wb.predictor("two_exponentials", at=2, given="3:oo").variance - p.variance)
    remaining = wb.condition("two_exponentials", "-oo:0")
    expected = integrate.quad(lambda u: response(u) * response(u + 1), 0, 2)[0]
    assert float(remaining(2, 3)) == pytest.approx(expected, rel=1e-12) and remaining(-1, 1) == 0


def test_no_half_line_without_a_rational_spectrum():
    with pytest.raises(wb.NoClosedForm):
        wb.predictor("1/(1 + abs(s-t))", at=1, given="-oo:0")


def edited(certificate, path, change):
    result = inner = copy.deepcopy(certificate)
    for key in ("claims", 0, *path[:-1]):
        inner = inner[key]
    inner[path[-1]] = change(inner[path[-1]])
    return result


def nudged(formula):
    return f"{formula} + 1/10^40"


@pytest.mark.parametrize(
    ("given", "path", "change"),
    [
        ("0, integral(0:1/2)", ("variance",), nudged),
        ("0, integral(0:1/2)", ("proof", "weights", 0), nudged),
        ("0, integral(0:1/2)", ("proof", "residual"), nudged),
        ("0, integral(0:1/2)", ("given",), lambda given: [["0", "1/4"]]),
        ("0, integral(0:1/2)", ("observed", 0, "densities", 0, "density"), lambda density: "_v"),
        ("-oo:0", ("variance",), nudged),
        ("-oo:0", ("at",), lambda at: "1/2"),
        ("-oo:0", ("proof", "step", "densities"), lambda densities: []),
        ("-oo:0", ("proof", "step", "densities", 0, "primitives"), lambda found: [f"{x} + 1" for x in found]),
        ("-oo:0", ("proof", "covariance"), lambda proofs: []),
        ("-oo:0", ("proof", "direction"), lambda direction: 1),
    ],
)
def test_an_edited_certificate_fails(given, path, change):
    certificate = wb.predictor("two_exponentials", at=1, given=given).certificate
    assert wb.recheck(certificate).valid and not wb.recheck(edited(certificate, path, change)).valid


@pytest.mark.parametrize("signal", ["brownian", "matern32", "gaussian"])
def test_a_nugget_averages_out_on_an_interval(signal):
    noisy = f"{signal} + nugget/4"
    assert wb.is_canonical(noisy, TWO).status == "proved"
    assert wb.is_unique(noisy, TWO).status == "refuted"
    assert wb.is_canonical(noisy, "0:1/2, 1/2:1").status == "refuted"
    extra = wb.condition(noisy, "2/5:3/5")(1, 1) - wb.condition(signal, "2/5:3/5")(1, 1)
    assert is_zero(extra - R(1, 4))


def test_a_nugget_is_not_determined():
    certificate = wb.is_unique("gaussian", TWO).certificate
    assert not wb.recheck({**certificate, "kernel": str(wb.kernel("gaussian + nugget"))}).valid


def test_equality_of_kernels():
    assert wb.is_equal("(s + t - |s-t|)/2", "brownian").status == "proved"
    assert wb.is_equal("exp(-a*|s-t|)^2", "exp(-2*a*|s-t|)", assume="a > 0").status == "proved"
    for other in ("min(s,t) + 1e-60*s*t", "min(s,t) + nugget", "min(s,t) + max(0, |s-t| - 99/100)"):
        verdict = wb.is_equal("brownian", other)
        assert verdict.status == "refuted" and wb.recheck(verdict.refutation).valid
    proof = wb.is_equal("brownian", "min(t,s)").certificate
    assert not wb.recheck(edited(proof, ("other",), nudged)).valid


def test_sample_paths_have_the_covariance():
    times, completion = np.array([0.1, 0.5, 0.9]), wb.complete("triangle", TWO)
    paths = wb.sample_paths(completion, times, count=100_000, seed=1)
    assert np.cov(paths.T) == pytest.approx(completion.float_matrix(times), abs=0.02)
    pinned = wb.sample_paths(wb.condition("matern52", "2/5:3/5"), 11, count=3, seed=1)
    assert not pinned[:, 4:7].any() and pinned[:, [0, -1]].all()
    with pytest.raises(wb.InputError, match="not positive semidefinite"):
        wb.sample_paths("1 - 3*abs(s-t)")


def test_with_no_closed_form_paths_come_from_a_grid():
    completion = wb.complete("1/(1 + abs(s-t))", TWO)
    assert completion.matrix_on_a_grid(np.array([0.2, 0.9]))[0, 1] == pytest.approx(0.5694867197, abs=1e-5)
    with pytest.warns(wb.matrices.AccuracyWarning, match="grid"):
        assert wb.sample_paths(completion, 5).shape == (1, 5)


def test_the_commands(run):
    asked = "predictor", "integrated_brownian", "--at", "1", "--given", "2/5:3/5", "--path", "t^2"
    answer = json.loads(run(*asked, "--json", "--plot", "p.png", "--certificate", "p.json").stdout)
    assert (answer["variance"], answer["on_path"]) == ("8/375", "21/25") and Path("p.png").exists()
    assert run("recheck", "p.json").returncode == 0 and run(*asked, "--latex").stdout.isascii()
    assert "PROVED" in run("equal", "brownian", "(s+t-|s-t|)/2").stdout
    run("sample", "brownian", "--given", "1", "--points", "3", "-o", "paths.csv")
    assert Path("paths.csv").read_text().splitlines()[0] == "0,0.5,1"
