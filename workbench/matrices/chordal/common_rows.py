"""One elimination for several neighbouring separators, in any arithmetic.

Conditioning on the rows that the separators have in common, and then on the others, is conditioning on all of
them. `divide_and_conquer` takes the same idea further for floats.
"""

from typing import NamedTuple

import numpy as np

from workbench.arithmetic.protocol import Arithmetic, Indices, Regression
from workbench.matrices.input.entries import is_known
from workbench.matrices.input.partial import Chordal

# When it pays, from timings at 200 digits.
_FEWEST_ROWS = 10
_LEAST_SHARE = 0.7  # of the first separator


class CommonRows(NamedTuple):
    """The `rows` common to the separators of the cliques before `stop`, and the `rest` regressed on them."""

    stop: int
    rows: Indices
    rest: Indices
    fit: Regression

    def regress(self, arithmetic: Arithmetic, given: Indices, new: Indices) -> Regression:
        """Regress the rows `new` on the definite separator `given`, which holds the common rows."""
        is_common = np.isin(given, self.rows, assume_unique=True)
        others, targets = self.rest.searchsorted(given[~is_common]), self.rest.searchsorted(new)
        _, on_others, residual = arithmetic.regress_on(self.fit.residual, others, targets)
        through_others = arithmetic.multiply(self.fit.weights[:, others], on_others)
        weights = np.empty((len(given), len(new)), dtype=residual.dtype)
        weights[~is_common], weights[is_common] = on_others, self.fit.weights[:, targets] - through_others
        return Regression(np.arange(len(given)), weights, residual)


def common_rows_from(arithmetic: Arithmetic, partial: Chordal, start: int) -> CommonRows | None:
    """What the definite separator of clique `start` has in common with the next ones, if that is worth having."""
    cliques, stop = partial.cliques, start + 1
    rows = first = cliques.separators[start]
    while stop < len(cliques) and cliques.parents[stop] >= start:
        common = np.intersect1d(rows, cliques.separators[stop], assume_unique=True)
        if len(common) < max(_FEWEST_ROWS, _LEAST_SHARE * len(first)):
            break
        rows, stop = common, stop + 1
    if stop == start + 1:
        return None
    rest = np.concatenate([np.setdiff1d(first, rows), np.arange(cliques.bounds[start], cliques.bounds[stop])])
    window = partial.block(np.concatenate([rows, rest]))
    # An unknown entry reaches only its own place in the Schur complement, which no clique reads.
    window = np.where(is_known(window), window, window[0, 0])
    return CommonRows(stop, rows, rest, arithmetic.regress(window, len(rows), definite=True))
