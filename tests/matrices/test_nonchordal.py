"""The greatest determinant on patterns that are not chordal."""

from fractions import Fraction

import cvxopt
import mpmath
import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.matrices.cases import (
    band_mask,
    cycle_mask,
    definite_floats,
    hidden,
    least_eigenvalue,
    random_mask,
    ring,
)
from workbench.matrices import AccuracyWarning, completion_report

pytestmark = pytest.mark.filterwarnings("error")


def convex_solver_maximum(matrix, mask):
    rows, columns = np.nonzero(np.triu(~mask))
    units = np.zeros((len(rows), *mask.shape))
    units[range(len(rows)), rows, columns] = units[range(len(rows)), columns, rows] = 1

    def objective(x=None, z=None):
        if x is None:
            return 0, cvxopt.matrix(matrix[rows, columns])
        filled = matrix * mask + np.tensordot(np.ravel(x), units, 1)
        if np.linalg.eigvalsh(filled)[0] <= 0:
            return None
        products = np.linalg.inv(filled) @ units
        value = -np.linalg.slogdet(filled)[1], cvxopt.matrix(-np.einsum("kii->k", products)).T
        return (
            value
            if z is None
            else (*value, cvxopt.matrix(z[0] * np.einsum("kij,lji->kl", products, products)))
        )

    options = {"show_progress": False, "abstol": 1e-10, "reltol": 1e-10, "feastol": 1e-10}
    return matrix * mask + np.tensordot(
        np.ravel(cvxopt.solvers.cp(objective, options=options)["x"]), units, 1
    )


@pytest.mark.parametrize("seed", range(6))
def test_agrees_with_a_convex_solver(seed):
    random = np.random.default_rng(seed)
    matrix, mask = definite_floats(random, 8), random_mask(random, 8, 0.2)
    units = np.outer(*[10 ** random.uniform(-9, 9, 8)] * 2)
    found = wb.complete_matrix(hidden(matrix * units, mask))
    np.testing.assert_allclose(found / units, convex_solver_maximum(matrix, mask), atol=1e-6)


@pytest.mark.parametrize(("size", "density"), [(30, 0.0), (30, 0.9), (70, 0.5), (120, 0.01)])
def test_the_inverse_vanishes_at_the_holes(size, density):
    random = np.random.default_rng(size)
    matrix, mask = definite_floats(random, size), random_mask(random, size, density)
    report = completion_report(hidden(matrix, mask))
    assert (report.method, report.notes) == ("maximum determinant", ()) and least_eigenvalue(
        report.matrix
    ) > 0
    assert (report.matrix == matrix)[mask].all() and (report.matrix == report.matrix.T).all()
    assert np.abs(np.linalg.inv(report.matrix)[~mask]).max() < 1e-10


@given(st.lists(st.integers(1, 30), min_size=4, max_size=7))
def test_a_cycle_completes_exactly_when_no_angle_exceeds_the_others_together(steps):
    angles = np.array(steps) ** 2 / 1500
    partial = ring(*np.cos(angles)).astype(float)
    margin = angles.sum() - 2 * angles.max()
    if margin > 1e-9:
        assert least_eigenvalue(wb.complete_matrix(partial)) > 0
    elif margin < -1e-9:
        with pytest.raises(wb.InputError, match="no completion exists") as refusal:
            wb.complete_matrix(partial)
        proof = refusal.value.witness["matrix"]
        assert np.linalg.eigvalsh(proof)[0] >= 0 and not proof[np.isnan(partial)].any()
        assert np.nansum(proof * partial) < 0 and sorted(refusal.value.witness["cycle"]) == list(
            range(len(steps))
        )


def test_an_indefinite_clique_is_named():
    partial = hidden(np.eye(6), cycle_mask(6))
    partial[:3, :3] = 1.6 * np.eye(3) - 0.6
    with pytest.raises(wb.InputError, match="rows 0, 1, 2 is not positive semidefinite"):
        wb.complete_matrix(partial)


