"""Predictions on refining grids, extrapolated to the continuum. An oracle with none of the workbench's code."""

from fractions import Fraction

import flint
import mpmath


def on_a_grid(kernel, first, second, chain, step):
    """Cov(X_first, P_1 ... P_k X_second), with each set replaced by its multiples of the step."""

    def covariances(rows, columns):
        return flint.arb_mat([[kernel(x, y) for y in columns] for x in rows])

    def ball(x):
        return flint.arb(x.numerator) / x.denominator

    times, weights = [ball(Fraction(second))], flint.arb_mat([[1]])
    for pieces in reversed(chain):
        ends = [(Fraction(low), Fraction(high)) for low, high in pieces]
        grid = [ball(low + k * step) for low, high in ends for k in range(int((high - low) / step) + 1)]
        times, weights = (
            grid,
            covariances(grid, grid).solve(covariances(grid, times) * weights, algorithm="approx"),
        )
    return (covariances([ball(Fraction(first))], times) * weights)[0, 0]


def extrapolated(kernel, first, second, chain, step, count):
    """The value at step 0 of the polynomial through the results for step/1, ..., step/count."""
    before, flint.ctx.prec = flint.ctx.prec, 256
    try:
        with mpmath.workprec(256):
            values = [
                on_a_grid(kernel, first, second, chain, Fraction(step) / n) for n in range(1, count + 1)
            ]
            weights = [
                (-1) ** (count - n) * n**count * mpmath.binomial(count, n) for n in range(1, count + 1)
            ]
            total = mpmath.fdot(weights, [mpmath.mpf(value.mid().str(70, radius=False)) for value in values])
            return mpmath.nstr(total / mpmath.factorial(count), 40)
    finally:
        flint.ctx.prec = before
