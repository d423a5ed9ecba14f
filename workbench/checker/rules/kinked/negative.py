"""Proving that a kernel with a kink is no covariance.

Theorem. If K were a covariance on an interval, every combination of the coordinates would be a random variable, with
a variance of at least 0. So one combination with a negative variance refutes it.

The combination has polynomial densities, which come geometrically close to the worst direction. So this finds
violations far too slight for a grid of points.
"""

from typing import Any

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.definite import NotDefinite, inverse_factor
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import Rejected, require
from workbench.checker.rules.kinked.coercivity import MAX_LOW_COORDINATES
from workbench.checker.rules.kinked.mesh import Mesh


def require_negative_variance(interval: Segment, proof: dict[str, Any], scope: Scope) -> flint.arb:
    """Verify that the kernel is no covariance on the interval. Returns a ball around the negative variance."""
    require(proof["by"] == "negative variance", "the proof is not by a negative variance")
    mesh = Mesh.read([[interval]], proof, scope)
    with working_precision(mesh.resolution.bits):
        space = mesh.space(mesh.partition.members[0])
        size = len(space.coordinates(mesh.resolution.degree))
        require(0 < size <= MAX_LOW_COORDINATES, "there are too many coordinates, or none")
        try:
            inverse_factor(mesh.matrix(space, mesh.resolution.degree))
        except NotDefinite as failure:
            variable = mesh.variable(space, failure.direction or [])
            variance = mesh.image(variable, space.sites).paired_with(variable)
            if variance < 0:
                return variance
    raise Rejected("no negative variance was proved")
