"""The largest vᵀKv over all completions on a chordal pattern is the largest (v·f)² over vectors f that equal
K_C^½ g_C on every clique C, with ‖g_C‖ ≤ 1. Taking v = e_i ± e_j gives the exact range of an unknown
entry."""

import numpy as np
import sympy

import workbench as wb
from proofs_checks import EXACT, NUMERICAL, Claim, covariance, equal, require
from proofs_checks.support.examples import SERRATED, Cliques, gram, instances, restricted
from proofs_checks.support.programmes import largest_by_cliques, largest_over_completions
from proofs_checks.support.requirements import known

claim = Claim("sharp-range", __doc__)
BRANCHING = [[0, 1, 2], [0, 1, 3], [1, 2, 4], [0, 2, 5]]  # chordal, but serrated in no order


def programmes_agree(K: np.ndarray, cliques: Cliques, v: np.ndarray) -> float:
    whole, small = largest_over_completions(K, cliques, v), largest_by_cliques(K, cliques, v)
    require(np.isclose(whole, small, rtol=1e-5), f"the programmes differ: {whole:.4f} and {small:.4f}")
    return whole


@claim.check(EXACT)
def both_inequalities() -> None:
    """The two steps of the proof, for one v and 12 seeded covariances on six points, most of them singular: a
    completion gives an f that does as well, and that f gives a completion that does as well."""
    v = sympy.Matrix([1, -2, 0, 3, 1, -1])
    for cliques, K in instances():
        # For f = Kv / √(vᵀKv). The condition on C says that K_C − f fᵀ is a covariance.
        outer = K * v * v.T * K / v.dot(K * v)
        equal(v.dot(outer * v), v.dot(K * v), "f does worse")
        for clique in cliques:
            covariance((K - outer).extract(clique, clique))
        # Chordality completes what is left, and a covariance adds nothing negative to (v·f)².
        completion = outer + sympy.Matrix(wb.complete_matrix(restricted(K - outer, cliques)))
        covariance(completion, agreeing_with=restricted(K, cliques))
        require(v.dot(completion * v) >= v.dot(outer * v), "the completion does worse")


@claim.check(NUMERICAL)
def against_the_semidefinite_programme() -> None:
    """Four seeded definite partial covariances on six points, one not serrated: the full semidefinite
    programme agrees to 1e-5 for a random v, and with `entry_range` at every unknown entry."""
    for seed, cliques in enumerate([*SERRATED, BRANCHING]):
        exact, unit = gram(6, 7, seed), np.eye(6)
        K, partial = np.array(exact, dtype=float), restricted(exact, cliques)
        programmes_agree(K, cliques, np.random.default_rng(seed).normal(size=6))
        for i, j in np.argwhere(np.triu(~known(partial))):
            low, high = (
                sign * (programmes_agree(K, cliques, unit[i] + sign * unit[j]) - K[i, i] - K[j, j]) / 2
                for sign in (-1, 1)
            )
            gap = abs(np.subtract(wb.entry_range(partial, i, j), (low, high))).max()
            require(gap < 1e-5 * np.sqrt(K[i, i] * K[j, j]), f"the range of ({i}, {j}) is off by {gap:.2g}")


@claim.control(NUMERICAL, fails_on="the programmes differ")
def not_chordal() -> None:
    """On a cycle of four the small programme promises more than any completion gives."""
    K = np.array([[2, 1, 0, -1], [1, 2, 1, 0], [0, 1, 2, 1], [-1, 0, 1, 2]]) / 2
    programmes_agree(K, [[0, 1], [1, 2], [2, 3], [0, 3]], np.array([1.0, -1, 1, 0]))
