"""The canonical completion: one suite for all three arithmetics."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import mpmath
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.matrices.cases import (
    canonical,
    covariances,
    everywhere,
    graph_of,
    hidden,
    least_eigenvalue,
    projected,
)

pytestmark = pytest.mark.filterwarnings("error")
N = None


def complete(arithmetic, entries):
    return wb.complete_matrix(arithmetic.given(entries), **arithmetic.options)


@everywhere
@given(covariances())
def test_agrees_with_filling_one_entry_at_a_time(arithmetic, case):
    matrix, mask = case
    report = wb.matrices.completion_report(arithmetic.given(hidden(matrix, mask)), **arithmetic.options)
    expected = canonical(matrix, mask)
    arithmetic.assert_equal(report.matrix, expected)
    assert report.rank == sympy.Matrix(expected).rank()
    assert (report.method, report.arithmetic, report.notes) == ("canonical", arithmetic.name, ())


@everywhere
@given(covariances(largest=14))
def test_is_valid_symmetric_and_leaves_its_input_alone(arithmetic, case):
    matrix, mask = case
    partial = arithmetic.given(hidden(matrix, mask))
    before = partial.copy()
    full = wb.complete_matrix(partial, **arithmetic.options)
    assert (full == full.T).all() and least_eigenvalue(full) > -1e-10
    np.testing.assert_array_equal(partial, before)
    arithmetic.assert_equal(full[mask], matrix[mask])
    if arithmetic.name != "digits":
        assert (full[mask] == partial[mask]).all()


@everywhere
@given(covariances(largest=14), st.randoms(use_true_random=False))
def test_order_and_arithmetic_do_not_matter(arithmetic, case, random):
    partial = hidden(*case)
    order = np.ix_(*[random.sample(range(len(partial)), len(partial))] * 2)
    arithmetic.assert_equal(complete(arithmetic, partial[order]), wb.complete_matrix(partial)[order])


@everywhere
@given(covariances(definite=True, largest=10))
def test_inverse_vanishes_at_the_holes(arithmetic, case):
    full = complete(arithmetic, hidden(*case))
    with mpmath.workdps(60):
        inverse = np.array((mpmath.matrix(full.tolist()) ** -1).tolist())
    assert np.abs(inverse[~case[1]]).max(initial=0) <= 1000 * arithmetic.error + 1e-50


@everywhere
@given(covariances(), st.sets(st.integers(0, 6), max_size=4))
def test_separation_equation_holds_for_any_separating_set(arithmetic, case, given):
    matrix, mask = case
    given = sorted(row for row in given if row < len(mask))
    full, expected = (
        complete(arithmetic, hidden(matrix, mask)),
        projected(wb.complete_matrix(hidden(*case)), given),
    )
    rest = graph_of(mask).subgraph(set(range(len(mask))) - set(given))
    pairs = [(u, v) for u in rest for v in rest if not nx.has_path(rest, u, v)]
    arithmetic.assert_equal([full[pair] for pair in pairs], [expected[pair] for pair in pairs])


@everywhere
@given(covariances())
def test_one_triangle_is_enough(arithmetic, case):
    matrix, mask = case
    expected = wb.complete_matrix(hidden(matrix, mask))
    for triangle in (np.tril, np.triu):
        arithmetic.assert_equal(complete(arithmetic, hidden(matrix, triangle(mask))), expected)


@everywhere
@pytest.mark.parametrize(
    ("entries", "rows"),
    [
        ([[1, 0, N], [0, 1, 2], [N, 2, 1]], [1, 2]),
        ([[-1, N], [N, 1]], [0]),
        ([[1, N, N], [N, 0, Fraction(1, 10**9)], [N, N, 1]], [1, 2]),
        ([[0, 1], [1, 0]], [0, 1]),
        ([[1, 10**120], [N, 4]], [0, 1]),
        ([[1, 1, 1, N], [1, 1, 0, N], [1, 0, 5, 1], [N, N, 1, 1]], [0, 1, 2]),
        ([[5, -3, N, -3], [N, 5, N, -3], [N, N, 1, N], [N, N, N, 5]], [0, 1, 3]),
        ([[1, 1, 1, N], [1, 1, 1, 0], [1, 1, 1, 1], [N, 0, 1, 2]], [1, 2, 3]),
    ],
)
def test_indefinite_clique_is_refused_with_a_witness(arithmetic, entries, rows):
    with pytest.raises(wb.InputError, match="not positive semidefinite") as refusal:
        complete(arithmetic, entries)
    witness, values = refusal.value.witness, np.array(entries, dtype=float)
    block, vector = np.fmax(values, values.T)[np.ix_(rows, rows)], np.array(witness["vector"], dtype=float)
    assert witness["rows"] == rows and witness["value"] < 0
    assert vector @ block @ vector == pytest.approx(float(witness["value"]))


@everywhere
@given(covariances(), st.integers(0, 100))
def test_a_spoiled_entry_is_refused_exactly_when_a_clique_fails(arithmetic, case, choice):
    matrix, mask = case[0].copy(), case[1]
    i, j = np.argwhere(mask)[choice % mask.sum()]
    matrix[i, j] = matrix[j, i] = matrix[i, j] - 1
    blocks = (sympy.Matrix(matrix[np.ix_(rows, rows)]) for rows in nx.find_cliques(graph_of(mask)))
    if all(c * (-1) ** k >= 0 for block in blocks for k, c in enumerate(block.charpoly().all_coeffs())):
        assert least_eigenvalue(complete(arithmetic, hidden(matrix, mask))) > -1e-10
        return
    with pytest.raises(wb.InputError) as refusal:
        complete(arithmetic, hidden(matrix, mask))
    rows, vector = refusal.value.witness["rows"], np.array(refusal.value.witness["vector"], dtype=float)
    assert mask[np.ix_(rows, rows)].all() and vector @ matrix[np.ix_(rows, rows)].astype(float) @ vector < 0


@everywhere
@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([[1, 0.5], [0.25, 1]], r"triangles disagree: entry \(\d, \d\)"),
        ([[1, 0.5], [0.5, N]], r"diagonal entry \(1, 1\) is unknown"),
        ([[1, np.inf], [np.inf, 1]], r"entry \(0, 1\).* infinite"),
        ([[1, N], [-np.inf, 1]], r"entry \(1, 0\).* infinite"),
        ([[np.inf]], "infinite"),
        ([[1, 0, 0], [0, 1, 0]], "square"),
        ([1, 2], "square"),
        ([], "square"),
    ],
)
def test_bad_matrices_are_refused(arithmetic, entries, message):
    options = {"exact": True} if arithmetic.name == "exact" else arithmetic.options
    with pytest.raises(wb.InputError, match=message):
        wb.complete_matrix(arithmetic.given(entries), **options)


@pytest.mark.parametrize(
    ("entries", "options"),
    [
        ([[1, 2], [3]], {}),
        ([[1j]], {}),
        (np.array([[1j]]), {}),
        ([[sympy.I]], {}),
        ([[sympy.oo]], {}),
        ([["__import__('os')"]], {}),
        ([[object()]], {}),
        (None, {}),
        ([["x"]], {"digits": 5}),
        ([["x"]], {"exact": False}),
        ([[10**400]], {"exact": False}),
        ([[1]], {"digits": 0}),
        ([[1]], {"digits": 2.5}),
        ([[1]], {"digits": 10**9}),
        ([[1]], {"digits": 5, "exact": True}),
        ([[1]], {"digits": 5, "tolerance": 1e-6}),
        ([[1.0]], {"tolerance": -1}),
        (np.broadcast_to(1.0, (30_000, 30_000)), {}),
        (np.broadcast_to(1, (3_000, 3_000)), {}),
    ],
)
def test_bad_entries_and_options_are_refused(entries, options):
    with pytest.raises(wb.InputError):
        wb.complete_matrix(entries, **options)


@pytest.mark.parametrize(
    ("entries", "kind"),
    [
        ([[3, 1, N], [1, 3, 1], [N, 1, 3]], sympy.Rational),
        ([[3, 1, np.nan], [1, 3, 1], [np.nan, 1, 3]], sympy.Rational),
        ([[3.0, 1, N], [1, 3, 1], [N, 1, 3]], float),
        ([[3.0, Fraction(1), N], [1, 3, 1], [N, 1, 3]], sympy.Rational),
        ([["3", "1", "NA"], ["1", "6/2", "1"], ["", "1", "3"]], sympy.Rational),
        (sympy.Matrix([[3, 1, sympy.nan], [1, 3, 1], [sympy.nan, 1, 3]]), sympy.Rational),
        (np.ma.masked_equal([[3, 1, 9], [1, 3, 1], [9, 1, 3]], 9), sympy.Rational),
        (np.ma.masked_equal([[3.0, 1, 9], [1, 3, 1], [9, 1, 3]], 9), float),
        (pd.DataFrame([[3, 1, N], [1, 3, 1], [N, 1, 3]]), float),
        (np.array([[3, 1, N], [1, 3, 1], [N, 1, 3]], dtype=np.float32), float),
        (mpmath.matrix([[3, 1, mpmath.nan], [1, 3, 1], [mpmath.nan, 1, 3]]), mpmath.mpf),
    ],
)
def test_the_entries_choose_the_arithmetic(entries, kind):
    entry = wb.complete_matrix(entries)[0, 2]
    assert isinstance(entry, kind) and float(entry) == pytest.approx(1 / 3)


@pytest.mark.parametrize("options", [{"exact": True}, {"digits": 30}])
def test_a_float_means_its_shortest_decimal(options):
    report = wb.matrices.completion_report([[1, 0.1, N], [0.1, 0.01, 0.01], [N, 0.01, 0.01]], **options)
    assert report.rank == 1 and float(report.matrix[0, 2]) == 0.1


def test_threads_get_their_own_digits_and_leave_the_precision_alone():
    before = flint.ctx.prec, mpmath.mp.prec
    with ThreadPoolExecutor(4) as pool:
        asked = [10, 300, 50, 1000] * 3
        found = list(
            pool.map(lambda d: wb.complete_matrix([[3, 1, N], [N, 3, 1], [N, N, 3]], digits=d), asked)
        )
    assert (flint.ctx.prec, mpmath.mp.prec) == before
    with mpmath.workdps(1100):
        assert all(
            abs(3 * full[0, 2] - 1) < mpmath.mpf(10) ** -d for full, d in zip(found, asked, strict=True)
        )


@everywhere
def test_progress_reaches_the_end(arithmetic):
    calls = []
    partial = arithmetic.given([[3, 1, N], [1, 3, 1], [N, 1, 3]])
    wb.complete_matrix(partial, progress=lambda *call: calls.append(call), **arithmetic.options)
    assert calls[-1][0] == calls[-1][1] > 0
