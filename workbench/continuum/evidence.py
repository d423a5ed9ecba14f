"""High-precision values on refining grids. They are evidence about the continuum, never proof."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import flint
import mpmath
import numpy as np
import sympy

from workbench.arithmetic import regression_weights
from workbench.arithmetic.ball import Ball, to_mpmath
from workbench.arithmetic.precision import working_precision
from workbench.arithmetic.rational import from_flint
from workbench.continuum.wording.sentences import listed
from workbench.domains.covers import CliqueTree, Span
from workbench.formulas.decisions import sign
from workbench.kernels import NumericalKernel
from workbench.kernels.core import Kernel

GRID_POINTS = (5, 9, 17, 33)
# A smooth kernel on a grid loses up to about this many bits for each further point.
_LEAST_BITS, _BITS_A_POINT = 256, 24
# A linear combination of values of the process: weights by time.
Combination = dict[sympy.Expr, Any]


@dataclass(frozen=True)
class Evidence:
    """`values` of a `quantity`, by the number of grid points on each interval. `float()` gives the finest.

    >>> import workbench as wb
    >>> evidence = wb.complete("triangle", "0:3/5, 2/5:1").approximate("1/5", "9/10")
    >>> round(float(evidence), 6), list(evidence.values)
    (0.366667, [9, 17, 33, 65])
    """

    quantity: str
    values: dict[int, mpmath.mpf]

    def __float__(self) -> float:
        return float(self.values[max(self.values)])

    def __str__(self) -> str:
        values = ", ".join(
            f"{mpmath.nstr(value, 12)} ({points} points)" for points, value in self.values.items()
        )
        return f"{self.quantity} on refining grids: {values}"

    def to_json(self) -> dict[str, Any]:
        values = [
            {"points": points, "value": mpmath.nstr(value, 30)} for points, value in self.values.items()
        ]
        return {"kind": "numerical evidence, not proof", "quantity": self.quantity, "grids": values}


def conditional_evidence(
    kernel: Kernel, x: sympy.Expr, y: sympy.Expr, given: Sequence[Span], sizes: Sequence[int] = GRID_POINTS
) -> Evidence:
    """The covariance of X(x) and X(y), given the process on a grid in the given set."""

    def value(points: int) -> Any:
        return _covariance(kernel, x, {y: 1}) - _covariance(
            kernel, x, _predicted(kernel, {y: 1}, given, points)
        )

    return _refined(f"Cov(X({x}), X({y}) | X on {listed(given)})", value, sizes)


def completion_evidence(
    kernel: Kernel, cover: CliqueTree, x: sympy.Expr, y: sympy.Expr, sizes: Sequence[int]
) -> Evidence:
    """K⋆(x, y), with a grid in place of each overlap."""
    x, y = (x, y) if sign(y - x) != -1 else (y, x)
    route = _route(cover, y, x)

    def value(points: int) -> Any:
        # X(y) is predicted from one overlap to the next, until it shares a square with X(x).
        combination: Combination = {y: 1}
        for p, nearer in route:
            beyond = {z: combination.pop(z) for z in list(combination) if not cover.holds(nearer, z)}
            for z, weight in _predicted(kernel, beyond, cover.shared(p), points).items():
                combination[z] = combination.get(z, 0) + weight
        return _covariance(kernel, x, combination)

    return _refined(f"K⋆({x}, {y})", value, sizes)


def _route(cover: CliqueTree, start: sympy.Expr, goal: sympy.Expr) -> list[tuple[int, int]]:
    """The overlaps from a clique that holds `start` to the first that holds `goal`, each with the clique behind it."""
    here, target = (next(q for q in range(len(cover)) if cover.holds(q, time)) for time in (start, goal))
    route = []
    while not cover.holds(here, goal):
        # Down the tree if the target descends from here, and otherwise up.
        child = target
        while child > here and cover.parent(child - 1) != here:
            child = cover.parent(child - 1)
        p, here = (child - 1, child) if child > here else (here - 1, cover.parent(here - 1))
        route.append((p, here))
    return route


def _refined(quantity: str, value: Callable[[int], Any], sizes: Sequence[int]) -> Evidence:
    values = {}
    for points in sizes:
        with working_precision(_LEAST_BITS + _BITS_A_POINT * points):
            ball = flint.arb(value(points))
        with working_precision(_LEAST_BITS // 2):
            values[points] = mpmath.mpf(0) if ball.contains(0) else to_mpmath(ball)
    return Evidence(quantity, values)


def _matrix(kernel: Kernel, rows: list[sympy.Expr], columns: list[sympy.Expr]) -> np.ndarray:
    """Balls; or floats, for a kernel that has nothing better."""
    if isinstance(kernel, NumericalKernel):
        return kernel.float_matrix(np.array(rows, dtype=float), np.array(columns, dtype=float))
    return from_flint(kernel.ball_matrix(rows, columns))


def _covariance(kernel: Kernel, x: sympy.Expr, combination: Combination) -> Any:
    """Of X(x) with the combination."""
    row = _matrix(kernel, [x], list(combination))[0] if combination else []
    return sum(entry * weight for entry, weight in zip(row, combination.values(), strict=True))


def _predicted(kernel: Kernel, combination: Combination, given: Sequence[Span], points: int) -> Combination:
    """The best linear prediction of the combination from a grid with so many points on each given interval."""
    grid = list(dict.fromkeys(a + (b - a) * k / (points - 1) for a, b in given for k in range(points)))
    if not grid or not combination:
        return {}
    block = _matrix(kernel, grid, [*grid, *combination])
    covariance, cross = (
        block[:, : len(grid)],
        block[:, len(grid) :] @ np.array(list(combination.values()))[:, None],
    )
    if isinstance(kernel, NumericalKernel):
        return dict(zip(grid, regression_weights(covariance, cross)[:, 0], strict=True))
    basis = Ball().positive_pivots(covariance)
    if not len(basis):
        return {}
    weights = Ball().solve(covariance[np.ix_(basis, basis)], cross[basis])[:, 0]
    return {grid[index]: weight for index, weight in zip(basis, weights, strict=True)}
