"""The greatest determinant of one connected pattern in floating point, or the reason why there is none."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.arithmetic.floating import Floating, unit_diagonal
from workbench.arithmetic.protocol import Indefinite, Indices, Matrix
from workbench.domains.graphs import CLIQUES_SEARCHED, any_cliques
from workbench.errors import InputError
from workbench.matrices.blocks import first_where, listed
from workbench.matrices.evaluation import rigorous
from workbench.matrices.input.partial import Partial
from workbench.matrices.input.refusals import NoCovariance, refusing_indefinite
from workbench.matrices.maxdet.central_path import NoCompletion, follow_path
from workbench.matrices.maxdet.dense import DenseProblem
from workbench.matrices.report import Progress

if TYPE_CHECKING:
    from workbench.matrices.maxdet.chordal_extension import SparseProblem

MAX_NONCHORDAL_ROWS = 2_000

_FEWEST_SPARSE_ROWS = 40  # with fewer, the dense equations are faster (timed)
_RETRIED_DENSE = 300  # rows; the dense equations may follow the path closer to a singular matrix
_GREY_VARIANCE = 1e-10  # conditional variances up to this are too close to the least shift to be resolved
_AUDITED_ROWS = 30  # of each clique


class Maximum(NamedTuple):
    """`correlations` whose eigenvalues all exceed -`shift`; they maximise the determinant if that is 0."""

    correlations: Matrix
    shift: float
    error: float
    least_eigenvalue: float


def float_maximum(partial: Partial, rows: Indices, progress: Progress = None) -> Maximum:
    """The maximum on these rows, which are connected and have positive variances."""
    component = partial.on_rows(rows)
    correlations, scale = unit_diagonal(component.floats())
    if pair := first_where(np.abs(correlations) > 1 + Floating().slack(len(rows))):
        check_block(partial, rows[list(pair)])
    try:
        found = _best_maximum(correlations, progress)
    except NoCompletion as failure:
        _check_cliques(partial, rows)
        cycle, proof = rows[np.array(component.structure)].tolist(), np.zeros(partial.known.shape)
        proof[np.ix_(rows, rows)] = failure.proof / scale[:, None] / scale
        raise NoCovariance(
            f"no completion exists: however the holes are filled, the correlations have an eigenvalue of "
            f"{failure.value:.2g} or less (rows {listed(cycle)} form a cycle with no chord)",
            witness={"cycle": cycle, "matrix": proof, "value": failure.value},
        ) from None
    if found.shift:
        _check_cliques(partial, rows)
    return found


def check_block(partial: Partial, rows: Indices) -> None:
    """Refuse the known block on these rows unless it is semidefinite, in the arithmetic of the entries."""
    block = partial.values[np.ix_(rows, rows)]
    with refusing_indefinite(rows):
        if partial.mode.kind == "float":
            Floating(partial.mode.tolerance).basis(block)
        else:
            rigorous(partial.mode, lambda arithmetic: (arithmetic.zeros(0), arithmetic.basis(block)))


def unresolved_correlation(component: Partial) -> float:
    """How much correlation may pass through directions of the cliques that are too small for floats.

    Such a direction has no variance to speak of, yet covaries with another variable by more than rounding.
    """
    audits = Floating(), Floating(_GREY_VARIANCE)
    for clique in _cliques(component.known):
        for turn in range(min(len(clique), _AUDITED_ROWS)):
            rows = np.roll(clique, turn)
            for floating in audits:
                try:
                    floating.regress(component.values[np.ix_(rows, rows)], len(rows) - 1)
                except Indefinite:  # only within a tolerance that the user set
                    continue
    return max(floating.unresolved for floating in audits)


def _best_maximum(correlations: Matrix, progress: Progress) -> Maximum:
    """By the sparse equations if they are cheaper; by the dense ones if not, or if those may get further."""
    size, found = len(correlations), []
    if size >= _FEWEST_SPARSE_ROWS:
        from workbench.matrices.maxdet.chordal_extension import sparse_problem  # which loads networkx

        if (problem := sparse_problem(correlations)) is not None:
            found.append(_maximum_of(problem, progress))
            if found[0].shift < _GREY_VARIANCE or size > _RETRIED_DENSE:
                return found[0]
    if size > MAX_NONCHORDAL_ROWS:
        raise InputError(
            f"a connected pattern that is neither chordal nor thin is limited to {MAX_NONCHORDAL_ROWS} rows"
        )
    found.append(_maximum_of(DenseProblem(correlations), progress))
    return min(found, key=lambda maximum: maximum.shift)


def _maximum_of(problem: "DenseProblem | SparseProblem", progress: Progress) -> Maximum:
    unknowns, shift, error = follow_path(problem, progress)
    return Maximum(problem.completion(unknowns, shift), shift, error, problem.least_eigenvalue(unknowns))


def _check_cliques(partial: Partial, rows: Indices) -> None:
    """An indefinite clique is the plainest reason for a refusal, so look for one."""
    for clique in _cliques(partial.known[np.ix_(rows, rows)]):
        check_block(partial, rows[clique])


def _cliques(known: Matrix) -> Iterator[Indices]:
    return map(np.sort, islice(any_cliques(known), CLIQUES_SEARCHED))
