"""A whole proof that the kernel is a covariance, and the set on which it shows that."""

from typing import Any

from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.rules.covariance.constructions import require_covariance


def proved_on(proof: dict[str, Any], scope: Scope) -> list[Segment]:
    """Verify the proof. The kernel is then a covariance on the union of the segments that are returned."""
    return [require_covariance(proof, scope)]
