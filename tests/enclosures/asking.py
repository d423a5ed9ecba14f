"""Short ways to put a question to the Galerkin solver and to its rules."""

import json

import flint
import sympy

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.kinked import projection as rule
from workbench.continuum.problem import Problem
from workbench.continuum.solvers.galerkin.projection import enclose_projection
from workbench.domains.covers import Span
from workbench.formulas import Assumptions, parse


def written(kernel):
    """The formula with H for the distance."""
    return kernel.replace("H", "abs(s-t)")


def problem(kernel):
    return Problem(parse(written(kernel)), Assumptions())


def ends(text):
    return [[piece.split(":")[0], piece.split(":")[-1]] for piece in text.split(",") if piece]


def spans(text):
    return tuple(Span(parse(low), parse(high)) for low, high in ends(text))


def search(kernel, first="1/5", second="9/10", chain=("2/5:3/5",), digits=20):
    return enclose_projection(problem(kernel), parse(first), parse(second), [*map(spans, chain)], digits)


def scope(kernel):
    return Scope.read(problem(kernel).header["kernel"], [])


def proof(by="galerkin", **fields):
    return {
        "by": by,
        "cuts": [],
        "lags": [],
        "divisions": [],
        "degree": 8,
        "split": 4,
        "accuracy": 40,
    } | fields


def check(kernel, proof, first="1/5", second="9/10", chain=("2/5:3/5",)):
    own = scope(kernel)
    sets = [own.intervals(ends(text)) for text in chain]
    stored = json.loads(json.dumps(proof))
    return rule.enclose_projection(own.constant(first), own.constant(second), sets, stored, own)


def holds(ball, value, slack=0):
    """Whether the ball holds a SymPy number, or comes within `slack` of a decimal."""
    with working_precision(600):
        return (ball + flint.arb(0, slack)).contains(flint.arb(str(sympy.N(value, 170))))
