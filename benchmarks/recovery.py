"""Graph recovery beside the formula written on whole matrices."""

import tempfile
from functools import partial
from pathlib import Path

import mpmath
import numpy as np

import workbench as wb
from benchmarks.harness import Row, measure, measure_command, measure_fresh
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


def _follow_up(curves, **options):
    return wb.recover_graph(curves, **options).follow_up


def _many_points():
    curves = np.random.default_rng(0).standard_normal((200, 6000)).cumsum(axis=1)
    target = "under 288 MB, one points × points matrix"
    yield Row(
        "recover_graph and follow_up",
        "200 curves of 6,000 points",
        measure(partial(_follow_up, curves)),
        target=target,
    )
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder, "curves.npy"), curves)
        yield Row(
            "workbench graph --json",
            "200 curves of 6,000 points",
            measure_command("graph", file, "--json"),
            target=target,
        )


def _studies():
    for subjects in (500, 5000):
        level = processes.draw(1 + processes.exponential(100, 10), subjects)
        visits = wb.estimation.simulate("brownian", subjects, window=0.4, points=6, seed=0)
        label = f"{subjects:,} subjects"
        for work, curves in (
            ("follow_up, widened for a random level", level),
            ("follow_up, a tenth of the values missing", processes.with_gaps(level, 0.1)),
            ("follow_up, six visits each at any times", visits),
        ):
            yield Row(work, label, measure(partial(_follow_up, curves)))
        with tempfile.TemporaryDirectory() as folder:
            visits.to_csv(file := Path(folder, "visits.csv"), index=False)
            yield Row("workbench graph, a table of visits", label, measure_command("graph", file))


def _kernels():
    baseline = measure(partial(_mpmath_inverse, lambda s, t: mpmath.exp(-abs(s - t)), 100), memory=False)
    for kernel, counts in (
        ("exp(-abs(s-t))", (5, 20, 50)),
        ("(1 + abs(s-t) + (s-t)^2/3)*exp(-abs(s-t)) + 1", (5, 50)),
    ):
        for cells in counts:
            # In a new process, since proofs are remembered.
            ours = measure_fresh(
                "import workbench as wb; wb.is_independent",
                f"wb.recover_graph(kernel={kernel!r}, cells={cells})",
            )
            is_compared = kernel == "exp(-abs(s-t))" and cells <= 20
            peer = ("mpmath, the inverse on 100 points alone", baseline) if is_compared else ()
            yield Row(f"recover_graph, kernel {kernel}", f"{cells} cells", ours, *peer)


def rows():
    yield from _grids()
    yield from _many_points()
    yield from _studies()
    yield from _kernels()
