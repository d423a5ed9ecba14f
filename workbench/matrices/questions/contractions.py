"""Every completion on a chordal pattern: one contraction at each join. Floating point only.

At a join the new block is the canonical one plus A^½ Ψ C^½, where A and C are the Schur complements of the two
sides on the separator, and Ψ has norm at most 1. Waghmare and Panaretos, *The Completion of Covariance
Kernels* (2022).
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench.arguments import generator
from workbench.arithmetic.floating import Floating, deviations, pivoted_root
from workbench.arithmetic.protocol import Indices, Matrix
from workbench.errors import InputError
from workbench.matrices.blocks import complement, first_where, submatrix
from workbench.matrices.chordal.accuracy import float_chain
from workbench.matrices.chordal.completion import never_indefinite
from workbench.matrices.chordal.steps import Step, clique_steps, extend, in_given_order
from workbench.matrices.evaluation import WARNING_ERROR, accuracy_notes
from workbench.matrices.input.entries import read_entries
from workbench.matrices.input.partial import Chordal, Partial, read_partial
from workbench.matrices.notes import warn
from workbench.matrices.validity import answer, read_covariance

MAX_CONTRACTION_WORK = 10**12  # the sum over the joins of the cube of the number of earlier rows
_NORM_ROUNDING = 1e-12  # by which the norm of a contraction may exceed 1
_RANK_ROWS = 8  # the rank tolerance is that of a block this many times as large, as errors add up over joins


class Join(NamedTuple):
    """The rows `new` are added along `separator`. A contraction has one row for each of `earlier`, and one
    column for each of `new`.

    >>> joins([[1, 0, None], [0, 1, 0], [None, 0, 1]])
    [Join(earlier=[0], separator=[1], new=[2])]
    """

    earlier: list[int]
    separator: list[int]
    new: list[int]


def joins(partial: Any) -> list[Join]:
    """The joins of a chordal pattern, in the order of their contractions: left to right if serrated.

    >>> len(joins(np.where(np.eye(4), 1, np.nan)))
    3
    """
    cliques = read_partial(partial, exact=False).chordal("a join").cliques
    found = []
    for k in range(1, len(cliques)):
        separator, new = cliques.separators[k], cliques.new(k)
        earlier = complement(separator, new.start)
        found.append(Join(*(cliques.order[rows].tolist() for rows in (earlier, separator, new))))
    return found


def from_contractions(partial: Any, contractions: Sequence[Any], *, tolerance: float | None = None) -> Matrix:
    """The completion that adds A^½ Ψ C^½ to the canonical block at each of the `joins`.

    A and C are the Schur complements of the earlier and the new rows on the separator, in the completion so
    far, and Ψ is the join's contraction: a matrix of norm at most 1. Zeros give the canonical completion.

    >>> from_contractions([[5, 1, None], [1, 1, 1], [None, 1, 2]], [[[0.5]]])[0]
    array([5., 1., 2.])
    """
    checked, chordal = _read(partial, tolerance)
    if len(contractions) != len(chordal.cliques) - 1:
        raise InputError(
            f"the pattern has {len(chordal.cliques) - 1} joins, but {len(contractions)} contractions came"
        )
    listed = enumerate(contractions)

    def coupling(left: Matrix, right: Matrix) -> Matrix:
        number, given = next(listed)
        (contraction,) = read_entries(given, exact=False)[1]
        if contraction.shape != (len(left), len(right)) or not np.isfinite(contraction).all():
            raise InputError(
                f"contraction {number} must be a finite matrix of shape {(len(left), len(right))}"
            )
        if (norm := np.linalg.norm(contraction, 2)) > 1 + _NORM_ROUNDING:
            raise InputError(f"contraction {number} has norm {norm:.13g}, which is more than 1")
        return _isometry(left).T @ contraction @ _isometry(right)

    return _build(checked, chordal, coupling)


def random_completion(partial: Any, seed: Any = None, *, tolerance: float | None = None) -> Matrix:
    """A completion from random contractions, each a Gaussian matrix scaled to a uniform norm below 1.

    >>> full = random_completion([[2, 1, None], [1, 1, 1], [None, 1, 2]], seed=0)
    >>> bool(0 < full[0, 2] < 2)
    True
    """
    random = generator(seed)

    def coupling(left: Matrix, right: Matrix) -> Matrix:
        draw = random.standard_normal((left.shape[1], right.shape[1]))
        return draw * random.random() / np.linalg.norm(draw, 2) if draw.size else draw

    return _build(*_read(partial, tolerance), coupling)


def to_contractions(partial: Any, completion: Any, *, tolerance: float | None = None) -> list[Matrix]:
    """The contractions of least norm from which `from_contractions` builds this completion.

    >>> to_contractions([[5, 1, None], [1, 1, 1], [None, 1, 2]], [[5, 1, 2], [1, 1, 1], [2, 1, 2]])
    [array([[0.5]])]
    """
    checked, chordal = _read(partial, tolerance)
    whole = read_covariance(completion, exact=False, tolerance=tolerance or WARNING_ERROR)
    warn(whole.notes)
    if len(whole) != len(checked):
        raise InputError(f"the completion has {len(whole)} rows, but the partial matrix has {len(checked)}")
    scale = deviations(checked.values.diagonal())
    if changed := first_where(np.abs(whole.values - checked.values) / scale[:, None] / scale > WARNING_ERROR):
        raise InputError(f"the completion changes the known entry {changed}")
    order = chordal.cliques.order
    matrix, scale, found = whole.values[np.ix_(order, order)], scale[order], []
    for step, far, left, right in _joins_with_roots(checked, chordal, matrix):
        change = matrix[far, step.new] - submatrix(matrix, far, step.basis) @ step.weights
        middle = np.linalg.lstsq(left / scale[far, None], change / scale[far, None])[0]
        middle = np.linalg.lstsq(right / scale[step.new, None], middle.T / scale[step.new, None])[0].T
        # The completion is a covariance, so only rounding can have put a singular value above 1.
        u, values, v = np.linalg.svd(middle, full_matrices=False)
        found.append(_isometry(left) @ (u * np.minimum(values, 1)) @ v @ _isometry(right).T)
    return found


def _read(partial: Any, tolerance: float | None) -> tuple[Partial, Chordal]:
    """The valid entries, with a warning if they are ill-conditioned."""

    def check(valid: Partial) -> tuple[Partial, Chordal]:
        chordal = valid.chordal("a contraction")
        if (chordal.cliques.bounds[:-1].astype(float) ** 3).sum() > MAX_CONTRACTION_WORK:
            raise InputError(
                f"{len(chordal.cliques)} cliques on {len(chordal)} rows are too many for contractions"
            )
        warn(accuracy_notes(float_chain(chordal, tolerance).error))
        return valid, chordal

    return answer(read_partial(partial, exact=False, tolerance=tolerance), check, strictly=True)


def _build(checked: Partial, chordal: Chordal, coupling: Callable[[Matrix, Matrix], Matrix]) -> Matrix:
    """The completion whose block at each join is the canonical one plus L · coupling(L, R) · Rᵀ."""
    matrix, first = np.empty((len(chordal), len(chordal))), chordal.cliques.new(0)
    matrix[first, first] = chordal.block(chordal.cliques.clique(0))
    for step, far, left, right in _joins_with_roots(checked, chordal, matrix):
        extend(Floating(), chordal, matrix, step)
        matrix[far, step.new] += left @ coupling(left, right) @ right.T
        matrix[step.new, far] = matrix[far, step.new].T
    matrix, notes = never_indefinite(in_given_order(matrix, chordal))
    warn(notes)
    return matrix


def _joins_with_roots(
    checked: Partial, chordal: Chordal, matrix: Matrix
) -> Iterator[tuple[Step, Indices, Matrix, Matrix]]:
    """Each join, its earlier rows, and factors L·Lᵀ of its two Schur complements in the matrix so far."""
    arithmetic = Floating(checked.mode.tolerance)
    scale = deviations(chordal.variances)

    def root(residual: Matrix, units: Matrix, rank: int | None = None) -> Matrix:
        unit = residual / units[:, None] / units
        return pivoted_root(unit, arithmetic.cut(_RANK_ROWS * len(chordal)))[0][:, :rank] * units[:, None]

    for step in list(clique_steps(arithmetic, chordal))[1:]:
        far = complement(step.given, step.new.start)
        left = root(arithmetic.regress_on(matrix, step.basis, far).residual, scale[far])
        yield step, far, left, root(step.residual, scale[step.new], step.rank)


def _isometry(factor: Matrix) -> Matrix:
    """Q with orthonormal columns such that `factor` · Qᵀ is the symmetric root of `factor` · `factor`ᵀ."""
    u, _, v = np.linalg.svd(factor, full_matrices=False)
    return u @ v
