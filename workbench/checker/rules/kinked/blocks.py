"""The covariance operator between two cells or end values, from polynomial models of the kernel.

A cell is scaled to [-1, 1]. If its order is m, a function φ in L² stands for the random variable ∫ φ dX^(m-1), and is
written in the orthonormal Legendre polynomials. An end value is one coordinate, and counts as having order 0.

Theorem. Between cells of orders m and n the covariance is the integral operator with kernel T = ∂_s^m ∂_t^n K. If a
line halves the pair, and the derivatives of K of total order up to m + n - 2 agree across it, the operator gains the
multiplication by j = ∂_s^(m-1) ∂_t^n (below - above) on that line. For a polynomial kernel, all that follows is exact.

The tail of a cell is the span of the polynomials of degree p and more. A function w in it is the derivative of a
function Φ that vanishes at both ends, with ‖Φ‖² ≤ ‖w‖²/(p(p + 1)), by Legendre's equation. Integrating by parts gives

- on a cell's own square, ∬ T w w = ∫ j₂ Φ² + ∬ ∂_s ∂_t T Φ Φ, where j₂ is the jump of the symmetric kernel T;
- on any halved pair, |∬ T w v| ≤ (sup |rise of T across the line| + ‖∂_s T‖) ‖Φ‖ ‖v‖, in the Hilbert–Schmidt norm.

On a cell's own square the first bound is also applied to T less the mean of its two polynomials. That mean is smooth,
so its part in the tail is tiny, however large it is. This is much sharper for a faint kink in a smooth kernel.
"""

import functools
import operator
from typing import NamedTuple

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.chebyshev import Model, chebyshev_model
from workbench.checker.algebra.definite import Table, norm_bound
from workbench.checker.algebra.ellipses import Orders
from workbench.checker.algebra.legendre import (
    chebyshev_to_legendre,
    chebyshev_values,
    gauss_rule,
    nodes_for,
    polynomial_range,
    running_weights,
)
from workbench.checker.algebra.terms import Term

_GUARD_BITS = 64


class Resolution(NamedTuple):
    """Polynomials of degree below `degree` are used on each cell, and kernels are modelled to 2^-`accuracy`."""

    degree: int
    accuracy: int

    @property
    def bits(self) -> int:
        """The working precision, in whole words."""
        return self.accuracy + _GUARD_BITS + -self.accuracy % 32


class Kinked(NamedTuple):
    """What bounds a halved block in the tails. The ball `jump` holds every value of j.

    On a cell's own square, each of the `splittings` is a smooth kernel G, in Legendre coefficients, and a lower bound
    on ∬ (T - G) w w / ‖Φ‖². Elsewhere `slope` is an upper bound on |∬ T w v| / (‖Φ‖ ‖v‖).
    """

    jump: flint.arb
    splittings: tuple[tuple[Table, flint.arb], ...] = ()
    slope: flint.arb = flint.arb.pos_inf()

    def tail_floor(self, degree: int) -> flint.arb:
        """On a cell's own square, a lower bound on the form in the tail that starts at this degree."""
        return max(
            (self.jump - _tail_norm(smooth, degree) + rest.min(0) / (degree * (degree + 1))).lower()
            for smooth, rest in self.splittings
        )


class Block(NamedTuple):
    """An operator from a source (t) to a target (s), within `error` of the true one in the operator norm.

    `columns` is the whole image of each of the source's coordinates below the degree. The `table` has the same
    entries and, for a pair that no line halves, all the further columns too. A halved pair is `kinked`.
    """

    columns: flint.arb_mat
    table: Table
    error: flint.arb
    kinked: Kinked | None = None

    def tail_norm(self, degree: int) -> flint.arb:
        """A bound on the norm into the target's tail: from the source's tail if the pair is halved, else from all."""
        if self.kinked is None:
            return _tail_norm(self.table, degree)
        return (abs(self.kinked.jump) + self.kinked.slope / flint.arb(degree * (degree + 1)).sqrt()).upper()

    def overflow(self, degree: int) -> flint.arb_mat:
        """BᵀB, where B takes the source's polynomials below this degree into the target's tail."""
        rows = flint.arb_mat([row[:degree] for row in self.table[degree:]])
        return rows.transpose() * rows


def _tail_norm(table: Table, degree: int) -> flint.arb:
    return norm_bound(entry for row in table[degree:] for entry in row)


def _legendre_coefficients(model: Model, orders: Orders, bits: int) -> flint.arb_mat:
    """Of the model's derivative of these orders. A variable of order 0 is one that the model does not have."""
    matrix = model.coefficients
    # Each round differentiates in one variable, changes its basis, and brings the other to the front.
    for order in orders:
        if order:
            matrix = chebyshev_to_legendre(matrix.nrows(), order, bits) * matrix
        matrix = matrix.transpose()
    return matrix


def _padded(table: Table, height: int, width: int) -> Table:
    """The table with zeros added, so that it has at least this height and width."""
    zero, width = flint.arb(0), max(width, len(table[0]))
    return [row + [zero] * (width - len(row)) for row in table + [[]] * (height - len(table))]


@functools.lru_cache(maxsize=512)
def plain_blocks(formula: Term, orders: Orders, resolution: Resolution) -> tuple[Block, Block]:
    """The block of a pair with one formula on [-1, 1]², and the block with source and target exchanged."""
    model = chebyshev_model(formula, orders, resolution.accuracy)
    height, width = (resolution.degree if order else 1 for order in orders)
    with working_precision(resolution.bits):
        matrix = _legendre_coefficients(model, orders, resolution.bits)
        # The square has area 4, so a kernel bounded by e has norm at most 2e.
        error = 2 * model.error
        return (
            _plain_block(matrix.tolist(), height, width, error),
            _plain_block(matrix.transpose().tolist(), width, height, error),
        )


