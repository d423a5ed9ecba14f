"""Whether the completion from a band is unique, by comparison with serrated domains.

A partial covariance on a band, or on its union with a square on the diagonal, has a completion: each finite set of
times gives a chordal pattern, and the rest is compactness.

Theorem. The completion is unique if that from a serrated domain inside the band, with the same times, is. In particular
it is unique if K is analytic, since every overlap of positive length then determines the process.

Theorem. It is not unique if, for some interval of the times, that from a serrated domain around the band is not. For
each of two completions on that interval extends to all the times, and agrees with K on the band.
"""

from typing import Any

from workbench.checker.algebra.pieces import compare
from workbench.checker.algebra.terms import require
from workbench.checker.rules import uniqueness
from workbench.checker.rules.bands.windows import Windows
from workbench.checker.rules.prediction import require_separated
from workbench.checker.rules.serrated import Serrated

INSIDE = "the completion from a serrated domain inside the band"
AROUND = "two completions from a serrated domain around the band"


def require_unique(band: Windows, proof: dict[str, Any]) -> set[str]:
    scope, times = band.scope, band.times
    if "analytic" in proof:
        steps = proof["analytic"]["steps"]
        is_analytic = all(x["by"] == "analyticity" and scope.interval(x["on"]) == times for x in steps)
        require(steps and is_analytic, "the kernel is not shown to be analytic on the whole square")
        # The given set may hold a nugget, which is harmless only within one window.
        (given,) = scope.intervals(proof["analytic"]["given"])
        require(band.length_against_width(given.low, given.high) <= 0, "the given set leaves a window")
        return {INSIDE} | require_separated([times], [times], [given], proof["analytic"], scope)
    cover = Serrated(proof["cover"], scope)
    (union,) = cover.times()
    ends = zip(union[:2], times[:2], strict=True)
    require(all(compare(x, y, scope.region) == 0 for x, y in ends), "the cover has other times than the band")
    require(all(band.length_against_width(*x[:2]) <= 0 for x in cover.intervals), "a square leaves the band")
    return {INSIDE} | uniqueness.require_unique(cover, proof)


def require_not_unique(band: Windows, cover: Serrated, proof: dict[str, Any]) -> set[str]:
    """K is supposed to be a covariance on the squares of the cover."""
    require(all(band.scope.holds([band.times], x) for x in cover.intervals), "the cover leaves the times")
    is_around = all(overlap and band.length_against_width(*overlap[0][:2]) >= 0 for overlap in cover.overlaps)
    require(is_around, "the cover does not hold the band")
    return {AROUND} | uniqueness.require_not_unique(cover, proof)
