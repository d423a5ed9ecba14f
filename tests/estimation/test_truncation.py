from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from workbench.estimation import pairwise_covariance, quadrature_weights, truncated_completion
from workbench.estimation.spectral.truncation import cover_mask

COVER = [(0, 5), (2, 8), (6, 11)]


def random_covariance(seed, size=12):
    root = np.random.default_rng(seed).standard_normal((size, 2 * size))
    return root @ root.T


@given(st.integers(0, 10**6))
def test_full_ranks_give_the_completion_whose_inverse_is_zero_off_omega(seed):
    truth, known = random_covariance(seed), cover_mask(COVER, 12)
    weights = np.random.default_rng(seed).uniform(0.1, 3, 12)
    done = truncated_completion(np.where(known, truth, np.nan), COVER, weights=weights, ranks="full")
    assert done.ranks == (4, 3)
    assert np.allclose(done.matrix[known], truth[known])
    assert abs(np.linalg.inv(done.matrix)[~known]).max() < 1e-12


def test_high_precision_recovers_a_finite_rank_kernel_to_its_digits():
    points = np.array([Fraction(step, 12) for step in range(1, 13)])
    truth = np.outer(points, points) + np.outer(points**2, points**2)
    before = mpmath.mp.prec
    done = truncated_completion(np.where(cover_mask(COVER, 12), truth, None), COVER, ranks="full", digits=60)
    assert done.ranks == (2, 2) and mpmath.mp.prec == before
    with mpmath.workdps(70):
        assert abs(done.matrix[0, 11] - mpmath.mpf(13) / 144) < 1e-55


def test_truncation_keeps_the_eigenpairs_of_the_weighted_operator():
    truth, weights = random_covariance(1, 8), quadrature_weights(np.arange(8.0) ** 2)
    overlap, inside = slice(2, 6), weights[2:6]
    values, functions = np.linalg.eig(truth[overlap, overlap] * inside)
    expected = 0
    for index in np.argsort(-values)[:2]:
        function = functions[:, index] / np.sqrt(inside @ functions[:, index] ** 2)
        left, right = truth[:2, overlap] @ (inside * function), truth[6:, overlap] @ (inside * function)
        expected = expected + np.outer(left, right) / values[index]
    assert np.allclose(
        truncated_completion(truth, [(0, 5), (2, 7)], weights=weights, ranks=2).matrix[:2, 6:], expected
    )


@pytest.mark.parametrize(("fraction", "rank"), [(0.5, 1), (0.6, 1), (0.61, 2), (0.95, 3), (1, 3)])
def test_a_fraction_takes_the_least_rank_that_explains_it(fraction, rank):
    matrix = np.diag([1.0, 6, 3, 1, -2, 1])
    assert truncated_completion(matrix, [(0, 4), (1, 5)], fraction=fraction).ranks == (rank,)


def test_an_empty_overlap_completes_with_zeros():
    assert truncated_completion(np.ones((2, 2)), [(0, 0), (1, 1)]).matrix.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cover": [(0, 5), (7, 11)]}, "every index"),
        ({"cover": [(0, 11), (2, 8)]}, "left to right"),
        ({"cover": [(0, 7), (2, 11)]}, r"entry \(0, 6\)"),
        ({"ranks": [1, 2, 3]}, "2 joins"),
        ({"ranks": -1}, "whole number"),
        ({"ranks": 1, "fraction": 0.9}, "not both"),
        ({"fraction": 95}, "at most 1"),
        ({"weights": [1, 2]}, "12 positive"),
    ],
)
def test_refusals(options, message):
    partial = np.where(cover_mask(COVER, 12), random_covariance(0), np.nan)
    with pytest.raises(wb.InputError, match=message):
        truncated_completion(partial, **{"cover": COVER} | options)


@pytest.mark.parametrize("digits", [None, 30])
def test_pairwise_covariance_is_that_of_pandas(digits):
    random = np.random.default_rng(0)
    curves = np.where(random.random((12, 7)) < 0.4, random.standard_normal((12, 7)), np.nan)
    matrix, _ = pairwise_covariance(curves + 1e6, digits=digits)
    assert np.allclose(matrix.astype(float), pd.DataFrame(curves).cov(min_periods=2), equal_nan=True)
