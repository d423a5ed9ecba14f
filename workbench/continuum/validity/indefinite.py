"""Rigorous witnesses that a formula is no covariance on a set of times."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import mpmath
import numpy as np
import sympy

from workbench.arithmetic.ball import Ball
from workbench.arithmetic.protocol import Indefinite
from workbench.arithmetic.rational import from_flint
from workbench.continuum.piecewise.branches import Pieces, poles
from workbench.continuum.piecewise.cells import Segment
from workbench.domains.covers import Span
from workbench.errors import InputError
from workbench.formulas.evaluation import enclose
from workbench.formulas.parsing import exact
from workbench.formulas.printing import readable
from workbench.kernels.core import Kernel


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


def negative_variance(kernel: Kernel, pieces: Pieces, spans: tuple[Span, ...]) -> NegativeVariance | None:
    """For a kernel without parameters. InputError if it is undefined or asymmetric at one of the points tried."""
    for points in _point_sets(kernel, pieces, spans):
        matrix = from_flint(kernel.ball_matrix(points))
        for i, j in itertools.combinations_with_replacement(range(len(points)), 2):
            x, y = points[i], points[j]
            if not (matrix[i, j].is_finite() and matrix[j, i].is_finite()):
                raise InputError(f"the kernel has no finite real value at ({x}, {y})", {"point": (x, y)})
            if not matrix[i, j].overlaps(matrix[j, i]):
                raise InputError(
                    f"the formula is not symmetric: K({x}, {y}) ≠ K({y}, {x})", {"point": (x, y)}
                )
        balls = Ball()
        try:
            balls.refute(matrix, balls.eliminate(matrix, balls.positive_pivots(matrix)))
        except Indefinite as found:
            if witness := _rounded(points, matrix, found.vector):
                return witness
        except ZeroDivisionError:
            continue
    return None


def _rounded(points: list[sympy.Expr], matrix: np.ndarray, vector: np.ndarray) -> NegativeVariance | None:
    """The vector with as few digits as still prove the point."""
    largest = max(abs(x) for x in vector)
    for digits in (1, 2, 4, 8, 16, 32, 64, 128):
        rounded = [sympy.Rational(int(mpmath.nint(x / largest * 10**digits)), 10**digits) for x in vector]
        used = [index for index, x in enumerate(rounded) if x != 0]
        weights = np.array([enclose(rounded[index]) for index in used], dtype=object)
        value = weights @ matrix[np.ix_(used, used)] @ weights
        if value < 0:
            return NegativeVariance(
                [points[i] for i in used], [rounded[i] for i in used], value.str(4, radius=False)
            )
    return None


def _point_sets(kernel: Kernel, pieces: Pieces, spans: tuple[Span, ...]) -> Iterator[list[sympy.Expr]]:
    def spread(steps: int) -> list[sympy.Expr]:
        return list(
            dict.fromkeys(low + (high - low) * k / steps for low, high in spans for k in range(steps + 1))
        )

    yield from (spread(steps) for steps in (1, 2, 4))
    cuts = [
        x
        for x in (*poles(pieces.expression), *pieces.cuts)
        if any(pieces.sample.holds(Segment.closed(span), pieces.sample(x)) for span in spans)
    ]
    yield list(dict.fromkeys([*cuts[:20], *spread(max(20 // len(spans), 1))]))
    # Points that nearly coincide show a fault in the behaviour at the diagonal.
    intervals = [span for span in spans if span.low != span.high][:2]
    yield [
        low + (high - low) * (c + sympy.Rational(k, 10**5))
        for low, high in intervals
        for c in map(exact, ("1/7", "5/8"))
        for k in range(5)
    ] or spread(1)
    # A fine grid in floating point tells which times to look at rigorously.
    fine = spread(max(150 // len(spans), 1))
    matrix = kernel.float_matrix([float(x) for x in fine])
    values = np.linalg.eigvalsh(matrix / (np.abs(matrix).max() or 1))
    if values[0] < -1e-9 * max(values[-1], 1):
        yield fine