def _plain_block(table: Table, height: int, width: int, error: flint.arb) -> Block:
    table = _padded(table, height, width)
    return Block(flint.arb_mat([row[:width] for row in table]), table, error)


@functools.lru_cache(maxsize=128)
def halved_block(above: Term, below: Term, orders: Orders, resolution: Resolution, own: bool) -> Block:
    """The block of two cells with one formula for t > s and one for t < s; they are one cell if it is their `own`."""
    upper = chebyshev_model(above, orders, resolution.accuracy)
    lower = upper.transposed() if own else chebyshev_model(below, orders, resolution.accuracy)
    (m, n), bits = orders, resolution.bits
    with working_precision(bits):
        square = _HalvedSquare(upper, lower, max(upper.degree, lower.degree) - m - n, resolution)
        jump = square.fall(m - 1, n)
        columns = square.operator(m, n, jump)
        if own:
            second_jump = polynomial_range(square.fall(m, n + 1), bits)
            mean, _ = _even_and_odd(upper, m, bits)
            _, half_difference = _even_and_odd(upper, m + 1, bits)
            splittings: tuple[tuple[Table, flint.arb], ...] = (
                ([], second_jump - square.hilbert_schmidt_norm(m + 1, n + 1)),
                (mean.tolist(), second_jump - norm_bound(half_difference.entries())),
            )
            kinked = Kinked(polynomial_range(jump, bits), splittings)
        else:
            slope = abs(polynomial_range(square.fall(m, n), bits)) + square.hilbert_schmidt_norm(m + 1, n)
            kinked = Kinked(polynomial_range(jump, bits), slope=slope)
        # The integral operator and the multiplication each err by at most twice the larger error.
        return Block(columns, columns.tolist(), 4 * upper.error.max(lower.error), kinked)


def _even_and_odd(model: Model, order: int, bits: int) -> tuple[flint.arb_mat, flint.arb_mat]:
    """The symmetric and antisymmetric parts of ∂_s^order ∂_t^order of a model, in Legendre coefficients."""
    matrix = _legendre_coefficients(model, (order, order), bits)
    size = max(matrix.nrows(), matrix.ncols())
    square = flint.arb_mat(_padded(matrix.tolist(), size, size))
    return (square + square.transpose()) / 2, (square - square.transpose()) / 2


class _HalvedSquare:
    """Two polynomials, for t > s and for t < s, at enough Gauss nodes that each integral below is exact.

    `kernel_degree` bounds the total degree of T. So T² has at most twice that degree, and the image of a
    polynomial of degree below p has degree at most `kernel_degree` + p.
    """

    def __init__(self, upper: Model, lower: Model, kernel_degree: int, resolution: Resolution) -> None:
        self._models, self._resolution = (upper, lower), resolution
        kernel_degree = max(kernel_degree, 0)
        highest = max(2 * kernel_degree, kernel_degree + resolution.degree, upper.degree, lower.degree)
        self._count = nodes_for(highest)
        self._rule = gauss_rule(self._count, resolution.bits)
        self._before = running_weights(self._count, resolution.bits)

    def _factors(self, model: Model, i: int, k: int) -> tuple[flint.arb_mat, flint.arb_mat]:
        """Matrices F and G such that F Gᵀ holds ∂_s^i ∂_t^k of the model at the pairs of nodes."""
        coefficients, bits = model.coefficients, self._resolution.bits
        along_s = chebyshev_values(self._count, coefficients.nrows(), i, bits)
        return along_s * coefficients, chebyshev_values(self._count, coefficients.ncols(), k, bits)

    def _values(self, i: int, k: int) -> list[Table]:
        factors = (self._factors(model, i, k) for model in self._models)
        return [(left * right.transpose()).tolist() for left, right in factors]

    def fall(self, i: int, k: int) -> list[flint.arb]:
        """∂_s^i ∂_t^k (below - above) at the nodes of the line s = t."""
        above, below = (
            [sum(map(operator.mul, *rows)) for rows in zip(left.tolist(), right.tolist(), strict=True)]
            for left, right in (self._factors(model, i, k) for model in self._models)
        )
        return list(map(operator.sub, below, above))

    def _weighted(self, above: Table, below: Table) -> Table:
        """Row k holds the weights with which the halved kernel at s = node k is integrated against a function."""
        return [
            [w * a + part * (b - a) for w, part, a, b in zip(self._rule.weights, *rows, strict=True)]
            for rows in zip(self._before, above, below, strict=True)
        ]

    def operator(self, m: int, n: int, jump: list[flint.arb]) -> flint.arb_mat:
        """The Legendre coefficients of j e_k + ∫ T(·, t) e_k(t) dt, for each k below the degree."""
        at_nodes = self._weighted(*self._values(m, n))
        for k, value in enumerate(jump):
            at_nodes[k][k] += value
        basis = flint.arb_mat([row[: self._resolution.degree] for row in self._rule.basis])
        return self._rule.analysis * (flint.arb_mat(at_nodes) * basis)

    def hilbert_schmidt_norm(self, i: int, k: int) -> flint.arb:
        """An upper bound on the L² norm of ∂_s^i ∂_t^k of the halved kernel."""
        squares = ([[x * x for x in row] for row in table] for table in self._values(i, k))
        inner_integrals = map(sum, self._weighted(*squares))
        return (
            sum(map(operator.mul, self._rule.weights, inner_integrals), flint.arb(0)).upper().sqrt().upper()
        )
