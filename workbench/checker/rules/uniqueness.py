"""Whether the completion is unique.

Theorem (Waghmare and Panaretos 2022). It is unique exactly when there is an r such that J_p determines the process on
I_p for every p < r, and on I_{p+1} for every p ≥ r. The process on I_r then determines it everywhere.

In a junction tree, likewise, each clique but the r-th must be determined by the overlap that leads towards that one.
"""

from typing import Any

from workbench.checker.algebra.scope import whole
from workbench.checker.algebra.signs import POSITIVE
from workbench.checker.algebra.terms import require
from workbench.checker.rules.junction_tree import Cliques
from workbench.checker.rules.prediction import require_separated
from workbench.checker.rules.witness import ground_of, signs_of_remainder

UNIQUENESS = "the uniqueness theorem: the completion is unique exactly if one interval determines the process"


def require_unique(cover: Cliques, proof: dict[str, Any]) -> set[str]:
    r = whole(proof["determined_by"], range(len(cover.cliques)))
    grounds, towards_first = {UNIQUENESS}, cover.path(r, 0)
    for p, overlap, prediction in cover.one_for_each_overlap(proof["overlaps"]):
        outer = cover.cliques[cover.parents[p] if p in towards_first else p + 1]
        grounds |= require_separated(outer, outer, overlap, prediction, cover.scope)
    return grounds


def require_not_unique(cover: Cliques, proof: dict[str, Any]) -> set[str]:
    """Where a variance remains beside an overlap, r must lie on that side of it. Two such sides are disjoint."""
    left, right, sides = proof["left"], proof["right"], []
    for witness, is_later in ((left, False), (right, True)):
        p = cover.overlap_number(witness["overlap"])
        clique = p + 1 if witness.get("is_later", is_later) is True else cover.parents[p]
        sides.append(set(cover.side(p, clique)))
        time = cover.scope.member(witness["point"], cover.cliques[clique])
        variance = signs_of_remainder(time, time, cover.overlaps[p], witness, cover.scope)
        require(variance == POSITIVE, f"the conditional variance at {time} is not proved positive")
    require(sides[0].isdisjoint(sides[1]), "the two overlaps are in the wrong order")
    return {UNIQUENESS, ground_of(left), ground_of(right)}
