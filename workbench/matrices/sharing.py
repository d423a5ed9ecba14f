"""Floating-point links for definite blocks, with the work shared between neighbouring cliques.

Neighbouring separators have most of their rows in common. Conditioning on that core once leaves a smaller
problem of the same kind, which is halved in turn. At the bottom a group of small cliques is factored in one
batch and merged into one link, so that filling in is a few large products rather than many thin ones.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from workbench.arithmetic.floating import Floating
from workbench.arithmetic.protocol import Indices, Matrix
from workbench.domains.elimination import CliqueSequence
from workbench.matrices.links import Link
from workbench.matrices.partial import Chordal, compact, submatrix

_GROUP = 24  # new variables in one batch
_SMALL_CORE = 8  # a smaller core does not repay the calls that remove it
_VARIANCE_RANGE = 1e100  # within this factor of 1, nothing overflows and no scaling is needed


def runs(cliques: CliqueSequence) -> Iterator[range]:
    """Consecutive cliques that together cover not many more rows than the first of them."""
    start = 0
    while start < len(cliques):
        width = len(cliques.separators[start])
        reach = cliques.bounds[start] + max(_GROUP, width // 2 if width < 400 else width // 3 + 66)
        count = max(int(np.searchsorted(cliques.bounds, reach, side="right")) - 1 - start, 1)
        while count > 1 and len(_given(cliques, range(start, start + count))) > 1.5 * width + 2 * _GROUP:
            count //= 2
        yield range(start, start + count)
        start += count


def _given(cliques: CliqueSequence, run: range) -> Indices:
    """The earlier rows on which a run depends."""
    first = cliques.separators[run.start]
    if (cliques.parents[run.start + 1 : run.stop] >= run.start).all():
        return first
    rows = np.unique(np.concatenate(cliques.separators[run.start : run.stop]))
    return rows[rows < cliques.bounds[run.start]]


def shared_links(arithmetic: Floating, partial: Chordal, run: range, margin: float) -> list[Link] | None:
    """The links of a run, or None unless all its blocks are definite by `margin` times the rank tolerance."""
    cliques = partial.cliques
    given, bounds = _given(cliques, run), cliques.bounds[run.start : run.stop + 1]
    rows = np.concatenate([given, np.arange(bounds[0], bounds[-1])])
    window = arithmetic.numbers(partial.block(rows))
    constant = window.diagonal() == 0
    if constant.any():  # a constant behaves as an independent variable, whose variance is removed below
        if np.nan_to_num(window[constant]).any():
            return None
        window = window + np.diag(constant)
    variances = window.diagonal().copy()
    if not 1 / _VARIANCE_RANGE < variances.min() <= variances.max() < _VARIANCE_RANGE:
        return None
    separators = cliques.separators[run.start : run.stop]
    member = np.zeros((len(run), len(rows)), dtype=bool)
    cliques_of = np.repeat(np.arange(len(run)), list(map(len, separators)))
    member[cliques_of, np.searchsorted(rows, np.concatenate(separators))] = True
    owner = np.searchsorted(bounds, rows, side="right") - 1
    floor = margin * arithmetic.cut(len(rows))
    groups = _groups(bounds.tolist())
    try:
        columns, noises = _regressions(window, member, owner, floor * variances, groups)
    except np.linalg.LinAlgError:
        return None

    links, amplifications = [], []
    for (low, high), (residual, pivots) in zip(pairwise(groups), noises, strict=True):
        new = slice(int(bounds[low]), int(bounds[high]))
        own = slice(new.start - bounds[0], new.stop - bounds[0])
        here = slice(own.start + len(given), own.stop + len(given))
        used = member[low:high, : here.start].any(axis=0).nonzero()[0]
        weights = -columns[compact(used), own]
        amplifications.append((variances[here] + variances[used] @ weights**2) / pivots)
        if constant[here].any():
            residual = residual - np.diag(constant[here])
        rank = int(np.count_nonzero(~constant[here]))
        links.append(Link(new, rows[used], rows[used], weights, residual, rank, merges=high > low + 1))
    if not np.concatenate(amplifications).max() * floor < 1:
        return None
    for amplification in amplifications:
        arithmetic.note_amplification(float(amplification.sum()))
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
) -> tuple[Matrix, list[tuple[Matrix, Matrix]]]:
    """For each new variable, the combination of the window's rows that is its residual; and for each group,
    the covariance of those residuals with its Cholesky pivots.

    `member[k]` marks the separator of clique k, and `owner` the clique that brings each row.
    """
    separators, new = member[groups[0] : groups[-1]], (groups[0] <= owner) & (owner < groups[-1])
    needed, common = separators.any(axis=0) | new, separators.all(axis=0)
    if np.count_nonzero(common) < _SMALL_CORE and (len(separators) > 1 or np.count_nonzero(new) <= _GROUP):
        common[:] = False
    core, rest = common.nonzero()[0], (needed & ~common).nonzero()[0]
    reduced = submatrix(window, rest, rest)
    if len(core):
        from scipy.linalg.blas import dgemm, dsyrk, dtrsm

        root = _cholesky(submatrix(window, core, core), floors[core])
        whitened = dtrsm(1.0, root, submatrix(window, core, rest).T, side=1, lower=1, trans_a=1)
        reduced = dsyrk(-1.0, whitened, beta=1.0, c=reduced.T, lower=1)
        reduced = np.where(np.tri(len(rest), dtype=bool), reduced, reduced.T)
    smaller = reduced, member[:, rest], owner[rest], floors[rest]
    if len(groups) > 2:
        middle = len(groups) // 2
        left, right = _regressions(*smaller, groups[: middle + 1]), _regressions(*smaller, groups[middle:])
        inner, noises = np.hstack([left[0], right[0]]), left[1] + right[1]
    elif len(separators) == 1 and new[rest].all() and (len(core) or len(rest) > _GROUP):
        noises = [(reduced, _cholesky(reduced, floors[rest]).diagonal() ** 2)]
        if not len(core):  # nothing to regress on, and the residuals' own rows are never read
            return np.zeros((len(window), len(rest))), noises
        inner = np.eye(len(rest))
    else:
        inner, noise = _batch(*smaller, new[rest].nonzero()[0])
        noises = [noise]
    columns = np.zeros((len(window), inner.shape[1]))
    columns[compact(rest)] = inner
    if len(core):
        columns[compact(core)] = dtrsm(-1.0, root, dgemm(1.0, inner.T, whitened), side=1, lower=1).T
    return columns, noises


def _cholesky(block: Matrix, floors: Matrix) -> Matrix:
    """A factor in the lower triangle; the upper one is left over."""
    from scipy.linalg.lapack import dpotrf

    root, failed = dpotrf(block.T, lower=1, clean=0)
    if failed or not (root.diagonal() ** 2 > floors).all():
        raise np.linalg.LinAlgError
    return root


def _batch(
    window: Matrix, member: Matrix, owner: Indices, floors: Matrix, new: Indices
) -> tuple[Matrix, tuple[Matrix, Matrix]]:
    """`_regressions` for one group: each new variable's own block, padded to one size, in one LAPACK loop."""
    blocks = member[owner[new]] | ((owner == owner[new, None]) & (np.arange(len(window)) <= new[:, None]))
    size, each = int(blocks.sum(axis=1).max()), np.arange(len(new))[:, None]
    rows = np.argsort(blocks, axis=1, kind="stable")[:, -size:]
    real = blocks[each, rows]
    # Padding points into an identity matrix appended to the window.
    padded = np.eye(len(window) + size)
    padded[: len(window), : len(window)] = window
    rows = np.where(real, rows, len(window) + np.arange(size))
    roots = np.linalg.cholesky(padded.take(rows[:, :, None] * len(padded) + rows[:, None, :]))
    if not (roots.diagonal(axis1=1, axis2=2)[real] ** 2 > floors[rows[real]]).all():
        raise np.linalg.LinAlgError
    inverse_root = np.zeros((len(padded), len(new)))
    inverse_root[rows, each] = np.linalg.solve(roots.transpose(0, 2, 1), np.eye(size)[-1])
    root = np.linalg.inv(inverse_root[new])
    return inverse_root[: len(window)] @ root, (root.T @ root, root.diagonal() ** 2)
