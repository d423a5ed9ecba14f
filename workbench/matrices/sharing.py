"""Floating-point links for definite blocks, with the work shared between neighbouring cliques.

Neighbouring separators have most of their rows in common. Conditioning on that core once leaves a smaller
problem of the same kind, which is split in turn. At the bottom a group of small cliques is factored in one
batch and merged into one link, so that filling in is a few large products rather than many thin ones.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.arithmetic.floating import Floating
from workbench.arithmetic.protocol import Indices, Matrix
from workbench.domains.elimination import CliqueSequence
from workbench.matrices.links import Link
from workbench.matrices.partial import Chordal, compact, submatrix

_GROUP = 24  # new variables in one batch
_SMALL_CORE = 8  # a smaller core does not repay the calls that remove it
_VARIANCE_RANGE = 1e100  # within this factor of 1, nothing overflows and no scaling is needed


class _Fit(NamedTuple):
    """A group's `new` rows regressed on its `given` ones, and the Cholesky pivots of the residual."""

    given: Indices
    new: Indices
    weights: Matrix
    residual: Matrix
    pivots: Matrix


def runs(cliques: CliqueSequence) -> Iterator[range]:
    """Consecutive cliques that together cover not many more rows than the first of them."""
    start = 0
    while start < len(cliques):
        width = len(cliques.separators[start])
        reach = cliques.bounds[start] + _GROUP * max(1, round(min(width / 2, width / 3 + 66) / _GROUP))
        count = max(int(cliques.bounds.searchsorted(reach, side="right")) - 1 - start, 1)
        while count > 1 and len(_given(cliques, range(start, start + count))) > 1.5 * width + 2 * _GROUP:
            count //= 2
        yield range(start, start + count)
        start += count


def _given(cliques: CliqueSequence, run: range) -> Indices:
    """The earlier rows on which a run depends."""
    if len(run) == 1 or cliques.parents[run.start + 1 : run.stop].min() >= run.start:
        return cliques.separators[run.start]
    rows = np.unique(np.concatenate(cliques.separators[run.start : run.stop]))
    return rows[rows < cliques.bounds[run.start]]


def shared_links(
    arithmetic: Floating, partial: Chordal, run: range, margin: float, merge: bool = True
) -> list[Link] | None:
    """The links of a run, or None unless all its blocks are definite by `margin` times the rank tolerance."""
    bounds = partial.cliques.bounds[run.start : run.stop + 1]
    rows = np.concatenate([_given(partial.cliques, run), np.arange(bounds[0], bounds[-1])])
    window = arithmetic.numbers(partial.block(rows))
    variances, constant = window.diagonal().copy(), None
    if not variances.all():  # a constant behaves as an independent variable, whose variance is removed below
        constant = variances == 0
        if np.nan_to_num(window[constant]).any():
            return None
        window, variances = window + np.diag(constant), variances + constant
    if not 1 / _VARIANCE_RANGE < variances.min() <= variances.max() < _VARIANCE_RANGE:
        return None
    member = np.zeros((len(run), len(rows)), dtype=bool)
    separators = partial.cliques.separators[run.start : run.stop]
    places = np.concatenate(separators)
    places = places - rows[0] if rows[-1] - rows[0] < len(rows) else rows.searchsorted(places)
    member.ravel()[np.repeat(np.arange(0, member.size, len(rows)), list(map(len, separators))) + places] = (
        True
    )
    owner = bounds.searchsorted(rows, side="right") - 1
    floor = margin * arithmetic.cut(len(rows))
    groups = _groups(bounds.tolist()) if merge else list(range(len(bounds)))
    try:
        fits = _regressions(window, member, owner, floor * variances, groups)
    except np.linalg.LinAlgError:
        return None
    amplifications = [(variances[f.new] + variances[f.given] @ f.weights**2) / f.pivots for f in fits]
    if not all(amplification.max() * floor < 1 for amplification in amplifications):
        return None
    links = []
    for (low, high), fit, amplification in zip(pairwise(groups), fits, amplifications, strict=True):
        arithmetic.note_amplification(float(amplification.sum()))
        new, given = slice(int(bounds[low]), int(bounds[high])), rows[fit.given]
        residual, rank = fit.residual, len(fit.new)
        if constant is not None:
            residual, rank = residual - np.diag(constant[fit.new]), rank - int(constant[fit.new].sum())
        links.append(Link(new, given, given, fit.weights, residual, rank, merges=high > low + 1))
    return links


def _groups(bounds: list[int]) -> list[int]:
    """Boundaries between groups of cliques that bring at most _GROUP new variables, or are single."""
    groups = [0]
    for clique in range(1, len(bounds) - 1):
        if bounds[clique + 1] - bounds[groups[-1]] > _GROUP:
            groups.append(clique)
    return [*groups, len(bounds) - 1]


def _regressions(
    window: Matrix, member: Matrix, owner: Indices, floors: Matrix, groups: list[int]
) -> list[_Fit]:
    """One fit for each group. `member[k]` marks the separator of clique k, and `owner` the clique that brings
    each row. A pivot that is not above its row's floor raises `LinAlgError`.
    """
    separators, new = member[groups[0] : groups[-1]], (groups[0] <= owner) & (owner < groups[-1])
    needed, common = separators.any(axis=0) | new, separators.all(axis=0)
    alone = len(separators) == 1 and np.count_nonzero(needed) > _GROUP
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
        fits = [fit for part in parts for fit in _regressions(*smaller, part)]
    elif alone or (len(separators) == 1 and len(core)):
        pivots = _cholesky(reduced, floors[rest]).diagonal() ** 2
        fits = [_Fit(rest[:0], np.arange(len(rest)), np.empty((0, len(rest))), reduced, pivots)]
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
        lifted.append(_Fit(given[order], rest[fit.new], weights[compact(order)], fit.residual, fit.pivots))
    return lifted


def _cholesky(block: Matrix, floors: Matrix) -> Matrix:
    """A factor in the lower triangle; the upper one is left over."""
    from scipy.linalg.lapack import dpotrf

    root, failed = dpotrf(block.T, lower=1, clean=0)
    if failed or not (root.diagonal() ** 2 > floors).all():
        raise np.linalg.LinAlgError
    return root


def _batch(window: Matrix, member: Matrix, owner: Indices, floors: Matrix, is_new: Matrix) -> _Fit:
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
    return _Fit(given, new, -inverse_root[given] @ root, root.T @ root, root.diagonal() ** 2)
