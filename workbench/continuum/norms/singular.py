"""Values, derivatives and integrals of formulas that may be singular at the ends of their cells.

An integral is Hadamard's finite part. The checker's rule, `norms/functionals`, says when that is admissible.
"""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import sympy

from workbench.checker.algebra.pieces import S
from workbench.checker.rules.norms.expansions import finite_part
from workbench.continuum import proofs
from workbench.continuum.closed_forms.translation import Translator, parameters_of
from workbench.continuum.obstacles import Obstacle, Obstructed
from workbench.continuum.piecewise.cells import Sample, Segment
from workbench.continuum.piecewise.separable import Terms, gather, separate, total
from workbench.continuum.problem import Problem
from workbench.continuum.solvers.representers.antiderivatives import is_exponential, primitive
from workbench.continuum.solvers.representers.functionals import Density, Probe, differentiated
from workbench.formulas.algebra import tidy
from workbench.formulas.constants import HELD_PI
from workbench.formulas.vocabulary import s, t

UNDEFINED = (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.AccumBounds)


@functools.lru_cache(maxsize=4096)
def at_end(formula: sympy.Expr, end: sympy.Expr, side: int, problem: Problem) -> sympy.Expr:
    """The finite part of a formula in s as s tends to an end from one side. It is the limit, if there is one."""
    value = formula.xreplace({s: end})
    if not value.has(*UNDEFINED):
        return value
    found = problem.check(
        lambda scope: finite_part(
            scope.formula(proofs.text(formula), "s"), S, scope.constant(proofs.text(end)), side, scope.region
        )
    )
    if isinstance(found, Obstacle):
        raise Obstructed(f"a singularity at {end} is not made of powers and logarithms")
    return Translator(parameters_of(problem), HELD_PI)(found)


class Forced(NamedTuple):
    """The integral over a cell against the density Σ a_k f^(k), for the `operator` a and a `path` f written in s.

    Integration by parts moves the operator to the kernel, which it mostly annihilates. So f needs no antiderivative.
    """

    on: Segment
    operator: tuple[sympy.Expr, ...]
    path: sympy.Expr
    problem: Problem

    @property
    def function(self) -> sympy.Expr:
        return sympy.Add(*(a * differentiated(self.path, s, k) for k, a in enumerate(self.operator)))

    def act(self, probe: Probe) -> Terms:
        """The covariance of this integral with X(t), by its keys in t."""
        products: list[tuple[sympy.Expr, sympy.Expr]] = []
        for cell, antiderivatives in self._stretches(probe):
            for key, antiderivative in antiderivatives.items():
                high, low = (
                    at_end(antiderivative, *end, self.problem) for end in ((cell.high, -1), (cell.low, 1))
                )
                products += separate(key * (high - low), t).items()
        return probe.settled(gather(products))

    def primitives(self, probe: Probe) -> Iterator[sympy.Expr]:
        """Antiderivatives in s of the density times K(s, t)."""
        return (total(antiderivatives) for _, antiderivatives in self._stretches(probe))

    def _stretches(self, probe: Probe) -> Iterator[tuple[Segment, Terms]]:
        for cell, inside in Density(self.on, self.path).stretches(probe):
            terms = separate(probe.kernel.formula(inside(s), inside(t)), t)
            yield cell, {key: self._primitive(factor, inside) for key, factor in terms.items()}

    def _primitive(self, factor: sympy.Expr, inside: Sample) -> sympy.Expr:
        """Of the density times a factor, by Lagrange's identity."""
        if is_exponential(self.function * factor):
            return primitive(self.function * factor, inside)
        boundary, adjoint = _by_parts(self.operator, self.path, factor)
        return boundary + (primitive(adjoint * self.path, inside) if adjoint != 0 else 0)


@functools.lru_cache(maxsize=4096)
def _by_parts(
    operator: tuple[sympy.Expr, ...], path: sympy.Expr, factor: sympy.Expr
) -> tuple[sympy.Expr, sympy.Expr]:
    """B and g such that factor · Σ a_k f^(k) = B′ + g f."""
    boundary = (
        (-1) ** i * differentiated(a * factor, s, i) * differentiated(path, s, k - 1 - i)
        for k, a in enumerate(operator)
        for i in range(k)
    )
    adjoint = ((-1) ** k * differentiated(a * factor, s, k) for k, a in enumerate(operator))
    return sympy.Add(*boundary), tidy(sympy.Add(*adjoint))
