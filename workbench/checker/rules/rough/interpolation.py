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

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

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


def place(segment: Segment, z: Any) -> Any:
    """The time that stands at a real or complex ball z when the segment is scaled to [-1, 1]."""
    low, high = enclose(segment.low, {}, {}), enclose(segment.high, {}, {})
    return low if segment.is_point else (low + high) / 2 + (high - low) / 2 * z


@dataclass(frozen=True)
class Interpolation:
    """Interpolation at `degree` Chebyshev points, of functions that are holomorphic in the ellipse of `radius`."""

    degree: int
    radius: fmpq

    @functools.cached_property
    def nodes(self) -> list[arb]:
        return [arb.cos_pi_fmpq(fmpq(2 * k + 1, 2 * self.degree)) for k in range(self.degree)]

    @functools.cached_property
    def transform(self) -> arb_mat:
        """The matrix that takes values at the nodes to Chebyshev coefficients."""
        degree = self.degree
        turn = [arb.cos_pi_fmpq(fmpq(k, 2 * degree)) * 2 / degree for k in range(4 * degree)]
        later = [[turn[j * (2 * k + 1) % (4 * degree)] for k in range(degree)] for j in range(1, degree)]
        return arb_mat([[arb(1) / degree] * degree, *later])

    def on_line(self, formula: Term, interval: Segment) -> list[arb]:
        """The interpolant's Chebyshev coefficients, for a formula in one variable, by a fast Fourier transform."""
        times = (place(interval, z) for z in self.nodes)
        values = [enclose(formula, {"s": time, "t": time}, {}) for time in times]
        spectrum = acb.dft([*values, *reversed(values)])
        phases = (acb(fmpq(-j, 2 * self.degree)).exp_pi_i() for j in range(self.degree))
        first, *later = ((x * phase).real / self.degree for x, phase in zip(spectrum, phases, strict=False))
        return [first / 2, *later]

    def on_square(self, formula: Term, rows: Segment, columns: Segment) -> arb_mat:
        """The interpolant's Chebyshev coefficients, with s in one interval and t in the other."""
        in_s, in_t = (
            [_known_at(formula, name, place(interval, z)) for z in self.nodes]
            for name, interval in (("s", rows), ("t", columns))
        )
        values = arb_mat([[enclose(formula, s | t, known | also) for t, also in in_t] for s, known in in_s])
        return self.transform * values * self.transform.transpose()

    def error(self, formula: Term, rows: Segment, columns: Segment, derivatives: int) -> arb:
        """A bound on the error's derivatives, where `derivatives` is p + p′."""
        if not formula.symbols:
            return arb(0)
        factor, power = (
            (4, 2 * derivatives) if rows.is_point or columns.is_point else (24, 2 * derivatives + 1)
        )
        radius = arb(self.radius)
        ratio = (1 + arb(1) / self.degree) ** power / radius
        require(ratio < 1, "the degree of interpolation is too low for the ellipse")
        tail = self.degree**power / radius**self.degree / (1 - ratio)
        return factor * ellipse_bound(formula, rows, columns, self.radius) * tail


def _known_at(formula: Term, name: str, time: arb) -> tuple[dict[str, arb], dict[Term, arb]]:
    """A box for one variable, and the balls of the largest parts of the formula that need no other."""
    box = {name: time}
    return box, {part: enclose(part, box, {}) for part in _parts_in(formula, name)}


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
    return [box._replace(**{_Box._fields[widest]: box[widest].mid().union(end)}) for end in ends]
