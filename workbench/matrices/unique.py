"""Whether a partial covariance has one completion or many."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from workbench.arithmetic.protocol import Arithmetic, Indices, Matrix
from workbench.matrices.evaluation import evaluate
from workbench.matrices.links import Link, clique_links, fill, in_given_order, outside
from workbench.matrices.partial import Chordal, listed, read_partial, submatrix


@dataclass(frozen=True)
class Uniqueness:
    """A verdict, its `reason` and, against uniqueness, two different `completions`, the first canonical.

    >>> bool(uniqueness([[1, None], [None, 1]]))
    False
    """

    unique: bool
    reason: str
    completions: tuple[Matrix, Matrix] | None = None
    assumptions: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.unique


class _Split(NamedTuple):
    """A separator, and the rows on its two sides."""

    separator: Indices
    basis: Indices
    sides: tuple[Indices, Indices]


def uniqueness(partial: Any, **options: Any) -> Uniqueness:
    """Decide whether a partial covariance on a chordal pattern has only one completion.

    It has, exactly when one side of every separator has zero Schur complement on it. One clique then spans
    all the variables. `options` are `digits`, `exact` and `tolerance`, as for `complete_matrix`.

    >>> uniqueness([[1, 1, None], [1, 1, 1], [None, 1, 2]]).reason
    'the clique on rows 1, 2 determines every variable'
    >>> [full[0, 2] for full in uniqueness([[2, 1, None], [1, 1, 1], [None, 1, 2]]).completions]
    [1, 3/2]
    """
    checked = read_partial(partial, **options)
    chordal = checked.chordal("the test of uniqueness")
    order = chordal.cliques.order

    def decide(arithmetic: Arithmetic) -> tuple[Matrix, tuple[_Split | None, int]]:
        links = list(clique_links(arithmetic, chordal))
        split, largest = _free_split(chordal, links), np.argmax([len(k.basis) + k.rank for k in links])
        # The verdict is also given as a number, so that floating point warns if rounding can overturn it.
        return arithmetic.numbers(np.array([int(split is None)], dtype=object)), (split, int(largest))

    _, (split, largest), _, assumptions = evaluate(checked.mode, decide)
    if split is None:
        rows = listed(np.sort(order[chordal.cliques.clique(largest)]))
        return Uniqueness(True, f"the clique on rows {rows} determines every variable", None, assumptions)
    pair: list[int] = []

    def witness(arithmetic: Arithmetic) -> tuple[Matrix, None]:
        first = fill(arithmetic, chordal, clique_links(arithmetic, chordal))
        second = _coupled(arithmetic, first, split, pair)
        return np.stack([in_given_order(first, chordal), in_given_order(second, chordal)]), None

    variances = checked.values.diagonal()
    both = evaluate(checked.mode, witness, (variances[:, None], variances)).values
    given = f"rows {listed(np.sort(order[split.separator]))}" if len(split.separator) else "the empty set"
    u, v = sorted(order[pair])
    reason = f"variables {u} and {v} are separated by {given}, and neither is determined by it"
    return Uniqueness(False, reason, (both[0], both[1]), assumptions)


def _free_split(partial: Chordal, links: list[Link]) -> _Split | None:
    """A separator with variance left on both sides, found from ranks alone."""
    below, ends = [link.rank for link in links], [link.new.stop for link in links]
    total = sum(below)
    for k, parent in reversed(list(enumerate(partial.cliques.parents.tolist()))):
        link = links[k]
        if below[k] and total - below[k] > len(link.basis):
            branch = np.arange(link.new.start, ends[k])
            rest = outside(np.concatenate([link.given, branch]), len(partial))
            return _Split(link.given, link.basis, (rest, branch))
        if parent >= 0:
            below[parent], ends[parent] = below[parent] + below[k], max(ends[parent], ends[k])
    return None


def _coupled(arithmetic: Arithmetic, matrix: Matrix, split: _Split, pair: list[int]) -> Matrix:
    """Correlate what the separator leaves unexplained of one variable on each side.

    The `pair` of variables is chosen on the first call and kept, so that every precision computes the same.
    """
    columns, variances = [], []
    for place, side in enumerate(split.sides):
        cross = submatrix(matrix, split.basis, side)
        weights = arithmetic.solve(submatrix(matrix, split.basis, split.basis), cross)
        if len(pair) == place:
            whole = matrix[side, side]
            left = whole - (cross * weights).sum(axis=0) if len(cross) else whole
            shares = arithmetic.nonzero_sizes(left) / np.maximum(arithmetic.nonzero_sizes(whole), 1e-300)
            if not shares.any() and matrix.dtype == object:
                raise ZeroDivisionError("the balls are too wide to show which variance is positive")
            pair.append(int(side[shares.argmax()]))
        chosen = np.flatnonzero(side == pair[place])
        columns.append(matrix[np.ix_(side, side[chosen])] - arithmetic.multiply(cross.T, weights[:, chosen]))
        variances.append(columns[-1][chosen])
    # Either divisor is at least twice the geometric mean of the variances, so the correlation is at most 1/2.
    a, c = variances
    change = columns[0] / (2 * a**0.5 * c**0.5 if arithmetic.has_roots else a + c) * columns[1].T
    result = matrix.copy()
    result[np.ix_(*split.sides)] += change
    result[np.ix_(*split.sides[::-1])] = result[np.ix_(*split.sides)].T
    return result