@pytest.mark.parametrize("angles", [[0, 0, 0, 0], [0, 0.3, 0.7, 1.2], [0, 0.2, 0.5, 0.6, 1.0, 1.4]])
def test_only_singular_completions(angles):
    truth = np.cos(np.subtract.outer(angles, angles))
    with pytest.warns(AccuracyWarning, match="every completion is singular"):
        full = wb.complete_matrix(hidden(truth, cycle_mask(len(angles))))
    np.testing.assert_allclose(full, truth, atol=1e-8)


def test_constants_and_chordal_components_stay_canonical():
    chain = hidden(np.ones((3, 3)), band_mask(3, 1))
    partial = scipy.linalg.block_diag(chain, ring(0.5, 0.5, 0.5, 0.5).astype(float), [[0.0]])
    partial[:3, 3:7] = partial[3:7, :3] = np.nan
    report = completion_report(partial)
    assert (report.rank, report.notes) == (5, ()) and not report.matrix[:3, 3:].any()
    assert report.matrix[0, 2] == 1 and report.matrix[3, 5] == pytest.approx((3**0.5 - 1) / 2, abs=1e-14)


@pytest.mark.parametrize("digits", [5, 50, 400])
def test_digits(digits):
    found = wb.complete_matrix(ring(0.5, 0.5, 0.5, 0.5), digits=digits)[0, 2]
    with mpmath.workdps(digits + 20):
        assert abs(found / ((mpmath.sqrt(3) - 1) / 2) - 1) < mpmath.mpf(10) ** -digits


def test_digits_of_a_general_matrix():
    random = np.random.default_rng(3)
    mask = random_mask(random, 12, 0.2)
    full = wb.complete_matrix(hidden(definite_floats(random, 12), mask), digits=60)
    with mpmath.workdps(80):
        assert np.abs(np.array((mpmath.matrix(full.tolist()) ** -1).tolist())[~mask]).max() < 1e-58


def test_zeros_by_symmetry_are_proved_or_said_to_be_unproved():
    half = Fraction(1, 2)
    assert wb.complete_matrix(ring(half, half, half, -half), digits=30)[0, 2] == 0
    with pytest.warns(AccuracyWarning, match="not proved to be zero"):
        assert wb.complete_matrix(ring("1/pi", "1/pi", "1/pi", "-1/pi"), digits=30)[0, 2] == 0


def test_exact_entries_are_never_rounded_in_silence():
    partial = ring(*[Fraction(1, 2)] * 4)
    with pytest.warns(AccuracyWarning, match="in floating point"):
        assert wb.complete_matrix(partial).dtype == float
    with pytest.raises(wb.InputError, match="cycle with no chord"):
        wb.complete_matrix(partial, exact=True)
    with pytest.raises(wb.InputError, match="too small for floating point"):
        wb.complete_matrix([[x and x * Fraction(1, 10**400) for x in row] for row in partial], digits=9)
    with pytest.raises(wb.InputError, match="cannot guarantee digits"):
        wb.complete_matrix(ring(1, 1, 1, 1), digits=20)


@pytest.mark.parametrize("width", [1, 5])
def test_a_long_thin_pattern(width):
    lags = np.abs(np.subtract.outer(np.arange(400), np.arange(400)))
    mask = band_mask(400, width) | cycle_mask(400) | (lags == 200) & (np.arange(400) % 100 == 0)
    report = completion_report(hidden(1 / (1 + lags), mask))
    assert not report.notes and np.abs(np.linalg.inv(report.matrix)[~mask]).max() < 1e-10


def test_a_long_cycle_with_no_completion_has_a_proof():
    partial = ring(*np.cos([0.01] * 99 + [1.1])).astype(float)
    with pytest.raises(wb.InputError, match="no completion exists") as refusal:
        wb.complete_matrix(partial)
    proof = refusal.value.witness["matrix"]
    assert (
        np.linalg.eigvalsh(proof)[0] >= 0 > np.nansum(proof * partial) and not proof[np.isnan(partial)].any()
    )
