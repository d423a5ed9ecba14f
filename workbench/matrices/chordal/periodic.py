"""Serrated matrices that repeat along the diagonal, such as a band of a stationary covariance.

On a serrated pattern, the canonical completion of consecutive rows is a block of the whole completion, since
regressions on separators never leave those rows. So if moving p places down the diagonal changes neither the
pattern nor the known entries, it does not change the completion, whose first p columns then hold every value.
"""

from collections.abc import Iterable

import numpy as np

from workbench.arithmetic.protocol import Arithmetic, Matrix
from workbench.matrices.blocks import same_objects
from workbench.matrices.chordal.steps import Step
from workbench.matrices.input.partial import Chordal, Partial
from workbench.matrices.report import Progress


def period_of(partial: Partial) -> int | None:
    """The number of rows by which the cliques advance, if the exact entries repeat after as many."""
    cliques = partial.chordal().cliques
    if len(cliques) < 2 or not cliques.is_serrated:
        return None
    period = int(cliques.bounds[1]) - len(cliques.separators[1])
    later, earlier = np.s_[period:, period:], np.s_[:-period, :-period]
    same_pattern = np.array_equal(partial.known[later], partial.known[earlier])
    return period if same_pattern and same_objects(partial.values[later], partial.values[earlier]) else None


def first_columns(
    arithmetic: Arithmetic, partial: Chordal, steps: Iterable[Step], period: int, progress: Progress
) -> Matrix:
    """The first `period` columns of the completion. They lie in the first clique, and in no separator."""
    columns = arithmetic.zeros(len(partial), period)
    for step in steps:
        if step.new.start == 0:
            columns[step.new] = arithmetic.numbers(
                partial.entries(np.arange(step.new.stop), np.arange(period))
            )
        else:
            columns[step.new] = arithmetic.multiply(step.weights.T, columns[step.basis])
        if progress:
            progress(step.new.stop, len(partial))
    return columns


def repeated(columns: Matrix) -> Matrix:
    """The lower triangle, row by row, of the periodic matrix with these first columns."""
    row, column = np.tril_indices(len(columns))
    shift = column - column % columns.shape[1]
    return columns[row - shift, column - shift]
