"""The least and greatest value of an entry over all completions."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.arguments import whole_number
from workbench.arithmetic.floating import Floating
from workbench.arithmetic.protocol import Arithmetic, Indices, Matrix
from workbench.domains.elimination import clique_sequence, components
from workbench.errors import InputError
from workbench.matrices.any_pattern import complete_any_pattern
from workbench.matrices.chordal.accuracy import float_chain
from workbench.matrices.chordal.steps import clique_steps
from workbench.matrices.evaluation import accuracy_notes, rigorous, warn
from workbench.matrices.input.entries import Mode
from workbench.matrices.input.partial import Chordal, Partial, read_partial


def entry_range(partial: Any, i: int, j: int, *, tolerance: float | None = None) -> tuple[float, float]:
    """The least and the greatest value of entry (i, j) over all completions, as floats.

    On a chordal pattern only the cliques between i and j matter: one separator gives a closed form, and
    more give a small cone programme. Other patterns need a semidefinite one. Exact entries have their ranks
    decided exactly, however ill-conditioned they are.

    >>> low, high = entry_range([[1, 0.8, None], [0.8, 1, 0.8], [None, 0.8, 1]], 0, 2)
    >>> round(low, 12), round(high, 12)
    (0.28, 1.0)
    """
    checked = read_partial(partial, tolerance=tolerance)
    i, j = (whole_number(row, "a row", 0, len(checked) - 1) for row in (i, j))
    if any(formula.free_symbols for formula in checked.mode.formulas):
        raise InputError("a range needs numbers, but the entries contain symbols")
    ends = np.ix_([i, j], [i, j])
    pair = Partial(checked.mode, checked.values[ends], checked.known[ends]).floats()
    if isinstance(checked.structure, list):
        low, high = _nonchordal(checked, i, j)
    else:
        low, high = _chordal(checked, i, j)
    if checked.known[i, j]:
        return float(pair[0, 1]), float(pair[0, 1])
    scale = np.sqrt(pair[0, 0]) * np.sqrt(pair[1, 1])
    low, high = np.sort(np.clip([low, high], -1, 1)) * scale + 0.0
    return float(low), float(high)


def _nonchordal(checked: Partial, i: int, j: int) -> tuple[float, float]:
    from workbench.matrices.questions.programmes import semidefinite_range

    floats = replace(checked, mode=Mode("float", tolerance=checked.mode.tolerance))
    floats = replace(floats, values=checked.floats())
    complete_any_pattern(floats)  # or refuse, if there is no completion
    parts = components(checked.known, floats.values.diagonal() > 0)
    rows = next((part for part in parts if i in part and j in part), None)
    if rows is None or checked.known[i, j]:
        return -1.0, 1.0
    within = np.ix_(rows, rows)
    i, j = np.searchsorted(rows, [i, j]).tolist()
    if isinstance(clique_sequence(checked.known[within]), list):
        return semidefinite_range(floats.values[within], i, j)
    return _chordal(Partial(checked.mode, checked.values[within], checked.known[within]), i, j)


def _chordal(checked: Partial, i: int, j: int) -> tuple[float, float]:
    """The range of the correlation, once every clique is shown to be a covariance."""
    chordal, mode = checked.chordal(), checked.mode
    ends = chordal.cliques.positions[[i, j]]
    between = chordal.cliques.between(*ends)
    chain = [ends[:1], *between, ends[1:]] if between and all(map(len, between)) else []
    if mode.kind == "float":
        error = float_chain(chordal, mode.tolerance).error
        warn(accuracy_notes(error) if chain else [])
        steps = _correlations(Floating(mode.tolerance), chordal, chain)
    else:

        def compute(arithmetic: Arithmetic) -> tuple[Matrix, list[tuple[Matrix, int]]]:
            list(clique_steps(arithmetic, chordal))
            found = _correlations(arithmetic, chordal, chain)
            # Moved away from zero, the correlations' guaranteed digits are decimal places.
            return np.concatenate([arithmetic.zeros(0), *(block.ravel() + 2 for block, _ in found)]), found

        steps = [
            (block.astype(float), rank) for block, rank in rigorous(replace(mode, digits=12), compute).facts
        ]
    if not steps or not all(block.size for block, _ in steps):
        return -1.0, 1.0
    maps = [_onward(block, rank) for block, rank in steps]
    if len(maps) > 2:
        from workbench.matrices.questions.programmes import cone_range

        return cone_range(maps)
    into, (onward,) = maps
    explained = into[:, 0]
    centre = explained @ onward[: len(into)]
    unexplained = np.eye(into.shape[1])[0] - into.T @ explained
    radius = np.linalg.norm(unexplained) * np.linalg.norm(onward[len(into) :])
    return centre - radius, centre + radius


def _correlations(arithmetic: Arithmetic, partial: Chordal, chain: list[Indices]) -> list[tuple[Matrix, int]]:
    """For each neighbouring pair of the chain, the correlations of orthonormal bases, and the joint rank."""
    bases = [rows[arithmetic.basis(partial.block(rows))] for rows in chain]
    whiteners = [_whitener(arithmetic, arithmetic.numbers(partial.block(rows))) for rows in bases]
    steps = []
    for (rows, left), (columns, right) in pairwise(zip(bases, whiteners, strict=True)):
        cross = arithmetic.multiply(left, arithmetic.numbers(partial.entries(rows, columns)))
        rank = len(arithmetic.basis(partial.block(np.union1d(rows, columns))))
        steps.append((arithmetic.multiply(cross, right.T), max(rank, len(rows), len(columns))))
    return steps


def _whitener(arithmetic: Arithmetic, block: Matrix) -> Matrix:
    """The inverse of the Cholesky factor."""
    if len(block) <= 1:
        return block**-0.5
    half, result = len(block) // 2, arithmetic.zeros(*block.shape)
    fit = arithmetic.regress_on(block, np.arange(half), np.arange(half, len(block)))
    result[:half, :half] = _whitener(arithmetic, block[:half, :half])
    result[half:, half:] = _whitener(arithmetic, fit.residual)
    result[half:, :half] = -arithmetic.multiply(result[half:, half:], fit.weights.T)
    return result


def _onward(correlations: Matrix, rank: int) -> Matrix:
    """The next basis in orthonormal coordinates of the pair, of which the first are the present basis."""
    variances, directions = np.linalg.eigh(np.eye(correlations.shape[1]) - correlations.T @ correlations)
    fresh = slice(len(variances) - (rank - len(correlations)), None)
    rows = np.hstack([correlations.T, directions[:, fresh] * np.sqrt(np.abs(variances[fresh]))])
    u, _, v = np.linalg.svd(rows, full_matrices=False)
    return u @ v
