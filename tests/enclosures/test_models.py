"""Polynomial models, Gauss rules and eigenvalue bounds against direct computation."""

import itertools

import flint
import numpy as np
import pytest

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.chebyshev import chebyshev_model
from workbench.checker.algebra.definite import NotDefinite, least_eigenvalue_bound
from workbench.checker.algebra.legendre import gauss_rule, polynomial_range, running_weights
from workbench.checker.algebra.pieces import S, T
from workbench.checker.algebra.reading import read
from workbench.checker.algebra.terms import Rejected, derivative


def _chebyshev_row(size, order, x):
    polynomials = [flint.fmpz_poly.chebyshev_t(i) for i in range(size)]
    for _ in range(order):
        polynomials = [polynomial.derivative() for polynomial in polynomials]
    return flint.arb_mat([[flint.arb_poly(polynomial)(x) for polynomial in polynomials]])


@pytest.mark.parametrize("accuracy", [3, 20, 70])
@pytest.mark.parametrize(
    "text", ["exp(3*s-2*t)", "1/(3+s-t)", "sqrt(4+s*t)*atan(s/3)", "sin(9*s)", "t^7", "besselj(0,s+t)", "pi"]
)
def test_a_model_and_its_derivatives_are_within_its_error(text, accuracy):
    term = read(text, frozenset("st"))
    model = chebyshev_model(term, (2, 1), accuracy)
    assert model.error < 2.1 * 2.0**-accuracy
    height, width = model.coefficients.nrows(), model.coefficients.ncols()
    with working_precision(400):
        places = [flint.arb(-1), flint.arb(3) / 7, flint.arb(1)]
        for i, k, x, y in itertools.product(range(3), range(2), places, places):
            value = (
                _chebyshev_row(height, i, x) * model.coefficients * _chebyshev_row(width, k, y).transpose()
            )
            true = enclose(derivative(derivative(term, S, i), T, k), {"s": x, "t": y}, {})
            assert (value[0, 0] - true).abs_lower() <= model.error


@pytest.mark.parametrize(
    "text",
    ["1/(s-1/3)", "abs(s-t)", "sqrt(s+1)", "log(t+1001/1000)", "1/(10^30*(1+10^9*(s-t)^2))", "atan(5*s)"],
)
def test_a_singularity_on_or_near_the_square_gives_no_model(text):
    with pytest.raises(Rejected):
        chebyshev_model(read(text, frozenset("st")), (1, 1), 10)


def test_running_weights_integrate_the_highest_degree_exactly():
    with working_precision(128):
        nodes = gauss_rule(16, 128).nodes
        for x, weights in zip(nodes, running_weights(16, 128), strict=True):
            error = sum(w * y**15 for w, y in zip(weights, nodes, strict=True)) - (x**16 - 1) / 16
            assert error.contains(0) and error.rad() < 1e-30


def test_the_range_of_a_polynomial_holds_a_dip_between_the_nodes():
    with working_precision(128):
        values = [x * x - flint.arb(10) ** -9 for x in gauss_rule(8, 128).nodes]
        assert min(values) > 0 and polynomial_range(values, 128).contains(-(flint.arb(10) ** -9))


@pytest.mark.parametrize("size", [1, 2, 7, 20])
def test_eigenvalue_bounds_and_negative_directions(size):
    root = np.random.default_rng(size).normal(size=(size, size))
    matrix = root @ root.T
    least = np.linalg.eigvalsh(matrix)[0]
    with working_precision(128):
        assert least / (2.1 * size) < least_eigenvalue_bound(flint.arb_mat(matrix.tolist())) <= least
        shifted = matrix - 1.001 * least * np.eye(size)
        with pytest.raises(NotDefinite) as failure:
            least_eigenvalue_bound(flint.arb_mat(shifted.tolist()))
    direction = np.array(failure.value.direction, dtype=float)
    assert direction @ shifted @ direction < 0


def test_a_ball_that_holds_a_singular_matrix_is_not_definite():
    with pytest.raises(NotDefinite):
        least_eigenvalue_bound(flint.arb_mat([[1, flint.arb(0.9, 0.1)], [flint.arb(0.9, 0.1), 1]]))
