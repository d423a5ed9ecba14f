"""The canonical completion as a chain of regressions, in any arithmetic.

Take the cliques in an order in which each meets the earlier ones in one separator J. The canonical completion
makes the clique's new variables independent of the earlier ones given J, so that for an earlier s and a new t,
K(s,t) = <s,t>_J. One step regresses the new variables on J; filling in multiplies by its weights.

Waghmare and Panaretos, *The Completion of Covariance Kernels* (2022).
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from workbench.arithmetic.protocol import Arithmetic, Indices, Matrix, Regression
from workbench.matrices.blocks import compact, complement, same_objects, submatrix
from workbench.matrices.chordal.common_rows import common_rows_from
from workbench.matrices.input.partial import Chordal
from workbench.matrices.input.refusals import refusing_indefinite
from workbench.matrices.report import Progress

_ROWS_PERMUTED_AT_ONCE = 64
# From timings of exact bands of 100 to 300 rows: steps are joined up to this many new rows, if the distant
# columns outnumber the rows predicted from by this factor.
_JOINED_ROWS = 12
_DISTANT_COLUMNS_PER_ROW = 2
_NO_COLUMNS = np.arange(0)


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
    latest: dict[tuple[int, int], tuple[Matrix, Regression, int]] = {}  # block, fit and rank, for each shape
    for k in range(len(sequence)) if cliques is None else cliques:
        rows, given = sequence.clique(k), sequence.separators[k]
        block, shape = partial.block(rows), (len(given), len(rows))
        if shape in latest and same_objects(block, latest[shape][0]):  # as in a stationary covariance
            _, fit, rank = latest[shape]
        else:
            with refusing_indefinite(sequence.order[rows]):
                definite_separator = sequence.parents[k] in definite_cliques
                may_share = definite_separator and arithmetic.gains_from_common_rows
                if may_share and (common is None or k >= common.stop):
                    common = common_rows_from(arithmetic, partial, k)
                if may_share and common is not None:
                    fit = common.regress(arithmetic, given, rows[len(given) :])
                else:
                    fit = arithmetic.regress(block, len(given), definite_separator)
                # A definite separator with a definite Schur complement needs no second look at the whole block.
                is_definite = len(fit.basis) == len(given) and arithmetic.surely_definite(fit.residual)
                rank = len(rows) if is_definite else len(arithmetic.basis(block))
            if (
                sequence.is_serrated and block.dtype == object
            ):  # where blocks are views, which cost nothing to keep
                latest[shape] = block, fit, rank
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
    for group in _groups(steps, _JOINED_ROWS if arithmetic.gains_from_joined_steps else 0):
        filled = _fill_distant(arithmetic, matrix, group) if len(group) > 1 else _NO_COLUMNS
        for step in group:
            extend(arithmetic, partial, matrix, step, filled)
            if progress:
                progress(step.new.stop, size)
    return matrix


def _groups(steps: Iterable[Step], most_rows: int) -> list[list[Step]]:
    """Consecutive steps that together bring at most so many rows, or are single."""
    groups: list[list[Step]] = []
    for step in steps:
        if groups and step.new.stop - groups[-1][0].new.start <= most_rows:
            groups[-1].append(step)
        else:
            groups.append([step])
    return groups


def _fill_distant(arithmetic: Arithmetic, matrix: Matrix, group: list[Step]) -> Indices:
    """Fill in a group's rows at the earlier columns in none of its separators, if that pays, and list those.

    Substituting each step into the next predicts all the new rows from the earlier rows of the separators. One
    product then does the work of many, each of which would put the same long fractions over one denominator.
    """
    start, stop = group[0].new.start, group[-1].new.stop
    given = np.unique(np.concatenate([step.given for step in group]))
    sources = given[given < start]
    distant = complement(sources, start)
    if len(distant) <= _DISTANT_COLUMNS_PER_ROW * len(sources):
        return _NO_COLUMNS
    on_sources = np.empty((stop, len(sources)), dtype=matrix.dtype)  # the weights of each row
    on_sources[sources] = arithmetic.numbers(np.eye(len(sources), dtype=object))
    for step in group:
        on_sources[step.new] = arithmetic.multiply(step.weights.T, on_sources[step.basis])
    matrix[start:stop, compact(distant)] = arithmetic.multiply(
        on_sources[start:], submatrix(matrix, sources, distant)
    )
    return distant


def extend(
    arithmetic: Arithmetic, partial: Chordal, matrix: Matrix, step: Step, filled: Indices = _NO_COLUMNS
) -> None:
    """Add the new rows and columns of a step to the matrix so far. Known entries are copied, not computed.

    The new rows already have their entries in the columns `filled`.
    """
    start, new_rows, given = step.new.start, matrix[step.new], compact(step.given)
    new = np.arange(start, step.new.stop)
    entries = arithmetic.numbers(partial.entries(new, np.concatenate([step.given, new])))
    with_given, among_new = entries[:, : len(step.given)], entries[:, len(step.given) :]
    if step.merges:  # which has holes even among its own rows
        predicted = compact(complement(step.given[~np.isnan(with_given).any(axis=0)], start))
    elif partial.cliques.is_serrated and not len(filled):
        predicted = slice(0, start - len(step.given))
    else:
        predicted = compact(complement(np.concatenate([step.given, filled]), start))
    earlier = submatrix(matrix, given if step.basis is step.given else step.basis, predicted)
    if matrix.dtype == float and isinstance(predicted, slice):
        np.matmul(step.weights.T, earlier, out=new_rows[:, predicted])  # with no copy in between
    elif earlier.shape[1]:
        new_rows[:, predicted] = arithmetic.multiply(step.weights.T, earlier)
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
    if isinstance(compact(partial.cliques.order), slice):
        return matrix
    positions = partial.cliques.positions
    for top in range(0, len(matrix), _ROWS_PERMUTED_AT_ONCE):
        rows = slice(top, top + _ROWS_PERMUTED_AT_ONCE)
        matrix[rows] = matrix[rows].take(positions, axis=1)
    return matrix.take(positions, axis=0)
