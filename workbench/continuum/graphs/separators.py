"""The separation equations that questions about graphs come down to, with ends that may move."""

import itertools
from collections.abc import Iterator

import sympy

from workbench.checker.rules.graphs.intervals import names_for_ends
from workbench.continuum.limits import Budget
from workbench.continuum.piecewise.cells import Segment
from workbench.continuum.problem import Problem, problem_for
from workbench.continuum.questions.question import Equation, Outcome
from workbench.continuum.questions.witnesses import Witness, witness_proof
from workbench.continuum.separation import discrepancies
from workbench.continuum.setting import Setting
from workbench.continuum.wording.sentences import formula, listed, say
from workbench.domains.covers import Span
from workbench.formulas.assumptions import Assumptions


def across(start: sympy.Expr, stop: sympy.Expr, times: Span) -> Equation:
    """The times before an interval against those after it."""
    return Equation((Span(times.low, start),), (Span(stop, times.high),), (Span(start, stop),))


def evenly_inside(segment: Span | Segment, count: int) -> list[sympy.Expr]:
    """Times that divide a segment into equal parts."""
    return [segment.low + (segment.high - segment.low) * k / (count + 1) for k in range(1, count + 1)]


def with_moving_ends(
    problem: Problem, count: int, within: Span | Segment
) -> tuple[Problem, list[sympy.Expr]]:
    """The problem with some more parameters, which take all increasing values inside a segment."""
    names = names_for_ends({symbol.name for symbol in problem.known.symbols}, count)
    ends = [sympy.Symbol(name, real=True) for name in names]
    order = [sympy.Lt(x, y, evaluate=False) for x, y in itertools.pairwise([within.low, *ends, within.high])]
    return problem_for(problem.kernel, problem.known & Assumptions.read(order)), ends


def failures(instance: Setting, equation: Equation, budget: Budget) -> Iterator[Outcome]:
    """Witnesses against an equation, for a kernel without parameters. The checker has yet to confirm them."""
    for taken_from, discrepancy in discrepancies(instance.problem, *equation, budget):
        witness = Witness.of(discrepancy, instance)
        reason = say(
            "$W$ = {} separates ${}$ from ${}$. {}",
            listed(equation.given),
            witness.s,
            witness.t,
            witness.comparison(formula("⟨{}, {}⟩_W", witness.s, witness.t)),
        )
        yield Outcome(witness_proof(discrepancy, taken_from), reason, (discrepancy.predictor,), witness)
