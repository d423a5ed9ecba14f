"""Conditioning, uniqueness, separation, norms, stationarity and recovery, in all three arithmetics."""

import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import scipy.linalg
import sympy
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.matrices.cases import (
    band_mask,
    canonical,
    covariances,
    cycle_mask,
    everywhere,
    graph_of,
    hidden,
    least_eigenvalue,
    projected,
)  # fmt: skip
from workbench import matrices

pytestmark = pytest.mark.filterwarnings("error")
subsets = st.sets(st.integers(0, 6), max_size=4)


@everywhere
@given(covariances(), subsets)
def test_conditioning(arithmetic, case, given):
    matrix, given = case[0], [row for row in given if row < len(case[0])]
    entries, expected = arithmetic.given(matrix), projected(matrix, given)
    arithmetic.assert_equal(matrices.projection(entries, given, **arithmetic.options), expected.tolist())
    residual = matrices.schur_complement(entries, given, **arithmetic.options)
    arithmetic.assert_equal(residual, (sympy.Matrix(matrix) - expected).tolist())
    assert matrices.rank(entries, **arithmetic.options) == sympy.Matrix(matrix).rank()


@everywhere
def test_conditioning_refuses_what_is_no_covariance(arithmetic):
    for entries, rows, message in [
        ([[1, 2], [2, 1]], [0], "semidefinite"),
        ([[1, None], [None, 1]], [0], "unknown"),
        ([[1, 0], [0, 1]], [2], "from 0 to 1"),
    ]:
        with pytest.raises(wb.InputError, match=message):
            matrices.schur_complement(arithmetic.given(entries), rows, **arithmetic.options)


@everywhere
@given(covariances())
def test_uniqueness(arithmetic, case):
    matrix, mask = case
    verdict = matrices.uniqueness(arithmetic.given(hidden(matrix, mask)), **arithmetic.options)
    expected = canonical(matrix, mask)
    ranks = [sympy.Matrix(matrix[np.ix_(rows, rows)]).rank() for rows in nx.find_cliques(graph_of(mask))]
    assert bool(verdict) == (max(ranks) == sympy.Matrix(expected).rank())
    if verdict:
        assert (expected == matrix).all() and verdict.completions is None
    else:
        first, second = verdict.completions
        arithmetic.assert_equal(first, expected)
        arithmetic.assert_equal(second[mask], matrix[mask])
        assert (second == second.T).all() and least_eigenvalue(second) > -1e-10
        assert np.abs(first - second).max() > 1e-6


@everywhere
def test_the_spanning_clique_may_be_in_the_middle(arithmetic):
    factor = np.array([[2, 0], [1, 0], [0, 1], [0, 3]], dtype=object)
    partial = arithmetic.given(hidden(factor @ factor.T, band_mask(4, 1)))
    assert "rows 1, 2 determines" in matrices.uniqueness(partial, **arithmetic.options).reason


@everywhere
@given(covariances(), subsets)
def test_separation_equation(arithmetic, case, given):
    (matrix, mask), options = case, arithmetic.options
    given = [row for row in given if row < len(mask)]
    rest, gaps = (
        graph_of(mask).subgraph(set(range(len(mask))) - set(given)),
        sympy.Matrix(matrix) - projected(matrix, given),
    )
    failures = [(u, v) for u in rest for v in rest if not nx.has_path(rest, u, v) and gaps[u, v] != 0]
    verdict = matrices.separation_equation(arithmetic.given(matrix), mask, given, **options)
    assert bool(verdict) == (not failures)
    if failures:
        assert verdict.pair in failures
        arithmetic.assert_equal(verdict.gap, gaps[verdict.pair])
    completed = canonical(matrix, mask)
    assert matrices.separation_equation(arithmetic.given(completed), graph_of(mask), given, **options)
    assert matrices.is_canonical(arithmetic.given(completed), mask, **options)
    assert (
        bool(matrices.is_canonical(arithmetic.given(matrix), mask, **options)) == (completed == matrix).all()
    )


@everywhere
@given(covariances(), st.lists(st.integers(-3, 3), min_size=7, max_size=7))
def test_norm_and_variational_formula(arithmetic, case, numbers):
    full, vector = sympy.Matrix(canonical(*case)), sympy.Matrix(numbers[: len(case[0])])
    partial, options = arithmetic.given(hidden(*case)), arithmetic.options
    inside = arithmetic.given(list(full * vector))
    norm = (vector.T * full * vector)[0]
    arithmetic.assert_equal(matrices.squared_norm(partial, inside, **options), norm)
    outside = full.row_join(vector).rank() > full.rank()
    assert (matrices.squared_norm(partial, arithmetic.given(list(vector)), **options) == math.inf) == outside
    arithmetic.assert_equal(matrices.variational_bound(partial, 0, 2, **options), full[0, 2])
    bound = (full * vector)[0] + (full * vector)[2] - (norm + full[0, 0] + full[2, 2]) / 2
    arithmetic.assert_equal(matrices.variational_bound(partial, 0, 2, inside, **options), bound)


