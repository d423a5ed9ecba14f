"""The search for the least limiting graph: one function for each shape that the checker has a theorem for."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import sympy

from workbench.checker.algebra.terms import Term
from workbench.checker.rules.graphs.kinks import require_regular_kink
from workbench.checker.rules.graphs.limiting import limiting_graph
from workbench.checker.rules.graphs.thin_sets import ThinSet
from workbench.continuum import proofs
from workbench.continuum.graphs.separators import across, evenly_inside, failures, with_moving_ends
from workbench.continuum.limits import QUICK, Budget
from workbench.continuum.obstacles import Cause, Obstacle, or_obstacle
from workbench.continuum.parameters.local_form import fractional_kink, terms_in_s_alone, upper_branch
from workbench.continuum.piecewise.cells import Segment
from workbench.continuum.piecewise.gates import poles
from workbench.continuum.problem import Problem
from workbench.continuum.questions.question import Equation, Outcome
from workbench.continuum.separation import Separation, prove_separation
from workbench.continuum.setting import Setting
from workbench.continuum.wording.sentences import Sentence, formula, joined, listed, say
from workbench.domains.covers import Span


class Line(NamedTuple):
    """The pairs (s, s + `lag`) for s from `low` to `high`."""

    low: sympy.Expr
    high: sympy.Expr
    lag: sympy.Expr


class Shape(NamedTuple):
    """The diagonal, with `lines` and `points` above it and their mirror images; or else the whole square."""

    lines: tuple[Line, ...] = ()
    points: tuple[tuple[sympy.Expr, sympy.Expr], ...] = ()
    is_whole: bool = False

    def reach(self, times: Span) -> sympy.Expr:
        """The largest value of t - s."""
        if self.is_whole:
            return times.high - times.low
        return max([sympy.S.Zero, *(line.lag for line in self.lines), *(t - s for s, t in self.points)])

    def in_words(self) -> Sentence:
        parts = [
            say("the line $t - s = {}$ for ${} ≤ s ≤ {}$", lag, low, high) for low, high, lag in self.lines
        ]
        if self.points:
            pairs = listed(formula("({}, {})", s, t) for s, t in self.points)
            parts.append(say("the points {}" if len(self.points) > 1 else "the point {}", pairs))
        if not parts:
            return say("the whole square" if self.is_whole else "the diagonal")
        return say("the diagonal, {}, and their mirror images", joined(parts, ", "))


class Found(NamedTuple):
    """A `shape`, and the `outcome` that proves it to be the least limiting graph."""

    shape: Shape
    outcome: Outcome


@functools.lru_cache(maxsize=64)
def thin_shape(setting: Setting, times: Span, budget: Budget) -> Found | Obstacle:
    """The diagonal, or the lines and points of a spline."""
    cuts = setting.problem.pieces.grid([times]).cuts
    # A spline's graph takes no search. But where it is the diagonal, predictors make the more readable proof.
    spline = or_obstacle(_of_spline, setting, times, cuts)
    if isinstance(spline, Found) and (spline.shape != Shape() or len(cuts) > 2):
        return spline
    diagonal = or_obstacle(_diagonal, setting, times, cuts, budget)
    if isinstance(diagonal, Obstacle) and diagonal.cause is Cause.NOT_CONFIRMED:
        # A predictor may divide by a variance, so the times at which that vanishes have to be cuts.
        silent = poles(sympy.Pow(setting.kernel, -1, evaluate=False))
        diagonal = or_obstacle(_diagonal, setting, times, (*cuts, *silent), budget)
    return diagonal if isinstance(diagonal, Found) else spline


def find_shape(setting: Setting, times: Span, budget: Budget) -> Found | Obstacle:
    """The least limiting graph, for all allowed parameters."""
    if isinstance(found := thin_shape(setting, times, QUICK), Found):
        return found
    if not setting.known.symbols:
        ends = proofs.ends(times)
        kink = setting.problem.check(lambda scope: require_regular_kink(scope.interval(ends), scope))
        for search in () if isinstance(kink, Obstacle) else (_corners, _whole_square):
            if isinstance(found := or_obstacle(search, setting, times), Found):
                return found
    if isinstance(found := or_obstacle(_of_fractional_kink, setting, times), Found):
        return found
    if isinstance(found := thin_shape(setting, times, budget), Found):
        return found
    return Obstacle(
        Cause.NOT_FOUND,
        "the diagonal is not proved for all values of the parameters, and other graphs need values for them"
        if setting.known.symbols
        else "not every interval is proved to separate, the kernel is no spline with rational coefficients, "
        "and no kink of a known form shows the corners or the whole square",
    )


def _diagonal(
    setting: Setting, times: Span, cuts: tuple[sympy.Expr, ...], budget: Budget
) -> Found | Obstacle:
    problem, separations = setting.problem, []
    for cell in (cell for cell in problem.sample.cells(Segment(*times), cuts) if not cell.is_point):
        found = _for_all_ends(problem, 2, cell, lambda a, b: across(a, b, times), budget)
        if isinstance(found, Obstacle):
            return found
        separations.append(found)
    proof = {
        "by": "intervals",
        "cuts": [proofs.text(cut) for cut in cuts],
        "separations": [separation.proof for separation in separations],
    }
    predictors = tuple(predictor for separation in separations for predictor in separation.predictors)
    return Found(
        Shape(), Outcome(proof, say("Every interval separates its past from its future."), predictors)
    )


def _for_all_ends(
    problem: Problem, count: int, within: Span | Segment, equation: Callable[..., Equation], budget: Budget
) -> Separation | Obstacle:
    """Prove an equation for all increasing ends. Fixed ones are much cheaper, and most kernels fail on them already."""
    if isinstance(
        fixed := prove_separation(problem, *equation(*evenly_inside(within, count)), budget), Obstacle
    ):
        return fixed
    moved, ends = with_moving_ends(problem, count, within)
    return prove_separation(moved, *equation(*ends), budget)


def _of_spline(setting: Setting, times: Span, cuts: tuple[sympy.Expr, ...]) -> Found | Obstacle:
    proof = {"by": "spline", "cuts": [proofs.text(cut) for cut in cuts]}
    if isinstance(thin := _checked(proof, setting, times), Obstacle):
        return thin
    lines = tuple(Line(*map(_rational, line)) for line in thin.lines)
    points = tuple((_rational(s), _rational(t)) for s, t in thin.points)
    reason = say(
        "$K$ is a spline, so the inner product of its space is a sum of integrals along lines and of terms at pairs "
        "of knots. These are the lines and the pairs whose coefficients, computed exactly, are not $0$."
    )
    return Found(Shape(lines, points), Outcome(proof, reason))


def _of_fractional_kink(setting: Setting, times: Span) -> Found | Obstacle:
    """Its form is read from the formula if that shows it, and otherwise from the series at the diagonal."""
    upper = upper_branch(setting.problem, times)
    candidates = [] if (kink := fractional_kink(upper)) is None else [kink.written()]
    candidates.append({"by": "branch point", "single": proofs.text(terms_in_s_alone(upper))})
    reason = say(
        "$K$ is analytic off the diagonal, and its series there has a logarithm or a power that is not whole. "
        "Such a kernel is antilocal: no two intervals are independent given all other times."
    )
    for proof in candidates:
        if not isinstance(_checked(proof, setting, times), Obstacle):
            return Found(Shape(is_whole=True), Outcome(proof, reason))
    return Obstacle(Cause.DOES_NOT_APPLY, "the kernel has no fractional kink")


def _checked(proof: proofs.Json, setting: Setting, times: Span) -> ThinSet | Obstacle:
    ends = proofs.ends(times)
    return setting.problem.check(lambda scope: limiting_graph(scope.interval(ends), proof, scope)[0])


def _rational(term: Term) -> sympy.Rational:
    return sympy.Rational(int(term.value.numerator), int(term.value.denominator))


def _corners(setting: Setting, times: Span) -> Found | Obstacle:
    def between_and_outside(a: sympy.Expr, b: sympy.Expr, c: sympy.Expr, d: sympy.Expr) -> Equation:
        return Equation((Span(b, c),), (Span(times.low, a), Span(d, times.high)), (Span(a, b), Span(c, d)))

    if isinstance(found := _for_all_ends(setting.problem, 4, times, between_and_outside, QUICK), Obstacle):
        return found
    _, start, stop, _ = evenly_inside(times, 4)
    reason = say("Every two intervals separate what lies between them from the rest. One alone does not:")
    proof = {"by": "corners", "separation": found.proof}
    return _witnessed(
        Shape(points=(tuple(times),)), proof, reason, [start, stop], across(start, stop, times), setting
    )


def _whole_square(setting: Setting, times: Span) -> Found | Obstacle:
    a, b, c, d = ends = evenly_inside(times, 4)
    equation = Equation((Span(a, b),), (Span(c, d),), (Span(times.low, a), Span(b, c), Span(d, times.high)))
    reason = say(
        "$K$ is analytic on each side of the diagonal, with a kink that nowhere vanishes. So if two inner intervals "
        "are dependent given all other times, then every two are. And two are:"
    )
    return _witnessed(Shape(is_whole=True), {"by": "dichotomy"}, reason, ends, equation, setting)


def _witnessed(
    shape: Shape,
    proof: proofs.Json,
    reason: Sentence,
    ends: list[sympy.Expr],
    equation: Equation,
    setting: Setting,
) -> Found | Obstacle:
    """The shape, if a witness against the equation completes its proof."""
    failure = next(failures(setting, equation, QUICK), None)
    if failure is None:
        return Obstacle(Cause.NOT_FOUND, "no witness was found")
    proof = {**proof, "ends": [proofs.text(end) for end in ends], "witness": failure.proof}
    return Found(shape, failure._replace(proof=proof, reason=joined([reason, failure.reason])))
