"""Proofs that a claim fails for all allowed values of the parameters.

Each rests on the signs of a few formulas in the parameters. Where the checker cannot confirm it, the zeros of those
formulas are where the answer may change.
"""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import sympy

from workbench.continuum import proofs
from workbench.continuum.limits import QUICK
from workbench.continuum.obstacles import Obstacle, or_obstacle
from workbench.continuum.parameters.family import Family
from workbench.continuum.parameters.local_form import (
    fractional_kink,
    in_factors,
    minors,
    upper_branch,
    whole_kink,
)
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.prediction import EXPLICIT, predict
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json
from workbench.continuum.solvers.predictor import Predictor
from workbench.domains.covers import Cover, Span
from workbench.formulas.vocabulary import s, t

# Higher powers of |s - t| belong to processes with more derivatives than anyone writes down.
_WHOLE_POWERS = range(6)
# Of each set. Every pair costs a check, and a kernel with a short lag has many pieces.
_TIMES_TRIED = 5


class Failure(NamedTuple):
    """The `fields` of a claim for the checker, or of its proof, and the formulas whose signs are `decisive` for it."""

    fields: Json
    decisive: tuple[sympy.Expr, ...]


def failures(question: Family) -> Iterator[Failure]:
    """Claims that contradict the question's. The last say that the formula is no covariance."""
    problem = question.setting.problem
    for name, place, equation in _needed_equations(question):
        for proof, decisive in _of_separation(problem, *equation):
            yield Failure({"claim": name, "proof": {**proof, **place}}, decisive)
    if question.name == "unique" and isinstance(cover := _part(question, "cover"), Cover):
        for p, (left, right) in enumerate(itertools.pairwise(cover.cliques)):
            for proof, decisive in _of_determination(problem, left, right, cover.shared(p)):
                yield Failure({"claim": "never unique", "proof": {**proof, "overlap": p}}, decisive)
    for times in squares_of(question):
        yield from _of_covariance(problem, times)


def squares_of(question: Family) -> tuple[Spans, ...]:
    """The sets of times on which the question supposes, or asks, that the kernel is a covariance."""
    return question.setting.squares or (_part(question, "times"),)


def _part(question: Family, name: str) -> Any:
    return getattr(question, name)


def _needed_equations(question: Family) -> Iterator[tuple[str, Json, tuple[Spans, Spans, Spans]]]:
    """Separation equations that the claim implies, each with the opposite claim and the fields that locate it there."""
    match question.name:
        case "independent":
            yield "never independent", {}, question.open_equation()
        case "band graph" | "canonical on a band":
            equation = question.open_equation()
            yield "never band graph", {"separator": proofs.ends(equation.given[0])}, equation
        case "graph":
            for index, equation in enumerate(_part(question, "equations")):
                yield "never graph", {"split": index}, equation
        case "canonical":
            cover = _part(question, "cover")
            for p, clique in enumerate(cover.cliques[1:]):
                yield "never canonical", {"overlap": p}, (clique, cover.times(range(p + 1)), cover.shared(p))


def _of_separation(problem: Problem, first: Spans, second: Spans, given: Spans) -> Iterator[Failure]:
    if (side := _around(problem, first, second, given)) is not None:
        upper, (gap,) = upper_branch(problem, side), given
        yield from _by_fractional_kink(upper, side)
        if gap.low != gap.high and (kink := whole_kink(upper)) is not None:
            about = {"by": "rank", "side": proofs.ends(side), "jump": proofs.text(kink.jump)}
            for pair, minor in minors(upper, kink.order, gap):
                proof = {**about, "at": proofs.ends(pair), "minor": proofs.text(minor)}
                yield Failure(proof, (kink.jump, minor))
    for point in _telling_times(problem, first, given):
        yield from _by_witness(problem, point, _telling_times(problem, second, given), given)


def _of_determination(problem: Problem, left: Spans, right: Spans, given: Spans) -> Iterator[Failure]:
    if (side := _around(problem, left, right, given)) is not None:
        upper = upper_branch(problem, side)
        yield from _by_fractional_kink(upper, side)
        if (kink := whole_kink(upper)) is not None:
            yield Failure(
                {"by": "kink", "side": proofs.ends(side), "jump": proofs.text(kink.jump)}, (kink.jump,)
            )
    on_each_side = (
        [
            found
            for x in _telling_times(problem, times, given)
            for found in _by_witness(problem, x, [x], given)
        ]
        for times in (left, right)
    )
    for one, other in itertools.product(*on_each_side):
        yield Failure({"by": "witness", "sides": [one.fields, other.fields]}, one.decisive + other.decisive)


