"""How many Chebyshev points an analytic formula in s and t needs on the square [-1, 1]², and the error that is left.

Theorem. Let f be holomorphic, with |f| ≤ M, whenever one variable is in a Bernstein ellipse of parameter ρ and the
other is in [-1, 1]. Interpolate it at the zeros of T_N in each variable. A derivative of order up to (k, l) errs by
at most

    8 M Σ (2n + 1) n^(2k + 2l) ρ^(-n),   summed over n ≥ N.

Proof. By Bernstein's bound the Chebyshev coefficients satisfy |c_ij| ≤ 4 M ρ^(-max(i, j)). Interpolation keeps T_i for
i < N, and turns each later T_i into 0 or ± an earlier one. There are 2n + 1 pairs with max(i, j) = n, and
|T_i^(k)| ≤ n^(2k) for i ≤ n by Markov's inequality.

Both holomorphy and M come from ball arithmetic on boxes that cover the ellipse, so nothing rests on samples.
"""

import heapq
import itertools
import math
from typing import NamedTuple

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose, enclose_complex
from workbench.checker.algebra.terms import Term, cached

MAX_POINTS = 160
MAX_SIZE_BITS = 4096
# The parameters ρ that are tried. The large ones serve polynomials and very short intervals.
_ELLIPSES = (3, 4, 6, 8, 12, 16, 32, 64, 2**8, 2**12, 2**20, 2**40)
# Numbers of points are multiples of this, so that few tables are needed.
_POINTS_STEP = 4
_GUARD_BITS = 64
# For a model that would otherwise be dear, boxes are halved this often on this many ellipses, for a tighter bound.
_HALVINGS = 10
_TIGHTENED_ELLIPSES = 3
Orders = tuple[int, int]


class Plan(NamedTuple):
    """Interpolation at this many `points` in each variable has this `error`; `size` bounds the formula."""

    points: int
    error: flint.arb
    size: flint.arb


class _Box(NamedTuple):
    """The `size` of a formula on a box with these `sides`. The larger the size, the earlier the box sorts."""

    rank: float
    serial: int
    size: flint.arb
    sides: list[tuple[float, float]]


def binary_size(ball: flint.arb) -> int:
    """A whole number e with |x| < 2^e on a finite ball."""
    mantissa, exponent = ball.abs_upper().man_exp()
    return int(mantissa).bit_length() + int(exponent)


def affordable_points(orders: Orders, accuracy: int) -> int:
    """The number of points past which a model costs more than those on halved cells would, as timed on the tests."""
    return 20 + accuracy // 3 + 4 * sum(orders)


@cached
def interpolation_plan(term: Term, orders: Orders, accuracy: int) -> Plan | None:
    """Few points that are proved to give an error below 2^-accuracy; None if too many are needed."""
    with working_precision(accuracy + _GUARD_BITS):
        plan = _best_plan(term, orders, accuracy)
        if plan and plan.points <= affordable_points(orders, accuracy):
            return plan
        return _tightened_plan(term, orders, accuracy) or plan


def _best_plan(term: Term, orders: Orders, accuracy: int) -> Plan | None:
    """Try wider and wider ellipses, each in one box, until that stops paying."""
    best = None
    for rho in map(flint.arb, _ELLIPSES):
        size = _size_on_ellipses(term, rho, enough=None)
        plan = None if size is None else _plan_on_ellipse(size, rho, orders, accuracy)
        if size is None or (best and (plan is None or plan.points > best.points)):
            break
        if best is None or (plan and plan.points < best.points):
            best = plan
        if best and best.points == _POINTS_STEP:
            break
    return best


