"""Regressions on overlapping sets of rows, by conditioning on what they share.

Neighbouring separators have most of their rows in common. Conditioning on that core once leaves a smaller
problem of the same kind, which is split in turn. At the bottom a group of small cliques is factored in one
batch and merged into one step, so that filling in is a few large products rather than many thin ones.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.arithmetic.protocol import Indices, Matrix
from workbench.matrices.blocks import compact, submatrix

GROUP = 24  # new variables in one batch
_SMALL_CORE = 8  # a smaller core does not repay the calls that remove it
_LARGEST_INVERTED = 128


class Fit(NamedTuple):
    """A group's `new` rows regressed on its `given` ones, and the residual's inverse Cholesky factor.

    A large factor is not inverted: `whitener` is then only the diagonal of the inverse.
    """

    given: Indices
    new: Indices
    weights: Matrix
    residual: Matrix
    whitener: Matrix

    def amplification(self, variances: Matrix) -> Matrix:
        """Each new row's share of the trace of the inverse correlation matrix."""
        if self.whitener.ndim == 1:
            return (variances[self.new] + variances[self.given] @ self.weights**2) * self.whitener**2
        return (
            variances[self.new] @ self.whitener**2
            + variances[self.given] @ (self.weights @ self.whitener) ** 2
        )


def regressions(
    window: Matrix, member: Matrix, owner: Indices, floors: Matrix, groups: list[int]
) -> list[Fit]:
    """One fit for each group. `member[k]` marks the separator of clique k, and `owner` the clique that brings
    each row. A pivot that is not above its row's floor raises `LinAlgError`.
    """
    separators, new = member[groups[0] : groups[-1]], (groups[0] <= owner) & (owner < groups[-1])
    needed, common = separators.any(axis=0) | new, np.logical_and.reduce(separators)
    alone = len(separators) == 1 and np.count_nonzero(needed) > GROUP
    if not alone and np.count_nonzero(common) < _SMALL_CORE:
        common[:] = False
    core, rest = common.nonzero()[0], (needed & ~common).nonzero()[0]
    reduced = submatrix(window, rest, rest)
    if len(core):
        from scipy.linalg.blas import dgemm, dsyrk, dtrsm

        root = _cholesky(submatrix(window, core, core), floors[core])
        whitened = dtrsm(1.0, root, submatrix(window, rest, core).T, lower=1)
        if len(rest) < 100:
            reduced = dgemm(-1.0, whitened, whitened, beta=1.0, c=reduced.T, trans_a=1).T
        else:  # half the arithmetic, but only one triangle
            reduced = dsyrk(-1.0, whitened, beta=1.0, c=reduced.T, trans=1)
            reduced = np.where(np.tri(len(rest), dtype=bool), reduced.T, reduced)
    if len(groups) > 2:
        smaller, middle = (reduced, member[:, rest], owner[rest], floors[rest]), len(groups) // 2
        parts = map(list, pairwise(groups)) if len(groups) <= 5 else (groups[: middle + 1], groups[middle:])
        fits = [fit for part in parts for fit in regressions(*smaller, part)]
    elif alone or (len(separators) == 1 and len(core)):
        fits = [_single(reduced, floors[rest])]
    else:
        fits = [_batch(reduced, member[:, rest], owner[rest], floors[rest], new[rest])]
    if not len(core):
        return [fit._replace(given=rest[fit.given], new=rest[fit.new]) for fit in fits]
    # The weights on the core are those of the new rows, less those of their prediction from the rest.
    sides, lifted, column = [], [], 0
    for fit in fits:
        sides.append(whitened[:, compact(fit.new)])
        if len(fit.given):
            sides[-1] = dgemm(-1.0, whitened[:, compact(fit.given)], fit.weights.T, 1.0, sides[-1], trans_b=1)
    on_core = dtrsm(
        1.0, root, np.concatenate([side.T for side in sides]).T, lower=1, trans_a=1, overwrite_b=1
    )
    for fit in fits:
        given = np.concatenate([rest[fit.given], core])
        order, column = given.argsort(kind="stable"), column + len(fit.new)
        weights = np.concatenate([fit.weights, on_core[:, column - len(fit.new) : column]])
        lifted.append(Fit(given[order], rest[fit.new], weights[compact(order)], fit.residual, fit.whitener))
    return lifted


def _cholesky(block: Matrix, floors: Matrix) -> Matrix:
    from scipy.linalg.lapack import dpotrf

    root, failed = dpotrf(block.T, lower=1, clean=len(block) <= _LARGEST_INVERTED)
    if failed or not (root.diagonal() ** 2 > floors).all():
        raise np.linalg.LinAlgError
    return root


def _single(block: Matrix, floors: Matrix) -> Fit:
    """The fit of a clique's new rows, once its separator has been conditioned on."""
    from scipy.linalg.lapack import dtrtri

    root, rows = _cholesky(block, floors), np.arange(len(block))
    whitener = dtrtri(root, lower=1)[0].T if len(block) <= _LARGEST_INVERTED else 1 / root.diagonal()
    return Fit(rows[:0], rows, np.empty((0, len(rows))), block, whitener)


def _batch(window: Matrix, member: Matrix, owner: Indices, floors: Matrix, is_new: Matrix) -> Fit:
    """The fit of one group: each new variable's own block, padded to one size, is factored in one call."""
    new, given, count = is_new.nonzero()[0], (~is_new).nonzero()[0], len(window)
    blocks = member[owner[new]] | ((owner == owner[new, None]) & (np.arange(count) <= new[:, None]))
    size, each = int(blocks.sum(axis=1).max()), np.arange(len(new))[:, None]
    rows = blocks.argsort(axis=1, kind="stable")[:, -size:]
    # Padding points into an identity matrix appended to the window.
    padded = np.eye(count + size)
    padded[:count, :count] = window
    rows = np.where(blocks[each, rows], rows, np.arange(count, count + size))
    roots = np.linalg.cholesky(padded.take(rows[:, :, None] * len(padded) + rows[:, None, :]))
    if not (roots.diagonal(axis1=1, axis2=2) ** 2 > np.concatenate([floors, np.zeros(size)])[rows]).all():
        raise np.linalg.LinAlgError
    inverse_root = np.zeros((len(padded), len(new)))
    inverse_root[rows, each] = np.linalg.solve(roots.transpose(0, 2, 1), padded[-1, -size:])
    root = np.linalg.inv(inverse_root[new])
    return Fit(given, new, -inverse_root[given] @ root, root.T @ root, inverse_root[new])
