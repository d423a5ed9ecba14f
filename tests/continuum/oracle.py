"""Completion and conditioning on grids, in mpmath, with none of the workbench's code."""

import itertools
from fractions import Fraction

import mpmath


def _on_fractions(kernel):
    return lambda x, y: kernel(
        mpmath.mpf(x.numerator) / x.denominator, mpmath.mpf(y.numerator) / y.denominator
    )


def _grid(low, high, step):
    return [low + k * step for k in range(int((high - low) / step) + 1)] if low <= high else []


def _predictor(kernel, grid, covariances):
    """The function z ↦ <x,z>_W for W the grid, from X(x)'s covariances with it, by Gram and Schmidt."""
    kept = []

    def coordinates(covariance_with):
        found = []
        for point, row in kept:
            found.append((covariance_with(point) - mpmath.fdot(found, row)) / row[-1])
        return found

    for point in grid:
        row = coordinates(lambda other, point=point: kernel(other, point))
        variance = kernel(point, point) - mpmath.fdot(row, row)
        if variance > mpmath.mpf(10) ** (-mpmath.mp.dps // 2):
            kept.append((point, [*row, mpmath.sqrt(variance)]))
    own = coordinates(covariances)
    return lambda z: mpmath.fdot(own, coordinates(lambda point: kernel(point, z)))


def conditional(kernel, given, x, y, step):
    kernel = _on_fractions(kernel)
    grid = [point for low, high in given for point in _grid(low, high, step)]
    return kernel(x, y) - _predictor(kernel, grid, lambda point: kernel(x, point))(y)


def completed(kernel, cover, x, y, step):
    """K⋆(x, y) for x < y, on the multiples of `step`, which the ends of the cover must be."""
    kernel = _on_fractions(kernel)

    def row(z):
        return kernel(x, z)

    for (_, high), (low, _) in itertools.pairwise(cover):
        if x < low and high < y:
            beyond = _predictor(kernel, _grid(low, high, step), row)

            def row(z, before=row, beyond=beyond, high=high):
                return before(z) if z <= high else beyond(z)

    return row(y)


def limit(value_on, step=Fraction(1, 40)):
    """The value on the finest of three grids, and a bound on its distance from the continuum's.

    Grid errors shrink at least like the step, so what remains is at most about the last change.
    """
    with mpmath.workdps(120):
        values = [value_on(step / 2**level) for level in range(3)]
        return values[2], 2 * abs(values[2] - values[1]) + abs(values[1] - values[0]) / 8 + mpmath.mpf(
            "1e-13"
        )
