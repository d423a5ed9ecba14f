"""Whether K is its own canonical completion.

Theorem (Waghmare and Panaretos 2022). Let K be a covariance on each square of a cover. Then K = K⋆ exactly when, for
each overlap J_p, K(s, t) = <s,t>_{J_p} for s in I_{p+1} and t in I_1 ∪ … ∪ I_p. And K⋆ is a covariance, so a formula
with a negative variance anywhere is not K⋆. The same holds for the cliques of a junction tree.
"""

from typing import Any

from workbench.checker.rules.covariance.negative_variance import require_negative_variance
from workbench.checker.rules.junction_tree import Cliques
from workbench.checker.rules.prediction import require_separated
from workbench.checker.rules.witness import require_dependent

SEPARATION = (
    "the separation theorem: K is its own canonical completion exactly if it separates across each overlap"
)
EXISTENCE = "the existence theorem (the canonical completion is a covariance) and a negative quadratic form"


def require_canonical(cover: Cliques, proof: dict[str, Any]) -> set[str]:
    grounds = {SEPARATION}
    for p, overlap, prediction in cover.one_for_each_overlap(proof["overlaps"]):
        grounds |= require_separated(
            cover.cliques[p + 1], cover.times(range(p + 1)), overlap, prediction, cover.scope
        )
    return grounds


def require_not_canonical(cover: Cliques, proof: dict[str, Any]) -> set[str]:
    if "vector" in proof:
        require_negative_variance(proof, cover.times(), cover.scope)
        return {EXISTENCE}
    p = cover.overlap_number(proof["overlap"])
    later, earlier = cover.cliques[p + 1], cover.times(range(p + 1))
    return {SEPARATION} | require_dependent(later, earlier, cover.overlaps[p], proof, cover.scope)
