"""Rigorous witnesses that a formula is no covariance on a set of times."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import flint
import numpy as np
import sympy

from workbench.arithmetic.precision import working_precision
from workbench.continuum.limits import SEARCH_BITS
from workbench.continuum.piecewise.branches import Pieces
from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.piecewise.gates import poles
from workbench.continuum.validity.elimination import negative_direction
from workbench.errors import InputError
from workbench.formulas.branches import substitute
from workbench.formulas.evaluation import enclose
from workbench.formulas.printing import readable
from workbench.formulas.vocabulary import s, t
from workbench.kernels.core import Kernel

MAX_GRID_STEPS = 200
MAX_PRECISE_STEPS = 64
_QUICK_STEPS = 20
_INTERVALS = 2  # of a set, in which clusters of points are tried
_FLOAT_NOISE = 1e-10  # well above the rounding of an eigenvalue on the finest grid


class NegativeVariance(NamedTuple):
    """Σ vᵢ vⱼ K(xᵢ, xⱼ), for the vector v and the points x, is certainly negative, and near `value`."""

    points: list[sympy.Expr]
    vector: list[sympy.Expr]
    value: str

    def __str__(self) -> str:
        if len(self.points) == 1:
            return f"the variance at {self.points[0]} is {self.value}"
        points, vector = (", ".join(map(_brief, x[:6])) + (", …" if len(x) > 6 else "") for x in self[:2])
        return f"the combination with weights ({vector}) at the times ({points}) has variance {self.value}"

    def to_json(self) -> dict[str, object]:
        return {
            "points": [*map(readable, self.points)],
            "vector": [*map(readable, self.vector)],
            "value": self.value,
        }


def _brief(number: sympy.Expr) -> str:
    return str(number) if len(str(number)) < 20 else f"{number.evalf(8)}…"


def negative_variance(
    kernel: Kernel, pieces: Pieces, spans: Spans, thorough: bool
) -> NegativeVariance | None:
    """For a kernel without parameters. InputError if it is undefined or asymmetric at one of the points tried."""
    for points, bits in _thorough_sets(kernel, spans) if thorough else _quick_sets(pieces, spans):
        with working_precision(bits):
            matrix = _symmetric_matrix(kernel, points)
            direction = negative_direction(matrix)
            if direction and (witness := _rounded(points, matrix, direction)):
                return witness
    return None


def _symmetric_matrix(kernel: Kernel, points: list[sympy.Expr]) -> flint.arb_mat:
    """Symmetry is checked on the small sets only, and a stationary kernel is evaluated once for each lag."""
    is_stationary = not substitute(kernel.expression, {t: s + t}).has(s)
    # Balls cannot tell that s - t is exactly 0, which a root or a jump may depend on.
    diagonal = substitute(kernel.expression, {t: s})
    balls, known = {point: enclose(point) for point in points}, {}

    def entry(x: sympy.Expr, y: sympy.Expr) -> flint.arb:
        key = y - x if is_stationary else (x, y)
        if key not in known:
            known[key] = enclose(diagonal if x == y else kernel.expression, {s: balls[x], t: balls[y]})
        if not _is_real(known[key]):
            known[key] = enclose(kernel(x, y))
        if not _is_real(known[key]):
            raise InputError(f"the kernel has no finite real value at ({x}, {y})", {"point": (x, y)})
        return known[key]

    matrix = flint.arb_mat(len(points), len(points))
    for (i, x), (j, y) in itertools.combinations_with_replacement(enumerate(points), 2):
        matrix[i, j] = matrix[j, i] = entry(x, y)
        if len(points) <= MAX_PRECISE_STEPS // 2 and not entry(y, x).overlaps(matrix[i, j]):
            raise InputError(f"the formula is not symmetric: K({x}, {y}) ≠ K({y}, {x})", {"point": (x, y)})
    return matrix


def _is_real(ball: object) -> bool:
    return isinstance(ball, flint.arb) and ball.is_finite()


def _rounded(
    points: list[sympy.Expr], matrix: flint.arb_mat, direction: dict[int, flint.arb]
) -> NegativeVariance | None:
    """The weights with as few digits as still prove the point."""
    largest, digits = max(abs(weight) for weight in direction.values()), 1
    while digits < flint.ctx.prec:
        scaled = {
            i: int((weight / largest * 10**digits + 0.5).mid().floor().unique_fmpz() or 0)
            for i, weight in direction.items()
        }
        vector = flint.arb_mat([[scaled.get(i, 0) for i in range(len(points))]]) / 10**digits
        variance = (vector * matrix * vector.transpose())[0, 0]
        if variance < 0:
            used = sorted(i for i, weight in scaled.items() if weight)
            weights = [sympy.Rational(scaled[i], 10**digits) for i in used]
            return NegativeVariance([points[i] for i in used], weights, variance.str(4, radius=False))
        digits *= 2
    return None


def _spread(spans: Spans, count: int) -> list[sympy.Expr]:
    """The ends of the spans, and about `count` equal steps in all."""
    steps = max(count // max(sum(span.low != span.high for span in spans), 1), 1)
    return list(
        dict.fromkeys(low + (high - low) * k / steps for low, high in spans for k in range(steps + 1))
    )


def _clusters(
    spans: Spans, places: Iterable[sympy.Expr], size: int, digits: int
) -> Iterator[tuple[list[sympy.Expr], int]]:
    """Groups of points that agree to so many digits, at those shares of the way through each interval."""
    gap = sympy.Rational(1, 10**digits)
    for (low, high), place in itertools.product([x for x in spans if x.low != x.high][:_INTERVALS], places):
        shares = (place * (1 - (size - 1) * gap) + k * gap for k in range(size))
        # Each further point takes off two powers of the gap.
        yield [low + (high - low) * share for share in shares], SEARCH_BITS + 8 * size * digits


def _quick_sets(pieces: Pieces, spans: Spans) -> Iterator[tuple[list[sympy.Expr], int]]:
    """Sets of times, each with the precision that it needs. Small ones make readable witnesses."""
    yield from ((_spread(spans, count), SEARCH_BITS) for count in (1, 2, 4))
    sample = pieces.sample
    special = [
        x
        for x in (*poles(pieces.expression), *pieces.cuts)
        if any(sample.holds(Segment.closed(span), sample(x)) for span in spans)
    ]
    yield list(dict.fromkeys([*special[:_QUICK_STEPS], *_spread(spans, _QUICK_STEPS)])), SEARCH_BITS
    yield from _clusters(spans, [sympy.Rational(1, 5), sympy.Rational(5, 8)], size=4, digits=5)
    yield _spread(spans, MAX_PRECISE_STEPS // 2), 1024


def _thorough_sets(kernel: Kernel, spans: Spans) -> Iterator[tuple[list[sympy.Expr], int]]:
    """A fault at the diagonal shows in clusters, one of an analytic kernel on many points at high precision."""
    for size, digits, places in ((3, 3, 32), (6, 12, 4), (6, 50, 4), (4, 200, 1)):
        yield from _clusters(spans, (sympy.Rational(k, places) for k in range(places + 1)), size, digits)
    # A fine grid in floating point tells whether it is worth looking at rigorously.
    fine = _spread(spans, MAX_GRID_STEPS)
    matrix = kernel.float_matrix([float(x) for x in fine])
    if np.linalg.eigvalsh(matrix / (np.abs(matrix).max() or 1))[0] < -_FLOAT_NOISE:
        yield fine, 128
    yield _spread(spans, MAX_PRECISE_STEPS), 2048
