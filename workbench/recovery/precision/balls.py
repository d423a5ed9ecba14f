"""Precision blocks in ball arithmetic, where a zero can be told from a small number."""

from dataclasses import dataclass

import numpy as np
from flint import arb, arb_mat

from workbench.arithmetic.rational import from_flint, to_flint
from workbench.recovery.arrays import Floats, Mask
from workbench.recovery.precision.inverse import largest_singular_value

MAX_PRECISE_POINTS = 600
# Where entries are irrational, a partial correlation that is 0 to this many places is taken for 0.
ZERO_DIGITS = 30


@dataclass(frozen=True)
class BallInverse:
    """A positive definite matrix and its inverse as arrays of balls, to be used at a like precision."""

    matrix: np.ndarray
    precision: np.ndarray

    def nonzero_blocks(self, cells: list[slice]) -> Mask:
        """Which blocks of the inverse hold an entry that is provably not 0."""
        nonzero = np.eye(len(cells), dtype=bool)
        for i, j in zip(*np.triu_indices(len(cells), 1), strict=True):
            entries = self.precision[cells[i], cells[j]].flat
            nonzero[i, j] = nonzero[j, i] = not all(entry.contains(0) for entry in entries)
        return nonzero

    def operator_blocks(self, cells: list[slice]) -> dict[tuple[int, int], arb_mat]:
        """The blocks of P on and above the diagonal that are not 0, up to a rotation within each cell."""
        return self._blocks(cells, [cholesky(self.matrix[cell, cell]) for cell in cells])

    def norms(self, cells: list[slice]) -> Floats:
        """The operator norms of the blocks of P."""
        return _norms(self.operator_blocks(cells), len(cells))

    def partial_correlations(self, cells: list[slice]) -> Floats:
        """The largest correlation between two cells, given all the others."""
        factors = [cholesky(self.precision[cell, cell]).inv().transpose() for cell in cells]
        return _norms(self._blocks(cells, factors), len(cells))

    def _blocks(self, cells: list[slice], factors: list[arb_mat]) -> dict[tuple[int, int], arb_mat]:
        """The blocks Fᵢᵀ (A⁻¹)ᵢⱼ Fⱼ with i <= j that are not 0, for one factor F a cell."""
        return {
            (i, j): factors[i].transpose()
            * to_flint(arb_mat, self.precision[cells[i], cells[j]])
            * factors[j]
            for i, j in np.argwhere(np.triu(self.nonzero_blocks(cells))).tolist()
        }


def invert_balls(matrix: np.ndarray, digits: int) -> BallInverse | None:
    """Invert at the current precision; None unless partial correlations are known to `digits` places."""
    identity = to_flint(arb_mat, np.eye(len(matrix), dtype=int))
    try:
        precision = from_flint(to_flint(arb_mat, matrix).solve(identity, algorithm="precond"))
    except ZeroDivisionError:
        return None
    if not all(entry > 0 for entry in precision.diagonal()):
        return None
    scales = np.array([entry.sqrt().mid() for entry in precision.diagonal()])
    bound = arb(10) ** -digits
    for row, allowed in zip(precision, scales * bound, strict=True):
        if not all(entry.rad() < allowed * scale for entry, scale in zip(row, scales, strict=True)):
            return None
    return BallInverse(matrix, precision)


def cholesky(block: np.ndarray) -> arb_mat:
    """The lower triangular factor; not finite where the block is not provably positive definite."""
    factor = np.full(block.shape, arb(0), dtype=object)
    for k in range(len(block)):
        column = block[k:, k] - factor[k:, :k] @ factor[k, :k]
        factor[k:, k] = column * column[0].rsqrt()
    return to_flint(arb_mat, factor)


def _norms(blocks: dict[tuple[int, int], arb_mat], cells: int) -> Floats:
    norms = np.zeros((cells, cells))
    for (i, j), block in blocks.items():
        norms[i, j] = norms[j, i] = largest_singular_value(from_flint(block).astype(float))
    return norms
