"""Chebyshev interpolation of an analytic formula on a product of two intervals, either of which may be a point.

Theorem. Scale the intervals to [-1, 1]. Let f be holomorphic and at most B in size when either variable is in the
Bernstein ellipse of radius ρ and the other in its interval. Interpolate at D Chebyshev points a variable. Then the
error's derivatives, up to the orders p and p′ in the two variables, are at most

    4B Σ_{k ≥ D} k^(2p) ρ^(-k)  in one variable,   24B Σ_{k ≥ D} k^(2p + 2p′ + 1) ρ^(-k)  in two.

Proof. The Chebyshev coefficients are at most 2B ρ^(-k), or 4B ρ^(-max(k, l)) (Trefethen, Approximation Theory and
Approximation Practice, Theorem 8.1). Interpolation keeps T_k if k < D, and otherwise puts 0 or ± an earlier one in
its place. By Markov's inequality the derivatives of T_k up to order p are at most k^(2p). At most 3k pairs have
the maximum k.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from flint import acb, arb, arb_mat, fmpq

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose, enclose_complex
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import Rejected, Term, cached, require

# The boxes that may be tried in covering one ellipse, and the precision of that crude bound.
MAX_BOXES = 600
_BOUND_BITS = 128
# A box that fails at this share of the ellipse's reach beyond the interval is taken to hold a singular point.
_NARROWEST_BOX = 2**-8


def place(segment: Segment, z: arb | acb) -> arb | acb:
    """The time that stands at z when the segment is scaled to [-1, 1]."""
    low, high = enclose(segment.low, {}, {}), enclose(segment.high, {}, {})
    return low if segment.is_point else (low + high) / 2 + (high - low) / 2 * z


class Interpolation:
    """Interpolation at `degree` Chebyshev points, of functions that are holomorphic in the ellipse of `radius`."""

    def __init__(self, degree: int, radius: fmpq) -> None:
        self.degree, self.radius = degree, radius
        cosines = [arb.cos_pi_fmpq(fmpq(k, 2 * degree)) for k in range(4 * degree)]
        self.nodes = cosines[1 : 2 * degree : 2]
        transform = arb_mat(
            [
                [cosines[j * (2 * k + 1) % (4 * degree)] if j else 0.5 for k in range(degree)]
                for j in range(degree)
            ]
        )
        self._to_chebyshev = transform * 2 / degree

    def weights(self, of_chebyshev: arb_mat) -> arb_mat:
        """Functionals of the interpolant as weights on the values at the nodes, given their values on each T_k."""
        return of_chebyshev * self._to_chebyshev

    def values(self, formula: Term, rows: Segment, columns: Segment) -> arb_mat:
        """The formula with s at the nodes of one segment and t at those of the other."""
        if not formula.symbols:
            shape = self._count(rows), self._count(columns)
            return arb_mat(*shape, [enclose(formula, {}, {})] * math.prod(shape))
        in_s, in_t = (
            [self._known_at(formula, name, place(segment, z)) for z in self.nodes[: self._count(segment)]]
            for name, segment in (("s", rows), ("t", columns))
        )
        return arb_mat([[enclose(formula, s | t, known | also) for t, also in in_t] for s, known in in_s])

    def _count(self, segment: Segment) -> int:
        return 1 if segment.is_point else self.degree

    @staticmethod
    def _known_at(formula: Term, name: str, time: arb) -> tuple[dict[str, arb], dict[Term, arb]]:
        """A box for one variable, and the balls of the largest parts of the formula that need no other."""
        box = {name: time}
        return box, {part: enclose(part, box, {}) for part in _parts_in(formula, name)}

    def error(self, formula: Term, rows: Segment, columns: Segment, derivatives: int) -> arb:
        """A bound on the error's derivatives, where `derivatives` is p + p′."""
        variables = (not rows.is_point) + (not columns.is_point)
        if variables == 0 or not formula.symbols:
            return arb(0)
        factor, power = (4, 2 * derivatives) if variables == 1 else (24, 2 * derivatives + 1)
        radius = arb(self.radius)
        ratio = (1 + arb(1) / self.degree) ** power / radius
        require(ratio < 1, "the degree of interpolation is too low for the ellipse")
        tail = self.degree**power / radius**self.degree / (1 - ratio)
        return factor * ellipse_bound(formula, rows, columns, self.radius) * tail


@cached
def _parts_in(formula: Term, name: str) -> frozenset[Term]:
    if formula.symbols <= {name}:
        return frozenset([formula])
    return frozenset().union(*(_parts_in(argument, name) for argument in formula.args))


class _Box(NamedTuple):
    """The real and imaginary parts of the scaled complex variable, and the scaled real one."""

    real: arb
    imaginary: arb
    other: arb


@cached
def ellipse_bound(formula: Term, rows: Segment, columns: Segment, radius: fmpq) -> arb:
    """The number B of the theorem. That it is finite proves the formula holomorphic."""
    bound = arb(0)
    with working_precision(_BOUND_BITS):
        for names, (around, along) in (("st", (rows, columns)), ("ts", (columns, rows))):
            if not around.is_point:
                for size in _sizes(formula, names, around, along, arb(radius)):
                    bound = bound.max(size)
    return bound


def _sizes(formula: Term, names: str, around: Segment, along: Segment, radius: arb) -> Iterator[arb]:
    """Bounds on boxes that cover the upper half of the ellipse. The formula is real, so the lower is its mirror."""
    major, minor = (radius + 1 / radius) / 2, (radius - 1 / radius) / 2
    waiting = [_Box(major.union(-major), minor.union(0), arb(0, 0 if along.is_point else 1))]
    for _ in range(MAX_BOXES):
        box = waiting.pop()
        if not (box.real.abs_lower() / major) ** 2 + (box.imaginary.abs_lower() / minor) ** 2 > 1:
            times = place(around, acb(box.real, box.imaginary)), place(along, box.other)
            ball = enclose_complex(formula, dict(zip(names, times, strict=True)), {})
            if ball.is_finite():
                yield ball.abs_upper()
            elif max(side.rad() for side in box) > (major - 1) * _NARROWEST_BOX:
                waiting += _halves(box)
            else:
                break
        if not waiting:
            return
    raise Rejected("the kernel is not proved analytic in the ellipse around a given interval")


def _halves(box: _Box) -> list[_Box]:
    widest = max(range(len(box)), key=lambda side: box[side].rad())
    ends = box[widest].lower(), box[widest].upper()
    return [_Box(*box[:widest], box[widest].mid().union(end), *box[widest + 1 :]) for end in ends]
