"""Regressions on overlapping separators in floating point, by conditioning first on the rows common to them.

Conditioning on C and then on D is conditioning on both (the quotient formula of Crabtree and Haynsworth, 1969).
So the common rows are eliminated once, which leaves a smaller problem of the same kind, and that is split in
turn. At the bottom a group of small cliques is factored in one batch and merged into one step, so that filling in
is a few large products rather than many thin ones.

SciPy's wrappers of BLAS are imported late, since a small matrix is done before SciPy would have loaded.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.arithmetic.protocol import Indices, Matrix
from workbench.matrices.blocks import compact, submatrix

# From timings, as in `float_steps`.
GROUP_ROWS = 24  # new rows in one batch
_FEWEST_COMMON_ROWS = 8  # fewer do not repay the calls that eliminate them
_MOST_GROUPS_UNSPLIT = 4  # this many are taken one by one; more, in two halves
_LARGEST_INVERTED = 128
_SMALLEST_SYMMETRIC_PRODUCT = 100  # rows, from which computing one triangle repays mirroring it


class Window(NamedTuple):
    """The `block` on the rows of a run of cliques. Its unknown entries are NaN, and no clique reads them.

    `in_separator[k]` marks the separator of clique k. `brought_by` has for each row the clique in which it is
    new, or -1. A pivot that is not above its row's entry in `floors` raises `LinAlgError`.
    """

    block: Matrix
    in_separator: Matrix
    brought_by: Indices
    floors: Matrix


class Fit(NamedTuple):
    """A group's `new` rows regressed on its `given` ones, and the residual's inverse Cholesky factor, transposed.

    A large factor is not inverted: `whitener` is then only the diagonal of the inverse.
    """

    given: Indices
    new: Indices
    weights: Matrix
    residual: Matrix
    whitener: Matrix

    def amplification(self, variances: Matrix) -> Matrix:
        """Each new row's share of the trace of the inverse correlation matrix."""
        of_new, of_given = variances.take(self.new, axis=-1), variances.take(self.given, axis=-1)
        if self.whitener.ndim == 1:
            return (of_new + of_given @ self.weights**2) * self.whitener**2
        through_given = of_given[..., None, :] @ (self.weights @ self.whitener) ** 2
        return (of_new[..., None, :] @ self.whitener**2 + through_given)[..., 0, :]


def small_fit(block: Matrix, given: int, floors: Matrix) -> Fit:
    """`clique_fit` for a small block, or for a stack of them."""
    rows, root = np.arange(block.shape[-1]), np.linalg.cholesky(block)
    if not (root.diagonal(axis1=-2, axis2=-1) ** 2 > floors).all():
        raise np.linalg.LinAlgError
    # An upper triangle is inverted without exchanging rows, which would mix variables of unlike units.
    inverse, of_residual = np.linalg.inv(root.mT).mT, root[..., given:, given:]
    weights = (root[..., given:, :given] @ inverse[..., :given, :given]).mT
    return Fit(
        rows[:given], rows[given:], weights, of_residual @ of_residual.mT, inverse[..., given:, given:].mT
    )


def clique_fit(block: Matrix, given: int, floors: Matrix) -> Fit:
    """The fit of one clique on its first `given` rows, from the Cholesky factors of those and of the residual."""
    if len(block) <= GROUP_ROWS:
        return small_fit(block, given, floors)
    from scipy.linalg.blas import dgemm, dtrsm
    from scipy.linalg.lapack import dtrtri

    rows, weights, residual = np.arange(len(block)), np.empty((0, len(block))), block
    if given:
        root = _cholesky(block[:given, :given], floors[:given], clean=False)
        whitened = dtrsm(1.0, root, block[:given, given:].T, side=1, lower=1, trans_a=1)
        residual = dgemm(-1.0, whitened, whitened, 1.0, block[given:, given:].T, trans_b=1).T
        weights = dtrsm(1.0, root, whitened, side=1, lower=1, overwrite_b=1).T
    inverted = len(residual) <= _LARGEST_INVERTED
    root = _cholesky(residual, floors[given:], clean=inverted)
    whitener = dtrtri(root, lower=1, overwrite_c=1)[0].T if inverted else 1 / root.diagonal()
    return Fit(rows[:given], rows[given:], weights, residual, whitener)


def group_fits(window: Window, groups: list[int]) -> list[Fit]:
    """One fit for each group of cliques, from `groups[k]` up to `groups[k + 1]`."""
    separators = window.in_separator[groups[0] : groups[-1]]
    is_new = (groups[0] <= window.brought_by) & (window.brought_by < groups[-1])
    needed, is_common = separators.any(axis=0) | is_new, np.logical_and.reduce(separators)
    one_large_clique = len(separators) == 1 and np.count_nonzero(needed) > GROUP_ROWS
    if not one_large_clique and np.count_nonzero(is_common) < _FEWEST_COMMON_ROWS:
        is_common[:] = False
    common, rest = is_common.nonzero()[0], (needed & ~is_common).nonzero()[0]
    block = submatrix(window.block, rest, rest)
    if len(common):
        root, whitened, block = _eliminate(window, common, rest)
    smaller = Window(block, window.in_separator[:, rest], window.brought_by[rest], window.floors[rest])
    if len(groups) > 2:
        fits = [fit for part in _parts(groups) for fit in group_fits(smaller, part)]
    elif one_large_clique or (len(separators) == 1 and len(common)):
        fits = [clique_fit(block, 0, smaller.floors)]
    else:
        fits = [_batch_fit(smaller, is_new[rest])]
    if len(common):
        return _with_common_rows(fits, common, rest, root, whitened)
    return [fit._replace(given=rest[fit.given], new=rest[fit.new]) for fit in fits]


