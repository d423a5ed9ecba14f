"""The conic programmes behind `entry_range`, solved by Clarabel."""

import signal
import threading
from typing import Any

import clarabel
import numpy as np
from scipy import sparse

from workbench.arithmetic.floating import unit_diagonal
from workbench.arithmetic.protocol import Matrix
from workbench.errors import InputError
from workbench.matrices.evaluation import warn

MAX_CONE_COEFFICIENTS = 1_500_000
MAX_TREEWIDTH = 50
RANGE_ERROR = 1e-6  # in units of correlation; a solver that does worse is reported


def cone_range(maps: list[Matrix]) -> tuple[float, float]:
    """The range of the correlation between the ends of a chain of cliques.

    The largest variance of X_i ± X_j is the largest (f_i ± f_j)² over the functions f of norm at most 1 on
    each clique. The unknowns are f in orthonormal coordinates of each clique; `maps[k]` takes those of
    clique k to the first ones of clique k + 1, and the last map gives f_j.
    """
    if (count := sum(each.size for each in maps)) > MAX_CONE_COEFFICIENTS:
        raise InputError(
            f"the cliques between the rows need {count} coefficients; the limit is {MAX_CONE_COEFFICIENTS}"
        )
    sizes = [each.shape[1] for each in maps]
    starts, identity = np.cumsum([0, *sizes]), sparse.eye_array(sum(sizes), format="csr")
    following = np.concatenate([starts[k + 1] + np.arange(len(each)) for k, each in enumerate(maps[:-1])])
    onward = sparse.block_diag([*maps[:-1], np.zeros((0, sizes[-1]))])
    heads = starts[:-1] + np.arange(len(maps))
    tails = np.setdiff1d(np.arange(sum(sizes) + len(maps)), heads)
    balls = sparse.coo_array((np.ones(len(tails)), (tails, np.arange(len(tails)))))
    constraints = sparse.vstack([onward - identity[following], balls])
    bounds = np.zeros(constraints.shape[0])
    bounds[len(following) + heads] = 1
    cones = [clarabel.ZeroConeT(len(following)), *(clarabel.SecondOrderConeT(size + 1) for size in sizes)]
    ends = []
    for sign in (-1, 1):
        objective = np.zeros(sum(sizes))
        objective[0], objective[starts[-2] :] = 1, sign * maps[-1][0]
        ends.append(sign * (_minimum(objective, constraints, bounds, cones) ** 2 / 2 - 1))
    return ends[0], ends[1]


def semidefinite_range(partial: Matrix, i: int, j: int) -> tuple[float, float]:
    """The range of a correlation on any pattern, from the dual programme, which is as sparse as the pattern.

    If Z is semidefinite, is ∓1/2 at (i, j) and vanishes at the other unknown entries, then ±K_ij is at most
    the sum of Z times K over the known entries.
    """
    import networkx as nx

    unit, size = unit_diagonal(partial)[0], len(partial)
    graph = nx.from_numpy_array(np.triu(~np.isnan(unit), 1))
    if (width := nx.approximation.treewidth_min_degree(graph)[0]) > MAX_TREEWIDTH:
        raise InputError(
            f"the pattern is not chordal and has treewidth about {width}; the limit is {MAX_TREEWIDTH}"
        )
    rows, columns = np.nonzero(np.tril(~np.isnan(unit)))
    # Clarabel stacks the triangle, with the entries off the diagonal multiplied by √2.
    places, weights = rows * (rows + 1) // 2 + columns, np.where(rows == columns, 1, np.sqrt(2))
    shape = size * (size + 1) // 2, len(rows)
    constraints = sparse.coo_array((-np.ones(len(rows)), (places, np.arange(len(rows)))), shape=shape)
    ends = []
    for sign in (-1, 1):
        bounds = np.zeros(shape[0])
        bounds[max(i, j) * (max(i, j) + 1) // 2 + min(i, j)] = -sign / np.sqrt(2)
        cones = [clarabel.PSDTriangleConeT(size)]
        ends.append(sign * _minimum(unit[rows, columns] * weights, constraints, bounds, cones))
    return ends[0], ends[1]


def _minimum(objective: Matrix, constraints: Any, bounds: Matrix, cones: list[Any]) -> float:
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
    quadratic = sparse.csc_matrix((len(objective), len(objective)))
    solver = clarabel.DefaultSolver(
        quadratic, objective, sparse.csc_matrix(constraints), bounds, cones, settings
    )
    solution = _interruptibly(solver)
    # A residual weighs as much as the solution is large, which it is where only singular completions exist.
    residual = max(solution.r_prim, solution.r_dual) * max(1, np.abs(solution.x).max())
    error = abs(solution.obj_val - solution.obj_val_dual) + residual
    if not error < 0.01:
        raise InputError(f"the range cannot be computed: the cone programme ended as {solution.status}")
    if error > RANGE_ERROR:
        warn([f"the range may be wrong by about {error:.0e} in units of correlation"])
    return float(solution.obj_val)


def _interruptibly(solver: Any) -> Any:
    """Let Ctrl-C through between iterations. Clarabel would swallow an exception in its callback."""
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        return solver.solve()
    pressed: list[int] = []
    solver.set_termination_callback(lambda _: bool(pressed))
    signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        solution = solver.solve()
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed:
        raise KeyboardInterrupt
    return solution
