"""Whether the completion is unique.

Theorem (Waghmare and Panaretos 2022). It is unique exactly when there is an r such that J_p determines the process on
I_p for every p < r, and on I_{p+1} for every p ≥ r. The process on I_r then determines it everywhere.
"""

from typing import Any

from workbench.checker.algebra.scope import whole
from workbench.checker.algebra.signs import POSITIVE
from workbench.checker.algebra.terms import require
from workbench.checker.rules.prediction import require_separated
from workbench.checker.rules.serrated import Serrated
from workbench.checker.rules.witness import ground_of, signs_of_remainder

UNIQUENESS = "the uniqueness theorem: the completion is unique exactly if one interval determines the process"


def require_unique(cover: Serrated, proof: dict[str, Any]) -> set[str]:
    r = whole(proof["determined_by"], range(len(cover.intervals)))
    grounds = {UNIQUENESS}
    for p, overlap, prediction in cover.one_for_each_overlap(proof["overlaps"]):
        outer = [cover.intervals[p if p < r else p + 1]]
        grounds |= require_separated(outer, outer, overlap, prediction, cover.scope)
    return grounds


def require_not_unique(cover: Serrated, proof: dict[str, Any]) -> set[str]:
    """A variance remains left of one overlap, and right of the same or a later one. Then no r will do."""
    left, right = proof["left"], proof["right"]
    p, q = cover.overlap_number(left["overlap"]), cover.overlap_number(right["overlap"])
    require(p <= q, "the two overlaps are in the wrong order")
    for witness, interval, overlap in ((left, p, p), (right, q + 1, q)):
        time = cover.scope.member(witness["point"], [cover.intervals[interval]])
        variance = signs_of_remainder(time, time, cover.overlaps[overlap], witness, cover.scope)
        require(variance == POSITIVE, f"the conditional variance at {time} is not proved positive")
    return {UNIQUENESS, ground_of(left), ground_of(right)}
