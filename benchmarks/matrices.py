"""The completion of partial matrices, beside plain loops, chompack and networkx. Input checks are included."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
import scipy.linalg

import workbench as wb
from benchmarks.harness import Cost, Row, measure


def layouts(size: int) -> dict[str, list[tuple[int, int]]]:
    """Wide overlaps, narrow ones and a band. At 2,000: 17 cliques of 1,200, 37 of 200, and width 200."""
    wide, narrow = size * 3 // 5, size // 10

    def spaced(length: int, count: int) -> list[tuple[int, int]]:
        starts = [round(k * (size - length) / (count - 1)) for k in range(count)]
        return [(start, start + length) for start in starts]

    band = [(start, start + narrow + 1) for start in range(size - narrow)]
    return {"wide": spaced(wide, 17), "narrow": spaced(narrow, 37), "band": band}


def masked(matrix, cliques, unknown):
    partial = np.full(matrix.shape, unknown, dtype=matrix.dtype)
    for low, high in cliques:
        partial[low:high, low:high] = matrix[low:high, low:high]
    return partial


def float_covariance(size: int):
    times = np.sort(np.random.default_rng(size).random(size))
    lags = np.abs(np.subtract.outer(times, times))
    return np.exp(-lags) + np.exp(-8 * lags**2) + 0.05 * np.eye(size)


def rational_covariance(size: int):
    """min(s,t) + s²t², which is not its own completion."""
    times = [Fraction(k + 1, size) for k in range(size)]
    return np.array([[min(s, t) + (s * t) ** 2 for t in times] for s in times], dtype=object)


def plain_loop(matrix, cliques, predict):
    """For each overlap: solve, multiply, and store the block and its transpose."""
    for (_, end), (low, high) in zip(cliques, cliques[1:], strict=False):
        block = matrix[:low, low:end] @ predict(matrix[low:end, low:end], matrix[low:end, end:high])
        matrix[:low, end:high] = block
        matrix[end:high, :low] = block.T
    return matrix


def scipy_loop(partial, cliques):
    def predict(overlap, right):
        factor = scipy.linalg.cho_factor(overlap, check_finite=False)
        return scipy.linalg.cho_solve(factor, right, check_finite=False)

    return plain_loop(partial.copy(), cliques, predict)


def chompack_completion(partial):
    """Returns the work to time: the symbolic analysis and the completion, from a sparse lower triangle."""
    import chompack
    import cvxopt

    rows, columns = np.nonzero(np.tril(~np.isnan(partial)))
    lower = cvxopt.spmatrix(partial[rows, columns], rows.tolist(), columns.tolist())

    def work():
        symbolic = chompack.symbolic(lower, p=chompack.maxcardsearch(lower))
        return chompack.psdcompletion(chompack.cspmatrix(symbolic) + lower, reordered=False)

    return work


def compared(work: str, baseline_name: str, target: str, size: int, pair) -> Iterator[Row]:
    """One row for each layout, and their geometric mean. `pair(cliques)` gives our work and the baseline's."""
    found = []
    for name, cliques in layouts(size).items():
        ours, baseline = pair(cliques)
        cost = measure(ours, repeats=5)
        found.append(
            Row(work, f"n = {size}, {name}", cost, baseline_name, measure(baseline, 5, memory=False))
        )
        yield found[-1]

    def mean(costs) -> Cost:
        return Cost(math.prod(cost.seconds for cost in costs) ** (1 / 3))

    ours, baseline = mean(row.ours for row in found), mean(row.baseline for row in found)
    yield Row(work, f"n = {size}, geometric mean", ours, baseline_name, baseline, target)


def floating_point() -> Iterator[Row]:
    covariance = float_covariance(2000)

    def against_scipy(cliques):
        partial = masked(covariance, cliques, np.nan)
        return lambda: wb.complete_matrix(partial), lambda: scipy_loop(partial, cliques)

    def against_chompack(cliques):
        partial = masked(covariance, cliques, np.nan)
        return lambda: wb.complete_matrix(partial), chompack_completion(partial)

    yield from compared("complete_matrix, floats", "SciPy loop", "2×", 2000, against_scipy)
    yield from compared("complete_matrix, floats", "chompack", "20×", 2000, against_chompack)


def exact() -> Iterator[Row]:
    import sympy

    def pair(cliques):
        covariance = rational_covariance(120)
        partial, start = masked(covariance, cliques, None), sympy.Matrix(masked(covariance, cliques, 0))
        return lambda: wb.complete_matrix(partial), lambda: plain_loop(
            start.copy(), cliques, sympy.Matrix.LUsolve
        )

    yield from compared("complete_matrix, exact", "sympy.Matrix loop", "20×", 120, pair)


def high_precision() -> Iterator[Row]:
    import mpmath

    def predict(overlap, right):
        factors, order = mpmath.mp.LU_decomp(overlap)
        solve = mpmath.mp.L_solve, mpmath.mp.U_solve
        return mpmath.matrix(
            [list(solve[1](factors, solve[0](factors, right[:, k], order))) for k in range(right.cols)]
        ).T

    def pair(cliques):
        covariance = rational_covariance(200)
        partial, zeroed = masked(covariance, cliques, None), masked(covariance, cliques, Fraction(0))

        def baseline():
            with mpmath.workdps(200):
                start = mpmath.matrix(
                    [[mpmath.mpf(x.numerator) / x.denominator for x in row] for row in zeroed]
                )
                return plain_loop(start, cliques, predict)

        return lambda: wb.complete_matrix(partial, digits=200), baseline

    yield from compared("complete_matrix, 200 digits", "mpmath.matrix loop", "10×", 200, pair)


def rows() -> Iterator[Row]:
    yield from floating_point()
    yield from exact()
    yield from high_precision()
