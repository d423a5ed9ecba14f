"""The correlation and precision operator matrices of a partition, in floating point.

With W the quadrature weights, A = W^½ K W^½ + ridge·I and D the diagonal blocks of A, they are
R = D^-½ A D^-½ and P = D^½ A⁻¹ D^½. The norms of their blocks do not change when a point is rescaled, or
when a Cholesky factor of D stands in for its square root, so they need no eigendecomposition.
Source: Waghmare and Panaretos, *Continuously Indexed Graphical Models* (2024).
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri, dsyevx

from workbench.recovery.arrays import EPSILON, Floats, Mask

# Rounding errors in a matrix and its factorisation stay below this, with room to spare.
DOUBLE_ROUNDING = 100 * EPSILON
# An inverse is of use while its rounding errors are at most this share of its diagonal.
MOST_NOISE = 0.1
# Rows mirrored at once: a panel and its image fit in the processor's cache.
_PANEL = 128


@dataclass(frozen=True)
class Inverse:
    """The `precision` A⁻¹ of A = `correlation` + diag(`ridges`), and the lengths of its rows.

    An error of e in each entry of A moves entry (i, j) of A⁻¹ by about e times the lengths of rows i and j.
    """

    correlation: Floats
    ridges: Floats
    precision: Floats
    row_lengths: Floats

    def noise(self, rounding: float) -> float:
        """The relative error of the inverse, to first order, if A is off by `rounding` in each entry."""
        return float((rounding * self.row_lengths**2 * (1 + self.ridges) / np.diag(self.precision)).max())

    def resolves(self, rounding: float) -> bool:
        """Whether errors of size `rounding` in A leave its inverse meaningful."""
        return self.noise(rounding) <= MOST_NOISE

    def nonzero_blocks(self, cells: list[slice], rounding: float) -> Mask:
        """Which blocks hold an entry that errors of size `rounding` in A cannot explain."""
        largest = np.array(
            [np.abs(self.precision[cell] / self.row_lengths[cell, None]).max(0) for cell in cells]
        )
        blocks = np.maximum.reduceat(largest / self.row_lengths, [cell.start for cell in cells], axis=1)
        return np.maximum(blocks, blocks.T) > rounding

    def norms(self, cells: list[slice], wanted: Mask | None = None) -> Floats:
        """The operator norms of the blocks of P; those not `wanted` are left 0."""
        factors = [
            np.linalg.cholesky(self.correlation[cell, cell] + np.diag(self.ridges[cell])) for cell in cells
        ]
        norms = np.zeros((len(cells), len(cells)))
        for i, cell in enumerate(cells):
            columns = np.arange(i, len(cells)) if wanted is None else i + np.flatnonzero(wanted[i, i:])
            for j in columns:
                norms[i, j] = norms[j, i] = largest_singular_value(
                    factors[i].T @ self.precision[cell, cells[j]] @ factors[j]
                )
        return norms


def invert(correlation: Floats, ridges: Floats) -> Inverse | None:
    """Invert a correlation matrix with `ridges` on its diagonal; None if rounding would decide the result."""
    work = correlation.copy()
    work.flat[:: len(work) + 1] += ridges
    factor, failed = dpotrf(work.T, lower=True, overwrite_a=True, clean=False)
    if failed:
        return None
    precision = dpotri(factor, lower=True, overwrite_c=True)[0].T
    for start in range(0, len(precision), _PANEL):  # In panels, since a whole transpose is slow.
        rows = slice(start, start + _PANEL)
        precision[rows, :start] = precision[:start, rows].T
        precision[rows, rows] = np.triu(precision[rows, rows]) + np.triu(precision[rows, rows], 1).T
    inverse = Inverse(correlation, ridges, precision, np.sqrt(np.einsum("ij,ij->i", precision, precision)))
    return inverse if inverse.resolves(DOUBLE_ROUNDING) else None


def largest_singular_value(block: Floats) -> float:
    """The operator norm, from one eigenvalue of the Gram matrix: several times faster than a whole SVD."""
    scale = np.abs(block).max()
    if scale == 0 or block.size == 1:
        return float(scale)
    block = (block if block.shape[0] <= block.shape[1] else block.T) / scale
    size = len(block)
    values, _, found, _, failed = dsyevx(block @ block.T, compute_v=False, range="I", il=size, iu=size)
    # Bisection can miss an eigenvalue in a tight cluster.
    return float(scale * (np.linalg.norm(block, 2) if failed or not found else np.sqrt(values[0])))
