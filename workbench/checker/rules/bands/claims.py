"""The claims that a certificate can make about the completion from a band.

The canonical completion from a band has the band as a graph. So one window across which the separation equation fails
shows that K is not its own.
"""

from typing import Any

from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.bands.recovery import require_canonical
from workbench.checker.rules.bands.uniqueness import require_not_unique, require_unique
from workbench.checker.rules.bands.windows import Windows
from workbench.checker.rules.graphs.band import require_not_band
from workbench.checker.rules.serrated import Serrated
from workbench.checker.statements import ClaimRule, Established, shown

Json = dict[str, Any]
_WINDOWS = "each window of the band"


def _from_the_band(claim: Json) -> str:
    return f"from the band |s - t| ≤ {claim['width']} on {shown([claim['on']])}"


def _canonical(claim: Json, scope: Scope) -> Established:
    band = Windows(claim, scope)
    grounds = require_canonical(band, claim["proof"])
    statement = f"K is its own canonical completion {_from_the_band(claim)}"
    return Established(statement, grounds, [[band.times]], shown([claim["on"]]))


def _not_canonical(claim: Json, scope: Scope) -> Established:
    band = Windows(claim, scope)
    grounds = require_not_band(band.width, band.times, claim["proof"], scope)
    statement = f"K is not its own canonical completion {_from_the_band(claim)}"
    return Established(statement, grounds, band.stretches(claim), _WINDOWS)


def _unique(claim: Json, scope: Scope) -> Established:
    band = Windows(claim, scope)
    statement = f"the completion of K {_from_the_band(claim)} is unique"
    return Established(statement, require_unique(band, claim["proof"]), band.stretches(claim), _WINDOWS)


def _not_unique(claim: Json, scope: Scope) -> Established:
    band, cover = Windows(claim, scope), Serrated(claim["proof"]["cover"], scope)
    grounds = require_not_unique(band, cover, claim["proof"])
    statement = f"the completion of K {_from_the_band(claim)} is not unique"
    needs = [*band.stretches(claim), *cover.cliques]
    return Established(statement, grounds, needs, f"{_WINDOWS}, and on each of {cover}")


CLAIMS: dict[str, ClaimRule] = {
    "canonical on a band": _canonical,
    "not canonical on a band": _not_canonical,
    "unique on a band": _unique,
    "not unique on a band": _not_unique,
}
