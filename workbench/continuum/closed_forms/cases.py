"""Closed forms with parameters: for all of their values at once if the checker proves that, and otherwise in cases.

Which regions there are depends on the order of the cuts. Where that order depends on the parameters, their range is
split until it does not. If what then still keeps the checker from a proof is a denominator or a root in the parameters
alone, whose sign it cannot tell, the formulas are given for generic values.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import sympy

from workbench.checker.algebra.scope import Scope
from workbench.continuum.closed_forms.regions import Derived
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.problem import Problem, Verified, problem_for
from workbench.errors import InputError
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import substitute

MAX_CASES = 24
Values = dict[sympy.Symbol, sympy.Expr]
# Works out the regions for a problem, once some parameters have values. It numbers constants from the iterator.
Derive = Callable[[Problem, Values, Iterator[int]], Derived]


class _Case(NamedTuple):
    """The parameters for which `when` holds: some have `values`, and `known` is assumed of the others."""

    when: Any
    values: Values
    known: Assumptions


def in_cases(derive: Derive, kernel: sympy.Expr, known: Assumptions, squares: tuple[Spans, ...]) -> Derived:
    """The regions for all allowed parameters. The kernel is used on each of the `squares`."""
    waiting, numbers = [_Case(sympy.true, {}, known)], itertools.count(1)
    done: list[tuple[_Case, Derived]] = []
    while waiting:
        case = waiting.pop(0)
        problem = problem_for(substitute(kernel, case.values), case.known)
        times = tuple(tuple(span.subs(case.values) for span in square) for square in squares)
        found = derive(problem, case.values, numbers)
        if case.known.symbols and found.obstacle is not None and found.obstacle.cause is Cause.NOT_CONFIRMED:
            if (gap := _unsettled_order(problem, times)) is None:
                generic = derive(_GenericProblem(problem), case.values, numbers)
                found = generic._replace(is_generic=True) if generic.obstacle is None else found
            elif (parts := _split(case, gap)) and len(done) + len(waiting) + len(parts) <= MAX_CASES:
                waiting += parts
                continue
            else:
                reason = (
                    f"the regions depend on the sign of {gap}, in too many ways; give values with .subs(...)"
                )
                found = found._replace(obstacle=Obstacle(Cause.TOO_LARGE, reason))
        done.append((case, found))
    regions = [region._replace(when=case.when) for case, found in done for region in found.regions]
    obstacle = next((found.obstacle for _, found in done if found.obstacle is not None), None)
    return Derived(regions, obstacle, any(found.is_generic for _, found in done))


def _split(case: _Case, gap: sympy.Expr) -> list[_Case]:
    """By the sign of the gap; nothing if that cannot be done."""
    try:
        parts = case.known.cases(gap)
    except InputError:
        return []
    return [
        _Case(
            sympy.And(case.when, part.condition),
            {**{symbol: value.xreplace(part.values) for symbol, value in case.values.items()}, **part.values},
            part.assumptions,
        )
        for part in parts
        if len(parts) > 1
    ]


def _unsettled_order(problem: Problem, squares: tuple[Spans, ...]) -> sympy.Expr | None:
    """A difference of two cuts, or a gate, whose sign is not the same for all allowed parameters."""
    pieces, sample = problem.pieces, problem.sample
    cuts = pieces.grid([span for square in squares for span in square]).cuts
    hull = Segment(cuts[0], cuts[-1], True, True)
    # What lies outside the hull at the sample may move into it.
    nearby = [*pieces.cuts, *(cut + sense * lag for cut in cuts for lag in pieces.lags for sense in (1, -1))]
    outside = (x for x in nearby if not sample.holds(hull, sample(x)))
    gaps = itertools.chain(
        pieces.gates_in_parameters,
        pieces.lags,
        (x - (hull.low if sample.order(x, hull.low) < 0 else hull.high) for x in outside),
        (later - earlier for earlier, later in itertools.pairwise(cuts)),
    )
    return next((gap for gap in gaps if gap.free_symbols and problem.known.sign(gap) is None), None)


class _GenericProblem(Problem):
    """Solvers work near one sample. The checker proves what they propose for all allowed values but special ones."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.kernel, problem.known.near_sample())
        self.header = problem.header

    def check(self, rule: Callable[[Scope], Verified]) -> Verified | Obstacle:
        return super().check(lambda scope: rule(scope.for_generic_values()))
