"""The canonical completion as a chain of regressions, in any arithmetic.

Take the cliques in an order in which each meets the earlier ones in one separator J. The canonical completion
makes the clique's new variables independent of the earlier ones given J, so that for an earlier s and a new t,
K(s,t) = <s,t>_J. One step regresses the new variables on J; filling in multiplies by its weights.

Waghmare and Panaretos, *The Completion of Covariance Kernels* (2022).
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from workbench.arithmetic.protocol import Arithmetic, Indices, Matrix
from workbench.matrices.blocks import compact, complement, submatrix
from workbench.matrices.chordal.common_rows import common_rows_from
from workbench.matrices.input.partial import Chordal
from workbench.matrices.input.refusals import refusing_indefinite
from workbench.matrices.report import Progress

_ROWS_PERMUTED_AT_ONCE = 64


class Step(NamedTuple):
    """X[new] = weightsᵀ · X[basis] + independent noise, whose covariance `residual` has the given `rank`.

    `basis` spans `given`. Unless the step `merges` several cliques, `given` is a separator, and with `new` it
    makes up one clique.
    """

    new: slice
    given: Indices
    basis: Indices
    weights: Matrix
    residual: Matrix
    rank: int
    merges: bool = False


def clique_steps(arithmetic: Arithmetic, partial: Chordal, cliques: range | None = None) -> Iterator[Step]:
    """One step for each clique, proving on the way that the clique's block is a covariance."""
    sequence, common = partial.cliques, None
    definite_cliques = {-1}  # -1 is the parent of a clique with an empty separator
    for k in range(len(sequence)) if cliques is None else cliques:
        rows, given = sequence.clique(k), sequence.separators[k]
        block = partial.block(rows)
        with refusing_indefinite(sequence.order[rows]):
            definite_separator = sequence.parents[k] in definite_cliques
            if (
                definite_separator
                and arithmetic.gains_from_common_rows
                and (common is None or k >= common.stop)
            ):
                common = common_rows_from(arithmetic, partial, k)
            if definite_separator and common is not None and k < common.stop:
                fit = common.regress(arithmetic, given, rows[len(given) :])
            else:
                fit = arithmetic.regress(block, len(given), definite_separator)
            # A definite separator with a definite Schur complement needs no second look at the whole block.
            if len(fit.basis) == len(given) and arithmetic.surely_definite(fit.residual):
                rank = len(rows)
            else:
                rank = len(arithmetic.basis(block))
        if rank == len(rows):
            definite_cliques.add(k)
        new_rank = max(rank - len(fit.basis), 0)
        yield Step(sequence.new(k), given, given[fit.basis], fit.weights, fit.residual, new_rank)


def fill(
    arithmetic: Arithmetic, partial: Chordal, steps: Iterable[Step], progress: Progress = None
) -> Matrix:
    """The whole matrix that the steps describe, in the order of the clique sequence."""
    size = len(partial)
    matrix = np.empty((size, size), dtype=arithmetic.zeros(0).dtype)
    for step in steps:
        extend(arithmetic, partial, matrix, step)
        if progress:
            progress(step.new.stop, size)
    return matrix


def extend(arithmetic: Arithmetic, partial: Chordal, matrix: Matrix, step: Step) -> None:
    """Add the new rows and columns of a step to the matrix so far. Known entries are copied, not computed."""
    start, new_rows, given = step.new.start, matrix[step.new], compact(step.given)
    new = np.arange(start, step.new.stop)
    entries = arithmetic.numbers(partial.entries(new, np.concatenate([step.given, new])))
    with_given, among_new = entries[:, : len(step.given)], entries[:, len(step.given) :]
    # A step that merges cliques has holes even among its own rows.
    wholly_known = step.given[~np.isnan(with_given).any(axis=0)] if step.merges else step.given
    predicted = complement(wholly_known, start)
    if len(predicted):
        earlier, columns = submatrix(matrix, step.basis, predicted), compact(predicted)
        if matrix.dtype == float and isinstance(columns, slice):
            np.matmul(step.weights.T, earlier, out=new_rows[:, columns])  # with no copy in between
        else:
            new_rows[:, columns] = arithmetic.multiply(step.weights.T, earlier)
    if step.merges:
        with_given = np.where(np.isnan(with_given), new_rows[:, given], with_given)
        if (holes := np.isnan(among_new)).any():
            implied = step.residual + with_given @ step.weights
            among_new = np.where(holes, (implied + implied.T) / 2, among_new)
    new_rows[:, given], new_rows[:, step.new] = with_given, among_new
    matrix[:start, step.new] = new_rows[:, :start].T


def times(steps: list[Step], vectors: Matrix) -> Matrix:
    """The completed matrix times some columns of floats, without forming it.

    The matrix is L·D·Lᵀ, where D holds the residuals and L⁻¹ the weights. A sweep backwards applies Lᵀ, and a
    sweep forwards applies L·D.
    """
    result = np.array(vectors, dtype=float)
    bases = [compact(step.basis) for step in steps]
    for step, basis in zip(reversed(steps), reversed(bases), strict=True):
        result[basis] += step.weights @ result[step.new]
    for step, basis in zip(steps, bases, strict=True):
        result[step.new] = step.residual @ result[step.new] + step.weights.T @ result[basis]
    return result


def in_given_order(matrix: Matrix, partial: Chordal) -> Matrix:
    """Undo the order of the clique sequence. `matrix` is overwritten, to spare the memory of a second copy."""
    positions = partial.cliques.positions
    if isinstance(compact(positions), slice):
        return matrix
    for top in range(0, len(matrix), _ROWS_PERMUTED_AT_ONCE):
        rows = slice(top, top + _ROWS_PERMUTED_AT_ONCE)
        matrix[rows] = matrix[rows].take(positions, axis=1)
    return matrix.take(positions, axis=0)
