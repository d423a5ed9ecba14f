"""The canonical completion on a chordal pattern, in the arithmetic that the entries call for."""

import numpy as np

from workbench.arithmetic.floating import Floating, is_semidefinite
from workbench.arithmetic.protocol import Arithmetic, Matrix
from workbench.matrices.chordal.accuracy import float_chain, with_ridge
from workbench.matrices.chordal.steps import Step, clique_steps, fill, in_given_order
from workbench.matrices.evaluation import WARNING_ERROR, rigorous
from workbench.matrices.input.partial import Chordal, Partial
from workbench.matrices.report import Completion, Progress

NEGLIGIBLE_EIGENVALUE = 1e-10  # no completion is returned whose correlations have one below minus this


def complete_chordal(partial: Partial, progress: Progress = None) -> Completion:
    if partial.mode.kind == "float":
        return _complete_floats(partial, progress)
    chordal, lower = partial.chordal(), np.tri(len(partial), dtype=bool)

    def compute(arithmetic: Arithmetic) -> tuple[Matrix, int]:
        numbers, steps = canonical(arithmetic, chordal, progress)
        return numbers[lower], sum(step.rank for step in steps)

    # Balls widen by about a bit for each row filled in, and by two for each row eliminated.
    expected_loss = len(partial) + 2 * max(map(len, chordal.cliques.separators))
    triangle, rank, _, assumptions = rigorous(partial.mode, compute, expected_loss)
    matrix = np.empty(lower.shape, dtype=object)
    matrix[lower] = matrix.T[lower] = triangle
    if partial.mode.kind == "symbolic" and partial.mode.digits is None:
        matrix[partial.known] = partial.values[partial.known]  # as they were written
    return Completion(matrix, partial.known, "canonical", partial.mode.name, rank, assumptions=assumptions)


def canonical(
    arithmetic: Arithmetic, partial: Chordal, progress: Progress = None
) -> tuple[Matrix, list[Step]]:
    """The canonical completion as numbers of an arithmetic, in the given order, and its steps."""
    steps = list(clique_steps(arithmetic, partial))
    return in_given_order(fill(arithmetic, partial, steps, progress), partial), steps


def _complete_floats(partial: Partial, progress: Progress) -> Completion:
    chordal = partial.chordal()
    chain = float_chain(chordal, partial.mode.tolerance)
    with np.errstate(all="ignore"):
        matrix = fill(Floating(), chordal, chain.steps, progress)
        # Only a dropped direction or a loss of accuracy can have made the result indefinite.
        trusted_error = NEGLIGIBLE_EIGENVALUE / len(partial) if chain.truncated else WARNING_ERROR
        in_doubt = chain.error > trusted_error or (chain.truncated and partial.mode.tolerance)
        if in_doubt and not is_semidefinite(matrix, NEGLIGIBLE_EIGENVALUE):
            del matrix
            chain = with_ridge(chain)
            matrix = fill(Floating(), chain.partial, chain.steps, progress)
            np.fill_diagonal(matrix, chordal.variances)
    matrix = in_given_order(matrix, chordal)
    if partial.uneven:
        np.copyto(matrix, partial.values, where=partial.known)
    return Completion(
        matrix, partial.known, "canonical", "float", chain.rank, chain.error, tuple(chain.notes)
    )