def _of_covariance(problem: Problem, times: Spans) -> Iterator[Failure]:
    """By a kink of the wrong sign, or by a variance or a correlation at the ends and in the middle."""
    on = proofs.intervals(times)
    for side in (span for span in times if span.low != span.high):
        if (kink := whole_kink(upper_branch(problem, side))) is not None:
            proof = {"side": proofs.ends(side), "jump": proofs.text(kink.jump)}
            yield Failure({"claim": "never covariance", "on": on, "proof": proof}, (kink.jump,))
    places = _telling_times(problem, times, ())
    combinations: list[dict[sympy.Expr, Any]] = [{x: 1} for x in places]
    for x, y in itertools.combinations(places, 2):
        combinations += [{x: 1, y: 1}, {x: 1, y: -1}, {x: -_value(problem, x, y), y: _value(problem, x, x)}]
    for weights in combinations:
        variance = sum(c * d * _value(problem, x, y) for x, c in weights.items() for y, d in weights.items())
        proof = {
            "points": [proofs.text(x) for x in weights],
            "vector": [proofs.text(sympy.S(weight)) for weight in weights.values()],
        }
        yield Failure({"claim": "not covariance", "on": on, "proof": proof}, (in_factors(variance),))


def _by_fractional_kink(upper: sympy.Expr, side: Span) -> Iterator[Failure]:
    if (kink := fractional_kink(upper)) is not None:
        decisive = (kink.leading, *(kink.power - whole for whole in _WHOLE_POWERS))
        yield Failure({**kink.written(), "side": proofs.ends(side)}, decisive)


def _by_witness(
    problem: Problem, point: sympy.Expr, others: list[sympy.Expr], given: Spans
) -> Iterator[Failure]:
    """By an exact predictor of one time, compared with the kernel at each of the others."""
    stretches = or_obstacle(predict, problem, given, (Span(point, point),), QUICK, EXPLICIT)
    if isinstance(stretches, Obstacle) or not isinstance(predictor := stretches[0].answer, Predictor):
        return
    for found in predictor.discrepancies([(point, other) for other in others]):
        remainder = in_factors(_value(problem, point, found.other) - found.projection)
        times = {"point": proofs.text(point), "other": proofs.text(found.other)}
        yield Failure(
            {"by": "witness", **times, "remainder": proofs.text(remainder), **found.proof}, (remainder,)
        )


def _value(problem: Problem, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
    """K(x, y), by the branch that holds at the sample."""
    return in_factors(problem.pieces.formula(problem.sample(x), problem.sample(y)).xreplace({s: x, t: y}))


def variances(problem: Problem, times: list[sympy.Expr]) -> list[sympy.Expr]:
    return [_value(problem, x, x) for x in times]


def _telling_times(problem: Problem, times: Spans, given: Spans) -> list[sympy.Expr]:
    """The ends of what lies outside the given set, and the middles of the kernel's pieces there."""
    parts, cuts = problem.sample.without(times, given), problem.pieces.grid([*times, *given]).cuts
    ends = [end for part in parts for end, is_held in zip(part[:2], part[2:], strict=True) if is_held]
    cells = (cell for part in parts for cell in problem.sample.cells(part, cuts) if not cell.is_point)
    return list(dict.fromkeys([*ends, *((cell.low + cell.high) / 2 for cell in cells)]))[:_TIMES_TRIED]


def _around(problem: Problem, first: Spans, second: Spans, given: Spans) -> Span | None:
    """An interval around the one given interval or point, which reaches a little into each of the two sets."""
    if len(given) != 1:
        return None
    sample, (gap,) = problem.sample, given
    outside = [[x for x in sample.without(times, given) if not x.is_point] for times in (first, second)]
    for earlier, later in itertools.permutations(outside):
        before = [x for x in earlier if sample.order(x.high, gap.low) <= 0]
        after = [x for x in later if sample.order(x.low, gap.high) >= 0]
        if before and after:
            return Span((before[-1].low + 7 * before[-1].high) / 8, (7 * after[0].low + after[0].high) / 8)
    return None
