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
from workbench.matrices.questions.ranges.report import Range

MAX_CONE_COEFFICIENTS = 1_500_000
MAX_TREEWIDTH = 50
SOLVER_TOLERANCE = 1e-11


def cone_range(maps: list[Matrix]) -> Range:
    """The range of the correlation between the ends of a chain, from the maps of `chains`.

    The unknowns are f in the coordinates of each clique. They lie in unit balls, and agree on the separators.
    """
    if (count := sum(each.size for each in maps)) > MAX_CONE_COEFFICIENTS:
        raise InputError(
            f"the cliques between the rows need {count} coefficients; the limit is {MAX_CONE_COEFFICIENTS}"
        )
    sizes = [each.shape[1] for each in maps]
    starts, count = np.cumsum([0, *sizes]), sum(sizes)
    # On a separator, the map of one clique gives the first coordinates of the next.
    onward = sparse.block_diag([sparse.coo_array(each) for each in (*maps[:-1], np.zeros((0, sizes[-1])))])
    following = np.concatenate([starts[k + 1] + np.arange(len(each)) for k, each in enumerate(maps[:-1])])
    agreement = onward - sparse.eye_array(count, format="csr")[following]
    # A second-order cone holds a radius, here 1, followed by the coordinates of the clique.
    radii = starts[:-1] + np.arange(len(maps))
    coordinates = np.setdiff1d(np.arange(count + len(maps)), radii)
    in_balls = sparse.coo_array((np.ones(count), (coordinates, np.arange(count))))
    constraints = sparse.vstack([agreement, in_balls])
    bounds = np.zeros(constraints.shape[0])
    bounds[len(following) + radii] = 1
    cones = [clarabel.ZeroConeT(len(following)), *(clarabel.SecondOrderConeT(size + 1) for size in sizes)]
    ends, errors = [], []
    for sign in (-1, 1):
        objective = np.zeros(count)
        objective[0], objective[starts[-2] :] = 1, sign * maps[-1][0]
        deviation, error = _minimum(objective, constraints, bounds, cones)
        ends.append(sign * (deviation**2 / 2 - 1))
        errors.append(error)
    return Range(ends[0], ends[1], np.max(errors))


def semidefinite_range(partial: Matrix, i: int, j: int) -> Range:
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
    ends, errors = [], []
    for sign in (-1, 1):
        bounds = np.zeros(shape[0])
        bounds[max(i, j) * (max(i, j) + 1) // 2 + min(i, j)] = -sign / np.sqrt(2)
        cones = [clarabel.PSDTriangleConeT(size)]
        bound, error = _minimum(unit[rows, columns] * weights, constraints, bounds, cones)
        ends.append(sign * bound)
        errors.append(error)
    return Range(ends[0], ends[1], np.max(errors))


def _minimum(objective: Matrix, constraints: Any, bounds: Matrix, cones: list[Any]) -> tuple[float, float]:
    """The least objective · x such that bounds - constraints · x lies in the cones, and its estimated error."""
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = SOLVER_TOLERANCE
    quadratic = sparse.csc_matrix((len(objective), len(objective)))
    solver = clarabel.DefaultSolver(
        quadratic, objective, sparse.csc_matrix(constraints), bounds, cones, settings
    )
    solution = _interruptibly(solver)
    # A residual weighs as much as the solution is large, which it is where only singular completions exist.
    residual = max(solution.r_prim, solution.r_dual) * max(1, np.abs(solution.x).max())
    return float(solution.obj_val), abs(solution.obj_val - solution.obj_val_dual) + residual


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
