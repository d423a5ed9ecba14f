"""The densities that a representer may need on one cell.

Let G(s, t) be the jump between the kernel's two formulas across the diagonal, and D the differential operator
that annihilates G as a function of t. Then D turns the integral of ρ(s) K(s, t) ds into a differential
expression M ρ. The candidates are the solutions of M ρ = 0, and of M ρ = D φ for the kernel's other functions φ.
"""

import functools
import math
from collections import Counter
from collections.abc import Iterable, Iterator

import sympy

from workbench.continuum.obstacles import Obstructed
from workbench.continuum.piecewise.cells import Sample, Segment
from workbench.continuum.piecewise.separable import complex_terms, exponential_form, separate
from workbench.continuum.solvers.representers.echelon import Echelon
from workbench.continuum.solvers.representers.elimination import solve_square
from workbench.continuum.solvers.representers.functionals import differentiated
from workbench.continuum.solvers.representers.roots import Root, roots
from workbench.formulas.algebra import tidy
from workbench.formulas.vocabulary import s, t

_RATE = sympy.Dummy("mu", real=True)
Operator = tuple[sympy.Expr, ...]


def jump(upper: sympy.Expr) -> sympy.Expr:
    """G(s, t): the formula for s < t less the formula for s > t."""
    return upper - upper.xreplace({s: t, t: s})


def functions_of_s(formulas: Iterable[sympy.Expr], cell: Segment, sample: Sample) -> tuple[sympy.Expr, ...]:
    """A basis of the span of the formulas as functions of s on the cell, for all t."""
    functions = list(dict.fromkeys(f for formula in formulas for f in separate(formula, t).values()))
    places, span = [sample.inside(s, cell, share) for share in range(2 * len(functions))], Echelon()
    kept = [f for f in functions if span.add([place(f) for place in places])]
    return tuple(tidy(f).as_independent(s, as_Add=False)[1] for f in kept)


def candidates(
    upper: sympy.Expr, others: Iterable[sympy.Expr], cell: Segment, sample: Sample, most_terms: int
) -> list[sympy.Expr]:
    """Functions of s. `upper` is the kernel for s < t in the cell; `others` hold for s in it and any t."""
    basis = functions_of_s([jump(upper)], cell, sample)
    if not basis:
        return []
    annihilator, operator = density_operators(jump(upper), basis, most_terms)
    forcings = [_applied(annihilator, f) for f in functions_of_s([upper, *others], cell, sample)]
    forcings = [tidy(forcing / operator[-1]) for forcing in forcings if forcing != 0]
    if len(operator) == 1:
        return [forcing.as_independent(s, as_Add=False)[1] for forcing in forcings]
    inside = sample.inside(s, cell)
    for clock, gauge in _substitutions(basis):
        polynomial = _characteristic(operator, clock, gauge)
        if polynomial is not None:
            rates = roots(polynomial, _RATE, inside)
            if clock == s:
                rates = _with_forced(rates, [tidy(forcing / gauge) for forcing in forcings], inside)
            return [gauge * wave for root, count in rates.items() for wave in _waves(root, count, clock)]
    raise Obstructed("the density solves a differential equation that has no constant coefficients")


def _applied(operator: Operator, function: sympy.Expr) -> sympy.Expr:
    """The differential operator applied to the function."""
    return tidy(sympy.Add(*(c * differentiated(function, s, k) for k, c in enumerate(operator))))


@functools.lru_cache(maxsize=200)
def density_operators(
    gap: sympy.Expr, basis: tuple[sympy.Expr, ...], most_terms: int
) -> tuple[Operator, Operator]:
    """The coefficients of D and of M, from order 0 upwards."""
    rank = len(basis)
    lower = solve_square([[differentiated(f, s, k) for k in range(rank + 1)] for f in basis], most_terms)
    annihilator = (*(-c for c in lower), sympy.S.One)
    diagonal = [tidy(differentiated(gap, t, j).xreplace({t: s})) for j in range(rank)]

    def coefficient(i: int) -> sympy.Expr:
        """Of the i-th derivative of ρ. Each derivative of the integral leaves boundary terms (Leibniz's rule)."""
        boundary_terms = (
            annihilator[n] * math.comb(n - 1 - j, i) * differentiated(diagonal[j], s, n - 1 - j - i)
            for n in range(rank + 1)
            for j in range(n - i)
        )
        return tidy(sympy.Add(*boundary_terms))

    operator = [coefficient(i) for i in range(rank)]
    while operator and operator[-1] == 0:
        operator.pop()
    if not operator:
        raise Obstructed("the kernel's jump across the diagonal could not be simplified")
    return annihilator, tuple(operator)


def _substitutions(basis: tuple[sympy.Expr, ...]) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
    """Pairs (g, γ) to try in ρ = γ exp(μ g): they undo a time change g and a rescaling."""
    yield s, sympy.S.One
    for first in basis:
        yield s, 1 / first
        for second in basis:
            ratio = tidy(second / first)
            clock = (
                ratio.args[0]
                if isinstance(ratio, sympy.exp)
                else sympy.expand_log(sympy.log(ratio), force=True)
            )
            if clock.has(s):
                yield clock, tidy(clock.diff(s) / first)


@functools.lru_cache(maxsize=2000)
def _characteristic(operator: Operator, clock: sympy.Expr, gauge: sympy.Expr) -> sympy.Expr | None:
    """The monic polynomial whose roots μ make γ exp(μ g) a solution, if its coefficients are constant."""
    growth, factor, terms = tidy(gauge.diff(s) / gauge) + _RATE * clock.diff(s), sympy.S.One, []
    for coefficient in operator:
        terms.append(coefficient * factor)
        factor = tidy(factor.diff(s) + factor * growth)
    polynomial = tidy(sympy.Add(*terms) / (operator[-1] * clock.diff(s) ** (len(operator) - 1)))
    return None if polynomial.has(s) else polynomial


def _with_forced(rates: Counter[Root], forcings: list[sympy.Expr], sample: Sample) -> Counter[Root]:
    """The method of undetermined coefficients: each forcing rate joins the roots, with its degree."""
    forced: Counter[Root] = Counter()
    for key in (key for forcing in forcings for key in complex_terms(forcing, s)):
        form = exponential_form(key, s)
        if form is None:
            raise Obstructed("the density solves a differential equation whose right side is not exponential")
        real, imaginary = form[1].xreplace({sympy.I: 0}), form[1].coeff(sympy.I)
        new = Root(real, -imaginary if sample(imaginary) < 0 else imaginary)
        root = next((old for old in rates if not any(map(sample.order, old, new))), new)
        forced[root] = max(forced[root], form[0] + 1)
    return rates + forced


def _waves(root: Root, count: int, clock: sympy.Expr) -> Iterator[sympy.Expr]:
    """The real solutions that a root of this multiplicity gives."""
    for wave in (sympy.cos, sympy.sin) if root.imaginary != 0 else (sympy.cos,):
        yield from (
            clock**k * sympy.exp(root.real * clock) * wave(root.imaginary * clock) for k in range(count)
        )
