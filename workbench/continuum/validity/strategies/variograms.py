"""Recognising variograms: additive parts, distances, Bernstein functions of others, and minus a covariance."""

from collections.abc import Iterator

import sympy

from workbench.continuum.proofs import Json
from workbench.continuum.validity.forms import (
    additive_parts,
    as_squared_difference,
    at,
    clock_of,
    constant_and_rest,
    squared,
)
from workbench.continuum.validity.prover import Prover
from workbench.continuum.validity.steps import step, sum_of
from workbench.formulas.algebra import factored, tidy
from workbench.formulas.vocabulary import s, t


def term_by_term(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """f(s) + g(t) is an additive part and a distance. Terms that are no variogram may be one together."""
    first, second, joint = additive_parts(formula)
    additive, clock = tidy((first + second) / 2), tidy((second - first) / 2)
    steps = [] if additive == 0 else [step("additive", function=additive)]
    if not prover.trial.is_constant(clock):
        distance = step("squared_distance", clock=clock)
        steps.append(_subordinated("power_of_root", at(clock, t, t) - clock, distance, power=sympy.S.One))
    single = {term: next(_of_one_term(prover, term), None) for term in joint}
    left_over = [term for term, found in single.items() if found is None]
    if not left_over:
        yield step("sum", of=[]) if formula == 0 else sum_of(*steps, *filter(None, single.values()))
    for together in dict.fromkeys(filter(None, (tuple(left_over), tuple(joint)))):
        if covariance := prover.covariance(-sympy.Add(*together)):
            others = (found for term, found in single.items() if found and term not in together)
            yield sum_of(*steps, *others, step("negative", of=covariance))


def _of_one_term(prover: Prover, term: sympy.Expr) -> Iterator[Json]:
    weight, rest = constant_and_rest(term)
    if not prover.trial.may_be_variogram(term):
        return
    if prover.trial.sign(weight) == 1:
        candidates = _bernstein_functions(prover, rest)
    else:
        weight, candidates = -weight, _convex_powers(rest)
    for candidate in candidates:
        found = candidate if weight == 1 else step("multiple", weight=weight, of=candidate)
        if prover.accepts(found, term, is_variogram=True):
            yield found


def _bernstein_functions(prover: Prover, node: sympy.Expr) -> Iterator[Json]:
    if difference := as_squared_difference(node):
        yield step("squared_distance", clock=difference[1])
    base, power = node.args if node.is_Pow else (node, sympy.S.One)
    forms = []
    if not power.has(s, t) and prover.trial.sign(power) == 1:
        if power != 2 and (power != 1 or isinstance(base, sympy.Abs)):
            forms.append(("power_of_root", base, squared(base), {"power": power}))
        if power != 1:
            forms.append(("power", base, base, {"power": power}))
    if isinstance(node, sympy.log):
        forms.append(("log", node.args[0], node.args[0], {}))
    if isinstance(node, sympy.atan | sympy.asinh):
        forms.append((type(node).__name__, node.args[0], squared(node.args[0]), {}))
    for function, argument, inner, fields in forms:
        if variogram := prover.variogram(inner):
            yield _subordinated(function, argument, variogram, **fields)


def _subordinated(function: str, argument: sympy.Expr, variogram: Json, **fields: sympy.Expr) -> Json:
    return step("subordinated", function=function, argument=argument, of=variogram, **fields)


def _convex_powers(node: sympy.Expr) -> Iterator[Json]:
    if node.is_Pow and not node.exp.has(s, t):
        first, second, joint = additive_parts(node.base)
        if not joint:
            yield step("convex_power", clock=tidy((first + second) / 2), power=node.exp)


def reflected(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """Powers of f(t) - f(s) and of f(t) + f(s), taken together."""
    terms = {rest: weight for weight, rest in map(constant_and_rest, additive_parts(formula)[2])}
    for node, weight in terms.items():
        if not node.is_Pow or (clock := clock_of(node.base)) is None:
            continue
        image = prover.above_diagonal(sympy.Abs(clock + at(clock, t, t), evaluate=False) ** node.exp)
        if image in terms:
            rest = sympy.Add(*(x * c for x, c in terms.items() if x not in (node, image)))
            first, second, _ = additive_parts(formula)
            if others := prover.variogram(first + at(second, t, t) + rest):
                both = step("reflected", clock=clock, power=node.exp, share=terms[image] / weight)
                yield sum_of(step("multiple", weight=weight, of=both), others)


def by_increments(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """Any variogram is an additive part less the covariance of the increments from the interval's start."""
    start = prover.span.low
    additive = at(formula, start, s) - at(formula, start, start) / 2
    if increments := prover.covariance(additive + at(additive, t, t) - formula):
        yield sum_of(step("additive", function=additive), step("negative", of=increments))


def respelled(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    for respell in (factored, sympy.expand_mul):
        if (other := respell(formula)) != formula and (found := prover.variogram(other)):
            yield found
