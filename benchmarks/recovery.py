"""Graph recovery beside the formula written on whole matrices."""

import tempfile
from functools import partial
from pathlib import Path

import mpmath
import numpy as np

import workbench as wb
from benchmarks.harness import Row, measure, measure_command
from tests.recovery import processes

FORMULA = "the formula on whole matrices"


def _formula(covariance, cells):
    return processes.whole_matrix_formula(covariance, np.array_split(np.arange(len(covariance)), cells), 1e-3)


def _formula_from_curves(curves, cells):
    return _formula(np.cov(curves.T), cells)


def _mpmath_inverse(kernel, size):
    with mpmath.workdps(77):
        times = [mpmath.mpf(2 * k + 1) / (2 * size) for k in range(size)]
        return mpmath.matrix([[kernel(s, t) for t in times] for s in times]) ** -1


def _grids():
    for size, cells in ((48, 8), (240, 20), (2400, 40)):
        covariance = processes.tent(size, 0.625)
        curves = processes.draw(covariance, 300)
        label, target = f"{size:,} points, {cells} cells", "4×" * (size == 2400)
        of_matrix = measure(partial(_formula, covariance, cells))
        of_curves = measure(partial(_formula_from_curves, curves, cells))
        graph, published = partial(wb.recover_graph, cells=cells), {"ridge": 1e-3, "threshold": 5}
        for work, call, baseline in (
            ("recover_graph, covariance", partial(graph, covariance=covariance), of_matrix),
            ("recover_graph, 300 curves, published", partial(graph, curves, **published), of_curves),
            ("recover_graph, 300 curves, default", partial(graph, curves), of_curves),
            (
                "precision_norms",
                partial(wb.recovery.precision_norms, covariance, cells, ridge=1e-3),
                of_matrix,
            ),
        ):
            yield Row(work, label, measure(call), FORMULA, baseline, target)
        matrices = measure(partial(wb.recovery.operator_matrices, covariance, cells, ridge=1e-3))
        yield Row("operator_matrices", label, matrices, FORMULA, of_matrix)
        markov = graph(covariance=processes.exponential(size))
        yield Row("RecoveredGraph.rebuild", label, measure(markov.rebuild), FORMULA, of_matrix)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "curves.csv")
            np.savetxt(file, np.vstack([processes.grid(size), curves]), delimiter=",")
            command = measure_command("graph", file, "--cells", cells, "--header")
            yield Row("workbench graph, 300 curves", label, command)


def _kernels():
    baseline = measure(partial(_mpmath_inverse, lambda s, t: mpmath.exp(-abs(s - t)), 100), memory=False)
    for cells in (5, 20, 50):
        ours = measure(partial(wb.recover_graph, kernel="exp(-abs(s-t))", cells=cells), memory=False)
        peer = ("mpmath, the coarser grid's inverse alone", baseline) if cells <= 20 else ()
        yield Row("recover_graph, kernel", f"{cells} cells", ours, *peer)


def rows():
    yield from _grids()
    yield from _kernels()
