"""Numerical evidence for the graph of a kernel, from a grid on which the derivatives are observed too.

On an ordinary grid a smooth process leaks: given the rest, distant points stay correlated, because the grid
misses the derivatives between them. No threshold tells that leak from a faint edge. So each node of the grid
here is a cluster of points 10⁻⁷⁷ apart, one for the value and one for each derivative that the process has.
The leak is then below 10⁻³⁰, and any larger partial correlation between two nodes is taken for an edge.
A prediction that needs a whole stretch of the process, as in a canonical completion, still leaks.

The nodes are the cells' ends, their images under the kernel's kinks, and the midpoints between those. The
precision between two nodes is the inner product, in the kernel's Hilbert space, of the two functions that
interpolate 1 at one node and 0 at all others. It vanishes unless the limiting graph passes beside that pair.
"""

from itertools import accumulate, pairwise
from math import comb
from typing import NamedTuple

import numpy as np
import sympy
from flint import arb, arb_mat

from workbench.arithmetic import working_precision
from workbench.arithmetic.rational import from_flint
from workbench.errors import InputError
from workbench.kernels import Kernel
from workbench.recovery.arrays import Floats, Mask, band
from workbench.recovery.kernel.kinks import Kinks
from workbench.recovery.precision.balls import ZERO_DIGITS, cholesky, invert_balls

MAX_CLUSTERED_POINTS = 700
# A process with this many derivatives is treated as analytic.
_MOST_DERIVATIVES = 10
# The points of a cluster are 2 to minus this power apart. A leak is at most about the square root of that.
_CLUSTER_BITS = 256
# Smoothness is judged between steps of 2 to minus this power and the square of that.
_PROBE_BITS = 128
# A share of an interval that is no simple fraction, so that nothing special happens there.
_GENERIC_SHARE = sympy.Rational(3819, 9973)
# The precision that is left after the cancellation within clusters.
_SPARE_BITS = 384
_ROWS_AT_ONCE = 16


class Evidence(NamedTuple):
    """The pairs of cells that seem `joined`, and the `strength` of each as a partial correlation.

    Pairs are `only_touching` if their dependence sits on their ends.
    `fits_kinks` is false if no affordable grid is mapped to itself by the kinks, so lines may be too thick.
    """

    joined: Mask
    strength: Floats
    only_touching: Mask
    fits_kinks: bool


def derivatives(kernel: Kernel, low: sympy.Expr, high: sympy.Expr) -> int | None:
    """The most mean-square derivatives that the process has between its kinks; None if it has all somewhere."""
    ends = sorted({low, high, *(time for time in Kinks.of(kernel.expression).times if low < time < high)})
    counts = [_derivatives_at(kernel, a + _GENERIC_SHARE * (b - a), b - a) for a, b in pairwise(ends)]
    return None if _MOST_DERIVATIVES in counts else max(counts)


def _derivatives_at(kernel: Kernel, time: sympy.Expr, length: sympy.Expr) -> int:
    """The derivative of order k exists if the variance of the k-th difference quotient stays bounded."""
    for order in range(1, _MOST_DERIVATIVES + 1):
        with working_precision(4 * order * _PROBE_BITS + _SPARE_BITS):
            difference = arb_mat([[(-1) ** k * comb(order, k) for k in range(order + 1)]])
            variances = []
            for bits in (_PROBE_BITS, 2 * _PROBE_BITS):
                covariance = kernel.ball_matrix([time + k * length / 2**bits for k in range(order + 1)])
                variance = (difference * covariance * difference.transpose())[0, 0]
                variances.append(variance * arb(2) ** (2 * order * bits))
            if variances[0] > 0 and variances[1] > 1.25 * variances[0]:
                return order - 1
    return _MOST_DERIVATIVES


