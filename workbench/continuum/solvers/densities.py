"""Prediction that also integrates the process against a density.

For a semiseparable kernel, Σ u_i(min) v_i(max), the density solves a linear differential equation, whose solutions
are the candidates. This covers sums of exponentials, damped cosines, and a Markov kernel plus one of finite rank. The
checker's rule is `representer`.
"""

import sympy

from workbench.continuum.limits import USUAL, Budget
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.piecewise.cells import Segment
from workbench.continuum.piecewise.separable import separate
from workbench.continuum.solvers.predictor import Predictor, Request
from workbench.continuum.solvers.representers.antiderivatives import is_exponential
from workbench.continuum.solvers.representers.density_equation import candidates, functions_of_s, jump
from workbench.continuum.solvers.representers.equations import Equations, equations_for
from workbench.continuum.solvers.representers.functionals import Density
from workbench.formulas.vocabulary import s, t

_TOO_LARGE = Obstacle(Cause.TOO_LARGE, "the exact prediction is too long to be of use")


def solve(request: Request) -> Predictor | Obstacle:
    equations, budget, densities = equations_for(request), request.budget, []
    sample = equations.pieces.sample
    for cell in equations.open_cells:
        upper, formulas = equations.upper(cell), _formulas_on(cell, equations)
        factors = [factor for formula in formulas for factor in separate(formula, t).values()]
        if len(functions_of_s([jump(upper)], cell, sample)) > budget.rank or not _affords(factors, budget):
            return _TOO_LARGE
        functions = candidates(upper, formulas, cell, sample, max(budget.terms, USUAL.terms))
        if len(functions) > budget.densities or not _affords(functions, budget):
            return _TOO_LARGE
        densities += [Density(cell, function) for function in functions]
    return equations.solve([*equations.all_atoms(), *densities], budget.terms)


def _affords(functions: list[sympy.Expr], budget: Budget) -> bool:
    """Whether the budget allows integrals of these functions."""
    return budget.integrates or all(is_exponential(f) and not f.has(sympy.sin, sympy.cos) for f in functions)


def _formulas_on(cell: Segment, equations: Equations) -> list[sympy.Expr]:
    """The kernel's formulas for s in the cell, and t at the target or in the given set."""
    inside = equations.sample.inside(s, cell)(s)
    others = (equations.sample(s), *(probe.sample(t) for probe in equations.probes))
    return [equations.pieces.formula(inside, other) for other in others]
