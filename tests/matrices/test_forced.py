"""Forced entries and ranks of exact matrices, on patterns where a solver's tolerance would blur them."""

import warnings
from fractions import Fraction

import numpy as np
import pytest
import sympy

import workbench as wb
from tests.matrices.cases import band_mask, cycle_mask, hidden, least_eigenvalue, random_mask, ring
from workbench.matrices import completion_report

pytestmark = pytest.mark.filterwarnings("error")
N = None


def sliver(e, spare=0):
    """X2 = X1 + e·X0 + noise of variance spare·e², so K(0,3) is 1 - Cov(noise, X3)/e."""
    variance = 1 + (1 + spare) * e * e
    return [[1, 0, e, N, 0], [0, 1, 1, 0, N], [e, 1, variance, e, N], [N, 0, e, 1, 0], [0, N, N, 0, 1]]


@pytest.mark.parametrize("e", [Fraction(1, 10), Fraction(1, 10**8), Fraction(1, 10**40)])
def test_a_small_coefficient_forces_an_entry(e):
    report = completion_report(sliver(e))
    assert wb.entry_range(sliver(e), 0, 3) == (1, 1)
    assert (report.matrix[0, 3], report.rank) == (1, 3) and report.error < 1e-15


@pytest.mark.parametrize("e", [Fraction(1, 10**4), Fraction(1, 10**20)])
def test_a_thin_set_of_completions_keeps_its_shape(e):
    # With correlation r to X0, X3 has correlation at most √(1 - r²) with the noise: (1 - r)² ≤ (1 - r²)/4.
    partial = sliver(e, Fraction(1, 4))
    assert wb.entry_range(partial, 0, 3) == pytest.approx((0.6, 1), abs=1e-12)
    report = completion_report(partial)
    assert report.rank == 5 and report.matrix[0, 3] == pytest.approx(0.8, abs=1e-12)


@pytest.mark.parametrize("e", [1e-3, 1e-5, 1e-6, 1e-7, 1.2e-8, 1e-8, 1e-11])
def test_floats_are_right_or_say_that_they_may_not_be(e):
    with warnings.catch_warnings(record=True, action="always") as caught:
        found = wb.entry_range(sliver(e), 0, 3)
    assert caught or found == pytest.approx((1, 1), abs=1e-5)
    report = completion_report(sliver(e))
    assert abs(report.matrix[0, 3] - 1) <= 2 * report.error + 1e-8


def test_angles_that_add_up_exactly_force_a_cycle():
    cosine, tiny = Fraction(9, 10), Fraction(1, 10**20)
    double, triple = 2 * cosine**2 - 1, 4 * cosine**3 - 3 * cosine
    assert wb.entry_range(ring(cosine, cosine, cosine, triple), 0, 2) == (float(double),) * 2
    assert [completion_report(ring(cosine, cosine, cosine, triple + x)).rank for x in (0, tiny)] == [2, 4]
    with pytest.raises(wb.InputError, match="no completion exists"):
        completion_report(ring(cosine, cosine, cosine, triple - tiny))


def test_what_cannot_be_settled_is_refused_with_a_remedy():
    partial = ring("cos(1/2)", "cos(1/2)", "cos(1/2)", "cos(3/2)")
    with pytest.raises(wb.InputError, match="exact=False"):
        wb.entry_range(partial, 0, 2)
    assert completion_report(partial, exact=False).matrix[0, 2] == pytest.approx(np.cos(1), abs=1e-7)


@pytest.mark.parametrize("seed", range(20))
def test_a_matrix_of_low_rank_lies_within_its_ranges(seed):
    random = np.random.default_rng(seed)
    factor = random.integers(-2, 3, (7, 1 + seed % 3)).astype(object)
    factor = factor + random.integers(-1, 2, factor.shape).astype(object) * Fraction(seed % 2, 10**9)
    truth, mask = factor @ factor.T, random_mask(random, 7, 0.35)
    report = completion_report(hidden(truth, mask))
    full = report.matrix.astype(float)
    assert (full == truth.astype(float))[mask].all() and least_eigenvalue(full) > -1e-12
    assert report.rank >= sympy.Matrix(truth).rank()
    for i, j in np.argwhere(np.triu(~mask))[:2]:
        low, high = wb.entry_range(hidden(truth, mask), i, j)
        assert low - 1e-7 <= min(full[i, j], truth[i, j]) and max(full[i, j], truth[i, j]) <= high + 1e-7
        assert low < high or low == float(truth[i, j])


def test_a_forced_entry_on_a_chordal_pattern_is_exact():
    times = np.array([Fraction(k, 7) for k in range(1, 10)])
    truth = 1 + np.outer(times, times)
    assert wb.entry_range(hidden(truth, band_mask(9, 2)), 0, 8) == (float(truth[0, 8]),) * 2
    low, high = wb.entry_range(hidden(truth, band_mask(9, 1)), 0, 8)
    assert low < high
    assert wb.entry_range(hidden(truth, band_mask(9, 2) | cycle_mask(9)), 1, 6) == (float(truth[1, 6]),) * 2
