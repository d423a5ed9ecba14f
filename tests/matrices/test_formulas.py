"""Symbolic entries, and guaranteed digits from entries that are not rational."""

import mpmath
import numpy as np
import pytest
import sympy
from sympy import Rational, cos, exp, sin, sqrt

import workbench as wb
from tests.matrices.cases import band_mask, hidden
from workbench.matrices import completion_report, partial_matrix

N = None
x, a, b = sympy.symbols("x a b", real=True)


def assert_digits(found, expected, digits):
    with mpmath.workdps(digits + 30):
        for ours, theirs in zip(np.ravel(found), np.ravel(expected), strict=True):
            theirs = mpmath.mpf(sympy.N(theirs, digits + 30))
            assert abs(ours - theirs) <= abs(theirs) * mpmath.mpf(10) ** -digits


@pytest.mark.parametrize(
    "zero",
    [
        sin(x) ** 2 + cos(x) ** 2 - 1,
        (x + 1) ** 2 - x**2 - 2 * x - 1,
        (sqrt(2) + sqrt(3)) ** 2 - 5 - 2 * sqrt(6),
    ],
)
def test_a_disguised_zero_is_no_pivot(zero):
    report = completion_report([[1, zero, N], [zero, zero, zero], [N, zero, 1]])
    assert (report.matrix[0, 2], report.rank, report.matrix[1, 1]) == (0, 2, zero)
    with pytest.raises(wb.InputError, match="not positive semidefinite"):
        wb.complete_matrix([[zero, 1], [1, 1]])


def test_a_zero_that_cannot_be_decided_is_never_divided_by():
    zero = sympy.atan(Rational(1, 2)) + sympy.atan(Rational(1, 3)) - sympy.pi / 4
    with pytest.raises(wb.InputError, match="cannot decide"):
        wb.complete_matrix([[1, zero, N], [zero, zero, zero], [N, zero, 1]])


def test_nested_radicals():
    zero = sqrt(5 + 2 * sqrt(6)) - sqrt(2) - sqrt(3)
    assert wb.matrices.rank([[zero * x]]) == 0 and wb.matrices.rank([[zero + Rational(1, 10**40)]]) == 1
    report = completion_report(
        partial_matrix("cos(pi*(s-t))", "abs(s - t) <= 3/10", 11, exact=True), digits=20
    )
    assert report.rank == 2
    assert_digits(report.matrix[0], [cos(sympy.pi * k / 10) for k in range(11)], 20)


def test_a_tiny_pivot_is_not_zero():
    tiny = exp(-500)
    partial = [[1, tiny, N], [tiny, tiny**2, tiny], [N, tiny, 1]]
    assert wb.complete_matrix(partial)[0, 2] == 1 and wb.complete_matrix(partial, digits=20)[0, 2] == 1


def test_triangles_may_be_written_differently():
    assert wb.complete_matrix([[4, sin(2 * x)], [2 * sin(x) * cos(x), 4]])[0, 1] == sin(2 * x)


def test_symbols_give_the_formula_that_numbers_confirm():
    partial = hidden(
        np.array([[[1, a, b, 0, 0][abs(i - j)] for i in range(5)] for j in range(5)]), band_mask(5, 2)
    )
    report, values = completion_report(partial), {a: Rational(1, 3), b: Rational(-1, 5)}
    numbers = [[entry and sympy.S(entry).subs(values) for entry in row] for row in partial]
    assert sympy.Matrix(report.matrix).subs(values).tolist() == wb.complete_matrix(numbers).tolist()
    assert report.assumptions


def test_a_constant_cannot_covary_symbolically():
    with pytest.raises(wb.InputError, match="semidefinite"):
        wb.complete_matrix([[a, 1], [1, 0]])


@pytest.mark.parametrize(("kernel", "rank"), [("exp(-abs(s-t))", 9), ("cos(s-t)", 2), ("sqrt(s*t) + 1", 2)])
def test_kernels_that_are_their_own_completion(kernel, rank):
    partial = partial_matrix(kernel, "abs(s - t) <= 3/8", 9, exact=True)
    expected = wb.kernel(kernel).exact_matrix([Rational(k, 8) for k in range(9)])
    exact, digits = completion_report(partial), completion_report(partial, digits=60)
    assert exact.rank == digits.rank == rank
    assert_digits(digits.matrix, expected, 60)
    assert_digits(digits.matrix, exact.matrix, 60)


def test_an_entry_that_cancels_is_exactly_zero():
    for unit in (Rational(1, 3), sympy.pi / 7):
        factor = np.array([[unit, 1], [1, unit], [5, 1], [-1, unit]])
        assert wb.complete_matrix(hidden(factor @ factor.T, band_mask(4, 2)), digits=30)[0, 3] == 0


def test_the_precision_rises_by_itself():
    """On 81 points the completion of exp(-(s-t)²) misses K(0,1) by 9.8e-21."""
    full = wb.complete_matrix(partial_matrix("exp(-(s-t)**2)", "0:3/5, 2/5:1", 81, exact=True), digits=25)
    with mpmath.workdps(50):
        assert float(abs(full[0, 80] - mpmath.exp(-1))) == pytest.approx(9.8e-21, rel=0.01, abs=0)


def test_few_digits_of_an_ill_conditioned_matrix_are_right():
    partial = hidden(
        np.array([[Rational(1, i + j + 1) for i in range(50)] for j in range(50)]), band_mask(50, 35)
    )
    assert_digits(wb.complete_matrix(partial, digits=5), wb.complete_matrix(partial), 5)


@pytest.mark.parametrize("rank", [9, 17, 60])
def test_digits_with_shared_factorisations(rank):
    factor = np.random.default_rng(rank).integers(-4, 5, (45, rank))
    factor[30] = factor[28]
    partial = hidden((factor @ factor.T).astype(object), band_mask(45, 16))
    assert_digits(wb.complete_matrix(partial, digits=30), wb.complete_matrix(partial), 30)


@pytest.mark.parametrize("options", [{}, {"digits": 10}])
def test_a_large_block_is_not_rounded_into_being_definite(options):
    factor = np.random.default_rng(0).integers(-4, 5, (30, 29))
    gram, tiny = (
        (factor @ factor.T).astype(object),
        np.eye(30, dtype=int).astype(object) * Rational(1, 10**40),
    )
    assert [wb.matrices.rank(matrix, **options) for matrix in (gram, gram + tiny)] == [29, 30]
    with pytest.raises(wb.InputError, match="semidefinite"):
        wb.complete_matrix(gram - tiny, **options)


def test_an_indefinite_formula_is_refused_under_digits():
    with pytest.raises(wb.InputError, match="not positive semidefinite"):
        wb.complete_matrix([[1, 1 + exp(-300)], [N, 1]], digits=10)
