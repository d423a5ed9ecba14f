"""That K is its own canonical completion from a band, which is the limit of those from serrated domains inside it.

Theorem (recovery). If a narrower band is a graph of K, then all serrated domains between the two recover K.

That the band itself is a graph is necessary, but not enough. X(t) = B(t) + B(max(t - δ, 0)) has it as a graph, but no
window holds both dX(t) and dX(t - δ), and so their correlation is lost.
"""

from typing import Any

from workbench.checker.algebra.pieces import compare
from workbench.checker.algebra.terms import require
from workbench.checker.rules.bands.windows import Windows
from workbench.checker.rules.graphs.band import require_band

RECOVERY = "the recovery theorem: a serrated domain that holds a graph of K recovers it"


def require_canonical(band: Windows, proof: dict[str, Any]) -> set[str]:
    """The band is the whole square, or holds the limiting graph strictly inside it, or a `narrower` one is a graph."""
    scope, width = band.scope, band.width
    if band.length_against_width(band.times.low, band.times.high) > 0 and "limiting" not in proof:
        width = scope.constant(proof["narrower"])
        require(compare(width, band.width, scope.region) < 0, "the band that is a graph is no narrower")
    return {RECOVERY} | require_band(width, band.times, proof, scope)
