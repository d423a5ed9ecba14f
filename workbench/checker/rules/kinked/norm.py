"""Enclosing the squared norm of a function in the reproducing kernel Hilbert space of K on a set.

Theorem. Let K be coercive on the set, and let f be analytic on each closed stretch and satisfy every relation that
the process does. Then X_t ↦ f(t) extends to a bounded linear functional, so f(t) = Cov(Y, X_t) for one Y in the span of
X, and ‖f‖² = Var Y. For any u in that span, with e = Y - u,

    ‖f‖² = Cov(Y, u) + Cov(e, u) + Var e.

The covariances of Y with the coordinates are those same coordinates of f, and Var e is bounded from its residual.
"""

from typing import Any

import flint
from gmpy2 import mpq

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.definite import norm_bound
from workbench.checker.algebra.pieces import S, T, branch
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, is_regular, pinned
from workbench.checker.algebra.terms import Term, add, derivative, number, require, substitute
from workbench.checker.algebra.zeros import is_zero
from workbench.checker.rules.kinked.blocks import plain_blocks
from workbench.checker.rules.kinked.coordinates import Image, Site
from workbench.checker.rules.kinked.mesh import Mesh
from workbench.checker.rules.kinked.relations import Relation, polynomial_integral
from workbench.checker.rules.kinked.residuals import Estimate, Galerkin


def enclose_squared_norm(
    function: Term, given: list[Segment], proof: dict[str, Any], scope: Scope
) -> flint.arb:
    """A ball around ‖f‖² on the given set, for a formula in t. This also proves that K is a covariance there."""
    return estimate_squared_norm(function, given, proof, scope).ball


def estimate_squared_norm(
    function: Term, given: list[Segment], proof: dict[str, Any], scope: Scope
) -> Estimate:
    """The same ball, with the parts from which it is made."""
    require(proof["by"] == "galerkin", "the proof is not by Galerkin's method")
    mesh = Mesh.read([given], proof, scope)
    with working_precision(mesh.resolution.bits):
        (members,) = mesh.partition.members
        formulas = {part: formula_on(function, mesh.partition.parts[part], scope) for part in members}
        galerkin = Galerkin(mesh, members, proof)
        for relation in galerkin.space.relations:
            require(_satisfies(formulas, relation, mesh), "the function is not proved to lie in the space")
        blocks = {
            site: plain_blocks(
                local_function(formulas[site.part], site), (site.cell_order, 0), mesh.resolution
            )[0]
            for site in galerkin.space.sites
        }
        image = Image(
            {site: flint.arb_poly(block.columns.entries()) for site, block in blocks.items()},
            norm_bound(block.error for block in blocks.values()),
        )
        variable, residual, distance = approximation = galerkin.represent(image)
        main = image.paired_with(variable) + residual.paired_with(variable)
        return Estimate.of(main, distance * distance, [approximation])


def formula_on(function: Term, part: Segment, scope: Scope) -> Term:
    """The function's formula on a part, analytic up to the ends if the part is a stretch."""
    formula = pinned(branch(function, (*scope.region, (T, part))), scope.region)
    require(formula.symbols <= {"t"}, "a function must be a formula in t")
    analytic = part.is_point or is_regular(formula, ((T, part.closure),), T)
    require(analytic, "the function is not proved to be analytic")
    return formula


def local_function(formula: Term, site: Site) -> Term:
    """The function on a site, scaled as the site is, as a formula in s."""
    formula, time = site.localised(substitute(formula, (T, S)), S)
    return substitute(formula, (S, time)) * number(mpq(2) ** site.scale)


def _satisfies(formulas: dict[int, Term], relation: Relation, mesh: Mesh) -> bool:
    terms = [
        substitute(derivative(formulas[value.part], T, value.order), (T, value.place)) * weight
        for value, weight in relation.weights
    ]
    if not relation.weights:
        integrals = [
            polynomial_integral(formula, *mesh.partition.parts[part][:2])
            for part, formula in formulas.items()
        ]
        terms = [integral for integral in integrals if integral]
        if len(terms) < len(integrals):
            return False
    return is_zero(add(*terms))
