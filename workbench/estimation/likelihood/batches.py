"""Subjects grouped by the nodes at which they were seen, in stacks of one size."""

from dataclasses import dataclass, field

import numpy as np

from workbench.estimation.data.arrays import Floats, Indices
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import nearest
from workbench.estimation.likelihood import tuning


@dataclass(eq=False)
class Batch:
    """Patterns of about one size, padded to the same size with independent dummy visits."""

    nodes: Indices  # pattern × visit; the dummy node comes after the grid's
    share: Floats  # pattern × visit: 1 / the number of measurements averaged, 0 for a dummy
    weight: Floats  # subjects of each pattern
    pattern: Indices  # of each subject, increasing
    visits: Indices  # subject × visit: position among all visits
    noise_share: Floats = field(init=False)  # `share`, times the shape of the noise at the node
    pair: Indices = field(init=False)  # pattern × visit × visit: position in the list of pairs
    scatter: Floats = field(init=False)  # pattern × visit × visit: mean outer product of the residuals
    residuals: Floats = field(init=False)  # subject × visit


def make_batches(fragments: Fragments, grid: Floats) -> tuple[list[Batch], Indices, Indices]:
    """The batches, each measurement's visit (a subject at a node), and the measurements of each visit."""
    node = nearest(grid, fragments.times)
    fresh = np.r_[True, (np.diff(node) != 0) | (np.diff(fragments.subject) != 0)]
    visit = np.cumsum(fresh) - 1
    counts = np.bincount(visit)
    return _batches(fragments.subject[fresh], node[fresh], counts, len(grid)), visit, counts


def count_entries(fragments: Fragments, grid: Floats) -> int:
    """The size of all the patterns' covariance matrices, which the cost of the likelihood follows."""
    return sum(batch.nodes.size * batch.nodes.shape[1] for batch in make_batches(fragments, grid)[0])


def affordable(fragments: Fragments, grid: Floats) -> Fragments:
    """The fragments or, if very many long ones share no pattern, each dealt at random into short pieces.

    Taking the pieces as independent gives a composite likelihood, which is still consistent. Its cost grows
    with the number of measurements, where the whole likelihood's grows with the cube of a fragment's length.
    """
    longest = max(tuning.SHORTEST_PIECE, tuning.AFFORDABLE_ENTRIES // len(fragments.times))
    if np.sum(fragments.sizes**2) <= longest * len(fragments.times):
        return fragments
    if count_entries(fragments, grid) <= longest * len(fragments.times):
        return fragments
    pieces, subject = -(-fragments.sizes // longest), fragments.subject
    shuffled = np.argsort(subject + np.random.default_rng(0).random(len(subject)))
    piece = (np.cumsum(pieces) - pieces)[subject] + shuffled % pieces[subject]
    order = np.argsort(piece, kind="stable")
    return fragments.regrouped(order, np.repeat(fragments.ids, pieces), piece[order])


def _batches(subject: Indices, node: Indices, counts: Indices, dummy: int) -> list[Batch]:
    """The batches of visits by these subjects at these nodes, each of so many measurements."""
    sizes = np.bincount(subject)
    starts = np.cumsum(sizes) - sizes
    node, counts = np.append(node, dummy), np.append(counts, 0)
    batches = []
    for low, high in _size_classes(sizes):
        members = np.flatnonzero((low <= sizes) & (sizes <= high))
        slots = np.arange(high)
        visits = np.where(slots < sizes[members, None], starts[members, None] + slots, -1)
        # Big-endian bytes sort as the numbers do, which keeps the patterns in order of time.
        keys = np.hstack([node[visits], counts[visits]]).astype(">u4").view(f"V{8 * high}").ravel()
        _, first, pattern, weight = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        order, edges = np.argsort(pattern, kind="stable"), np.r_[0, np.cumsum(weight)]
        step = max(1, tuning.BATCH_ENTRIES // high**2)
        for start in range(0, len(first), step):
            stop = min(start + step, len(first))
            example, inside = visits[first[start:stop]], order[edges[start] : edges[stop]]
            share = np.where(example >= 0, 1 / counts[example].clip(1), 0)
            batch = Batch(
                node[example],
                share,
                weight[start:stop].astype(float),
                pattern[inside] - start,
                visits[inside],
            )
            batches.append(batch)
    return batches


def _size_classes(sizes: Indices) -> list[tuple[int, int]]:
    """Ranges of sizes to pad together: a new batch starts when padding would cost more than its overhead."""
    classes: list[tuple[int, int]] = []
    for size, count in reversed(list(zip(*np.unique(sizes, return_counts=True), strict=True))):
        high = classes[-1][1] if classes else 0
        if classes and (
            size >= tuning.PADDED_SHARE * high or count * (high**2 - size**2) < tuning.BATCH_OVERHEAD
        ):
            classes[-1] = (size, high)
        else:
            classes.append((size, size))
    return classes
