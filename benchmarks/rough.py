"""Guaranteed digits for rough kernels, beside what a researcher would do instead: extrapolate grids in mpmath.

The baseline doubles a Chebyshev grid on the overlap and applies Aitken's extrapolation, until it has the digits.
It is told the true value, so that it stops as early as it can; it proves nothing.
"""

import functools
from collections.abc import Callable, Iterator

import mpmath
import sympy

import workbench as wb
from benchmarks.harness import Row, measure, measure_fresh

COVER = "0:3/5, 2/5:1"
KERNELS = {
    "fractional Brownian, H = 3/4": "(s^(3/2) + t^(3/2) - abs(s-t)^(3/2))/2",
    "fractional Brownian, H = 1/4": "(s^(1/2) + t^(1/2) - abs(s-t)^(1/2))/2",
    "sub-fractional Brownian": "s^(3/2) + t^(3/2) - ((s+t)^(3/2) + abs(s-t)^(3/2))/2",
    "mixed fractional Brownian": "min(s,t) + (s^(3/2) + t^(3/2) - abs(s-t)^(3/2))/2",
    "powered exponential": "exp(-abs(s-t)^(3/2))",
    "generalised Cauchy": "1/(1 + abs(s-t)^(1/2))",
    "Matérn 1": "matern(nu=1, l=1/2)",
}
# About the most that the grids can reach. If the last grid falls short, its time is still the one reported.
COMPARED_DIGITS = 8
GRID_STEPS = (4, 8, 16, 32, 64, 128, 256)


def _on_a_grid(kernel: Callable[..., mpmath.mpf], steps: int) -> mpmath.mpf:
    grid = [(5 + mpmath.cospi(mpmath.mpf(k) / steps)) / 10 for k in range(steps + 1)]
    block = mpmath.matrix(steps + 1)
    for i, x in enumerate(grid):
        for j, y in enumerate(grid[: i + 1]):
            block[i, j] = block[j, i] = kernel(x, y)
    left, right = ([kernel(mpmath.mpf(time), x) for x in grid] for time in ("0.2", "0.9"))
    return mpmath.fdot(left, mpmath.cholesky_solve(block, right))


def _extrapolated(kernel: Callable[..., mpmath.mpf], truth: mpmath.mpf) -> None:
    with mpmath.workdps(30):
        values = []
        for steps in GRID_STEPS:
            values.append(_on_a_grid(kernel, steps))
            estimate = mpmath.shanks(values[-3:])[-1][-1] if len(values) >= 3 else values[-1]
            if abs(estimate / truth - 1) < 10.0**-COMPARED_DIGITS:
                return


def rows() -> Iterator[Row]:
    for name, formula in KERNELS.items():
        truth = wb.complete(formula, COVER).evalf("1/5", "9/10", digits=COMPARED_DIGITS + 1)
        expression = wb.kernel(formula).expression
        kernel = sympy.lambdify(sorted(expression.free_symbols, key=str), expression, "mpmath")
        grids = measure(functools.partial(_extrapolated, kernel, truth), memory=False)
        # In a new process, because enclosures are remembered.
        setup = f"import workbench as wb; completion = wb.complete({formula!r}, {COVER!r})"
        for digits in (COMPARED_DIGITS, 20, 50) if name.startswith("fractional") else (COMPARED_DIGITS,):
            ours = measure_fresh(setup, f"completion.evalf('1/5', '9/10', digits={digits})")
            if digits == COMPARED_DIGITS:
                yield Row(name, f"{digits} digits", ours, "extrapolated grids in mpmath", grids, "10×")
            else:
                yield Row(name, f"{digits} digits", ours, target="5 s" if digits == 20 else "")
