"""Floats that are no covariance: rounded ones move within their rounding, others only on request."""

import warnings
from fractions import Fraction

import cvxopt
import numpy as np
import pytest

import workbench as wb
from tests.matrices.cases import band_mask, cycle_mask, hidden, least_eigenvalue
from workbench import matrices
from workbench.matrices import AccuracyWarning, completion_report

pytestmark = pytest.mark.filterwarnings("error")
N = None
ROUNDED = [[1, 0.71, 0, N], [0.71, 1, 0.71, 0.3], [0, 0.71, 1, 0.2], [N, 0.3, 0.2, 1]]
MASKS = {"band": band_mask(14, 5), "whole": band_mask(14, 14), "ring": band_mask(14, 3) | cycle_mask(14)}


def low_rank(seed=0, correlations=False):
    factor = np.random.default_rng(seed).standard_normal((14, 2))
    if correlations:
        factor /= np.linalg.norm(factor, axis=1, keepdims=True)
    return factor @ factor.T


@pytest.mark.parametrize("correlations", [False, True])
@pytest.mark.parametrize("decimals", [2, 5, 10])
@pytest.mark.parametrize("name", MASKS)
def test_the_result_is_valid_and_rounds_to_what_was_given(name, decimals, correlations):
    mask, printed = MASKS[name], low_rank(decimals, correlations).round(decimals)
    report = completion_report(hidden(printed, mask))
    assert least_eigenvalue(report.matrix) > -1e-12 and (report.matrix == report.matrix.T).all()
    assert (report.matrix.round(decimals) == printed)[mask].all()
    assert report.moved == np.abs(report.matrix - printed)[mask].max() > 0 and "rounds to" in report.notes[0]
    assert not correlations or (report.matrix.diagonal() == 1).all()


def test_significant_digits_and_single_precision():
    units = 10 ** np.linspace(-3, 3, 14)
    truth, mask = low_rank() * np.outer(units, units), MASKS["band"]
    printed = np.char.mod("%.3e", truth)
    full = completion_report(hidden(printed.astype(float), mask)).matrix
    assert (np.char.mod("%.3e", full) == printed)[mask].all() and least_eigenvalue(full) > -1e-12
    single = completion_report(hidden(truth, mask).astype(np.float32)).matrix
    np.testing.assert_allclose(single[mask], truth[mask], rtol=2e-6)
    assert least_eigenvalue(single) > -1e-10


@pytest.mark.parametrize("tolerance", [1e-6, 1e-2, 0.1])
def test_a_tolerance_never_gives_an_indefinite_result(tolerance):
    spoilt = hidden(low_rank(correlations=True) - tolerance / 2 * np.eye(14), MASKS["band"])
    for partial in (ROUNDED, spoilt):
        report = completion_report(partial, tolerance=tolerance)
        assert least_eigenvalue(report.matrix) > -1e-10 and report.moved and report.notes


def test_valid_floats_and_exact_entries_never_move():
    assert completion_report([[1, 0.71, N], [0.71, 1, 0.71], [N, 0.71, 1]]).moved == 0
    fractions = [[x and Fraction(str(x)) for x in row] for row in ROUNDED]
    for partial, options in [
        (ROUNDED, {"exact": True}),
        (ROUNDED, {"digits": 9}),
        (fractions, {"nearest": True}),
    ]:
        with pytest.raises(wb.InputError, match="not positive semidefinite"):
            wb.complete_matrix(partial, **options)


def test_trailing_zeros_count_when_they_are_known():
    # Correlations of 0.895 allow 0.602 between the ends, and those of 0.8995 no less than 0.618.
    short = [[1, 0.9, 0.6], [0.9, 1, 0.9], [0.6, 0.9, 1]]
    assert 0 < completion_report(short, decimals=2).moved < 0.005
    for decimals in (None, 3):
        with pytest.raises(wb.InputError, match="--nearest"):
            completion_report(short, decimals=decimals)


