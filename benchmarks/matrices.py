"""The completion of partial matrices, beside plain loops, chompack and networkx. Input checks count."""

import functools
import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import scipy.linalg

import workbench as wb
from benchmarks.harness import Cost, Row, measure

# Neither is its own completion. The first completes to fractions of a few digits, the second of hundreds.
# The first is stationary, which saves most of the work where the cliques are evenly spaced (120 rows, not 130).
KERNELS = {
    "short fractions": lambda s, t: 1 - abs(s - t),
    "long fractions": lambda s, t: min(s, t) + (s * t) ** 2,
}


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


def rational_covariance(size: int, formula):
    times = [Fraction(k + 1, size) for k in range(size)]
    return np.array([[formula(s, t) for t in times] for s in times], dtype=object)


def plain_loop(matrix, cliques, predict):
    """For each overlap: solve, multiply, and store the block and its transpose."""
    for (_, end), (low, high) in pairwise(cliques):
        block = matrix[:low, low:end] @ predict(matrix[low:end, low:end], matrix[low:end, end:high])
        matrix[:low, end:high] = block
        matrix[end:high, :low] = block.T
    return matrix


def scipy_loop(partial, cliques):
    def predict(overlap, right):
        factor = scipy.linalg.cho_factor(overlap, check_finite=False)
        return scipy.linalg.cho_solve(factor, right, check_finite=False)

    return plain_loop(partial.copy(), cliques, predict)


def checked_scipy_loop(partial, cliques):
    """The loop, after the least that shows its input to be a partial covariance on these cliques."""
    known = np.count_nonzero(partial == partial.T)
    for low, high in cliques:
        scipy.linalg.cho_factor(partial[low:high, low:high], check_finite=False)
    return scipy_loop(partial, cliques), known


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


def compared(work: str, size: int, prepare, baselines: dict) -> Iterator[Row]:
    """For each baseline, a row for each layout and their geometric mean.

    `prepare(cliques)` gives our work, and each baseline is a target and such a function.
    """
    ours = {name: measure(prepare(cliques), repeats=7) for name, cliques in layouts(size).items()}

    def mean(costs) -> Cost:
        return Cost(math.prod(cost.seconds for cost in costs.values()) ** (1 / 3))

    for baseline, (target, theirs) in baselines.items():
        costs = {name: measure(theirs(cliques), 7, memory=False) for name, cliques in layouts(size).items()}
        for name in ours:
            yield Row(work, f"n = {size}, {name}", ours[name], baseline, costs[name])
        yield Row(work, f"n = {size}, geometric mean", mean(ours), baseline, mean(costs), target)


def completing(covariance, unknown, **options):
    return lambda cliques: functools.partial(
        wb.complete_matrix, masked(covariance, cliques, unknown), **options
    )


def floating_point() -> Iterator[Row]:
    matrix = float_covariance(2000)
    baselines = {
        "SciPy loop": (
            "2×",
            lambda cliques: functools.partial(scipy_loop, masked(matrix, cliques, np.nan), cliques),
        ),
        "chompack": ("20×", lambda cliques: chompack_completion(masked(matrix, cliques, np.nan))),
    }
    yield from compared("complete_matrix, floats", 2000, completing(matrix, np.nan), baselines)


def narrow_overlaps() -> Iterator[Row]:
    """Here the unchecked loop does little more than write the result, and checking the input is the larger part."""
    matrix = float_covariance(2000)
    for length, overlap in ((20, 2), (100, 10), (200, 20), (500, 50)):
        cliques = [(start, min(start + length, 2000)) for start in range(0, 2000 - overlap, length - overlap)]
        partial, size = (
            masked(matrix, cliques, np.nan),
            f"n = 2000, cliques of {length}, overlaps of {overlap}",
        )
        ours = measure(functools.partial(wb.complete_matrix, partial), 7)
        for name, loop, target in (("SciPy loop", scipy_loop, "1×"), ("with checks", checked_scipy_loop, "")):
            theirs = measure(functools.partial(loop, partial, cliques), 7, memory=False)
            yield Row("complete_matrix, floats", size, ours, name, theirs, target)


def lags_of(size: int):
    return np.abs(np.subtract.outer(np.arange(size), np.arange(size)))


def not_chordal() -> Iterator[Row]:
    def cost(size: int) -> Cost:
        lags = lags_of(size)
        partial = np.where((lags <= 5) | (lags == size - 1), 1 / (1 + lags), np.nan)
        return measure(lambda: wb.complete_matrix(partial))

    work, size = "complete_matrix, not chordal", "n = 2000, band of 5 and a corner"
    yield Row(work, size, cost(2000), "ours on 200 rows", cost(200), "0.01×")


