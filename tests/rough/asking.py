"""Questions to the solver and to the checker, written as text. Sets are parted by `;` and their pieces by `,`."""

import sympy

import workbench as wb
from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.rough import projection as rule
from workbench.continuum.problem import Problem
from workbench.continuum.solvers.fractional.projection import enclose_projection
from workbench.domains.covers import Span


def fractional(exponent):
    return f"(abs(s)^({exponent}) + abs(t)^({exponent}) - abs(s-t)^({exponent}))/2"


def ends(chain):
    return [[[x.split(":")[0], x.split(":")[-1]] for x in given.split(",")] for given in chain.split(";")]


def search(formula, chain="2/5:3/5", first="1/5", second="9/10", digits=6, solver=enclose_projection):
    kernel = wb.kernel(formula)
    sets = [tuple(Span(*map(sympy.S, piece)) for piece in given) for given in ends(chain)]
    with working_precision(256):
        problem = Problem(kernel.expression, kernel.assumptions)
        return solver(problem, sympy.S(first), sympy.S(second), sets, digits)


def check(formula, proof, chain="2/5:3/5", first="1/5", second="9/10", parameters=(), values=None):
    scope = Scope.read(formula, list(parameters), values)
    sets = [scope.intervals(given) for given in ends(chain)]
    return rule.enclose_projection(scope.constant(first), scope.constant(second), sets, proof, scope)


def proof(modes=20, degree=40, radius="5", cut=12, origin=None, line_degree=None):
    square, line = ({"degree": x, "radius": radius} for x in (degree, line_degree or degree))
    return {"by": "rough", "modes": modes, "square": square, "line": line, "cut": cut, "origin": origin}
