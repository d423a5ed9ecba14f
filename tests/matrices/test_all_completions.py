"""Contractions and ranges, against SciPy's square roots and CVXOPT's semidefinite solver."""

from fractions import Fraction

import cvxopt
import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.matrices.cases import band_mask, covariances, cycle_mask, definite_floats, hidden, least_eigenvalue
from workbench import matrices

pytestmark = pytest.mark.filterwarnings("error")


def semidefinite_range(partial, i, j):
    holes = [tuple(hole) for hole in np.argwhere(np.triu(np.isnan(partial)))]
    columns = np.zeros((len(holes), *partial.shape))
    for k, (u, v) in enumerate(holes):
        columns[k, u, v] = columns[k, v, u] = -1
    problem = {
        "Gs": [cvxopt.matrix(columns.reshape(len(holes), -1).T)],
        "hs": [cvxopt.matrix(np.nan_to_num(partial))],
    }
    pick = np.eye(len(holes))[holes.index((i, j))]
    options = {"show_progress": False}
    return [
        s * cvxopt.solvers.sdp(cvxopt.matrix(s * pick), **problem, options=options)["primal objective"]
        for s in (1, -1)
    ]


def test_two_intervals_follow_the_formula():
    random = np.random.default_rng(0)
    matrix = definite_floats(random, 7)
    partial, contraction = matrix.copy(), random.uniform(-0.4, 0.4, (3, 2))
    partial[:3, 5:] = partial[5:, :3] = np.nan
    explained = matrix[:, 3:5] @ np.linalg.solve(matrix[3:5, 3:5], matrix[3:5])
    left, right = (scipy.linalg.sqrtm((matrix - explained)[side, side]) for side in (slice(3), slice(5, 7)))
    assert matrices.joins(partial) == [([0, 1, 2], [3, 4], [5, 6])]
    found = matrices.from_contractions(partial, [contraction])
    np.testing.assert_allclose(found[:3, 5:], explained[:3, 5:] + left @ contraction @ right)
    np.testing.assert_allclose(matrices.to_contractions(partial, found)[0], contraction)


@given(covariances(largest=10))
def test_every_completion_has_contractions_and_the_canonical_one_has_zeros(case):
    matrix, partial = case[0].astype(float), hidden(case[0].astype(float), case[1])
    contractions = matrices.to_contractions(partial, matrix)
    np.testing.assert_allclose(matrices.from_contractions(partial, contractions), matrix, atol=1e-6)
    zeros = [np.zeros((len(join.earlier), len(join.new))) for join in matrices.joins(partial)]
    np.testing.assert_allclose(
        matrices.from_contractions(partial, zeros), wb.complete_matrix(partial), atol=1e-9
    )


@given(covariances(largest=9), st.integers(0, 99))
def test_random_completions_are_valid_and_within_the_ranges(case, seed):
    partial, mask = hidden(*case), case[1]
    full = matrices.random_completion(partial, seed)
    assert (full[mask] == case[0].astype(float)[mask]).all() and least_eigenvalue(full) > -1e-10
    assert (full == matrices.random_completion(partial, seed)).all() and (full == full.T).all()
    for i, j in np.argwhere(~mask)[:4]:
        low, high = wb.entry_range(partial, i, j)
        assert low - 1e-7 <= min(full[i, j], case[0][i, j]) and max(full[i, j], case[0][i, j]) <= high + 1e-7
        assert wb.entry_range(partial.astype(float), j, i) == pytest.approx((low, high), abs=1e-6)
        assert high - low < 1e-6 or not matrices.uniqueness(partial)


def test_bad_contractions_are_refused():
    partial = hidden(np.eye(3), band_mask(3, 1))
    for contractions, message in [([], "1 joins"), ([[[1.01]]], "norm 1.01"), ([[[0, 0]]], "shape")]:
        with pytest.raises(wb.InputError, match=message):
            matrices.from_contractions(partial, contractions)
    for completion, message in [
        (np.ones((3, 3)), "changes the known"),
        (np.nan_to_num(partial, nan=2), "semidefinite"),
    ]:
        with pytest.raises(wb.InputError, match=message):
            matrices.to_contractions(partial, completion)


@given(covariances(definite=True, largest=9), st.integers(0, 99))
def test_ranges_agree_with_the_semidefinite_programme(case, choice):
    partial = hidden(case[0].astype(float), case[1])
    holes = np.argwhere(np.triu(~case[1]))
    for i, j in holes[choice % max(len(holes), 1) :][:2]:
        assert wb.entry_range(partial, i, j) == pytest.approx(semidefinite_range(partial, i, j), abs=2e-5)


@pytest.mark.parametrize("mask", [band_mask(12, 3), cycle_mask(5), cycle_mask(9) | band_mask(9, 2)])
def test_ranges_of_strongly_correlated_variables(mask):
    angles = np.arange(len(mask)) * 0.3
    partial = hidden(np.exp(np.cos(np.subtract.outer(angles, angles)) - 1) + 0.01 * np.eye(len(mask)), mask)
    for i, j in np.argwhere(np.triu(~mask))[::3]:
        assert wb.entry_range(partial, i, j) == pytest.approx(semidefinite_range(partial, i, j), abs=2e-6)


def test_angles_add_along_a_path_whatever_the_units():
    angles, units = np.array([0, 0.9, 1.0, 1.0, 1.25]), np.array([1e-9, 1, 1e5, 3, 1e12])
    partial = hidden(np.cos(np.subtract.outer(angles, angles)) * np.outer(units, units), band_mask(5, 1))
    assert wb.entry_range(partial, 0, 4) == pytest.approx(1e3 * np.cos([1.25, 0.55]), rel=1e-8)
    assert wb.entry_range(partial, 1, 2) == (partial[1, 2], partial[1, 2])


def test_exact_entries_keep_what_floats_would_lose():
    factor = np.array([[0, 1], [1, 0], [1, Fraction(1, 10**30)], [0, 1]])
    assert wb.entry_range(hidden(factor @ factor.T, band_mask(4, 2)), 0, 3) == pytest.approx((1, 1))


def test_ranges_refuse_bad_input():
    for partial, i, message in [
        ([[1, 2], [2, 1]], 0, "semidefinite"),
        ([[1, 0], [0, 1]], 2, "row"),
        ([["x"]], 0, "symbols"),
    ]:
        with pytest.raises(wb.InputError, match=message):
            wb.entry_range(partial, i, 0)


@pytest.mark.parametrize("rank", [15, 40])
def test_ranges_across_wide_cliques(rank):
    factor = np.random.default_rng(rank).standard_normal((24, rank)) + 2
    partial = hidden(factor @ factor.T / rank + 0.01 * np.eye(24), band_mask(24, 14))
    assert wb.entry_range(partial, 0, 23) == pytest.approx(semidefinite_range(partial, 0, 23), abs=1e-5)


def test_angles_add_along_a_wide_band():
    # The other variables are independent of a path, whose steps are the only ones that the band holds.
    partial, angles = hidden(np.eye(301), band_mask(301, 60)), np.full(5, 0.2)
    path = np.arange(0, 301, 60)
    partial[path[1:], path[:-1]] = partial[path[:-1], path[1:]] = np.cos(angles)
    assert wb.entry_range(partial, 0, 300) == pytest.approx((np.cos(1), 1), abs=1e-8)