def wide_range() -> Iterator[Row]:
    partial = np.where(lags_of(1500) <= 150, float_covariance(1500), np.nan)
    ours, completion = (
        measure(lambda: wb.entry_range(partial, 0, 390)),
        measure(lambda: wb.complete_matrix(partial)),
    )
    yield Row("entry_range", "n = 1500, band of 150, 390 apart", ours, "our completion", completion, "0.01×")


def rounded() -> Iterator[Row]:
    for size in (40, 400):
        lags = lags_of(size)
        partial = np.where(lags <= size // 5, np.exp(-3 * (lags / size) ** 2).round(2), np.nan)
        cost = measure(functools.partial(wb.matrices.completion_report, partial))
        yield Row("completion_report, rounded", f"n = {size}, two decimals", cost)


def exact() -> Iterator[Row]:
    """SymPy's `solve` hands the work to FLINT, as we do; its `LUsolve` works on SymPy's own numbers."""
    import sympy

    def loop(matrix, predict, cliques):
        start = sympy.Matrix(masked(matrix, cliques, 0))
        return lambda: plain_loop(start.copy(), cliques, predict)

    for (name, formula), size in product(KERNELS.items(), (120, 130)):
        matrix = rational_covariance(size, formula)
        baselines = {
            f"sympy.Matrix loop, {method}": (
                "30×",
                functools.partial(loop, matrix, getattr(sympy.Matrix, method)),
            )
            for method in ("LUsolve", "solve")
        }
        yield from compared(f"complete_matrix, exact, {name}", size, completing(matrix, None), baselines)


def high_precision() -> Iterator[Row]:
    import mpmath
    from mpmath import mp

    matrix = rational_covariance(200, KERNELS["long fractions"])

    def with_library_solves(overlap, right):
        factors, order = mp.LU_decomp(overlap)
        columns = (mp.L_solve(factors, right[:, k], order) for k in range(right.cols))
        return mpmath.matrix([list(mp.U_solve(factors, column)) for column in columns]).T

    def with_fused_products(overlap, right):
        root = mpmath.cholesky(overlap)
        lower, upper, columns = root.tolist(), root.T.tolist(), right.T.tolist()
        for x in columns:
            for i in range(root.rows):
                x[i] = (x[i] - mpmath.fdot(lower[i][:i], x[:i])) / lower[i][i]
            for i in reversed(range(root.rows)):
                x[i] = (x[i] - mpmath.fdot(upper[i][i + 1 :], x[i + 1 :])) / lower[i][i]
        return mpmath.matrix(columns).T

    def loop(predict, cliques):
        @mpmath.workdps(200)
        def work():
            rows = masked(matrix, cliques, Fraction(0))
            start = mpmath.matrix([[mpmath.mpf(x.numerator) / x.denominator for x in row] for row in rows])
            return plain_loop(start, cliques, predict)

        return work

    baselines = {
        "mpmath.matrix loop": ("20×", functools.partial(loop, with_library_solves)),
        "mpmath, with tuned solves": ("", functools.partial(loop, with_fused_products)),
    }
    yield from compared("complete_matrix, 200 digits", 200, completing(matrix, None, digits=200), baselines)


def graphs() -> Iterator[Row]:
    import networkx as nx

    graph = wb.domains.discretise(wb.domains.band("1/5"), 1000)
    ours = measure(lambda: (wb.domains.chordality(graph), wb.domains.maximal_cliques(graph)))
    theirs = measure(lambda: (nx.is_chordal(graph), list(nx.find_cliques(graph))), memory=False)
    yield Row("chordality, maximal_cliques", "band of 1,000 nodes", ours, "networkx", theirs, "100×")
    cycle = nx.cycle_graph(500)
    first, every = (
        measure(lambda stop=stop: wb.domains.minimal_separators(cycle)[:stop]) for stop in (10, None)
    )
    yield Row("minimal_separators, the first 10", "cycle of 500", first, "ours, all 124,250", every)


def large() -> Iterator[Row]:
    size, lags = 10_000, np.exp(-np.arange(201) / 80) + (np.arange(201) == 0)
    partial = scipy.linalg.toeplitz(np.pad(lags, (0, size - len(lags)), constant_values=np.nan))
    cost = measure(lambda: wb.complete_matrix(partial))
    yield Row("complete_matrix, floats", "n = 10,000, width 200", cost, target="2,400 MB")
    diagonals = np.repeat(lags[:, None], 100_000, axis=1)
    yield Row("factor_band", "n = 100,000, width 200", measure(lambda: wb.matrices.factor_band(diagonals)))


def rows() -> Iterator[Row]:
    for part in (
        floating_point,
        narrow_overlaps,
        not_chordal,
        wide_range,
        rounded,
        exact,
        high_precision,
        graphs,
        large,
    ):
        yield from part()
