"""The range of an entry on a chordal pattern, from the chain of separators between its two rows.

The largest variance of X_i ± X_j over all completions is the largest (f_i ± f_j)² over the functions f of norm at
most 1 on every clique (the claim "sharp-range" of docs/claims.md). Only the cliques between i and j constrain it.

Each neighbouring pair of the chain {i}, S_1, ..., S_m, {j} gets orthonormal coordinates, the first of which are
those of its earlier member. Its *map* gives the coordinates of the later member.
"""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.arithmetic.floating import Floating, pivoted_root
from workbench.arithmetic.protocol import Arithmetic, Indices, Matrix
from workbench.errors import InputError
from workbench.matrices.chordal.accuracy import float_chain
from workbench.matrices.chordal.steps import clique_steps
from workbench.matrices.evaluation import accuracy_notes, exact_arithmetic, rigorous
from workbench.matrices.input.entries import Mode, read_entries
from workbench.matrices.input.partial import Chordal, Partial
from workbench.matrices.notes import warn
from workbench.matrices.questions.ranges.report import Range

_CORRELATION_DIGITS = 12
_FLOATS_SUFFICE = (
    1e-11  # an error bound in floats that shows every clique of the exact entries to be definite
)

# The correlations between orthonormal bases of two neighbours in the chain, and the rank of both together.
Pair = tuple[Matrix, int]


def chordal_range(partial: Partial, i: int, j: int) -> Range:
    """The range of the correlation, once every clique is shown to be a covariance."""
    chordal = partial.chordal()
    ends = chordal.cliques.positions[[i, j]]
    separators = chordal.cliques.between(*ends)
    chain = [ends[:1], *separators, ends[1:]] if separators and all(map(len, separators)) else []
    if partial.mode.kind == "float":
        error = float_chain(chordal, partial.mode.tolerance).error
        warn(accuracy_notes(error) if chain else [])
        pairs = _pairs(Floating(partial.mode.tolerance), chordal, chain)
    elif (floats := _clearly_definite_floats(partial)) is not None:
        pairs = _pairs(Floating(), floats, chain)
    else:
        pairs = _exact_pairs(partial.mode, chordal, chain)
        if pairs and (value := _forced_value(partial.mode, chordal, chain)) is not None:
            return Range(forced=value)
    if not pairs or not all(correlations.size for correlations, _ in pairs):
        return Range()
    maps = [_onward_map(*pair) for pair in pairs]
    if len(maps) == 2:
        return _across_one_separator(*maps)
    from workbench.matrices.questions.ranges.cone_programmes import cone_range
    from workbench.matrices.questions.ranges.wide_chains import is_wide, wide_range

    return wide_range(maps) if is_wide(maps) else cone_range(maps)


def _across_one_separator(into: Matrix, onward: Matrix) -> Range:
    """The canonical value, give or take the product of the two conditional deviations."""
    explained = into[:, 0]
    centre = explained @ onward[0, : len(into)]
    unexplained = np.eye(into.shape[1])[0] - into.T @ explained
    radius = np.linalg.norm(unexplained) * np.linalg.norm(onward[0, len(into) :])
    return Range(centre - radius, centre + radius)


def _clearly_definite_floats(partial: Partial) -> Chordal | None:
    """Exact entries as floats, if their cliques are so far from singular that nothing is lost."""
    try:
        floats = replace(partial, mode=Mode("float"), values=partial.floats()).chordal()
        chain = float_chain(floats, None)
    except InputError:
        return None
    return floats if chain.rank == len(partial) and chain.error < _FLOATS_SUFFICE else None


def _pairs(arithmetic: Arithmetic, partial: Chordal, chain: list[Indices]) -> list[Pair]:
    bases = [rows[arithmetic.basis(partial.block(rows))] for rows in chain]
    whiteners = [arithmetic.whitener(arithmetic.numbers(partial.block(rows))) for rows in bases]
    pairs = []
    for (rows, left), (columns, right) in pairwise(zip(bases, whiteners, strict=True)):
        cross = arithmetic.multiply(left, arithmetic.numbers(partial.entries(rows, columns)))
        rank = len(arithmetic.basis(partial.block(np.union1d(rows, columns))))
        pairs.append((arithmetic.multiply(cross, right.T), max(rank, len(rows), len(columns))))
    return pairs


def _exact_pairs(mode: Mode, partial: Chordal, chain: list[Indices]) -> list[Pair]:
    """`_pairs` with exact ranks, and correlations that are right before they are rounded to floats."""

    def compute(arithmetic: Arithmetic) -> tuple[Matrix, list[Pair]]:
        list(clique_steps(arithmetic, partial))
        pairs = _pairs(arithmetic, partial, chain)
        # Moved away from zero, the correlations' guaranteed digits are decimal places.
        return np.concatenate([arithmetic.zeros(0), *(block.ravel() + 2 for block, _ in pairs)]), pairs

    pairs = rigorous(replace(mode, digits=_CORRELATION_DIGITS), compute).facts
    return [(correlations.astype(float), rank) for correlations, rank in pairs]


def _forced_value(mode: Mode, partial: Chordal, chain: list[Indices]) -> float | None:
    """The entry, if it is forced. It is exactly when each separator of the chain determines X_i or X_j."""
    exact = exact_arithmetic(mode)
    reached, rows, combination = _carried(exact, partial, chain[:-1])
    reached_back, columns, combination_back = _carried(exact, partial, chain[:reached:-1])
    if reached + reached_back + 2 < len(chain):
        return None
    cross = exact.multiply(combination.T, exact.numbers(partial.entries(rows, columns)))
    return read_entries(exact.export(exact.multiply(cross, combination_back)), exact=False)[1][0].item()


def _carried(exact: Any, partial: Chordal, chain: list[Indices]) -> tuple[int, Indices, Matrix]:
    """How many members on the chain's first variable is still determined, and how: by which rows and weights."""
    rows, combination = chain[0], exact.numbers(np.ones((1, 1), dtype=object))
    for count, separator in enumerate(chain[1:]):
        fit = exact.regress(partial.block(np.concatenate([separator, rows])), len(separator))
        if exact.sign(exact.multiply(combination.T, exact.multiply(fit.residual, combination))[0, 0]):
            return count, rows, combination
        rows, combination = separator[fit.basis], exact.multiply(fit.weights, combination)
    return len(chain) - 1, rows, combination


def _onward_map(correlations: Matrix, rank: int) -> Matrix:
    """The later basis in orthonormal coordinates of the pair. Its rows are orthonormal."""
    unexplained = np.eye(correlations.shape[1]) - correlations.T @ correlations
    fresh = np.zeros((len(unexplained), rank - len(correlations)))
    root = pivoted_root(unexplained, 0.0)[0][:, : fresh.shape[1]]
    fresh[:, : root.shape[1]] = root
    rows = np.hstack([correlations.T, fresh])
    # Rounding leaves the rows not quite orthonormal, and along a chain that would add up.
    return Floating().whitener(rows @ rows.T) @ rows
