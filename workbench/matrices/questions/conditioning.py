"""Conditioning a whole covariance matrix on some of its variables: <s,t>_W = K[s,W] K[W,W]⁺ K[W,t]."""

from typing import Any

import numpy as np

from workbench.arithmetic.protocol import Arithmetic, Indices, Matrix
from workbench.matrices.blocks import complement, submatrix
from workbench.matrices.evaluation import evaluate
from workbench.matrices.input.entries import read_rows
from workbench.matrices.input.partial import Partial, read_whole
from workbench.matrices.input.refusals import refusing_indefinite
from workbench.matrices.validity import answer, covariance_rank


def schur_complement(matrix: Any, given: Any, **options: Any) -> Matrix:
    """The conditional covariance K(s,t) - <s,t>_W, where W is the rows `given`. They are zero in the result.

    `options` are `digits`, `exact` and `tolerance`, as for `complete_matrix`.

    >>> schur_complement([[1, 1, 1], [1, 2, 2], [1, 2, 3]], given=[1])
    array([[1/2, 0, 0],
           [0, 0, 0],
           [0, 0, 1]], dtype=object)
    """
    checked = read_whole(matrix, **options)
    rows = np.unique(read_rows(given, len(checked), "given"))
    rest = complement(rows, len(checked))

    def work(whole: Partial) -> Matrix:
        def compute(arithmetic: Arithmetic) -> tuple[Matrix, None]:
            result = arithmetic.zeros(len(whole), len(whole))
            result[np.ix_(rest, rest)] = conditioned(arithmetic, whole, rows)
            return result, None

        variances = whole.values.diagonal()
        return evaluate(whole.mode, compute, (variances[:, None], variances)).values

    return answer(checked, work)


def projection(matrix: Any, given: Any, rows: Any = None, columns: Any = None, **options: Any) -> Matrix:
    """The block of <s,t>_W: the covariances of the best linear predictions from the rows `given`.

    >>> projection([[1, 1, 1], [1, 2, 2], [1, 2, 3]], given=[1], rows=[0], columns=[0, 2])
    array([[1/2, 1]], dtype=object)
    """
    checked = read_whole(matrix, **options)
    given = np.unique(read_rows(given, len(checked), "given"))
    down = read_rows(range(len(checked)) if rows is None else rows, len(checked), "rows")
    across = down if columns is None else read_rows(columns, len(checked), "columns")
    order = np.concatenate([given, across])

    def work(whole: Partial) -> Matrix:
        def compute(arithmetic: Arithmetic) -> tuple[Matrix, None]:
            covariance_rank(arithmetic, whole)
            with refusing_indefinite(order):
                fit = arithmetic.regress(submatrix(whole.values, order, order), len(given))
            cross = arithmetic.numbers(submatrix(whole.values, down, given[fit.basis]))
            return arithmetic.multiply(cross, fit.weights), None

        variances = whole.values.diagonal()
        return evaluate(whole.mode, compute, (variances[down, None], variances[across])).values

    return answer(checked, work)


def rank(matrix: Any, **options: Any) -> int:
    """The rank of a covariance matrix. Any other matrix is refused, with a witness.

    >>> rank([["sin(x)**2", "sin(x)"], ["sin(x)", "sin(x)**2 + cos(x)**2"]])
    1
    """

    def work(whole: Partial) -> int:
        def compute(arithmetic: Arithmetic) -> tuple[Matrix, int]:
            # As a number too, so that floating point warns if rounding can change it.
            found = covariance_rank(arithmetic, whole)
            return arithmetic.numbers(np.array([found], dtype=object)), found

        return evaluate(whole.mode, compute).facts

    return answer(read_whole(matrix, **options), work)


def conditioned(arithmetic: Arithmetic, whole: Partial, given: Indices) -> Matrix:
    """The Schur complement on the rows that are not given, once the matrix is shown to be a covariance."""
    definite = covariance_rank(arithmetic, whole) == len(whole)
    order = np.concatenate([given, complement(given, len(whole))])
    with refusing_indefinite(order):
        return arithmetic.regress(submatrix(whole.values, order, order), len(given), definite).residual
