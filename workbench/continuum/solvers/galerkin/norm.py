"""Enclosing the squared norm of a function in the space of a kernel with a kink."""

import sympy

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.kinked.norm import estimate_squared_norm
from workbench.continuum import proofs
from workbench.continuum.limits import SEARCH_BITS
from workbench.continuum.obstacles import Obstacle
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.problem import Problem
from workbench.continuum.solvers.enclosed import Enclosure
from workbench.continuum.solvers.galerkin.meshes import start
from workbench.continuum.solvers.galerkin.refinement import refine


def enclose_squared_norm(
    problem: Problem, function: sympy.Expr, given: Spans, digits: int
) -> Enclosure | Obstacle:
    """‖f‖² in the space of K on the given set, to these significant digits, for a piecewise analytic formula in t.

    An obstacle does not mean that the norm is infinite.

    >>> from sympy import Abs, S, exp
    >>> from workbench.domains.covers import Span
    >>> from workbench.formulas import Assumptions, s, t
    >>> problem = Problem(exp(-Abs(s - t)), Assumptions())
    >>> enclose_squared_norm(problem, t, (Span(S(0), S(1)),), digits=20).ball.str(15, radius=False)
    '1.16666666666667'
    """
    with working_precision(SEARCH_BITS):
        draft = start(problem, "galerkin", [given], function)
        if isinstance(draft, Obstacle):
            return draft

        def search(scope: Scope) -> Enclosure | Obstacle:
            draft.function = formula = scope.formula(proofs.text(function), "t")
            return refine(
                draft, lambda proof: estimate_squared_norm(formula, draft.sets[0], proof, scope), digits, None
            )

        return problem.check(search)