def _tightened_plan(term: Term, orders: Orders, accuracy: int) -> Plan | None:
    """An affordable plan, if halving the boxes around some ellipse gives one."""
    points = affordable_points(orders, accuracy) // _POINTS_STEP * _POINTS_STEP
    at_centre = abs(enclose(term, {"s": flint.arb(0), "t": flint.arb(0)}, {}))
    ellipses = (
        (rho, flint.arb(2) ** -accuracy / _error(rho, points, orders)) for rho in map(flint.arb, _ELLIPSES)
    )
    hopeful = ((rho, enough) for rho, enough in ellipses if enough > 4 * at_centre)
    for rho, enough in itertools.islice(hopeful, _TIGHTENED_ELLIPSES):
        size = _size_on_ellipses(term, rho, enough)
        if size is None:
            break
        if size < enough:
            return _plan_on_ellipse(size, rho, orders, accuracy)
    return None


def _size_on_ellipses(term: Term, rho: flint.arb, enough: flint.arb | None) -> flint.arb | None:
    """The number M, or None if the formula is not proved to be holomorphic and of moderate size."""
    sizes = []
    for name in sorted(term.symbols) or "s":
        sizes.append(_size_on_ellipse(term, name, rho, enough))
        if not sizes[-1].is_finite() or binary_size(sizes[-1]) > MAX_SIZE_BITS:
            return None
    return max(sizes)


def _size_on_ellipse(term: Term, name: str, rho: flint.arb, enough: flint.arb | None) -> flint.arb:
    """A bound on |f| for the named variable in the ellipse; not finite unless f is proved holomorphic there.

    A real formula takes conjugate values at conjugate points, so the upper half of the ellipse is enough. It is
    covered by boxes of a real part, an imaginary part and the other variable. If a bound that would be
    `enough` is given, the worst box is halved a few times to reach it.
    """
    serials = itertools.count()

    def judged(sides: list[tuple[float, float]]) -> _Box:
        real, imaginary, other = (flint.arb((low + high) / 2, (high - low) / 2) for low, high in sides)
        inside = flint.acb(real * (rho + 1 / rho) / 2, imaginary * (rho - 1 / rho) / 2)
        values = enclose_complex(term, {"s": other, "t": other, name: inside}, {})
        if not values.is_finite():
            return _Box(-math.inf, next(serials), flint.arb.nan(), sides)
        return _Box(-binary_size(values.abs_upper()), next(serials), values.abs_upper(), sides)

    boxes = [judged([(-1, 1), (0, 1), (-1, 1)])]
    # The sides are shares of the ellipse's half axes, which are about ρ/2, and of the other variable's range.
    weights = (1, 1, 2 / float(rho) if len(term.symbols) == 2 else 0)
    for _ in range(_HALVINGS):
        if enough is None or boxes[0].size < enough / 2:
            break
        sides = heapq.heappop(boxes).sides
        longest = max(range(3), key=lambda k: (sides[k][1] - sides[k][0]) * weights[k])
        low, high = sides[longest]
        for half in ((low, (low + high) / 2), ((low + high) / 2, high)):
            heapq.heappush(boxes, judged([*sides[:longest], half, *sides[longest + 1 :]]))
    sizes = [box.size for box in boxes]
    return max(sizes) if all(size.is_finite() for size in sizes) else flint.arb.nan()


def _plan_on_ellipse(size: flint.arb, rho: flint.arb, orders: Orders, accuracy: int) -> Plan | None:
    """The fewest points that are enough for a formula of this size on this ellipse."""
    too_few = int(max(0, binary_size(size) + accuracy) / math.log2(float(rho))) // _POINTS_STEP * _POINTS_STEP
    for points in range(too_few + _POINTS_STEP, MAX_POINTS + 1, _POINTS_STEP):
        if (error := size * _error(rho, points, orders)) < flint.arb(2) ** -accuracy:
            return Plan(points, error.upper(), size)
    return None


def _error(rho: flint.arb, points: int, orders: Orders) -> flint.arb:
    """A bound on the error in the module's docstring, for M = 1; not finite if the points are too few."""
    power = 2 * sum(orders)
    # From n = points on, each term of the sum is at most `ratio` times the one before.
    ratio = (1 + flint.arb(1) / points) ** (power + 1) / rho
    return 8 * (2 * points + 1) * points**power / rho**points / (1 - ratio) if ratio < 1 else flint.arb.nan()
