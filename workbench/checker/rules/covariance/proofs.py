"""A whole proof that the kernel is a covariance, and the set on which it shows that."""

from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.rules.covariance.constructions import require_covariance
from workbench.checker.rules.covariance.finite import require_semidefinite
from workbench.checker.rules.covariance.square import Step
from workbench.checker.rules.kinked import coercivity


def proved_on(proof: Step, scope: Scope) -> list[Segment]:
    """Verify the proof. The kernel is then a covariance on the union of the segments that are returned."""
    if "points" in proof:
        return require_semidefinite(proof, scope)
    if "by" in proof:
        interval = scope.interval(proof["on"])
        coercivity.require_covariance(interval, proof, scope)
        return [interval]
    return [require_covariance(proof, scope)]