def clustered_evidence(
    kernel: Kernel, boundaries: list[sympy.Expr], derivative_count: int
) -> Evidence | None:
    """The evidence for each pair of cells; None if some values of the process determine another."""
    kinks, per_node, cells = Kinks.of(kernel.expression), derivative_count + 1, len(boundaries) - 1
    most_ends = (MAX_CLUSTERED_POINTS // per_node - len(kinks.times) + 1) // 2
    ends = kinks.closure(boundaries, most_ends)
    fits_kinks = ends is not None and kinks.are_straight
    ends = ends or Kinks(kinks.times, frozenset(), True).closure(boundaries, most_ends)
    if ends is None:
        raise InputError(
            f"{cells} cells of a process with {derivative_count} derivatives need more than "
            f"{MAX_CLUSTERED_POINTS} points in high precision: ask for fewer cells"
        )
    nodes = sorted([*ends, *((a + b) / 2 for a, b in pairwise(ends))])
    step = (nodes[-1] - nodes[0]) / 2**_CLUSTER_BITS
    clusters = []
    for node in nodes:
        # At a kink the derivatives from the left and from the right may differ.
        before = per_node if node == nodes[-1] or (node in kinks.times and node != nodes[0]) else 0
        after = 0 if node == nodes[-1] else per_node
        clusters.append([node + k * step for k in range(-before, after + 1) if k])

    between_nodes = _partial_correlations(kernel, clusters, per_node)
    if between_nodes is None:
        return None
    number = {node: k for k, node in enumerate(nodes)}
    on_lines = {(number[time], number[image]) for time in ends for image in kinks.images(time, number)}
    strength, only_touching = _between_cells(
        between_nodes, [number[boundary] for boundary in boundaries], on_lines
    )
    return Evidence(strength > 0, strength, only_touching, fits_kinks)


def _between_cells(
    between_nodes: Floats, ends: list[int], on_lines: set[tuple[int, int]]
) -> tuple[Floats, Mask]:
    """The strongest link that each pair of cells holds, or 0, and the pairs that hold links only on their ends.

    The nodes `ends` are the cells' ends.

    A node on a boundary is known from either side of it, so its links could be drawn in several pairs. They
    add a pair only if no joined pair holds them already, and then the one nearest the diagonal. But a link
    `on_lines` joins all the cells that meet there, as the diagonal does.
    """
    links = np.where(between_nodes > 10.0**-ZERO_DIGITS, between_nodes, 0)
    cells = len(ends) - 1
    cells_of = [[k for k in range(cells) if ends[k] <= node <= ends[k + 1]] for node in range(len(links))]
    own_nodes = [[node for node, owners in enumerate(cells_of) if owners == [k]] for k in range(cells)]
    strength = np.array([[links[np.ix_(one, other)].max() for other in own_nodes] for one in own_nodes])
    strength[band(cells, 1)] = 1
    is_inside = strength > 0

    for first, second in np.argwhere(np.triu(links)).tolist():
        pairs = [(i, j) for i in cells_of[first] for j in cells_of[second]]
        if (first, second) not in on_lines:
            is_held = any(strength[pair] for pair in pairs)
            pairs = [] if is_held else [min(pairs, key=lambda pair: pair[1] - pair[0])]
        for i, j in pairs:
            strength[i, j] = strength[j, i] = strength[i, j] or links[first, second]
    return strength, (strength > 0) & ~is_inside


def _partial_correlations(kernel: Kernel, clusters: list[list[sympy.Expr]], per_node: int) -> Floats | None:
    """The largest correlation between each two clusters given all the others; None if that is not defined."""
    points = [point for cluster in clusters for point in cluster]
    members = [slice(*ends) for ends in pairwise(accumulate(map(len, clusters), initial=0))]
    # The differences within a cluster have variances down to step^(2·per_node).
    lost_bits = 2 * per_node * _CLUSTER_BITS
    # More precision is needed only if two clusters nearly coincide, as at the ends of a periodic process.
    for bits in (_SPARE_BITS, _SPARE_BITS + 4 * lost_bits):
        with working_precision(bits + 2 * lost_bits):
            covariance = _whitened(_symmetric_matrix(kernel, points), members)
        with working_precision(bits):
            inverse = invert_balls(+covariance, digits=bits // 7)
            if inverse and (correlations := inverse.partial_correlations(members)).max() < 1.001:
                return correlations
    return None


def _symmetric_matrix(kernel: Kernel, points: list[sympy.Expr]) -> np.ndarray:
    """The kernel at all pairs of points, as balls, evaluated on one side of the diagonal only."""
    matrix = np.empty((len(points), len(points)), dtype=object)
    for top in range(0, len(points), _ROWS_AT_ONCE):
        rows = slice(top, top + _ROWS_AT_ONCE)
        strip = from_flint(kernel.ball_matrix(points[rows], points[top:]))
        matrix[rows, top:], matrix[top:, rows] = strip, strip.T
    return matrix


def _whitened(covariance: np.ndarray, members: list[slice]) -> np.ndarray:
    """Replace each cluster by uncorrelated variables of variance 1, which changes no partial correlation."""
    factors = [from_flint(cholesky(covariance[cluster, cluster]).inv(nonstop=True)) for cluster in members]
    for _side in ("left", "right"):
        covariance = np.vstack(
            [factor @ covariance[cluster] for factor, cluster in zip(factors, members, strict=True)]
        ).T
    return covariance
