"""The norm in the Hilbert space of the canonical completion, and the variational formula."""

import math
from typing import Any

import numpy as np

from workbench.arguments import whole_number
from workbench.arithmetic.floating import deviations
from workbench.arithmetic.protocol import Arithmetic, Matrix
from workbench.matrices.entries import read_entries, read_vector
from workbench.matrices.evaluation import WARNING_ERROR, evaluate
from workbench.matrices.links import Link, clique_links, fill, naming, outside
from workbench.matrices.partial import Chordal, Partial, checked, read_partial, submatrix


def squared_norm(partial: Any, f: Any, **options: Any) -> Any:
    """‖f‖² in the space of the canonical completion: the cliques' squared norms less the separators'.

    Outside the space it is `math.inf`. `options` are `digits`, `exact` and `tolerance`.

    >>> squared_norm([[1, 1, None], [1, 2, 2], [None, 2, 3]], [1, 3, 6])
    14
    >>> squared_norm([[1, 1], [1, 1]], [1, 2])
    inf
    """
    matrix, vector = _read(partial, f, options)
    chordal = matrix.chordal("the norm formula")
    return _finite_or(math.inf, matrix, chordal, vector, lambda arithmetic, values, norm: norm)


def variational_bound(partial: Any, i: int, j: int, f: Any = None, **options: Any) -> Any:
    """f(i) + f(j) - ‖f‖²/2 - (K(i,i) + K(j,j))/2, which is at most the canonical entry (i, j).

    By default f is the maximiser, the sum of canonical columns i and j, and the bound is attained.

    >>> partial = [[1, 1, None], [1, 2, 2], [None, 2, 3]]
    >>> variational_bound(partial, 0, 2, f=[2, 3, 3]), variational_bound(partial, 0, 2)
    (1/2, 1)
    """
    matrix, vector = (read_partial(partial, **options), None) if f is None else _read(partial, f, options)
    chordal = matrix.chordal("the variational formula")
    rows = [whole_number(row, "a row", 0, len(matrix) - 1) for row in (i, j)]
    positions = chordal.cliques.positions[rows]

    def bound(arithmetic: Arithmetic, values: Matrix, norm: Matrix) -> Matrix:
        variances = arithmetic.numbers(matrix.values[rows, rows]).sum(keepdims=True)
        return values[positions].sum(keepdims=True) - (norm + variances) / arithmetic.numbers(
            np.array([2], object)
        )

    if vector is not None:
        return _finite_or(-math.inf, matrix, chordal, vector, bound)

    def attained(arithmetic: Arithmetic) -> tuple[Matrix, None]:
        links = list(clique_links(arithmetic, chordal))
        values = fill(arithmetic, chordal, links)[positions].sum(axis=0)
        return bound(arithmetic, values, _norm(arithmetic, chordal, links, values)[0]), None

    return evaluate(matrix.mode, attained, tuple(matrix.values[rows, rows])).values.item()


def _read(partial: Any, f: Any, options: dict[str, Any]) -> tuple[Partial, Matrix]:
    mode, (values, vector) = read_entries(partial, f, **options)
    matrix = checked(mode, values)
    return matrix, read_vector(vector, "f", len(matrix))


def _finite_or(infinity: float, matrix: Partial, chordal: Chordal, vector: Matrix, result: Any) -> Any:
    """`result(arithmetic, f, ‖f‖²)` if f lies in the space."""
    floats, order = matrix.mode.kind == "float", chordal.cliques.order
    size = np.ones(1)  # of the first floating-point norm, against which its error is measured

    def compute(arithmetic: Arithmetic) -> tuple[Matrix, bool]:
        values = arithmetic.numbers(vector[order])
        norm, misfits, forced = _norm(arithmetic, chordal, list(clique_links(arithmetic, chordal)), values)
        sizes = arithmetic.nonzero_sizes(misfits)
        if floats:
            variances = matrix.values.diagonal()[order[forced]]
            # A conditional deviation that counts as zero hides a misfit of that size times the norm.
            slack = max(WARNING_ERROR, math.sqrt(matrix.mode.tolerance or 0)) * math.sqrt(abs(norm[0]))
            sizes[sizes / deviations(variances) <= slack * (variances > 0)] = 0
            size[0], misfits = abs(norm[0]), misfits[:0]
        if sizes.any():
            return arithmetic.zeros(1), False
        # The misfits go along so that balls are narrowed until each is known to be zero or not.
        return np.concatenate([result(arithmetic, values, norm), misfits]), True

    values, finite, *_ = evaluate(matrix.mode, compute, (size, size))
    return values.item(0) if finite else infinity


def _norm(arithmetic: Arithmetic, partial: Chordal, links: list[Link], f: Matrix) -> tuple[Matrix, ...]:
    """The formula's value; how far f is from each value that a singular clique forces; and at which rows."""
    total, misfits, places = arithmetic.zeros(1, 1), [], []

    def square(numbers: Matrix, values: Matrix) -> tuple[Matrix, Matrix]:
        coefficients = arithmetic.solve(numbers, values[:, None])
        return arithmetic.multiply(values[None, :], coefficients), coefficients

    for k, link in enumerate(links):
        rows = partial.cliques.clique(k)
        block, basis = partial.block(rows), np.arange(len(rows))
        if len(link.basis) + link.rank < len(rows):
            with naming(partial.cliques.order[rows]):
                basis = arithmetic.basis(block)
        numbers, forced = arithmetic.numbers(block), outside(basis, len(rows))
        gain, coefficients = square(submatrix(numbers, basis, basis), f[rows[basis]])
        total = total + gain - square(arithmetic.numbers(partial.block(link.basis)), f[link.basis])[0]
        places.append(rows[forced])
        misfits.append(
            f[places[-1]] - arithmetic.multiply(submatrix(numbers, forced, basis), coefficients)[:, 0]
        )
    return total[0], np.concatenate(misfits), np.concatenate(places)