def _parts(groups: list[int]) -> list[list[int]]:
    if len(groups) - 1 <= _MOST_GROUPS_UNSPLIT:
        return list(map(list, pairwise(groups)))
    middle = len(groups) // 2
    return [groups[: middle + 1], groups[middle:]]


def _eliminate(window: Window, common: Indices, rest: Indices) -> tuple[Matrix, Matrix, Matrix]:
    """L with L·Lᵀ = K[common, common]; L⁻¹·K[common, rest]; and the Schur complement on `rest`."""
    from scipy.linalg.blas import dgemm, dsyrk, dtrsm

    root = _cholesky(submatrix(window.block, common, common), window.floors[common], clean=False)
    whitened = dtrsm(1.0, root, submatrix(window.block, rest, common).T, lower=1)
    block = submatrix(window.block, rest, rest)
    if len(rest) < _SMALLEST_SYMMETRIC_PRODUCT:
        return root, whitened, dgemm(-1.0, whitened, whitened, beta=1.0, c=block.T, trans_a=1).T
    upper = dsyrk(-1.0, whitened, beta=1.0, c=block.T, trans=1)
    return root, whitened, np.where(np.tri(len(rest), dtype=bool), upper.T, upper)


def _with_common_rows(
    fits: list[Fit], common: Indices, rest: Indices, root: Matrix, whitened: Matrix
) -> list[Fit]:
    """Fits within the Schur complement of `_eliminate`, as fits that are also given the common rows.

    The weights on the common rows are those of the new rows, less those of their prediction from the rest.
    """
    from scipy.linalg.blas import dgemm, dtrsm

    targets = []
    for fit in fits:
        target = whitened[:, compact(fit.new)]
        if len(fit.given):
            target = dgemm(-1.0, whitened[:, compact(fit.given)], fit.weights.T, 1.0, target, trans_b=1)
        targets.append(target.T)
    on_common = dtrsm(1.0, root, np.concatenate(targets).T, lower=1, trans_a=1, overwrite_b=1)
    widened, start = [], 0
    for fit in fits:
        given = np.concatenate([rest[fit.given], common])
        weights = np.concatenate([fit.weights, on_common[:, start : start + len(fit.new)]])
        order, start = given.argsort(kind="stable"), start + len(fit.new)
        widened.append(Fit(given[order], rest[fit.new], weights[compact(order)], fit.residual, fit.whitener))
    return widened


def _cholesky(block: Matrix, floors: Matrix, clean: bool) -> Matrix:
    """The lower factor. Unless it is to be `clean`, the other triangle holds what it held."""
    from scipy.linalg.lapack import dpotrf

    root, failed = dpotrf(block.T, lower=1, clean=clean)
    if failed or not (root.diagonal() ** 2 > floors).all():
        raise np.linalg.LinAlgError
    return root


def _batch_fit(window: Window, is_new: Matrix) -> Fit:
    """The fit of one group of small cliques.

    Each new row is regressed on the rows before it in its own clique. Those blocks are padded to one size and
    factored in one call. The results are the columns of an inverse Cholesky factor of the group's completion.
    """
    new, given, count = is_new.nonzero()[0], (~is_new).nonzero()[0], len(window.block)
    own_clique = window.brought_by[new]
    earlier_in_clique = (window.brought_by == own_clique[:, None]) & (np.arange(count) <= new[:, None])
    in_block = window.in_separator[own_clique] | earlier_in_clique
    size, each = int(in_block.sum(axis=1).max()), np.arange(len(new))[:, None]
    rows = in_block.argsort(axis=1, kind="stable")[:, -size:]
    # Padding points into an identity matrix appended to the window.
    padded = np.eye(count + size)
    padded[:count, :count] = window.block
    rows = np.where(in_block[each, rows], rows, np.arange(count, count + size))
    roots = np.linalg.cholesky(padded.take(rows[:, :, None] * len(padded) + rows[:, None, :]))
    floors = np.concatenate([window.floors, np.zeros(size)])
    if not (roots.diagonal(axis1=1, axis2=2) ** 2 > floors[rows]).all():
        raise np.linalg.LinAlgError
    inverse_root, last_unit_vector = np.zeros((len(padded), len(new))), padded[-1, -size:]
    inverse_root[rows, each] = np.linalg.solve(roots.mT, last_unit_vector)
    root = np.linalg.inv(inverse_root[new])
    return Fit(given, new, -inverse_root[given] @ root, root.T @ root, inverse_root[new])
