"""Completions in which cliques share work: repeated blocks, joined steps and stacks of small cliques."""

from fractions import Fraction

import numpy as np
import pytest
import sympy

import workbench as wb
from tests.matrices.cases import band_mask, chordal_mask, everywhere, hidden

pytestmark = pytest.mark.filterwarnings("error")

KERNELS = {
    "stationary": lambda i, j: Fraction(1, 1 + abs(i - j)),
    "of period two": lambda i, j: Fraction((1 + i % 2) * (1 + j % 2), 1 + abs(i - j)),
    "of rank two": lambda i, j: Fraction([2, 1, -1, -2, -1, 1][(i - j) % 6]),
    "stationary but for the end": lambda i, j: Fraction(1, 1 + abs(i - j)) + (i == j == 33),
    "not stationary": lambda i, j: Fraction(1, 1 + abs(i - j)) + i * j,
}


def on_grid(kernel, size):
    return np.array([[kernel(i, j) for j in range(size)] for i in range(size)], dtype=object)


def squares(size, starts, length):
    mask = np.eye(size, dtype=bool)
    for start in starts:
        mask[start : start + length, start : start + length] = True
    return mask


def row_by_row(matrix, mask):
    """On a serrated pattern, predict each row from the known ones before it."""
    result = sympy.Matrix(np.where(mask, matrix, 0))
    for row in range(len(mask)):
        first = int(mask[row].argmax())
        if 0 < first < row:
            weights, free = result[first:row, first:row].gauss_jordan_solve(result[first:row, row])
            result[:first, row] = result[:first, first:row] * weights.subs(dict.fromkeys(free, 0))
            result[row, :first] = result[:first, row].T
    return result


@everywhere
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("starts", "length"),
    [(range(35), 4), (range(0, 35, 4), 6), (range(0, 35, 5), 5), ([0, 3, 6, 10, 13, 21, 24, 28], 7)],
    ids=["band", "even", "blocks", "uneven"],
)
def test_agrees_with_predicting_row_by_row(arithmetic, kernel, starts, length):
    matrix, mask = on_grid(KERNELS[kernel], 35), squares(35, starts, length)
    report = wb.matrices.completion_report(arithmetic.given(hidden(matrix, mask)), **arithmetic.options)
    expected = row_by_row(matrix, mask)
    arithmetic.assert_equal(report.matrix[::-3], expected.tolist()[::-3])
    assert report.rank == expected.to_DM().rank()


def test_repeated_formulas():
    r = sympy.Symbol("r", real=True)
    powers = on_grid(lambda i, j: r ** abs(i - j), 6)
    assert (wb.complete_matrix(hidden(powers, band_mask(6, 1))) == powers).all()


@pytest.mark.parametrize("seed", range(3))
def test_joined_steps_on_a_tree_leave_zeros_in_the_inverse(seed):
    matrix, mask = on_grid(KERNELS["not stationary"], 45), chordal_mask(np.random.default_rng(seed), 45)
    completion = wb.complete_matrix(hidden(matrix, mask))
    inverse = np.array(sympy.Matrix(completion).to_DM().to_field().inv().to_Matrix())
    assert (completion[mask] == matrix[mask]).all() and (inverse[~mask] == 0).all()


@everywhere
def test_one_indefinite_clique_among_equal_ones_is_refused(arithmetic):
    partial = hidden(on_grid(KERNELS["stationary"], 35), squares(35, range(0, 35, 4), 6))
    partial[22, 23] = partial[23, 22] = Fraction(3)
    with pytest.raises(wb.InputError, match="not positive semidefinite") as refusal:
        wb.complete_matrix(arithmetic.given(partial), **arithmetic.options)
    assert {22, 23} <= set(refusal.value.witness["rows"])


def test_one_singular_clique_in_a_stack_lowers_the_rank():
    twice = np.array([*range(23), *range(22, 34)])
    partial = hidden(1 / (1 + abs(twice[:, None] - twice)), squares(35, range(0, 35, 4), 6))
    assert wb.matrices.completion_report(partial).rank == 34
