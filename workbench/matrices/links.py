"""The canonical completion, in any arithmetic: regress each clique on its separator, then fill in."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from workbench.arithmetic.protocol import Arithmetic, Indefinite, Indices, Matrix
from workbench.errors import InputError
from workbench.matrices.cores import core_from
from workbench.matrices.partial import Chordal, compact, listed, submatrix

Progress = Callable[[int, int], None] | None


class Link(NamedTuple):
    """X[new] = weightsᵀ · X[basis] + independent noise, whose covariance `residual` has the given `rank`.

    `basis` spans `given`. Unless the link `merges` several cliques, `given` and `new` together are one
    clique.
    """

    new: slice
    given: Indices
    basis: Indices
    weights: Matrix
    residual: Matrix
    rank: int
    merges: bool = False


@contextmanager
def naming(rows: Indices) -> Iterator[None]:
    """Turn the failure of the block on these rows, or on the first few, into a refusal with a witness."""
    try:
        yield
    except Indefinite as failure:
        order = np.argsort(rows[: len(failure.vector)])
        names, vector, value = rows[order].tolist(), failure.vector[order].tolist(), failure.value
        message = (
            f"the block on rows {listed(names)} is not positive semidefinite: "
            f"v = ({listed(map(_short, vector))}) has v'Kv = {_short(value)}"
        )
        if isinstance(value, float) and value > -1e-4 and np.count_nonzero(vector) > 1:
            message += "; if the entries were rounded, set a larger tolerance"
        raise InputError(message, witness={"rows": names, "vector": vector, "value": value}) from None


def _short(number: Any) -> str:
    if getattr(number, "is_Rational", False) and max(abs(number.p), number.q) < 10**9:
        return str(number)
    if getattr(number, "free_symbols", False):
        return str(number) if number.count_ops() < 20 else "a long formula"
    return f"{number:.4g}" if isinstance(number, float) else str(_decimal(number))


def _decimal(number: Any) -> Any:
    import sympy

    return sympy.N(number, 4)


def clique_links(arithmetic: Arithmetic, partial: Chordal, cliques: range | None = None) -> Iterator[Link]:
    """One link for each clique, proving on the way that the clique's block is a covariance."""
    sequence, definite, core = partial.cliques, {-1}, None
    for k in range(len(sequence)) if cliques is None else cliques:
        rows, given = sequence.clique(k), sequence.separators[k]
        block = partial.block(rows)
        with naming(sequence.order[rows]):
            independent = sequence.parents[k] in definite
            if independent and arithmetic.gains_by_sharing and (core is None or k >= core.stop):
                core = core_from(arithmetic, partial, k)
            if independent and core is not None and k < core.stop:
                fit = core.regress(arithmetic, given, rows[len(given) :])
            else:
                fit = arithmetic.regress(block, len(given), independent)
            # A definite separator with a definite Schur complement needs no second look at the whole block.
            if len(fit.basis) == len(given) and arithmetic.surely_definite(fit.residual):
                rank = len(rows)
            else:
                rank = len(arithmetic.basis(block))
        if rank == len(rows):
            definite.add(k)
        yield Link(sequence.new(k), given, given[fit.basis], *fit[1:], max(rank - len(fit.basis), 0))


def fill(
    arithmetic: Arithmetic, partial: Chordal, links: Iterable[Link], progress: Progress = None
) -> Matrix:
    """The whole matrix that the links describe, in the order of the clique sequence."""
    size = len(partial)
    matrix = np.empty((size, size), dtype=arithmetic.zeros(0).dtype)
    for link in links:
        extend(arithmetic, partial, matrix, link)
        if progress:
            progress(link.new.stop, size)
    return matrix


def extend(arithmetic: Arithmetic, partial: Chordal, matrix: Matrix, link: Link) -> None:
    """Add the new rows and columns of a link to the matrix so far."""
    start, count, rows = link.new.start, len(link.given), matrix[link.new]
    new, given = np.arange(start, link.new.stop), compact(link.given)
    near = arithmetic.numbers(partial.entries(new, np.concatenate([link.given, new])))
    before, within = near[:, :count], near[:, count:]
    holes = np.isnan(near) if link.merges else None
    far = outside(link.given if holes is None else link.given[~holes[:, :count].any(axis=0)], start)
    if len(far):
        rows[:, compact(far)] = arithmetic.multiply(link.weights.T, submatrix(matrix, link.basis, far))
    if holes is not None:
        before = np.where(holes[:, :count], rows[:, given], before)
        if holes[:, count:].any():
            implied = link.residual + before @ link.weights
            within = np.where(holes[:, count:], (implied + implied.T) / 2, within)
    rows[:, given], rows[:, link.new] = before, within
    matrix[:start, link.new] = rows[:, :start].T


def outside(rows: Indices, size: int) -> Indices:
    keep = np.ones(size, dtype=bool)
    keep[rows] = False
    return keep.nonzero()[0]


def in_given_order(matrix: Matrix, partial: Chordal) -> Matrix:
    """Undo the order of the clique sequence; `matrix` is used up."""
    positions = partial.cliques.positions
    if isinstance(compact(positions), slice):
        return matrix
    for top in range(0, len(matrix), 64):
        matrix[top : top + 64] = matrix[top : top + 64].take(positions, axis=1)
    return matrix.take(positions, axis=0)
