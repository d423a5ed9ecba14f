"""The norm in the Hilbert space of the canonical completion, and the variational formula.

    ‖f‖² = Σ ‖f on a clique‖² - Σ ‖f on a separator‖²
    K⋆(i,j) = sup over f of f(i) + f(j) - ‖f‖²/2 - (K(i,i) + K(j,j))/2

Waghmare and Panaretos, *The Completion of Covariance Kernels* (2022).
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from workbench.arguments import whole_number
from workbench.arithmetic.floating import deviations
from workbench.arithmetic.protocol import Arithmetic, Indices, Matrix
from workbench.matrices.blocks import complement, submatrix
from workbench.matrices.chordal.steps import Step, clique_steps, fill
from workbench.matrices.evaluation import WARNING_ERROR, evaluate
from workbench.matrices.input.containers import in_row_order
from workbench.matrices.input.entries import read_entries, read_vector
from workbench.matrices.input.partial import Chordal, Partial, checked_form, read_partial
from workbench.matrices.input.refusals import refusing_indefinite
from workbench.matrices.validity import answer

# From an arithmetic, f in the order of the cliques, and ‖f‖², the number to return.
FromNorm = Callable[[Arithmetic, Matrix, Matrix], Matrix]


class _Norm(NamedTuple):
    """The `value` of the formula. It is the norm if f has no `misfits` at the rows that singular cliques force."""

    value: Matrix
    misfits: Matrix
    forced_rows: Indices


def squared_norm(partial: Any, f: Any, **options: Any) -> Any:
    """‖f‖² in the space of the canonical completion: the cliques' squared norms less the separators'.

    Outside the space it is `math.inf`. `options` are `digits`, `exact` and `tolerance`.

    >>> squared_norm([[1, 1, None], [1, 2, 2], [None, 2, 3]], [1, 3, 6])
    14
    >>> squared_norm([[1, 1], [1, 1]], [1, 2])
    inf
    """
    checked, vector = _read(partial, f, options)
    checked.chordal("the norm formula")
    return answer(checked, lambda valid: _finite_or(math.inf, valid, vector, lambda _, __, norm: norm))


def variational_bound(partial: Any, i: int, j: int, f: Any = None, **options: Any) -> Any:
    """f(i) + f(j) - ‖f‖²/2 - (K(i,i) + K(j,j))/2, which is at most the canonical entry (i, j).

    By default f is the maximiser, the sum of canonical columns i and j, and the bound is attained.

    >>> partial = [[1, 1, None], [1, 2, 2], [None, 2, 3]]
    >>> variational_bound(partial, 0, 2, f=[2, 3, 3]), variational_bound(partial, 0, 2)
    (1/2, 1)
    """
    checked, vector = (read_partial(partial, **options), None) if f is None else _read(partial, f, options)
    rows = [whole_number(row, "a row", 0, len(checked) - 1) for row in (i, j)]

    def work(valid: Partial) -> Any:
        chordal = valid.chordal("the variational formula")
        positions, variances = chordal.cliques.positions[rows], valid.values[rows, rows]

        def bound(arithmetic: Arithmetic, values: Matrix, norm: Matrix) -> Matrix:
            two = arithmetic.numbers(np.array([2], dtype=object))
            penalty = norm + arithmetic.numbers(variances).sum(keepdims=True)
            return values[positions].sum(keepdims=True) - penalty / two

        def attained(arithmetic: Arithmetic) -> tuple[Matrix, None]:
            steps = list(clique_steps(arithmetic, chordal))
            maximiser = fill(arithmetic, chordal, steps)[positions].sum(axis=0)
            return bound(arithmetic, maximiser, _norm(arithmetic, chordal, steps, maximiser).value), None

        if vector is not None:
            return _finite_or(-math.inf, valid, vector, bound)
        return evaluate(valid.mode, attained, tuple(variances)).values.item()

    return answer(checked, work)


def _read(partial: Any, f: Any, options: dict[str, Any]) -> tuple[Partial, Matrix]:
    mode, (values, vector) = read_entries(in_row_order(partial), f, **options)
    checked = checked_form(mode, values)
    return checked, read_vector(vector, "f", len(checked))


def _finite_or(infinity: float, partial: Partial, f: Matrix, result: FromNorm) -> Any:
    """The `result` if f lies in the space, and otherwise `infinity`."""
    chordal = partial.chordal()
    magnitude = np.ones(1)  # of the floating-point norm, once known; its error is measured against it

    def compute(arithmetic: Arithmetic) -> tuple[Matrix, bool]:
        values = arithmetic.numbers(f[chordal.cliques.order])
        norm, misfits, forced_rows = _norm(
            arithmetic, chordal, list(clique_steps(arithmetic, chordal)), values
        )
        sizes = arithmetic.nonzero_sizes(misfits)
        if partial.mode.kind == "float":
            variances, magnitude[0] = chordal.variances[forced_rows], abs(norm[0])
            # A conditional deviation that counts as zero hides a misfit of that size times the norm.
            slack = max(WARNING_ERROR, math.sqrt(partial.mode.tolerance or 0)) * math.sqrt(magnitude[0])
            sizes[sizes / deviations(variances) <= slack * (variances > 0)] = 0
            misfits = misfits[:0]
        if sizes.any():
            return arithmetic.zeros(1), False
        # The misfits go along so that balls are narrowed until each is known to be zero or not.
        return np.concatenate([result(arithmetic, values, norm), misfits]), True

    outcome = evaluate(partial.mode, compute, (magnitude, magnitude))
    return outcome.values.item(0) if outcome.facts else infinity


def _norm(arithmetic: Arithmetic, partial: Chordal, steps: list[Step], f: Matrix) -> _Norm:
    total, misfits, forced_rows = arithmetic.zeros(1, 1), [], []
    for k, step in enumerate(steps):
        rows = partial.cliques.clique(k)
        block, basis = partial.block(rows), np.arange(len(rows))
        if len(step.basis) + step.rank < len(rows):
            with refusing_indefinite(partial.cliques.order[rows]):
                basis = arithmetic.basis(block)
        numbers, forced = arithmetic.numbers(block), complement(basis, len(rows))
        on_clique, coefficients = _inverse_form(arithmetic, submatrix(numbers, basis, basis), f[rows[basis]])
        on_separator, _ = _inverse_form(
            arithmetic, arithmetic.numbers(partial.block(step.basis)), f[step.basis]
        )
        total = total + on_clique - on_separator
        implied = arithmetic.multiply(submatrix(numbers, forced, basis), coefficients)[:, 0]
        misfits.append(f[rows[forced]] - implied)
        forced_rows.append(rows[forced])
    return _Norm(total[0], np.concatenate(misfits), np.concatenate(forced_rows))


def _inverse_form(arithmetic: Arithmetic, definite: Matrix, f: Matrix) -> tuple[Matrix, Matrix]:
    """fᵀK⁻¹f, and K⁻¹f."""
    coefficients = arithmetic.solve(definite, f[:, None])
    return arithmetic.multiply(f[None, :], coefficients), coefficients
