"""The other functions of `matrices` and `domains`, and `workbench complete`, each at three sizes."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import networkx as nx
import numpy as np
import scipy.linalg

import workbench as wb
from benchmarks.harness import Row, measure, measure_command, measure_program
from benchmarks.matrices import float_covariance, masked, scipy_loop
from workbench import domains, matrices

_PLAIN_SCRIPT = """
import sys, pandas, scipy.linalg
K = pandas.read_csv(sys.argv[1], header=None).to_numpy(copy=True)
for k in range(1, 7):
    low, end, high = ((k + step) * len(K) // 10 for step in (0, 3, 4))
    weights = scipy.linalg.cho_solve(scipy.linalg.cho_factor(K[low:end, low:end]), K[low:end, end:high])
    K[:low, end:high] = K[:low, low:end] @ weights
    K[end:high, :low] = K[:low, end:high].T
pandas.DataFrame(K).to_csv(sys.argv[2], header=False, index=False)
"""


def intervals(size: int) -> list[tuple[int, int]]:
    return [(k * size // 10, (k + 4) * size // 10) for k in range(7)]


def timed(size: str, works: dict) -> Iterator[Row]:
    """Each work is a function, or that with the name of a baseline and its function."""
    for name, work in works.items():
        ours, *baseline = work if isinstance(work, tuple) else (work,)
        yield Row(
            name,
            size,
            measure(ours),
            *([baseline[0], measure(baseline[1], memory=False)] if baseline else []),
        )


def theory(size: int) -> Iterator[Row]:
    whole, cliques = float_covariance(size), intervals(size)
    partial, given = masked(whole, cliques, np.nan), np.arange(*cliques[3])
    mask, full, f = ~np.isnan(partial), wb.complete_matrix(partial), np.sin(np.arange(size))
    factored, contractions = matrices.factor_completion(partial), matrices.to_contractions(partial, whole)

    def pseudoinverse():
        return whole[:, given] @ np.linalg.pinv(whole[np.ix_(given, given)], hermitian=True) @ whole[given]

    def dense():
        return scipy_loop(partial, cliques)

    def plain_lags():
        weights, lags = scipy.linalg.solve_toeplitz(first[:-1], first[1:])[::-1], list(first)
        while len(lags) < 10 * size:
            lags.append(weights @ lags[-len(weights) :])

    first = 1 / (1 + np.arange(size // 5))
    yield from timed(
        f"n = {size}",
        {
            "complete_matrix": (lambda: wb.complete_matrix(partial), "SciPy loop, no checks", dense),
            "schur_complement": (
                lambda: matrices.schur_complement(whole, given),
                "pinv, no checks",
                pseudoinverse,
            ),
            "projection": (lambda: matrices.projection(whole, given), "pinv, no checks", pseudoinverse),
            "rank": (
                lambda: matrices.rank(whole),
                "matrix_rank",
                lambda: np.linalg.matrix_rank(whole, hermitian=True),
            ),
            "separation_equation": (
                lambda: matrices.separation_equation(full, mask, given),
                "pinv, no checks",
                pseudoinverse,
            ),
            "is_canonical": (
                lambda: matrices.is_canonical(full, mask),
                "inverse",
                lambda: np.linalg.inv(full),
            ),
            "uniqueness": lambda: matrices.uniqueness(partial),
            "squared_norm": (
                lambda: matrices.squared_norm(partial, f),
                "loop and solve",
                lambda: np.linalg.solve(dense(), f),
            ),
            "variational_bound": lambda: matrices.variational_bound(partial, 0, size - 1),
            "recover_from_graph": lambda: matrices.recover_from_graph(partial, mask),
            "from_contractions": lambda: matrices.from_contractions(partial, contractions),
            "to_contractions": lambda: matrices.to_contractions(partial, whole),
            "random_completion": lambda: matrices.random_completion(partial, 0),
            "stationary_extension": (
                lambda: matrices.stationary_extension(first, 10 * size),
                "Levinson and a loop",
                plain_lags,
            ),
            "factor_completion": (
                lambda: matrices.factor_completion(partial),
                "SciPy loop, no checks",
                dense,
            ),
            "log_determinant": (factored.log_determinant, "dense slogdet", lambda: np.linalg.slogdet(full)),
            "sample": (
                lambda: factored.sample(10),
                "dense Cholesky",
                lambda: np.linalg.cholesky(full) @ full[:, :10],
            ),
            "partial_matrix": lambda: matrices.partial_matrix("matern32", domains.band("1/5"), size),
        },
    )


def optimisation(size: int) -> Iterator[Row]:
    lags, whole = np.abs(np.subtract.outer(np.arange(size), np.arange(size))), float_covariance(size)
    band, ring = np.where(lags <= 2, whole, np.nan), np.where((lags <= 2) | (lags >= size - 2), whole, np.nan)
    works = {
        "entry_range": lambda: wb.entry_range(band, 0, size - 1),
        "entry_range, not chordal": lambda: wb.entry_range(ring, 0, size // 2),
        "complete_matrix, not chordal": lambda: wb.complete_matrix(ring),
    }
    yield from timed(f"n = {size}", works)


def graphs(size: int) -> Iterator[Row]:
    graph, middle = (
        domains.discretise(domains.band("1/20"), size),
        range(size // 2, size // 2 + size // 20 - 1),
    )
    rest = graph.subgraph(set(graph) - set(middle))
    works = {
        "discretise": lambda: domains.discretise("abs(s - t) <= 1/20", size),
        "pattern": lambda: domains.pattern("0:1/2, 1/4:3/4, 3/5:1", size),
        "largest_serrated": lambda: domains.largest_serrated(domains.band("1/5"), size),
        "separates": (
            lambda: domains.separates(graph, middle, 0, size - 1),
            "networkx",
            lambda: nx.has_path(rest, 0, size - 1),
        ),
        "maximal_cliques": (
            lambda: domains.maximal_cliques(graph),
            "networkx",
            lambda: list(nx.find_cliques(graph)),
        ),
        "clique_tree": lambda: domains.clique_tree(graph),
        "minimal_separators": lambda: domains.minimal_separators(graph),
    }
    yield from timed(f"{size} nodes", works)


def command(size: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "partial.csv"), Path(folder, "full.csv")
        wb.files.write_matrix(source, masked(float_covariance(size), intervals(size), np.nan))
        ours = measure_command("complete", source, "-o", target)
        theirs = measure_program(sys.executable, "-c", _PLAIN_SCRIPT, source, target)
    yield Row("workbench complete", f"n = {size}", ours, "pandas and the SciPy loop", theirs)


def rows() -> Iterator[Row]:
    for part, sizes in (
        (theory, (20, 100, 1000)),
        (optimisation, (8, 30, 300)),
        (graphs, (20, 100, 1000)),
        (command, (20, 100, 1000)),
    ):
        for size in sizes:
            yield from part(size)
