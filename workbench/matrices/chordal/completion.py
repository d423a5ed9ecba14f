"""The canonical completion on a chordal pattern, in the arithmetic that the entries call for."""

import numpy as np

from workbench.arithmetic.floating import Floating, is_semidefinite, shrunk, unit_diagonal
from workbench.arithmetic.protocol import Arithmetic, Matrix
from workbench.matrices.chordal.accuracy import float_chain, with_ridge
from workbench.matrices.chordal.periodic import first_columns, period_of, repeated
from workbench.matrices.chordal.steps import Step, clique_steps, fill, in_given_order
from workbench.matrices.evaluation import WARNING_ERROR, exact_arithmetic, rigorous
from workbench.matrices.input.partial import Chordal, Partial
from workbench.matrices.report import Completion, Progress

NEGLIGIBLE_EIGENVALUE = 1e-10  # no completion is returned whose correlations have one below minus this
_SHORT_BITS_PER_DIGIT = 0.18  # where fractions and balls took equally long, at 30 to 1,000 digits


def complete_chordal(partial: Partial, progress: Progress = None) -> Completion:
    if partial.mode.kind == "float":
        return _complete_floats(partial, progress)
    chordal, mode, lower = partial.chordal(), partial.mode, np.tri(len(partial), dtype=bool)
    widest = max(chordal.cliques.separators, key=len)
    exact_steps, period = None, period_of(partial)
    if mode.digits and mode.kind == "rational" and _are_short(chordal.block(widest), mode.digits):
        exact_steps = list(clique_steps(exact_arithmetic(mode), chordal))

    def compute(arithmetic: Arithmetic) -> tuple[Matrix, int]:
        if exact_steps is None:
            steps = list(clique_steps(arithmetic, chordal))
        else:
            steps = [step._replace(weights=arithmetic.numbers(step.weights)) for step in exact_steps]
        if period:
            numbers = first_columns(arithmetic, chordal, steps, period, progress)
        else:
            numbers = in_given_order(fill(arithmetic, chordal, steps, progress), chordal)[lower]
        return numbers, sum(step.rank for step in steps)

    # Balls widen by up to a bit for each row filled in, and by about two for each row eliminated.
    expected_loss = len(partial) // 2 if exact_steps else len(partial) + 2 * len(widest)
    values, rank, _, assumptions = rigorous(mode, compute, expected_loss)
    matrix = np.empty(lower.shape, dtype=object)
    matrix[lower] = matrix.T[lower] = repeated(values) if period else values
    if mode.kind == "symbolic" and mode.digits is None:
        matrix[partial.known] = partial.values[partial.known]  # as they were written
    return Completion(matrix, partial.known, "canonical", mode.name, rank, assumptions=assumptions)


def canonical(arithmetic: Arithmetic, partial: Chordal) -> tuple[Matrix, list[Step]]:
    """The canonical completion as numbers of an arithmetic, in the given order, and its steps."""
    steps = list(clique_steps(arithmetic, partial))
    return in_given_order(fill(arithmetic, partial, steps), partial), steps


def never_indefinite(completion: Matrix) -> tuple[Matrix, list[str]]:
    """The last resort for floats that rounding has left indefinite: shrink all correlations, with a note."""
    if is_semidefinite(completion, NEGLIGIBLE_EIGENVALUE):
        return completion, []
    amount = -np.linalg.eigvalsh(unit_diagonal(completion)[0])[0]
    note = f"to keep the result a covariance, all its correlations were shrunk by {amount:.0e} of themselves"
    return shrunk(completion, amount), [note]


def _are_short(fractions: Matrix, digits: int) -> bool:
    """Whether a regression on this block is faster in fractions than in balls, going by the length of its result."""
    from flint import fmpq_mat

    denominator = fmpq_mat(fractions.tolist()).numer_denom()[1]
    longest = max((entry.height_bits() for entry in fractions.diagonal()), default=0)
    return max(longest, denominator.bit_length()) < _SHORT_BITS_PER_DIGIT * digits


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
    notes, moved = chain.notes, 0.0
    if chain.ridge > NEGLIGIBLE_EIGENVALUE:  # taking so large a ridge off again may have left it indefinite
        matrix, remarks = never_indefinite(matrix)
        notes, moved = notes + remarks, float(np.nanmax(np.abs(matrix - partial.values)))
    return Completion(
        matrix, partial.known, "canonical", "float", chain.rank, chain.error, tuple(notes), moved=moved
    )
