"""Continuous extensions, sums and integrals, against mpmath on the formula as it was given."""

import math
import pickle

import mpmath as mp
import numpy as np
import pytest
import scipy.special
import sympy

import workbench as wb
from workbench.checker.algebra import terms
from workbench.checker.algebra.reading import read
from workbench.checker.algebra.signs import Segment, is_regular
from workbench.formulas import parse, s, t
from workbench.kernels import NumericalKernel

ANALYTIC = [
    "sin(pi*(s-t))/(pi*(s-t))", "besselj(1, 5*(s-t))/(s-t)", "besselj(2, abs(s-t))/(s-t)^2", "(s-t)/sinh(s-t)",
    "(1-cos(s-t))/(s-t)^2", "sin(s-t)/(s-t)^3 - cos(s-t)/(s-t)^2", "(sin(3*(s-t))/sin(s-t))^2",
    "(log(1+s) - log(1+t))/(s-t)", "(sqrt(1+s) - sqrt(1+t))/(s-t)", "(sin(s) - sin(t))/(s-t)", "(2^s - 2^t)/(s-t)",
    "(cosh(s) - cosh(t))/(s-t)", "(s^3 - t^3)/(s-t)", "(1/(1+s)^2 - 1/(1+t)^2)/(s-t)", "-log(1-s*t/2)/(s*t)",
    "(exp(s+t) - 1)/(s+t)", "(erf(s-t) + atan(s-t) + tanh(s-t) + Si(s-t) + asinh(s-t) + asin((s-t)/2))/(s-t)",
    "exp(sin(s-t)/(s-t))", "(1 - besselj(0, s-t))/(s-t)^2", "sin(s)*sin(t)/(s*t)", "(1 - exp(-(s-t)^2))/(s-t)^2",
]  # fmt: skip
CONTINUOUS = [
    "(1-exp(-abs(s-t)))/abs(s-t)", "(exp(-abs(s-t)) - 1 + abs(s-t))/(s-t)^2", "(s-t)^2*log(abs(s-t))",
    "3*abs(s-t)*besselk(1, 3*abs(s-t))", "(2*abs(s-t))^(4/3)*besselk(4/3, abs(s-t))", "exp(-1/(s-t)^2)",
    "(s-t)^2*besselk(0, abs(s-t))", "(s+t)^2*log(s+t)", "(exp(max(s,t)) - exp(min(s,t)))/abs(s-t)",
    "abs(s-t)*log(1 + 1/abs(s-t))", "sin(abs(s-t))^2/abs(s-t)^(1/2)",
    "besselk(1, 3*abs(s-t))/besselk(1, abs(s-t))",
]  # fmt: skip


@pytest.mark.parametrize("text", ANALYTIC + CONTINUOUS)
def test_the_extension_is_the_limit_and_changes_nothing_else(text):
    kernel, given = wb.kernel(text), sympy.lambdify((s, t), parse(text), "mpmath")
    assert "continuous extension" in kernel.notes[0]
    with mp.workdps(200):
        tiny = mp.mpf(10) ** -25
        for x, y in [(0.25, 0.875), (0.875, 0.25), (0.5, 0.5), (0, 0), (0, 0.5)]:
            expected = given(x + tiny, y + 2 * tiny)
            assert abs(kernel.evalf(x, y, 25) - expected) < 1e-20
            assert kernel.float_matrix([x], [y])[0, 0] == pytest.approx(float(expected), abs=1e-13)
    assert wb.kernel(str(kernel)).notes == ()


@pytest.mark.parametrize("text", ANALYTIC)
def test_the_checker_sees_that_the_extension_is_analytic(text):
    times = [terms.symbol(name) for name in "st"]
    square = tuple((time, Segment(terms.ZERO, terms.HALF, True, True)) for time in times)
    assert is_regular(read(str(wb.kernel(text)), frozenset("st")), square, *times)


