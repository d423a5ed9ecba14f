"""The squared norm of a function in H(K) on a set, and in H(K⋆) on a cover.

Theorem (Aronszajn 1950). If L is admissible and L K(·, t) = f(t) for every t in the set, then f lies in H(K), and
‖f‖² = Var(L X) = L f.

Theorem (Waghmare and Panaretos 2022). A function lies in H(K⋆) exactly if it lies in H(K) on each clique of the
cover. Its squared norm is then the sum of those on the cliques, less the sum of those on the overlaps.
"""

from typing import Any

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.pieces import require_symmetric
from workbench.checker.algebra.scope import Scope, whole
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import Term, add, require
from workbench.checker.rules.junction_tree import Cliques
from workbench.checker.rules.kinked.mesh import MAX_ACCURACY_BITS
from workbench.checker.rules.kinked.norm import enclose_squared_norm
from workbench.checker.rules.norms import outside
from workbench.checker.rules.norms.functionals import Variable
from workbench.checker.rules.separation import require_canonical

BITS = 2048  # above the accuracy of any enclosure
# A number is exact, or known by a ball.
Number = Term | flint.arb


def as_ball(value: Number) -> flint.arb:
    if isinstance(value, flint.arb):
        return value
    require(not value.symbols, "an enclosure needs a value for every parameter")
    return enclose(value, {}, {})


def representer_of(function: Term, times: list[Segment], proof: dict[str, Any], scope: Scope) -> Variable:
    """The variable of a proof, verified to have the covariance f(t) with X_t."""
    variable = Variable(proof, times, scope)
    require_symmetric(scope.kernel, times, variable.grid, scope.region)
    variable.require_covariance(function)
    return variable


def finite_norm(function: Term, times: list[Segment], proof: dict[str, Any], scope: Scope) -> Number:
    """‖f‖² on a set."""
    if proof["by"] == "representer":
        return representer_of(function, times, proof, scope).applied_to(function)
    if proof["by"] == "quadrature":
        remainders = [scope.formula(density.get("remainder", "0"), "_v") for density in proof["densities"]]
        bits = whole(proof["accuracy"], range(1, MAX_ACCURACY_BITS + 1))
        return representer_of(function, times, proof, scope).enclosed_on(function, remainders, bits)
    return enclose_squared_norm(function, times, proof, scope)


def norm_on_cover(function: Term, cover: Cliques, proof: dict[str, Any]) -> Number:
    """‖f‖² in H(K⋆), from one proof for each clique and then one for each overlap that is not empty.

    Or from a proof that K is its own completion, and one for the `whole` of the times.
    """
    if "canonical" in proof:
        require_canonical(cover, proof["canonical"])
        return finite_norm(function, cover.times(), proof["whole"], cover.scope)
    sets = [(1, clique) for clique in cover.cliques] + [(-1, x) for x in cover.overlaps if x]
    require(len(sets) == len(proof["terms"]), "there must be one proof for each clique and overlap")
    terms = [
        (sign, finite_norm(function, times, term, cover.scope))
        for (sign, times), term in zip(sets, proof["terms"], strict=True)
    ]
    exact = [term * sign for sign, term in terms if isinstance(term, Term)]
    if len(exact) == len(terms):
        return add(*exact)
    with working_precision(BITS):
        return sum((as_ball(term) * sign for sign, term in terms), flint.arb(0))


def require_outside(function: Term, cover: Cliques, proof: dict[str, Any]) -> None:
    """f lies outside H(K) on one clique of the cover."""
    clique = cover.cliques[whole(proof["clique"], range(len(cover.cliques)))]
    outside.RULES[proof["by"]](function, clique, proof, cover.scope)
