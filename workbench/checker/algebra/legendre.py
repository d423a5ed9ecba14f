"""Exact calculus on polynomials over [-1, 1], as products of ball matrices.

The orthonormal Legendre polynomials are e_n = √(n + ½) P_n. Gauss's rule with q nodes integrates every polynomial of
degree below 2q exactly, so one of degree below q is known by its values at the nodes, and so is its integral.
"""

import functools
from typing import NamedTuple

import flint

from workbench.arithmetic.precision import working_precision

# Numbers of nodes are multiples of this, so that few tables are needed.
_NODES_STEP = 8


class GaussRule(NamedTuple):
    """The `nodes` x_k and `weights` of Gauss's rule, with `basis[k][n]` = e_n(x_k) for n up to their number.

    `analysis` takes the values of a polynomial of degree below the number of nodes to its coefficients in the e_n.
    """

    nodes: list[flint.arb]
    weights: list[flint.arb]
    basis: list[list[flint.arb]]
    analysis: flint.arb_mat


def nodes_for(degree: int) -> int:
    """A number of nodes that determines the polynomials of this degree."""
    return (degree // _NODES_STEP + 1) * _NODES_STEP


def _recurrence_bits(count: int, bits: int) -> int:
    """A three-term recurrence widens a ball by less than two bits a step."""
    return bits + 2 * count


@functools.lru_cache(maxsize=32)
def gauss_rule(count: int, bits: int) -> GaussRule:
    """The rule with `count` nodes.

    >>> sum(gauss_rule(8, 64).weights).contains(2)
    True
    """
    with working_precision(_recurrence_bits(count, bits)):
        roots = [flint.arb.legendre_p_root(count, k, weight=True) for k in range(count)]
        nodes, weights = [node for node, _ in roots], [weight for _, weight in roots]
        by_degree = [[flint.arb(1)] * count, nodes]
        for n in range(1, count):
            rise, fall = flint.arb(2 * n + 1) / (n + 1), flint.arb(n) / (n + 1)
            steps = zip(nodes, by_degree[n], by_degree[n - 1], strict=True)
            by_degree.append([rise * x * last - fall * before for x, last, before in steps])
    with working_precision(bits):
        norms = [(flint.arb(n) + 0.5).sqrt() for n in range(count + 1)]
        by_degree = [[norm * value for value in row] for norm, row in zip(norms, by_degree, strict=True)]
        analysis = [[w * value for w, value in zip(weights, row, strict=True)] for row in by_degree[:count]]
        basis = [list(row) for row in zip(*by_degree, strict=True)]
        return GaussRule(nodes, [+weight for weight in weights], basis, flint.arb_mat(analysis))


@functools.lru_cache(maxsize=16)
def running_weights(count: int, bits: int) -> list[list[flint.arb]]:
    """Row k holds the weights that integrate a polynomial of degree below `count` from -1 to node k."""
    rule = gauss_rule(count, bits)
    with working_precision(bits):
        # From (2n + 1) P_n = P'_(n+1) - P'_(n-1), the integral of e_n is c_n e_(n+1) - c_(n-1) e_(n-1) for n > 0.
        c = [flint.arb((2 * n + 1) * (2 * n + 3)).rsqrt() for n in range(count)]
        integrals = [
            [(x + 1) * e[0], *(c[n] * e[n + 1] - c[n - 1] * e[n - 1] for n in range(1, count))]
            for x, e in zip(rule.nodes, rule.basis, strict=True)
        ]
        return (flint.arb_mat(integrals) * rule.analysis).tolist()


@functools.lru_cache(maxsize=256)
def chebyshev_values(count: int, size: int, order: int, bits: int) -> flint.arb_mat:
    """Entry (k, i) is the derivative of this order of T_i, for i < `size`, at node k of `count`."""
    if order:
        # T'_i = 2i (T_(i-1) + T_(i-3) + ...), with the coefficient of T_0 halved.
        slopes = [[(2 * i if j else i) * (j < i and (i - j) % 2) for i in range(size)] for j in range(size)]
        with working_precision(bits):
            return chebyshev_values(count, size, order - 1, bits) * flint.arb_mat(slopes)
    return flint.arb_mat(_chebyshev_by_degree(count, bits)[:size]).transpose()


@functools.lru_cache(maxsize=32)
def _chebyshev_by_degree(count: int, bits: int) -> list[list[flint.arb]]:
    nodes = gauss_rule(count, bits).nodes
    with working_precision(_recurrence_bits(count, bits)):
        by_degree, doubled = [[flint.arb(1)] * count, nodes], [2 * x for x in nodes]
        while len(by_degree) < count:
            steps = zip(doubled, by_degree[-1], by_degree[-2], strict=True)
            by_degree.append([twice * last - before for twice, last, before in steps])
    with working_precision(bits):
        return [[+value for value in row] for row in by_degree]


@functools.lru_cache(maxsize=256)
def chebyshev_to_legendre(size: int, order: int, bits: int) -> flint.arb_mat:
    """Column i holds the coefficients in the e_n of the derivative of this order of T_i, for i < `size`."""
    count = nodes_for(size - 1)
    with working_precision(bits):
        analysis = flint.arb_mat(gauss_rule(count, bits).analysis.tolist()[:size])
        return analysis * chebyshev_values(count, size, order, bits)


def polynomial_range(values: list[flint.arb], bits: int) -> flint.arb:
    """A ball around all that a polynomial takes on [-1, 1], from its values at enough nodes, as |P_n| ≤ 1."""
    count = len(values)
    with working_precision(bits):
        coefficients = (gauss_rule(count, bits).analysis * flint.arb_mat(count, 1, values)).entries()
        mean, *rest = (c * (flint.arb(n) + 0.5).sqrt() for n, c in enumerate(coefficients))
        return mean + flint.arb(0, sum(map(abs, rest), flint.arb(0)).upper())
