"""Whether a partial covariance has one completion or many.

It has one exactly when, at every separator, the variables on one side have zero Schur complement on it.
Waghmare and Panaretos, *The Completion of Covariance Kernels* (2022).
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from workbench.arithmetic.protocol import Arithmetic, Indices, Matrix
from workbench.matrices.blocks import complement, listed, submatrix
from workbench.matrices.chordal.completion import never_indefinite
from workbench.matrices.chordal.steps import Step, clique_steps, fill, in_given_order
from workbench.matrices.evaluation import NO_CORRECT_DIGIT, evaluate
from workbench.matrices.input.partial import Chordal, Partial, read_partial
from workbench.matrices.notes import warn
from workbench.matrices.questions.verdicts import verdict_fields
from workbench.matrices.validity import answer
from workbench.verdict import Verdict

_CLAIM = "the matrix has only one completion"


@dataclass(frozen=True, repr=False)
class Uniqueness(Verdict):
    """Whether the completion is `unique`; if not, two different `completions`, the first canonical.

    >>> uniqueness([[1, None], [None, 1]]).status
    'refuted'
    """

    @property
    def unique(self) -> bool | None:
        return None if self.status == "undecided" else bool(self)

    @property
    def completions(self) -> tuple[Matrix, Matrix] | None:
        return self.witness


class _Split(NamedTuple):
    """A separator, a basis of its rows, and the rows on its two sides."""

    separator: Indices
    basis: Indices
    sides: tuple[Indices, Indices]


def uniqueness(partial: Any, **options: Any) -> Uniqueness:
    """Decide whether a partial covariance on a chordal pattern has only one completion.

    If it has, one clique spans all the variables. `options` are `digits`, `exact` and `tolerance`, as for
    `complete_matrix`.

    >>> uniqueness([[1, 1, None], [1, 1, 1], [None, 1, 2]])
    the matrix has only one completion: PROVED
      the clique on rows 1, 2 determines every variable
    >>> [full[0, 2] for full in uniqueness([[2, 1, None], [1, 1, 1], [None, 1, 2]]).completions]
    [1, 3/2]
    """
    return answer(read_partial(partial, **options), _decide, strictly=True)


def _decide(partial: Partial) -> Uniqueness:
    chordal = partial.chordal("the test of uniqueness")
    order = chordal.cliques.order

    def from_ranks(arithmetic: Arithmetic) -> tuple[Matrix, tuple[_Split | None, int]]:
        steps = list(clique_steps(arithmetic, chordal))
        split, of_greatest_rank = (
            _free_split(chordal, steps),
            np.argmax([len(k.basis) + k.rank for k in steps]),
        )
        # The answer is also given as a number, so that floating point notices if rounding can overturn it.
        return arithmetic.numbers(np.array([int(split is None)], dtype=object)), (
            split,
            int(of_greatest_rank),
        )

    _, (split, spanning), error, assumptions = evaluate(partial.mode, from_ranks)
    if error >= NO_CORRECT_DIGIT:
        reason = "it depends on directions too small for floating point; give exact entries"
        return Uniqueness(**verdict_fields(_CLAIM, None, reason, partial, assumptions))
    if split is None:
        rows = listed(np.sort(order[chordal.cliques.clique(spanning)]))
        reason = f"the clique on rows {rows} determines every variable"
        return Uniqueness(**verdict_fields(_CLAIM, True, reason, partial, assumptions))
    completions, pair = _two_completions(partial, chordal, split)
    given = f"rows {listed(np.sort(order[split.separator]))}" if len(split.separator) else "the empty set"
    u, v = sorted(order[pair])
    reason = f"variables {u} and {v} are separated by {given}, and neither is determined by it"
    return Uniqueness(**verdict_fields(_CLAIM, False, reason, partial, assumptions), witness=completions)


def _free_split(partial: Chordal, steps: list[Step]) -> _Split | None:
    """A separator with variance left on both sides, found from ranks alone.

    The cliques come in depth-first order, so the branch that hangs from a separator is a run of rows. The rank
    that a branch adds is the sum of the ranks of its steps.
    """
    branch_ranks, branch_ends = [step.rank for step in steps], [step.new.stop for step in steps]
    total_rank = sum(branch_ranks)
    for k, parent in reversed(list(enumerate(partial.cliques.parents.tolist()))):
        step = steps[k]
        if branch_ranks[k] and total_rank - branch_ranks[k] > len(step.basis):
            branch = np.arange(step.new.start, branch_ends[k])
            rest = complement(np.concatenate([step.given, branch]), len(partial))
            return _Split(step.given, step.basis, (rest, branch))
        if parent >= 0:
            branch_ranks[parent] += branch_ranks[k]
            branch_ends[parent] = max(branch_ends[parent], branch_ends[k])
    return None


def _two_completions(
    partial: Partial, chordal: Chordal, split: _Split
) -> tuple[tuple[Matrix, Matrix], list[int]]:
    """The canonical completion and another, and a pair of rows at which they differ."""
    pair: list[int] = []  # chosen once, so that every precision computes the same

    def compute(arithmetic: Arithmetic) -> tuple[Matrix, None]:
        first = fill(arithmetic, chordal, clique_steps(arithmetic, chordal))
        if not pair:
            pair.extend([_least_explained(arithmetic, first, split.basis, side) for side in split.sides])
        second = _coupled(arithmetic, first, split, pair)
        return np.stack([in_given_order(first, chordal), in_given_order(second, chordal)]), None

    variances = partial.values.diagonal()
    first, second = evaluate(partial.mode, compute, (variances[:, None], variances)).values
    if partial.mode.kind == "float":
        (first, notes), (second, further_notes) = never_indefinite(first), never_indefinite(second)
        warn(further_notes or notes)
    return (first, second), pair


def _least_explained(arithmetic: Arithmetic, matrix: Matrix, basis: Indices, side: Indices) -> int:
    """The row of `side` with the largest share of its variance left, given `basis`."""
    cross, variances = submatrix(matrix, basis, side), matrix[side, side]
    weights = arithmetic.solve(submatrix(matrix, basis, basis), cross)
    left = variances - (cross * weights).sum(axis=0) if len(basis) else variances
    shares = arithmetic.nonzero_sizes(left) / np.maximum(arithmetic.nonzero_sizes(variances), 1e-300)
    if not shares.any() and matrix.dtype == object:
        raise ZeroDivisionError("the balls are too wide to show which variance is positive")
    return int(side[shares.argmax()])


def _coupled(arithmetic: Arithmetic, matrix: Matrix, split: _Split, pair: list[int]) -> Matrix:
    """Correlate what the separator leaves unexplained of the two variables of `pair`, one on each side."""
    columns, variances = [], []
    for side, row in zip(split.sides, pair, strict=True):
        chosen = np.array([row])
        weights = arithmetic.regress_on(matrix, split.basis, chosen).weights
        explained = arithmetic.multiply(submatrix(matrix, side, split.basis), weights)
        columns.append(submatrix(matrix, side, chosen) - explained)
        variances.append(columns[-1][side == row])
    # Either divisor is at least twice the geometric mean of the variances, so the correlation is at most 1/2.
    a, c = variances
    change = columns[0] / (2 * a**0.5 * c**0.5 if arithmetic.has_roots else a + c) * columns[1].T
    one_way, other_way = np.ix_(*split.sides), np.ix_(*split.sides[::-1])
    result = matrix.copy()
    result[one_way] += change
    result[other_way] = result[one_way].T
    return result
