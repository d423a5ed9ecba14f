"""Each bound that the enclosure rests on, against the quantity that it bounds."""

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb, arb_mat

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.reading import read
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import ONE, ZERO, Rejected
from workbench.checker.rules.rough.coercivity import Tail, variance_floor
from workbench.checker.rules.rough.modes import Modes
from workbench.checker.rules.rough.powers import PowerSum, RoughPart
from workbench.checker.rules.rough.series import Expansion

FUNCTIONS = [
    "exp(-h^(3/2))",
    "1/(1 + h^(1/2)/3)",
    "h*besselk(1, 2*h)",
    "-h - 5*h^(6/5)",
    "h^(7/3)*besselk(7/3, h)",
]


@pytest.fixture(autouse=True)
def _precision():
    with working_precision(300):
        yield


def floats(matrix):
    return np.array(matrix.mid().tolist(), dtype=float)


def power_sum(function):
    return PowerSum(read(function, frozenset("h")), Segment(ZERO, ONE, True, True), 10)


@pytest.mark.parametrize(
    "function",
    [
        *FUNCTIONS,
        "(1 + 3*h^(1/2))^(-3/2)",
        "(1 + h + h^(6/5)/2)^(-1)",
        "(1 + 4*h)^(1/3)*cos(1 + h)",
        "sin(2 + h^(1/3)) + erf(h) + sinc(2*h) + atan(h/2)",
        "h^2*log(h/2 + h^2/5)",
        "h^2*besselk(2, h)",
        "(h^(sqrt(2)) + h^2/3)^(-1/2)*h",
    ],
)
def test_a_series_is_within_its_rest_of_the_function(function):
    expansion = Expansion(arb(1), 40)
    series = expansion.of(read(function, frozenset("h")))
    exact = sympy.lambdify("h", sympy.sympify(function), "mpmath")
    assert series.rest < 1
    for eta in (mpmath.mpf(1), mpmath.mpf(0.6), mpmath.mpf(0.01), mpmath.expj(0.03), mpmath.expj(-0.03) / 2):
        total = sum(
            mpmath.mpf(coefficient.mid())
            * eta ** mpmath.mpf(expansion.ball(power.exponent).mid())
            * mpmath.log(eta) ** power.logarithmic
            for power, coefficient in series.terms.items()
        )
        bound = mpmath.mpf(series.rest.upper()) * abs(eta) ** (float(series.order) - series.logarithmic)
        assert abs(total - exact(eta)) <= bound + 1e-70


@pytest.mark.parametrize("exponent", [0.25, 1, 1.5, 2, 3, 4.5])
def test_the_modes_of_a_chebyshev_polynomial(exponent):
    modes, degree = Modes(arb(exponent), 30), 30
    chebyshev = [sympy.chebyshevt_poly(k, polys=True) for k in range(degree)]
    monomials = arb_mat([[int(polynomial.nth(k)) for polynomial in chebyshev] for k in range(degree)])
    assert modes.of_chebyshev(degree).overlaps(modes.of_monomials(degree) * monomials)
    for column, polynomial in zip(floats(modes.of_chebyshev(degree)).T, chebyshev, strict=True):
        largest = max(polynomial.diff((0, k)).eval(1) for k in range(modes.derivatives + 1))
        assert np.linalg.norm(column) <= float(modes.constant) * int(largest)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_the_bounds_on_high_and_far_modes_hold_in_a_much_larger_section(function):
    powers, trial = power_sum(function), 18
    small, large = RoughPart(powers, trial, 2 * trial), floats(RoughPart(powers, trial, 200).matrix())
    below, above = map(float, powers.high_mode_range(trial))
    eigenvalues = np.linalg.eigvalsh(large[trial:, trial:])
    assert 1 - below - 1e-12 <= eigenvalues[0] <= eigenvalues[-1] <= 1 + above + 1e-12
    far = np.linalg.norm(large[:trial, 2 * trial :], axis=1)
    assert np.all(far <= np.array(small.far_norms(), dtype=float) + 1e-60)


def test_a_floor_is_refused_when_the_far_modes_could_undo_it():
    section = arb_mat([[1, 0], [0, 1]])
    tail = Tail(range(1), range(1, 2), arb(0), arb(0), far=arb(1) / 10)
    assert 0 < variance_floor(section, arb(0), [tail]) <= 0.9
    for undone in (tail._replace(far=arb(1)), tail._replace(below=arb(1))):
        with pytest.raises(Rejected):
            variance_floor(section, arb(0), [undone])
