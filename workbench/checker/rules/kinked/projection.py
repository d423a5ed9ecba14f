"""Enclosing Cov(X_s, P_1 ... P_k X_t), where P_i is best linear prediction from the process on a set W_i.

Let u_0 = X_s and v_(k+1) = X_t. Take any u_i and v_i in the span of X on W_i, and let e_i = P_i u_(i-1) - u_i and
f_i = P_i v_(i+1) - v_i be their errors as predictions.

Theorem. The covariance is within Σ ‖e_i‖ (‖f_i‖ + ... + ‖f_k‖) of Cov(u_k, X_t) + Σ Cov(e_i, v_i).

Proof. Put y_i = P_i ... P_k X_t. Then Cov(u_(i-1), y_i) = Cov(u_i, y_(i+1)) + Cov(e_i, y_i), and summing gives the
covariance as Cov(u_k, X_t) + Σ Cov(e_i, y_i). Projections do not lengthen, so ‖y_i - v_i‖ ≤ ‖f_i‖ + ... + ‖f_k‖.

Only covariances between neighbouring sets appear. That K is a covariance on each neighbouring pair of sets is a
hypothesis, which must be proved elsewhere. The errors are bounded from their residuals, by coercivity.
"""

from typing import Any, NamedTuple

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, point
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.kinked.coercivity import Approximation, Coercive
from workbench.checker.rules.kinked.coordinates import Mesh, Variable


class Estimate(NamedTuple):
    """The value lies within `remainder` of the ball `main`. The `approximations` show where more cells would help."""

    main: flint.arb
    remainder: flint.arb
    approximations: list[Approximation]
    ball: flint.arb

    @classmethod
    def of(cls, main: flint.arb, remainder: flint.arb, approximations: list[Approximation]) -> "Estimate":
        """The estimate with its `ball`, which holds the value."""
        require(main.is_finite() and remainder.is_finite(), "the enclosure is not finite")
        return cls(main, remainder, approximations, main + flint.arb(0, remainder.upper()))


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
        proved = {members: Coercive(mesh, mesh.space(members)) for members in dict.fromkeys(sets)}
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


def _predictions(variable: Variable, spaces: list[Coercive]) -> list[Approximation]:
    """Approximate predictions from each space in turn, each of the one before."""
    steps = []
    for coercive in spaces:
        steps.append(coercive.represent(coercive.mesh.image(variable, coercive.space.sites)))
        variable = steps[-1].variable
    return steps