@everywhere
@pytest.mark.parametrize(
    "lags", [[3], [0, 0], [2, 1], [2, 1, -1], [1, -1, 1], [6, 3, 1, -1], [3, 0, 1], [2, 0, 2, 0]]
)
def test_stationary_extension(arithmetic, lags):
    band = scipy.linalg.toeplitz(lags + [0] * (8 - len(lags))).astype(object)
    extension = matrices.stationary_extension(arithmetic.given(lags), 8, **arithmetic.options)
    by_lag = np.asarray(extension)[scipy.linalg.toeplitz(range(8))]
    arithmetic.assert_equal(by_lag, canonical(band, band_mask(8, len(lags) - 1)))


def test_a_long_extension():
    lags = matrices.stationary_extension(np.cos([0, 0.5, 1]), 300_000)
    np.testing.assert_allclose(lags, np.cos(0.5 * np.arange(300_000)), atol=1e-8)


@everywhere
def test_lags_must_be_a_covariance(arithmetic):
    with pytest.raises(wb.InputError, match="semidefinite"):
        matrices.stationary_extension(arithmetic.given([10, 9, 0]), 8, **arithmetic.options)


@everywhere
def test_sandwich_recovery(arithmetic):
    precision = sympy.Matrix(7, 7, lambda i, j: {0: 5 + i, 1: -2, 2: 1}.get(abs(i - j), 0))
    truth, graph = np.array(precision.inv().tolist()), band_mask(7, 2)
    known = hidden(truth, graph | cycle_mask(7))

    def recover(partial, graph):
        return matrices.recover_from_graph(arithmetic.given(partial), graph, **arithmetic.options)

    arithmetic.assert_equal(recover(known, graph), truth)
    with pytest.raises(wb.InputError, match="edge of the graph but is unknown"):
        recover(known, band_mask(7, 3))
    with pytest.raises(wb.InputError, match="no serrated pattern"):
        recover(known, cycle_mask(7))
    known[0, 6] = known[6, 0] = truth[0, 6] + Fraction(1, 1000)
    with pytest.raises(wb.InputError, match=r"entry \(0, 6\) differs"):
        recover(known, graph)


def test_a_kernel_is_evaluated_only_on_its_domain():
    partial = matrices.partial_matrix("sqrt(1/4 - (s-t)**2)", "0:1/2, 1/2:1", np.linspace(0, 1, 11))
    assert np.count_nonzero(~np.isnan(partial)) == 71 and partial[0, 3] == pytest.approx(0.4)


def test_a_grid_through_the_overlap_ends_gives_the_tent_its_continuum_value():
    partial = matrices.partial_matrix("1 - abs(s-t)", "0:3/5, 2/5:1", 11, exact=True)
    assert wb.complete_matrix(partial)[2, 9] == sympy.Rational(11, 30)


@everywhere
def test_answers_are_verdicts_that_claim_rigour_only_where_they_have_it(arithmetic):
    true, false = (
        ("numerically true", "numerically false") if arithmetic.name == "float" else ("proved", "refuted")
    )
    brownian, options = arithmetic.given([[1, 1, 1], [1, 2, 2], [1, 2, 3]]), arithmetic.options
    verdicts = [
        (matrices.is_canonical(brownian, band_mask(3, 1), **options), true),
        (matrices.separation_equation(brownian, band_mask(3, 0), [2], **options), false),
        (matrices.is_independent(brownian, [0], [2], [1], **options), true),
        (matrices.is_independent(brownian, [0, 1], [1, 2], [1], **options), true),
        (matrices.is_independent(brownian, [0], [0], [1], **options), false),
        (matrices.is_independent(brownian, [0], [1], [2], **options), false),
        (matrices.uniqueness(brownian, **options), true),
        (matrices.uniqueness(hidden(brownian, band_mask(3, 1)), **options), false),
    ]
    assert all(isinstance(verdict, wb.Verdict) and verdict.status == status for verdict, status in verdicts)


def test_what_rounding_could_overturn_is_undecided():
    smooth = matrices.partial_matrix("exp(-(s-t)**2)", "abs(s - t) <= 1/4", 41)
    with pytest.warns(matrices.AccuracyWarning):
        verdict = matrices.uniqueness(smooth)
    assert (verdict.status, verdict.unique) == ("undecided", None)


def test_assumptions_that_exclude_each_other_are_refused():
    def chain(first, second):
        return [[1, first, None], [first, 1, second], [None, second, 1]]

    assert "where" in matrices.uniqueness(chain("r + 99/100", "r - 99/100")).claim
    with pytest.raises(wb.InputError, match="no value of r"):
        matrices.uniqueness(chain("r + 2", "r - 2"))
