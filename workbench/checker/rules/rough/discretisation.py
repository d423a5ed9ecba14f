"""The covariances of the modes of points and intervals: finite matrices, with bounds on what they leave out.

A point has one mode, the value there. An interval has those of `modes`, scaled so that the leading power of the
kernel is the identity. Between two disjoint pieces the kernel is analytic, and is interpolated. On one interval it
is a sum of powers plus an analytic part. Modes from D on annihilate a polynomial of degree below D, so an interpolant
in two variables lies wholly within the matrices. One in a single variable may have a far higher degree, as is needed
for a point near an interval. Its later Chebyshev terms then bound the modes beyond the matrix.

The value on the diagonal of an interval is not used. A covariance can only be larger there than its limit, which
is to add independent noise to each value; averaging removes such noise from anything predicted from an interval.
"""

import functools
import itertools
from typing import NamedTuple

from flint import arb, arb_mat

from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.definite import norm_bound
from workbench.checker.algebra.pieces import S, T, branch, compare
from workbench.checker.algebra.signs import Segment, pinned
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.rough.interpolation import Interpolation
from workbench.checker.rules.rough.powers import PowerSum, RoughPart
from workbench.checker.rules.rough.splitting import split


class Sizes(NamedTuple):
    """How fine the discretisation is.

    Predictors use `modes` modes an interval. The kernel is interpolated by `square` between intervals, and by `line`
    between a point and an interval. The series at the diagonal keeps the exponents below `cut`.
    """

    modes: int
    square: Interpolation
    line: Interpolation
    cut: int

    @property
    def section(self) -> int:
        """The modes an interval whose covariances are computed."""
        return max(2 * self.modes, self.square.degree)


class Block(NamedTuple):
    """Covariances of modes: the `matrix`, plus an operator whose norm is at most `error`, plus entries beyond it.

    Those are the powers' entries, and others whose norm is at most `beyond`.
    """

    matrix: arb_mat
    error: arb
    beyond: arb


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


class Piece:
    """A point, whose one mode is `constant` times the value there, or an interval with its `rough` part.

    The modes of a function have a norm of at most `constant` times its largest derivative up to `derivatives`.
    """

    def __init__(self, segment: Segment, constant: arb, rough: RoughPart | None = None) -> None:
        self.segment, self.constant, self.rough = segment, constant, rough
        self.size, self.derivatives = (rough.modes.count, rough.modes.derivatives) if rough else (1, 0)
        self.of_chebyshev = functools.cache(rough.of_chebyshev if rough else lambda _: arb_mat([[constant]]))
        # What each mode gives on the function 1.
        self.masses: list[arb] = self.of_chebyshev(1).entries()


class Discretisation:
    """The `pieces` of some segments, and their blocks, for a symmetric kernel without parameters."""

    def __init__(self, kernel: Term, segments: list[Segment], sizes: Sizes) -> None:
        self.kernel, self.sizes = kernel, sizes
        self._blocks: dict[tuple[Piece, Piece], Block] = {}
        self.pieces = {x: self._interval(x) for x in dict.fromkeys(segments) if not x.is_point}
        # Points are scaled as intervals are, so that nothing depends on the units of the kernel.
        scale = max((piece.constant.mid() for piece in self.pieces.values()), default=arb(1))
        self.pieces |= {x: Piece(x, scale) for x in segments if x.is_point}

    def _interval(self, segment: Segment) -> Piece:
        powers = PowerSum(split(self.kernel, segment).rough, segment, self.sizes.cut)
        rough = RoughPart(powers, self.sizes.modes, self.sizes.section)
        return Piece(segment, rough.constant, rough)

    def between(self, rows: list[Piece], columns: list[Piece]) -> Block:
        """The covariances of all modes of some pieces with all modes of others."""
        blocks = [[self._block(row, column) for column in columns] for row in rows]
        entries = [
            [entry for part in parts for entry in part]
            for band in blocks
            for parts in zip(*(block.matrix.tolist() for block in band), strict=True)
        ]
        _, errors, beyond = zip(*itertools.chain(*blocks), strict=True)
        return Block(arb_mat(entries), norm_bound(errors), norm_bound(beyond))

    def _block(self, row: Piece, column: Piece) -> Block:
        if (row, column) not in self._blocks:
            if row.segment.is_point and not column.segment.is_point:
                return _transposed(self._block(column, row))
            formula = analytic_part(self.kernel, row.segment, column.segment)
            build = self._with_point if column.segment.is_point else self._between_intervals
            block = build(formula, row, column)
            self._blocks[column, row] = _transposed(block)
            self._blocks[row, column] = block
        return self._blocks[row, column]

    def _with_point(self, formula: Term, row: Piece, column: Piece) -> Block:
        if not formula.symbols:
            return Block(row.of_chebyshev(1) * column.constant * enclose(formula, {}, {}), arb(0), arb(0))
        line, constants = self.sizes.line, row.constant * column.constant
        error = line.error(formula, row.segment, column.segment, row.derivatives)
        coefficients = line.on_line(formula, row.segment)
        matrix = row.of_chebyshev(line.degree) * arb_mat(line.degree, 1, coefficients) * column.constant
        beyond = sum(abs(coefficients[k]) * k ** (2 * row.derivatives) for k in range(row.size, line.degree))
        return Block(matrix, error * constants, beyond * constants)

    def _between_intervals(self, formula: Term, row: Piece, column: Piece) -> Block:
        square, sides = self.sizes.square, (row.segment, column.segment)
        error = square.error(formula, *sides, row.derivatives + column.derivatives)
        left, right = (piece.of_chebyshev(square.degree) for piece in (row, column))
        matrix = left * square.on_square(formula, *sides) * right.transpose()
        if row is column and row.rough is not None:
            matrix += row.rough.matrix()
            error += row.rough.powers.rest_bound
        return Block(matrix, error * row.constant * column.constant, arb(0))


def _transposed(block: Block) -> Block:
    return block._replace(matrix=block.matrix.transpose())
