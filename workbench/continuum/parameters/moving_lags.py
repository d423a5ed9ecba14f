"""Proofs for a kernel whose formula changes at a lag that is a parameter.

The search cuts the times at every multiple of the lag, and the order of those cuts changes with it. But a proof may
need none of them, as when a tent is narrower than a gap.
"""

from typing import Any

from workbench.continuum.limits import QUICK
from workbench.continuum.obstacles import Cause, Obstacle, or_obstacle
from workbench.continuum.parameters.family import Family


def proof_without_cuts(question: Family) -> Any:
    """The outcome at one value of the parameters, with its cuts left out; or an obstacle. It is not yet checked."""
    setting = question.setting
    if not any(lag.free_symbols for lag in setting.problem.pieces.lags):
        return Obstacle(Cause.DOES_NOT_APPLY, "no lag of the kernel moves with its parameters")
    found = or_obstacle(question.within(setting.known.near_sample(), {}).prove, QUICK)
    return found if isinstance(found, Obstacle) else found._replace(proof=_uncut(found.proof))


def _uncut(proof: Any) -> Any:
    if isinstance(proof, dict):
        return {key: [] if key in ("cuts", "lags") else _uncut(part) for key, part in proof.items()}
    return [_uncut(part) for part in proof] if isinstance(proof, list) else proof