@pytest.mark.parametrize(
    ("text", "assume"),
    [
        ("1/|h|", None), ("sin(h)/h^2", None), ("log|h|", None), ("besselk(0, h)", None), ("cos(1/h)", None),
        ("h^(1/2)*besselk(1, h)", None), ("exp(1/h^2)", None), ("(sin(h) + h^2/10^30)/h^2 - 1/h^3", None),
        ("(cos(h) - 1 + 1/10^60)/h^2", None), ("h^a*besselk(a, h)", "a >= 0"), ("h^a*log(h)", "a"),
        ("sin(h*log(h))/h", None), ("sign(s-t)/(s-t)", None), ("(1 - nugget)/h", None),
    ],
)  # fmt: skip
def test_a_true_singularity_stays(text, assume):
    kernel = wb.kernel(text, assume)
    with pytest.raises(wb.InputError, match="no finite real value"):
        (kernel.subs(a=0) if assume else kernel)(1, 1)


def test_a_factor_that_is_zero_nearby_switches_the_others_off():
    assert wb.kernel("Heaviside(h - 1)/h + 1")(2, 2) == 1
    assert wb.kernel("sqrt(1 - h^2)*(h < 1)")(0, 2) == 0


@pytest.mark.parametrize("nu", ["1/3", "1/2", "1", "3/2", "2", "7/2", "27/10", "40"])
def test_matern_of_any_smoothness(nu):
    order, family = float(sympy.Rational(nu)), wb.kernel("matern(nu=v, l=2/5)", "v > 0")
    x = math.sqrt(2 * order) * 0.7 / 0.4
    expected = 2 ** (1 - order) / math.gamma(order) * x**order * scipy.special.kv(order, x)
    for kernel in (wb.kernel(f"matern(nu={nu}, l=0.4)"), family.subs(v=nu)):
        assert kernel.float_matrix([0.2, 0.9]).ravel() == pytest.approx([1, expected, expected, 1])
        assert kernel(1, 1) == 1
        assert kernel.expression.has(sympy.besselk, sympy.Piecewise) != nu.endswith("/2")


def series(term, start=0):
    return lambda x, y: mp.nsum(lambda k: term(k, x, y), [start, mp.inf])


def fourier(density):
    return lambda x, y: mp.quadosc(lambda u: density(u) * mp.cos(u * (x - y)), [0, mp.inf], omega=abs(x - y))


CLOSED = {
    r"\sum_{k=1}^{3} \cos(k(s-t))/k": lambda x, y: sum(mp.cos(k * (x - y)) / k for k in (1, 2, 3)),
    r"\sum_{k=1}^\infty \frac{2\sin(k\pi s)\sin(k\pi t)}{k^2\pi^2}": lambda x, y: min(x, y) - x * y,
    "Sum(2*sin((k-1/2)*pi*s)*sin((k-1/2)*pi*t)/((k-1/2)*pi)^2, (k, 1, oo))": min,
    "Sum((-1)^k*cos(9*k*h)/k^4, (k, 1, oo))": lambda x, y: mp.clcos(4, 9 * (x - y) + mp.pi),
    "Sum(sin(k*h)/k^3, (k, 1, oo))": lambda x, y: mp.clsin(3, abs(x - y)),
    "Sum[(s t)^k/(2 k)!, {k, 0, Infinity}]": lambda x, y: mp.cosh(mp.sqrt(x * y)),
    "Sum((k+1)*(s*t/2)^k/k^2, (k, 2, oo))": series(lambda k, x, y: (k + 1) * (x * y / 2) ** k / k**2, 2),
    r"\int_0^{s\wedge t} (s-u)(t-u)\,du": lambda x, y: min(x, y) ** 2 * (3 * max(x, y) - min(x, y)) / 6,
    "Integrate[w^2 Cos[w s] Cos[w t] E^(-w), {w, 1, 2}]": lambda x, y: mp.quad(
        lambda w: w**2 * mp.cos(w * x) * mp.cos(w * y) * mp.exp(-w), [1, 2]
    ),
    r"\int_0^1 (1-u)\cos(uh) du": lambda x, y: (1 - mp.cos(x - y)) / (x - y) ** 2,
    r"\int_0^\infty u e^{-u(1+s+t)} du": lambda x, y: (1 + x + y) ** -2,
    r"\int_{-\infty}^{\infty} e^{-2|u|}\cos(uh) du": lambda x, y: 4 / (4 + (x - y) ** 2),
    r"\int_0^\infty e^{1-2u^2}\cos(uh) du": fourier(lambda u: mp.exp(1 - 2 * u**2)),
    r"\int_0^\infty \frac{\cos(\omega h)}{(2+3\omega^2)^{3/2}} d\omega": fourier(
        lambda u: (2 + 3 * u**2) ** -1.5
    ),
}
NUMERICAL = {
    "Integral((s + t + u + u^2 + cos(u) + exp(u))^20, (u, 0, 1))": lambda x, y: mp.quad(
        lambda u: (x + y + u + u**2 + mp.cos(u) + mp.exp(u)) ** 20, [0, 1]
    ),
    "Sum(exp(-k^2)*cos(k*h), (k, -oo, oo))": lambda x, y: mp.jtheta(3, (x - y) / 2, mp.exp(-1)),
    "Sum(cos(k*h)/k, (k, 1, 500))": lambda x, y: sum(math.cos(k * (x - y)) / k for k in range(1, 501)),
    r"\int_0^1 (s-u)_+ (t-u)_+ du": lambda x, y: min(x, y) ** 2 * (3 * max(x, y) - min(x, y)) / 6,
    r"\int_0^s\int_0^t e^{-|u-v|} dv du": lambda x, y: (
        2 * min(x, y) + mp.exp(-x) + mp.exp(-y) - mp.exp(-abs(x - y)) - 1
    ),
    "Integral(((s-u)*(t-u))^(-1/4), (u, 0, min(s,t)))": lambda x, y: mp.quad(
        lambda u: ((x - u) * (y - u)) ** -0.25, [0, min(x, y)]
    ),
}


