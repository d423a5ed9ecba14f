"""Cut the index set into cells, and let R_ij = K_ii^−½ K_ij K_jj^−½. If R is invertible, with inverse P, then
every pair of cells that touches the limiting graph has P_ij ≠ 0 and, under a regularity condition, no other
pair does. Finer cells give a finer picture."""

import itertools

import numpy as np
import sympy

import workbench as wb
from proofs_checks import EXACT, NUMERICAL, SYMBOLIC, Claim, equal, proved, require

claim = Claim("resolution", __doc__)
POINTS = 40
MIDPOINTS = [sympy.Rational(2 * k + 1, 2 * POINTS) for k in range(POINTS)]
LAGS = abs(np.subtract.outer(np.arange(POINTS), np.arange(POINTS)))


def joined(K: np.ndarray, cells: int, ridge: str = "0") -> np.ndarray:
    """Where P_ij ≠ 0. For rational entries a zero is proved."""
    return wb.recovery.precision_norms(K, cells, ridge=ridge, digits=5) != 0


def shows_the_graph(K: np.ndarray, graph: np.ndarray, ridge: str = "0") -> None:
    for cells in (5, 10, 20):
        touched = graph.reshape(cells, POINTS // cells, cells, -1).any(axis=(1, 3))
        wrong = (joined(K, cells, ridge) != touched).sum()
        require(wrong == 0, f"P does not show the graph: {wrong} of {cells}² pairs are wrong")


@claim.check(EXACT)
def on_a_grid() -> None:
    """Only on a grid, where R is invertible: Brownian motion and its sum over a window of ½, on 40 points,
    with 5, 10 and 20 cells. P_ij ≠ 0 exactly where the cells hold an edge of the grid's graph."""
    shows_the_graph(wb.kernel("min(s,t)").exact_matrix(MIDPOINTS), LAGS <= 1)
    # Each independent step of the motion is the second difference of the sums at k, plus that at k − 20.
    # Two sums are joined if some step involves both.
    window = np.tril(LAGS < POINTS // 2).astype(int)
    sums_of_steps = window @ np.tri(POINTS, dtype=int)
    involved = np.tril(np.isin(LAGS, [0, 1, 2, 20, 21, 22]))
    shows_the_graph(sums_of_steps @ sums_of_steps.T, involved.T @ involved)


@claim.check(EXACT)
def in_the_continuum() -> None:
    """With dependence given all other cells in place of P_ij ≠ 0. For the tent with w = 7/10 and the triangle on
    6 cells, the pairs that are dependent are those that the proved limiting graph meets."""
    ends = [sympy.Rational(k, 6) for k in range(7)]
    for kernel in ("tent(w=7/10)", "1 - abs(s-t)"):
        graph = wb.limiting_graph(kernel, on="0:1")
        proved(graph.verdict)
        picture, cells = graph.at_resolution(ends), list(itertools.pairwise(ends))
        for i, j in zip(*np.triu_indices(6, 2), strict=True):
            rest = [cell for k, cell in enumerate(cells) if k not in (i, j)]
            is_apart = bool(wb.is_independent(kernel, [cells[i]], [cells[j]], given=rest))
            require(is_apart != picture[i, j], f"cells {i} and {j} are drawn wrongly")


@claim.control(EXACT, fails_on="P does not show the graph")
def singular() -> None:
    """K = 1 is Markov, but its R is singular; with a ridge in place of the inverse every pair is joined."""
    shows_the_graph(np.ones((POINTS, POINTS), dtype=int), LAGS <= 1, ridge="1/1000000")


@claim.caveat(SYMBOLIC)
def not_invertible_in_the_continuum() -> None:
    """The hypothesis fails for the standard examples. For min(s,t), exp(−|s−t|) and exp(−(s−t)²), the
    correlation across any boundary inside (0, 1) tends to 1, so ‖R_ij‖ = 1 and R is not invertible."""
    for formula in ("min(s,t)", "exp(-abs(s-t))", "exp(-(s-t)^2)"):
        K = wb.kernel(formula, assume="0 < x < a < y < 1")
        named = {symbol.name: symbol for symbol in K.parameters}
        squared_correlation = K("x", "y") ** 2 / (K("x", "x") * K("y", "y"))
        # The formula is continuous there, so its limit is its value.
        limit = squared_correlation.subs({named["x"]: named["a"], named["y"]: named["a"]})
        equal(limit, 1, "the correlation stays below 1")


@claim.caveat(NUMERICAL)
def no_limit_on_grids() -> None:
    """Accordingly, for Brownian motion on two cells the norm of P doubles whenever the grid does."""
    grids = [(np.arange(size) + 0.5) / size for size in (50, 100, 200, 400)]
    norms = np.array([wb.recovery.precision_norms(np.minimum.outer(x, x), 2).max() for x in grids])
    require(np.allclose(norms[1:] / norms[:-1], 2, rtol=0.02), f"the norms are {norms}")


@claim.caveat(EXACT)
def touching_is_not_enough() -> None:
    """On a grid, touching the limiting graph is not enough. For the tent with w = 7/10 on 40 points and 20
    cells, cells 1 and 14 touch the line t − s = w at a corner, yet their block of P is zero."""
    edges = joined(wb.kernel("tent(w=7/10)").exact_matrix(MIDPOINTS), 20)
    require(edges[0, 14] and not edges[0, 13], "the blocks beside the line are otherwise")
