"""Completion on patterns that are not chordal: the greatest determinant, or the reason why there is none."""

from dataclasses import replace
from itertools import islice

import numpy as np

from workbench.arithmetic.floating import Floating, unit_diagonal
from workbench.arithmetic.protocol import Indices, Matrix
from workbench.domains.elimination import clique_sequence, components
from workbench.domains.graphs import any_cliques
from workbench.errors import InputError
from workbench.matrices.blocks import listed
from workbench.matrices.chordal.completion import complete_chordal
from workbench.matrices.evaluation import accuracy_notes, rigorous
from workbench.matrices.input.entries import Mode
from workbench.matrices.input.partial import Partial
from workbench.matrices.input.refusals import NoCovariance, refusing_indefinite
from workbench.matrices.maxdet.central_path import Maximum, NoCompletion, maximise
from workbench.matrices.report import Completion, Progress

MAX_NONCHORDAL_ROWS = 2_000
MAX_NONCHORDAL_ROWS_WITH_DIGITS = 300
_CLIQUES_SEARCHED = 5_000
_UNDECIDED_SHIFT = 1e-6


def complete_nonchordal(partial: Partial, progress: Progress = None) -> Completion:
    """Constants and chordal components are completed canonically, and each other component by itself."""
    if any(formula.free_symbols for formula in partial.mode.formulas):
        partial.chordal("a completion with symbols")
    floats = partial.floats()
    varying = floats.diagonal() > 0
    for row, column in np.argwhere(~varying[:, None] & partial.known & (partial.values != 0)):
        _check_block(partial, np.unique([row, column]))
    easy = (partial.known & varying[:, None] & varying) | np.eye(len(partial), dtype=bool)
    hard = []
    for rows in components(easy, varying):
        if len(rows) > 3 and isinstance(cycle := clique_sequence(easy[np.ix_(rows, rows)]), list):
            hard.append((rows, rows[cycle].tolist()))
            easy[np.ix_(rows, rows)] = np.eye(len(rows), dtype=bool)
    digits, notes = partial.mode.digits, []
    most = MAX_NONCHORDAL_ROWS_WITH_DIGITS if digits else MAX_NONCHORDAL_ROWS
    if any(len(rows) > most for rows, _ in hard):
        partial.chordal(f"a connected matrix of more than {most} rows" + (", with digits," if digits else ""))
    if digits or partial.mode.kind == "float" or not hard:
        mode, values = partial.mode, partial.values
    else:
        mode, values = Mode("float"), floats
        notes.append(
            "the pattern is not chordal, so the result is in floating point; ask for digits to refine it"
        )
    unknown = np.array(np.nan if mode.kind == "float" else None)
    report = complete_chordal(Partial(mode, np.where(easy, values, unknown), easy))
    error, rank = report.error, report.rank
    for rows, cycle in hard:
        within = np.ix_(rows, rows)
        (unit, scale), holes = unit_diagonal(floats[within]), ~partial.known[within]
        found = _maximum(partial, rows, cycle, unit, scale, progress)
        if digits:
            from workbench.matrices.maxdet.refinement import refine

            report.matrix[within], remarks = refine(mode, values[within], holes, found.matrix)
        else:
            report.matrix[within] = np.where(holes, found.matrix * np.outer(scale, scale), floats[within])
            error, remarks = max(error, found.error), _remarks(found)
            if found.shift:
                rank -= int(np.count_nonzero(np.linalg.eigvalsh(found.matrix) < np.sqrt(found.shift)))
        notes += remarks
    method, remarks = (
        "maximum determinant" if hard else "canonical",
        [*dict.fromkeys([*report.notes, *notes])],
    )
    return replace(report, known=partial.known, method=method, rank=rank, error=error, notes=tuple(remarks))


def _remarks(found: Maximum) -> list[str]:
    if not found.shift:
        return accuracy_notes(found.error)
    return [
        "every completion is singular, or nearly so; the result is the limit of those of greatest "
        f"determinant as a ridge vanishes, to about {found.error:.0e}, and its correlations have no "
        f"eigenvalue below -{found.shift:.1e}"
    ]


def _maximum(
    partial: Partial, rows: Indices, cycle: list[int], unit: Matrix, scale: Matrix, progress: Progress
) -> Maximum:
    holes, slack = np.isnan(unit), Floating(partial.mode.tolerance).slack(len(rows))
    for pair in np.argwhere(np.abs(unit) > 1 + slack)[:1]:
        _check_block(partial, rows[pair])
    try:
        found = maximise(unit, holes, slack, progress)
    except NoCompletion as failure:
        _check_cliques(partial, rows)
        proof = np.zeros(partial.known.shape)
        proof[np.ix_(rows, rows)] = failure.proof / scale[:, None] / scale
        raise NoCovariance(
            f"no completion exists: however the holes are filled, the correlations have an eigenvalue of "
            f"{failure.value:.2g} or less (rows {listed(cycle)} form a cycle with no chord)",
            witness={"cycle": cycle, "matrix": proof, "value": failure.value},
        ) from None
    if found.shift:
        _check_cliques(partial, rows)
        if partial.mode.digits:
            raise InputError(
                "cannot guarantee digits: the pattern is not chordal and no completion is clearly definite"
            )
        if found.shift > max(_UNDECIDED_SHIFT, 2 * slack):
            raise NoCovariance(
                "cannot decide whether a completion exists: the pattern is not chordal, and the best filling "
                f"found may have an eigenvalue of -{found.shift:.1e}; set a larger tolerance to accept it"
            )
    return found


def _check_cliques(partial: Partial, rows: Indices) -> None:
    """An indefinite clique is the plainest reason for a refusal, so look for one."""
    for clique in islice(any_cliques(partial.known[np.ix_(rows, rows)]), _CLIQUES_SEARCHED):
        _check_block(partial, rows[np.sort(clique)])


def _check_block(partial: Partial, rows: Indices) -> None:
    block = partial.values[np.ix_(rows, rows)]
    with refusing_indefinite(rows):
        if partial.mode.kind == "float":
            Floating(partial.mode.tolerance).basis(block)
        else:
            rigorous(partial.mode, lambda arithmetic: (arithmetic.zeros(0), arithmetic.basis(block)))
