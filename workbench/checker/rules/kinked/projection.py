"""Enclosing Cov(X_s, P_1 ... P_k X_t), where P_i is best linear prediction from the process on a set W_i.

Let u_0 = X_s and v_(k+1) = X_t. Take any u_i and v_i in the span of X on W_i, and let e_i = P_i u_(i-1) - u_i and
f_i = P_i v_(i+1) - v_i be their errors as predictions.

Theorem. The covariance is within Σ ‖e_i‖ (‖f_i‖ + ... + ‖f_k‖) of Cov(u_k, X_t) + Σ Cov(e_i, v_i).

Proof. Put y_i = P_i ... P_k X_t. Then Cov(u_(i-1), y_i) = Cov(u_i, y_(i+1)) + Cov(e_i, y_i), and summing gives the
covariance as Cov(u_k, X_t) + Σ Cov(e_i, y_i). Projections do not lengthen, so ‖y_i - v_i‖ ≤ ‖f_i‖ + ... + ‖f_k‖.

Only covariances between neighbouring sets appear. That K is a covariance on each neighbouring pair of sets is a
hypothesis, which must be proved elsewhere. The errors are bounded from their residuals, by coercivity.
"""

from typing import Any

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, point
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.kinked.coordinates import Variable
from workbench.checker.rules.kinked.mesh import Mesh
from workbench.checker.rules.kinked.residuals import Approximation, Estimate, Galerkin


def enclose_projection(
    first: Term, second: Term, chain: list[list[Segment]], proof: dict[str, Any], scope: Scope
) -> flint.arb:
    """A ball around Cov(X_first, P_1 ... P_k X_second), if K is a covariance on each neighbouring pair of sets."""
    return estimate_projection(first, second, chain, proof, scope).ball


def estimate_projection(
    first: Term, second: Term, chain: list[list[Segment]], proof: dict[str, Any], scope: Scope
) -> Estimate:
    """The same ball, with the parts from which it is made."""
    require(proof["by"] == "galerkin", "the proof is not by Galerkin's method")
    mesh = Mesh.read([[point(first)], *chain, [point(second)]], proof, scope)
    with working_precision(mesh.resolution.bits):
        (start,), *sets, (stop,) = mesh.partition.members
        proved = {members: Galerkin(mesh, members, proof) for members in dict.fromkeys(sets)}
        spaces = [proved[members] for members in sets]
        ends = _value_at(start, mesh), _value_at(stop, mesh)
        forward, backward = _predictions(ends[0], spaces), _predictions(ends[1], spaces[::-1])[::-1]
        last = forward[-1].variable if forward else ends[0]
        main = mesh.image(last, list(ends[1])).paired_with(ends[1])
        remainder = flint.arb(0)
        for i, (left, right) in enumerate(zip(forward, backward, strict=True)):
            main += left.residual.paired_with(right.variable)
            remainder += left.distance * sum(later.distance for later in backward[i:])
        return Estimate.of(main, remainder, forward + backward)


def _value_at(part: int, mesh: Mesh) -> Variable:
    """The process at a point, with the scale of its site undone."""
    (site,) = mesh.sites(part)
    return {site: flint.arb_mat([[flint.arb(2) ** -site.scale]])}


def _predictions(variable: Variable, spaces: list[Galerkin]) -> list[Approximation]:
    """Approximate predictions from each space in turn, each of the one before."""
    steps = []
    for galerkin in spaces:
        steps.append(galerkin.represent(galerkin.mesh.image(variable, galerkin.space.sites)))
        variable = steps[-1].variable
    return steps
