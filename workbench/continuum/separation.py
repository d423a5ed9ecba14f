"""The separation equation K(s, t) = <s,t>_W on two sets: a proof of it, or times at which it fails.

With the same set twice, the equation says that W determines the process there.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy

from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.prediction import require_separated
from workbench.continuum import proofs
from workbench.continuum.limits import Budget
from workbench.continuum.obstacles import Cause, Obstacle, most_informative, or_obstacle
from workbench.continuum.piecewise.branches import Grid
from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.prediction import EXACT, EXPLICIT, Stretch, obstacles_in, predict, written
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json
from workbench.continuum.solvers import analyticity, enclosure
from workbench.continuum.solvers.predictor import Discrepancy, Predictor
from workbench.domains.covers import Span

_DIFFERS = Obstacle(
    Cause.NOT_FOUND, "the two sides differ numerically, but no rigorous witness was confirmed"
)


class Separation(NamedTuple):
    """A `proof` that the checker has accepted, and the `predictors` that it is made of."""

    proof: Json
    predictors: tuple[Predictor, ...]


@functools.lru_cache(maxsize=4096)
def prove_separation(
    problem: Problem, first: Spans, second: Spans, given: Spans, budget: Budget
) -> Separation | Obstacle:
    """Predict the first set, and compare with the kernel on the second. Failing a predictor, try it the other way."""
    found = or_obstacle(_predicting, "first", problem, first, second, given, budget)
    if isinstance(found, Separation) or found is _DIFFERS or first == second:
        return found
    reverse = or_obstacle(_predicting, "second", problem, first, second, given, budget)
    return reverse if isinstance(reverse, Separation) else most_informative([found, reverse])


def _predicting(
    which: str, problem: Problem, first: Spans, second: Spans, given: Spans, budget: Budget
) -> Separation | Obstacle:
    """Predict the set named `which`. The checker is asked only if the two sides agree at sample points."""
    targets, others = (first, second) if which == "first" else (second, first)
    stretches = predict(problem, given, targets, budget, EXACT, compared=(*targets, *others))
    if obstacles := obstacles_in(stretches):
        return most_informative(obstacles)
    grid = problem.pieces.grid([*first, *second, *given])
    predictors = tuple(stretch.answer for stretch in stretches if isinstance(stretch.answer, Predictor))
    compared = problem.sample.without(others, given)
    for predictor in predictors:
        cells = problem.sample.cells(predictor.target, grid.cuts)
        telling = [cell for cell in cells if predictor.target.is_point or not cell.is_point]
        if not all(predictor.seems_to_reproduce(cell, compared, grid) for cell in telling):
            return _DIFFERS
    proof = {**written(stretches, given, grid, others), "predicted": which}

    def rule(scope: Scope) -> set[str]:
        one, other, held = (scope.intervals(proofs.intervals(spans)) for spans in (first, second, given))
        return require_separated(one, other, held, proof, scope)

    outcome = problem.check(rule)
    return outcome if isinstance(outcome, Obstacle) else Separation(proof, predictors)


def discrepancies(
    problem: Problem, first: Spans, second: Spans | None, given: Spans, budget: Budget
) -> Iterator[tuple[str, Discrepancy]]:
    """Where the equation seems to fail, and which set the predicted time is from. The checker has yet to confirm it.

    With no second set: where a variance remains. For a kernel without parameters. Exact witnesses come first.
    """
    sides = [("first", first, second)] + ([("second", second, first)] if second is not None else [])
    grid = problem.pieces.grid([*first, *(second or ()), *given])
    is_settled = False
    for which, targets, others in sides:
        stretches = predict(problem, given, targets, budget, EXPLICIT)
        found = False
        for discrepancy in _among(stretches, others, given, grid, problem, budget):
            found = True
            yield which, discrepancy
        # An exact prediction that agrees with the kernel leaves nothing for an enclosure to find.
        is_settled |= not found and not obstacles_in(stretches)
    if not is_settled:
        stretches = predict(
            problem, given, first, budget, (analyticity.solve, enclosure.solve), compared=second or ()
        )
        yield from (("first", x) for x in _among(stretches, second, given, grid, problem, budget))


def _among(
    stretches: list[Stretch], others: Spans | None, given: Spans, grid: Grid, problem: Problem, budget: Budget
) -> Iterator[Discrepancy]:
    """The discrepancies between the stretches and the other set, at simple times."""
    partners = _simple_times(problem.sample.without(others or (), given), grid, problem)
    for times, answer in stretches:
        points = _simple_times([times], grid, problem)
        if isinstance(answer, Obstacle):
            # One time may have a predictor where a whole stretch has none.
            points = points[:1]
            ((_, answer),) = predict(problem, given, (Span(points[0], points[0]),), budget, EXPLICIT)
        if isinstance(answer, Predictor):
            pairs = [(x, x) for x in points] if others is None else list(itertools.product(points, partners))
            found = or_obstacle(_first_discrepancy, answer, pairs)
            yield from () if isinstance(found, Obstacle) else found


def _first_discrepancy(predictor: Predictor, pairs: list[tuple[sympy.Expr, sympy.Expr]]) -> list[Discrepancy]:
    return list(itertools.islice(predictor.discrepancies(pairs), 1))


def _simple_times(segments: Sequence[Segment], grid: Grid, problem: Problem) -> list[sympy.Expr]:
    """Times from every cell of the segments: first the simplest of each open cell, and last the cuts."""
    cells = [cell for segment in segments for cell in problem.sample.cells(segment, grid.cuts)]
    ranked = [
        (cell.is_point, rank, x)
        for cell in cells
        for rank, x in enumerate(problem.sample.simple_points(cell))
    ]
    return [x for *_, x in sorted(ranked, key=lambda entry: entry[:2])]