@pytest.mark.parametrize("text", [*CLOSED, *NUMERICAL])
def test_sums_and_integrals(text):
    kernel = pickle.loads(pickle.dumps(wb.kernel(text)))
    assert isinstance(kernel, NumericalKernel) == (text in NUMERICAL)
    expected = float((CLOSED | NUMERICAL)[text](0.25, 0.875))
    matrix = kernel.float_matrix([0.25, 0.875])
    assert [matrix[0, 1], matrix[1, 0]] == pytest.approx([expected] * 2, rel=1e-9)


@pytest.mark.parametrize(
    "text",
    ["Sum((s*t)^k, (k, 0, oo))", "Integral(exp(u*s*t), (u, 0, oo))", "Sum(cos(k*h)/k, (k, 1, oo))",
     "Integral(1/u, (u, 0, s+t))", "Integral(cos(u*h), (u, 0, oo))", "Integral(sqrt(s*t-u), (u, 0, 9))"],
)  # fmt: skip
def test_what_diverges_has_no_value(text):
    with pytest.raises(wb.InputError, match=r"no finite real value|too slowly"):
        wb.kernel(text).float_matrix([2.0])


def test_sympy_sums_and_parameters():
    k = sympy.Symbol("k", integer=True)
    assert wb.kernel(sympy.Sum((s * t) ** k / sympy.factorial(k), (k, 0, sympy.oo)))(1, 2) == sympy.exp(2)
    kernel = wb.kernel("Integral(exp(-a*u^2*s*t), (u, 0, 1))", "a > 0")
    with pytest.raises(wb.InputError, match="needs values"):
        kernel(1, 1)
    assert kernel.subs(a=4)(1, 1) == pytest.approx(math.sqrt(math.pi) * math.erf(2) / 4)


def test_a_python_function_is_a_numerical_kernel():
    kernel = wb.kernel(min)
    combined = (wb.kernel("s*t") - 2 * kernel / 4 + "1").time_change("t^2").rescale("1 + t")
    assert pickle.loads(pickle.dumps(combined))(2, np.array([3])) == pytest.approx([(36 - 2 + 1) * 12])
    for ask in (lambda: kernel.expression, lambda: kernel.evalf(1, 2), lambda: kernel.ball_matrix([1])):
        with pytest.raises(wb.InputError, match="no exact formula"):
            ask()


@pytest.mark.parametrize(
    ("function", "cause"),
    [(lambda s, t: s, "not symmetric"), (lambda s, t: 1 / (s - t), "no real number"), (abs, "no real number"),
     (lambda s, t: math.nan, "no finite real value"), (lambda s, t: 1j, "complex")],
)  # fmt: skip
def test_bad_functions_are_refused(function, cause):
    with pytest.raises(wb.InputError, match=cause):
        wb.kernel(function).float_matrix([1, 2])
