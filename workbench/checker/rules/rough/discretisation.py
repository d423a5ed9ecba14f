"""The covariances of the modes of points and intervals: finite matrices, with bounds on what they leave out.

A point has one mode, the value there. An interval has those of `modes`, scaled so that the leading power of the
kernel is the identity. Between two disjoint pieces the kernel is analytic, and is interpolated. On one interval it
is a sum of powers plus an analytic part. Modes from D on annihilate a polynomial of degree below D, so interpolants
lie wholly within the matrices.

The value on the diagonal of an interval is not used. A covariance can only be larger there than its limit, which
is to add independent noise to each value; averaging removes such noise from anything predicted from an interval.
"""

from dataclasses import dataclass
from typing import NamedTuple

from flint import arb, arb_mat, fmpq

from workbench.checker.algebra.definite import norm_bound
from workbench.checker.algebra.pieces import S, T, branch, compare
from workbench.checker.algebra.signs import Segment, pinned
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.rough.interpolation import Interpolation
from workbench.checker.rules.rough.powers import PowerSum, RoughPart
from workbench.checker.rules.rough.splitting import split


class Sizes(NamedTuple):
    """How fine the discretisation is.

    Predictors use `modes` modes an interval. Analytic parts are interpolated at `degree` points, and are holomorphic
    in the Bernstein ellipse of `radius`. The series at the diagonal keeps the exponents below `cut`.
    """

    modes: int
    degree: int
    radius: fmpq
    cut: int

    @property
    def section(self) -> int:
        """The modes an interval whose covariances are computed."""
        return max(2 * self.modes, self.degree)


class Block(NamedTuple):
    """Covariances of modes. But for the powers' entries beyond it, `matrix` is off by at most `error` in norm."""

    matrix: arb_mat
    error: arb


def analytic_part(kernel: Term, rows: Segment, columns: Segment) -> Term:
    """The formula that is interpolated when s is in one piece and t in the other."""
    if rows == columns and not rows.is_point:
        return split(kernel, rows).smooth
    require(
        (rows.is_point and columns.is_point)
        or compare(rows.high, columns.low, ()) < 0
        or compare(columns.high, rows.low, ()) < 0,
        "two given intervals meet",
    )
    region = (S, rows), (T, columns)
    return pinned(branch(kernel, region), region)


@dataclass(frozen=True, eq=False)
class Piece:
    """A point or an interval, with its modes as `weights` on the values at its interpolation nodes.

    The norm of the modes of a function is at most `constant` times its largest derivative up to order `derivatives`.
    """

    segment: Segment
    weights: arb_mat
    constant: arb
    derivatives: int = 0
    rough: RoughPart | None = None

    @property
    def size(self) -> int:
        return self.weights.nrows()

    def of_chebyshev(self, degree: int) -> arb_mat:
        """An interval's modes of its Chebyshev polynomials."""
        assert self.rough is not None
        return self.rough.of_chebyshev(degree)

    @property
    def masses(self) -> list[arb]:
        """What each mode gives on the function 1. Only the first gives anything."""
        first = sum(self.weights[0, node] for node in range(self.weights.ncols()))
        return [first, *[arb(0)] * (self.size - 1)]


class Discretisation:
    """The `pieces` of some segments, and their blocks, for a symmetric kernel without parameters."""

    def __init__(self, kernel: Term, segments: list[Segment], sizes: Sizes) -> None:
        self.kernel, self.sizes = kernel, sizes
        self._interpolation = Interpolation(sizes.degree, sizes.radius)
        self._blocks: dict[tuple[Piece, Piece], Block] = {}
        self.pieces = {x: self._interval(x) for x in dict.fromkeys(segments) if not x.is_point}
        # Points are scaled as intervals are, so that nothing depends on the units of the kernel.
        scale = max((piece.constant.mid() for piece in self.pieces.values()), default=arb(1))
        self.pieces |= {x: Piece(x, arb_mat([[scale]]), scale) for x in segments if x.is_point}

    def _interval(self, segment: Segment) -> Piece:
        modes, degree, _, cut = self.sizes
        powers = PowerSum(split(self.kernel, segment).rough, segment, cut)
        rough = RoughPart(powers, modes, self.sizes.section)
        weights = self._interpolation.weights(rough.of_chebyshev(degree))
        return Piece(segment, weights, rough.constant, powers.derivatives, rough)

    def between(self, rows: list[Piece], columns: list[Piece]) -> Block:
        """The covariances of all modes of some pieces with all modes of others."""
        blocks = [[self._block(row, column) for column in columns] for row in rows]
        entries = [
            [entry for part in parts for entry in part]
            for band in blocks
            for parts in zip(*(block.matrix.tolist() for block in band), strict=True)
        ]
        return Block(arb_mat(entries), norm_bound([block.error for band in blocks for block in band]))

    def _block(self, row: Piece, column: Piece) -> Block:
        if (row, column) not in self._blocks:
            block = self._computed_block(row, column)
            self._blocks[column, row] = Block(block.matrix.transpose(), block.error)
            self._blocks[row, column] = block
        return self._blocks[row, column]

    def _computed_block(self, row: Piece, column: Piece) -> Block:
        square = analytic_part(self.kernel, row.segment, column.segment), row.segment, column.segment
        error = self._interpolation.error(*square, row.derivatives + column.derivatives)
        matrix = row.weights * self._interpolation.values(*square) * column.weights.transpose()
        if row is column and row.rough is not None:
            matrix += row.rough.matrix()
            error += row.rough.powers.rest_bound
        return Block(matrix, error * row.constant * column.constant)
