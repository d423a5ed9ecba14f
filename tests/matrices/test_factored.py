"""The factored form, against the dense matrix and against closed forms."""

import math

import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

import workbench as wb
from tests.matrices.cases import band_mask, chordal_mask, covariances, definite_floats, hidden
from workbench.matrices import factor_band, factor_completion

pytestmark = pytest.mark.filterwarnings("error")


def stored(matrix, mask):
    return sparse.coo_array((matrix[mask], np.nonzero(mask)), shape=mask.shape)


def assert_same(factored, full):
    vectors = np.random.default_rng(0).standard_normal((len(full), 2))
    np.testing.assert_allclose(factored[:, :], full, atol=1e-9)
    np.testing.assert_allclose(factored[[2, 0], 1:], full[[2, 0], 1:], atol=1e-9)
    np.testing.assert_allclose(factored @ vectors, full @ vectors, atol=1e-8)
    np.testing.assert_allclose(vectors[:, 0] @ factored, vectors[:, 0] @ full, atol=1e-8)
    assert factored[0, -1] == pytest.approx(full[0, -1], abs=1e-9)
    singular = np.linalg.matrix_rank(full, tol=1e-9) < len(full)
    assert factored.log_determinant() == pytest.approx(-math.inf if singular else np.linalg.slogdet(full)[1])


@given(covariances(largest=12))
def test_any_rank_and_storage(case):
    matrix, mask = case[0].astype(float), case[1]
    full = wb.complete_matrix(hidden(*case)).astype(float)
    for partial in (hidden(matrix, mask), stored(matrix, mask), stored(matrix, np.tril(mask)).tocsc()):
        assert_same(factor_completion(partial), full)
    np.testing.assert_allclose(wb.complete_matrix(stored(matrix, mask)), full, atol=1e-9)


def test_larger_patterns():
    random = np.random.default_rng(0)
    matrix, tree, band = definite_floats(random, 150), chordal_mask(random, 150), band_mask(150, 40)
    assert_same(factor_completion(stored(matrix, tree)), wb.complete_matrix(hidden(matrix, tree)))
    diagonals = [np.pad(matrix.diagonal(-lag), (0, lag), constant_values=np.nan) for lag in range(41)]
    assert_same(factor_band(diagonals), wb.complete_matrix(hidden(matrix, band)))


def test_a_stored_zero_is_known():
    band = sparse.diags_array([2.0, 1.0, 0.0], offsets=[0, 1, 2], shape=(4, 4))
    assert factor_completion(band)[0, 3] == pytest.approx(-1 / 3)


@pytest.mark.parametrize("rank", [2, 40])
def test_samples_have_the_covariance(rank):
    random = np.random.default_rng(0)
    factor = random.standard_normal((30, rank)) / rank**0.5
    partial = hidden(factor @ factor.T, chordal_mask(random, 30))
    draws, full = factor_completion(partial).sample(40_000, seed=1), wb.complete_matrix(partial)
    np.testing.assert_allclose(draws.T @ draws / len(draws), full, atol=0.04 * full.max())


def test_a_hundred_thousand_rows():
    size, ratio = 100_000, 0.999
    chain = factor_band(np.repeat(ratio ** np.arange(4.0)[:, None], size, axis=1))
    assert chain[50_000, 53_000] == pytest.approx(ratio**3000)
    assert chain.log_determinant() == pytest.approx((size - 1) * math.log(1 - ratio**2))
    assert (chain @ np.ones(size))[50_000] == pytest.approx((1 + ratio) / (1 - ratio))


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([[1, 0.5], [0.4, 1]], "disagree"),
        ([[1, 0.5], [0.5, 0]], "diagonal entry"),
        ([[1, np.inf], [0, 1]], "infinite"),
        ([[1, 2], [0, 1]], "semidefinite"),
        ([[3, 1, 0, 1], [1, 3, 1, 0], [0, 1, 3, 1], [1, 0, 1, 3]], "no chord"),
    ],
)
def test_sparse_input_is_checked(entries, message):
    with pytest.raises(wb.InputError, match=message):
        factor_completion(sparse.csr_array(np.array(entries, dtype=float)))


@pytest.mark.parametrize(
    "diagonals", [[1, 1], [[1, np.nan]], [[1, 1], [np.inf, 0]], [[1, 1], [2, 0]], [["a"]]]
)
def test_bands_are_checked(diagonals):
    with pytest.raises(wb.InputError):
        factor_band(diagonals)
