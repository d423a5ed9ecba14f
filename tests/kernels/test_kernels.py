import mpmath
import numpy as np
import pytest
import scipy.integrate
import scipy.special

import workbench as wb
from workbench.kernels import CATALOGUE

GRID = np.array([0, 0.2, 0.5, 0.9])


@pytest.mark.parametrize("name", CATALOGUE)
def test_the_three_evaluations_agree(name):
    kernel = wb.kernel(name)
    exact = kernel.exact_matrix(GRID).astype(float)
    assert kernel.float_matrix(GRID) == pytest.approx(exact, abs=1e-13)
    assert np.array(kernel.ball_matrix(GRID).tolist(), dtype=float) == pytest.approx(exact, abs=1e-13)
    assert float(kernel(mpmath.mpf(0.5), mpmath.mpf(0.9))) == pytest.approx(exact[2, 3], abs=1e-13)
    assert np.linalg.eigvalsh(kernel.float_matrix(np.linspace(0, 1, 30))).min() > -1e-12


@pytest.mark.parametrize(("name", "nu"), [("matern32", 1.5), ("matern52", 2.5)])
def test_matern_against_the_bessel_form(name, nu):
    x = np.sqrt(2 * nu) * 0.7 / 0.4
    expected = 2 ** (1 - nu) / scipy.special.gamma(nu) * x**nu * scipy.special.kv(nu, x)
    assert float(wb.kernel(f"{name}(l=0.4)")(0.2, 0.9)) == pytest.approx(expected)


def test_windowed_integral_against_quadrature():
    expected = scipy.integrate.dblquad(min, 0.1, 0.6, 0.4, 0.9, epsabs=1e-7)[0]
    assert float(wb.kernel("windowed_brownian")(0.6, 0.9)) == pytest.approx(expected, abs=1e-6)


def test_legendre_against_scipy():
    terms = ((2 * j + 1) / 2**j * np.prod(scipy.special.eval_sh_legendre(j, [0.2, 0.9])) for j in range(4))
    assert float(wb.kernel("legendre")(0.2, 0.9)) == pytest.approx(sum(terms))


def test_the_algebra():
    kernel = (2 * wb.kernel("brownian") + 1).time_change("t^2").rescale("1 + t") * "s*t"
    assert kernel(2, 3) == (2 * 4 + 1) * 3 * 4 * 6


def test_overflow_on_the_way_to_a_finite_value():
    assert wb.kernel("cosh(s)*cosh(t)/cosh(s+t)")(np.array([500.0]), 500.0) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("s*t^2", "not symmetric"),
        ("brownien", "did you mean brownian"),
        ("tent(w=-1)", "outside"),
        ("tent(v=1)", "only w"),
        (None, "formula"),
    ],
)
def test_refusals(source, cause):
    with pytest.raises(wb.InputError, match=cause):
        wb.kernel(source)


@pytest.mark.parametrize(
    ("formula", "x"), [("log(s)*log(t)", -1), ("sqrt(s)*sqrt(t)", -1), ("atan(1/(s*t))", 0)]
)
def test_undefined_parts_do_not_cancel(formula, x):
    with pytest.raises(wb.InputError, match="no finite real value"):
        wb.kernel(formula)(x, x)


def test_undefined_gates_and_huge_values():
    with pytest.raises(wb.InputError, match="no finite real value"):
        wb.kernel("max(sqrt(s*t - 1), 1)")(0, 0)
    with pytest.raises(wb.InputError, match="too large"):
        wb.kernel("2^(s*t)")(10**6, 10**6)