def nearest_by_cone_solver(partial):
    """The least sum of squared changes above the diagonal."""
    rows, columns = np.triu_indices(len(partial), 1)
    units = np.zeros((len(rows), *partial.shape))
    units[range(len(rows)), rows, columns] = units[range(len(rows)), columns, rows] = -1
    given = partial[rows, columns]
    known, target = ~np.isnan(given), np.nan_to_num(given)
    arguments = np.diag(known * 1.0), -target, units.reshape(len(rows), -1).T, np.eye(len(partial)).ravel()
    found = cvxopt.solvers.coneqp(
        *map(cvxopt.matrix, arguments),
        {"l": 0, "q": [], "s": [len(partial)]},
        options={"show_progress": False},
    )
    return np.sum((np.ravel(found["x"]) - target)[known] ** 2)


@pytest.mark.parametrize("mask", [band_mask(7, 3), band_mask(7, 7), band_mask(7, 2) | cycle_mask(7)])
def test_nearest(mask):
    noise = np.triu(np.random.default_rng(1).normal(0, 0.2, (7, 7)), 1)
    partial = hidden((low_rank(correlations=True)[:7, :7] + noise + noise.T).round(2), mask)
    with pytest.raises(wb.InputError, match="nearest=True"):
        wb.complete_matrix(partial)
    units = np.outer(*[2.0 ** np.arange(7)] * 2)
    with pytest.warns(AccuracyWarning, match="nearest valid matrix"):
        full = wb.complete_matrix(partial * units, nearest=True) / units
    assert least_eigenvalue(full) > 0 and (full.diagonal() == 1).all()
    assert np.nansum((full - partial) ** 2) / 2 == pytest.approx(nearest_by_cone_solver(partial), rel=1e-3)


def spoilt(kind):
    matrix = low_rank(correlations=True)
    if kind == "a constant with noise":
        matrix[0] = matrix[:, 0] = -1e-17
    elif kind.startswith("asymmetry"):
        matrix[0, 1] += float(kind.split()[1])
    elif kind.startswith("eigenvalue"):
        matrix += float(kind.split()[1]) * np.eye(14)
    else:
        matrix = matrix.round(2) if kind == "printed" else matrix.astype(np.float32)
    return matrix


USES = [
    lambda matrix: wb.recover_graph(covariance=matrix, cells=2, ridge=0.1, threshold=1),
    lambda matrix: wb.estimation.simulate(matrix, 5, grid=14),
    wb.complete_matrix,
    matrices.read_covariance,
    matrices.rank,
    matrices.uniqueness,
    matrices.factor_completion,
    matrices.random_completion,
    lambda matrix: wb.entry_range(matrix, 0, 1),
    lambda matrix: matrices.schur_complement(matrix, [1]),
    lambda matrix: matrices.is_canonical(matrix, band_mask(14, 3)),
    lambda matrix: matrices.squared_norm(matrix, np.zeros(14)),
]


@pytest.mark.parametrize(
    "kind", ["printed", "single", "a constant with noise", "asymmetry 1e-10", "eigenvalue -1e-10"]
)
def test_every_function_accepts_the_same_matrices(kind):
    checked = matrices.read_covariance(spoilt(kind))
    assert checked.notes and least_eigenvalue(checked.values) > -1e-11
    for use in USES:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            use(spoilt(kind))


@pytest.mark.parametrize("kind", ["asymmetry 1e-6", "eigenvalue -1e-6"])
def test_every_function_refuses_the_same_matrices(kind):
    for use in USES:
        with pytest.raises(wb.InputError) as refusal:
            use(spoilt(kind))
        assert type(refusal.value) is wb.InputError and refusal.value.witness["rows"]


def test_a_move_is_warned_of_at_the_line_that_caused_it():
    with pytest.warns(AccuracyWarning, match="rounds to them") as caught:
        wb.entry_range(ROUNDED, 0, 3)
    assert caught[0].filename == __file__
