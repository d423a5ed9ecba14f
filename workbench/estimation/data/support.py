"""Ω: the pairs of times that the data support, and whether they can tell noise from signal."""

import numpy as np

from workbench.estimation.data.arrays import Floats, Indices, Mask
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import OFF_CENTRE, nearest

NEAR = 1 / 25  # of the domain: how close an irregular visit must come to a node to speak for it
ON_NODE = 1e-8  # of the domain: a visit this close to a node is at it
CHUNK_ENTRIES = 4_000_000  # subjects × nodes that are counted at once

# Noise is the jump of the covariance at lag 0, which is found by extrapolating from other lags. That takes
# at least three lags, so the shortest is about a third of the longest at most, and several for each time.
SHORTEST_LAG_SHARE = 0.4
FEWEST_PARTNERS = 4
RARE = 0.05  # the share of lags at either extreme that are too few to count
FEWEST_REPLICATES = 10  # pairs of values at one visit, which show the noise directly


def pair_counts(fragments: Fragments, grid: Floats, near: float) -> Indices:
    """For each pair of nodes, the subjects followed over both and seen within `near` × domain of each."""
    size, reach = len(grid), near * np.ptp(grid) * (1 + OFF_CENTRE)
    node = nearest(grid, fragments.times)
    first, last = (nearest(grid, ends)[fragments.subject] for ends in fragments.spans)
    # Each visit speaks for the nodes from `starts` up to `stops`.
    starts = np.searchsorted(grid, fragments.times - reach).clip(first, node)
    stops = np.searchsorted(grid, fragments.times + reach).clip(node + 1, last + 1)
    counts = np.zeros((size, size))
    edges = np.append(fragments.starts[:: max(1, CHUNK_ENTRIES // size)], len(node))
    for rows in map(slice, edges[:-1], edges[1:]):
        offsets = (fragments.subject[rows] - fragments.subject[rows.start]) * (size + 1)
        length = offsets[-1] + size + 1
        changes = np.bincount(offsets + starts[rows], minlength=length)
        changes -= np.bincount(offsets + stops[rows], minlength=length)
        seen = (np.cumsum(changes).reshape(-1, size + 1)[:, :size] > 0).astype(np.float32)
        counts += seen.T @ seen
    return counts.astype(np.intp)


def is_binned(fragments: Fragments, grid: Floats) -> bool:
    """Whether some visits lie between the nodes."""
    return bool(abs(grid[nearest(grid, fragments.times)] - fragments.times).max() > ON_NODE * np.ptp(grid))


def support_counts(fragments: Fragments, grid: Floats) -> Indices:
    """The subjects behind each pair of nodes, by the rule that docs/estimation.md states."""
    if is_binned(fragments, grid):
        return pair_counts(fragments, grid, NEAR)
    visited = np.bincount(nearest(grid, fragments.times), minlength=len(grid)) > 0
    # On a fine grid sparse visits seldom meet exactly, though they speak for the nodes around them.
    fine = np.median(np.diff(grid[visited])) < NEAR * np.ptp(grid) * (1 - OFF_CENTRE)
    return pair_counts(fragments, grid, NEAR if fine else 0) * np.outer(visited, visited)


def serrated_hull(known: Mask) -> Mask:
    """The smallest serrated region around these pairs: with a pair, it holds all pairs of times between."""
    leftwards = np.logical_or.accumulate(np.triu(known)[:, ::-1], axis=1)[:, ::-1]
    upper = np.triu(np.logical_or.accumulate(leftwards, axis=0))
    return upper | upper.T


def shows_noise(fragments: Fragments, counts: Indices) -> bool:
    """Whether the design can tell noise from a rough curve; `counts` are those of `support_counts`."""
    lags = np.diff(fragments.times)[np.diff(fragments.subject) == 0]
    if np.sum(lags == 0) >= FEWEST_REPLICATES:
        return True
    follow_ups = fragments.follow_ups[fragments.follow_ups > 0]
    shortest, longest = np.quantile(lags, RARE), np.quantile(follow_ups, 1 - RARE)
    partners = np.sum(counts > 0, axis=1)[counts.diagonal() > 0] - 1
    return bool(shortest <= SHORTEST_LAG_SHARE * longest and np.median(partners) >= FEWEST_PARTNERS)
