"""The two programmes of the claim "sharp-range", posed straight to the solver and not through the
workbench."""

from typing import Any

import clarabel
import numpy as np
from scipy import sparse

from proofs_checks.support.examples import Cliques
from proofs_checks.support.requirements import Inconclusive


def largest_over_completions(K: np.ndarray, cliques: Cliques, v: np.ndarray) -> float:
    """The largest vᵀXv over covariances X that equal K on the cliques."""
    # Clarabel takes the upper triangle by columns, with √2 on the entries off the diagonal.
    columns, rows = np.tril_indices(len(K))
    scale = np.where(rows == columns, 1, np.sqrt(2))
    held = np.any([np.isin(rows, clique) & np.isin(columns, clique) for clique in cliques], axis=0)
    fixed, gains = held * scale * K[rows, columns], scale * v[rows] * v[columns]
    holes = np.eye(len(rows))[:, ~held]
    return gains @ fixed + _maximum(gains @ holes, holes, fixed, [clarabel.PSDTriangleConeT(len(K))])


def largest_by_cliques(K: np.ndarray, cliques: Cliques, v: np.ndarray) -> float:
    """The largest (v·f)² with ‖K_C^-½ f_C‖ ≤ 1 on every clique, for positive definite K_C."""
    blocks, offsets = [], []
    for clique in map(list, cliques):
        whitened = np.linalg.solve(np.linalg.cholesky(K[np.ix_(clique, clique)]), np.eye(len(K))[clique])
        blocks += [np.zeros((1, len(K))), whitened]
        offsets += [1.0] + [0.0] * len(clique)
    cones = [clarabel.SecondOrderConeT(len(clique) + 1) for clique in cliques]
    return _maximum(v, np.vstack(blocks), np.array(offsets), cones) ** 2


def _maximum(gains: np.ndarray, matrix: np.ndarray, offset: np.ndarray, cones: list[Any]) -> float:
    """Of gains·x, where matrix·x + offset lies in the cones."""
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    linear = sparse.csc_matrix((len(gains), len(gains)))
    found = clarabel.DefaultSolver(
        linear, -gains, sparse.csc_matrix(-matrix), offset, cones, settings
    ).solve()
    if found.status != clarabel.SolverStatus.Solved:
        raise Inconclusive(f"the solver stopped with {found.status}")
    return -found.obj_val
