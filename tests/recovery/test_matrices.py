from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.recovery import processes as p
from workbench.recovery import RidgeWarning, operator_matrices, precision_norms


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.sampled_from([0, 0.3]), st.integers(0, 99))
def test_operator_matrices_and_norms_match_the_formula(sizes, ridge, seed):
    generator, size = np.random.default_rng(seed), sum(sizes)
    covariance = np.atleast_2d(np.cov(generator.standard_normal((size, size + 5))))
    parts, weights = np.split(np.arange(size), np.cumsum(sizes)[:-1]), generator.uniform(0.2, 3, size)
    *matrices, norms = p.whole_matrix_formula(covariance, parts, ridge, weights)
    assert np.allclose(operator_matrices(covariance, parts, weights=weights, ridge=ridge), matrices)
    assert np.allclose(precision_norms(covariance, parts, weights=weights, ridge=ridge), norms)
    precise = precision_norms((covariance + covariance.T) / 2, parts, weights=weights, ridge=ridge, digits=20)
    assert np.allclose(precise.astype(float), norms)


def test_high_precision_norms_match_mpmath_where_floats_cannot():
    hilbert = [[Fraction(1, i + j + 1) for j in range(16)] for i in range(16)]
    norms = precision_norms(hilbert, 2, digits=40)
    with mpmath.workdps(120):
        matrix = mpmath.hilbert(16)
        square = matrix[:8, :8] * (matrix**-1)[:8, 8:] * matrix[8:, 8:] * (matrix**-1)[8:, :8]
        expected = mpmath.sqrt(max(map(abs, mpmath.eig(square, right=False))))
        assert abs(norms[0, 1] / expected - 1) < 1e-40


@pytest.mark.parametrize(
    "covariance", [p.brownian(200), p.bridge(200), p.windowed(200), p.tent(200), p.periodic(200), np.eye(200)]
)
def test_a_matrix_gives_its_pattern_with_no_threshold(covariance):
    found = wb.recover_graph(covariance=covariance, cells=20)
    assert np.array_equal(found.adjacency, p.pattern(covariance, 20))
    assert found.ridge == found.threshold == 0 and found.confidence is None and not found.ridge_path
    norms = p.whole_matrix_formula(covariance, np.split(np.arange(200), 20))[2]
    assert np.allclose(found.scores, norms, atol=1e-5 * norms.max())  # The formula is the less accurate.


def test_exact_entries_tell_a_tiny_number_from_zero():
    matrix = np.minimum.outer(range(1, 7), range(1, 7)).astype(object)
    assert np.array_equal(wb.recover_graph(covariance=matrix, cells=3).adjacency, p.band(3))
    matrix[0, 5] = matrix[5, 0] = 1 + Fraction(1, 10**100)
    assert wb.recover_graph(covariance=matrix, cells=3).adjacency.all()


@pytest.mark.parametrize("saved", [lambda k: k.round(7), lambda k: k.astype("f4"), np.triu])
def test_a_matrix_as_it_was_saved_gives_the_same_graph(saved):
    matrix = saved(p.exponential(100))
    found = wb.recover_graph(covariance=np.where(matrix == 0, np.nan, matrix), cells=10)
    assert np.array_equal(found.adjacency, p.band(10))


def test_the_tail_of_an_edge_is_no_edge_but_a_faint_edge_is():
    smooth = (1 + 5 * p.lags(200)) * np.exp(-5 * p.lags(200))
    found = wb.recover_graph(covariance=smooth, cells=20)
    assert np.array_equal(found.adjacency, p.band(20)) and found.norms[0, 2] > 0
    assert wb.recover_graph(covariance=p.exponential(200) + 1e-3, cells=20).adjacency.all()


def test_an_analytic_covariance_depends_on_the_ridge_and_rounding_is_not_drawn():
    matrix = np.exp(-(p.lags(200) ** 2))
    jitter = np.random.default_rng(0).uniform(-2e-16, 2e-16, matrix.shape)
    with pytest.warns(RidgeWarning, match="depends on the ridge"):
        found, again = (
            wb.recover_graph(covariance=k, cells=20) for k in (matrix, matrix + jitter + jitter.T)
        )
    assert found.depends_on_ridge and len(found.ridge_path) == 3
    assert np.array_equal(found.adjacency, again.adjacency) and not (found.adjacency & ~p.band(20, 3)).any()
    assert wb.recover_graph(covariance=matrix, cells=20, ridge=1e-8, threshold=1).depends_on_ridge
    with pytest.raises(wb.InputError, match="rounding noise"):
        wb.recover_graph(covariance=matrix, cells=20, ridge=1e-15)


def test_a_grid_that_contains_a_fixed_point():
    found = wb.recover_graph(covariance=np.minimum.outer(*[np.linspace(0, 1, 41)] * 2), cells=8)
    assert np.array_equal(found.adjacency, p.band(8)) and not found.depends_on_ridge


def test_uneven_times_give_cells_of_equal_length_where_they_can():
    times = np.array([1.0, 2, 3, 4, 6, 9, 13])
    matrix = np.minimum.outer(times, times)
    assert wb.recover_graph(covariance=matrix, times=times, cells=3).boundaries.tolist() == [1, 5, 9, 13]
    assert "equal number of points" in wb.recover_graph(covariance=matrix, times=times, cells=7).notes[0]


@pytest.mark.parametrize("options", [{}, {"ridge": 10.0, "threshold": 1}])
@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1.0, 2.0], [2.0, 1.0]], "negative variance"),
        ([[1, 2], [2, 1]], "negative variance"),
        ([[1.0, 0.5], [0.4, 1.0]], "not symmetric"),
        ([[-1.0, 0.0], [0.0, 1.0]], r"v = \(1, 0\) has the negative variance"),
        ([[0.0, 0.5], [0.5, 1.0]], "negative variance"),
        ([[1.0, np.nan], [np.nan, 1.0]], "complete"),
        ([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], "square"),
    ],
)
def test_what_is_no_covariance_is_refused(matrix, message, options):
    with pytest.raises(wb.InputError, match=message):
        wb.recover_graph(covariance=matrix, cells=2, **options)
