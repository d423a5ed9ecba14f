"""Finding the best linear prediction of one time, with a certificate that the checker has verified."""

from collections import defaultdict
from typing import NamedTuple

import sympy

from workbench.checker.certificates import report_on
from workbench.continuum import proofs
from workbench.continuum.admission import Admission
from workbench.continuum.limits import Budget
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.prediction import EXPLICIT, predict
from workbench.continuum.predictors.applying import covariance_with, on_path
from workbench.continuum.predictors.given import Given
from workbench.continuum.predictors.half_lines import predict_from
from workbench.continuum.predictors.observing import observe_all
from workbench.continuum.proofs import Json
from workbench.continuum.setting import Setting
from workbench.continuum.solvers import analyticity
from workbench.continuum.solvers.representers.functionals import Atom, Density
from workbench.continuum.solvers.representers.representer import Parts, Representer, written_parts
from workbench.domains.covers import Span
from workbench.errors import InputError
from workbench.formulas.algebra import tidy
from workbench.formulas.branches import substitute, value_at
from workbench.formulas.constants import released
from workbench.formulas.vocabulary import s, t


class Found(NamedTuple):
    """The prediction's `parts`, which are None if only analyticity determines it, and the `variance` that it leaves."""

    parts: Parts | None
    variance: sympy.Expr
    certificate: Json


def best_prediction(
    setting: Setting, at: sympy.Expr, given: Given, admission: Admission, budget: Budget
) -> Found | Obstacle:
    """The setting's one square holds the time and all that is given."""
    if given.half_line is not None:
        return _from_a_half_line(setting, at, given)
    steps = (
        [step for step in observe_all(setting, given.observations) if step.variance != 0]
        if given.observations
        else []
    )
    problem = (steps[-1].remainder if steps else setting).problem
    stretches = predict(problem, given.times, (Span(at, at),), budget, (*EXPLICIT, analyticity.solve))
    answer = stretches[0].answer if stretches else None
    if isinstance(answer, Obstacle):
        return answer
    if isinstance(answer, analyticity.Determined):
        return _by_analyticity(setting, at, given, answer, admission)
    own = _at(answer.parts, at) if isinstance(answer, Representer) else ((Atom(at), sympy.S.One),)
    # Each observation corrects the prediction of what it leaves: by its share of X(at), less what is predicted already.
    (times,) = setting.squares
    observed: list[tuple[Atom | Density, sympy.Expr]] = []
    for step in reversed(steps):
        predicted = on_path((*own, *observed), step.cross, setting.known, times).formula
        weight = tidy((value_at(step.cross, {t: at}, setting.known.sign) - predicted) / step.variance)
        observed.append((step.observation, weight))
    return _certified(setting, at, given.times, own, tuple(observed), admission)


def _at(parts: Parts, time: sympy.Expr) -> Parts:
    """With the predicted time put in, and parts that then coincide joined."""
    weights: dict[Atom | Density, sympy.Expr] = defaultdict(lambda: sympy.S.Zero)
    for part, weight in parts:
        fixed = part._replace(place=part.place.xreplace({s: time})) if isinstance(part, Atom) else part
        weights[fixed] += weight.xreplace({s: time})
    tidied = ((part, released(tidy(weight))) for part, weight in weights.items())
    return tuple((part, weight) for part, weight in tidied if weight != 0)


def _certified(
    setting: Setting, at: sympy.Expr, given: Spans, own: Parts, observed: Parts, admission: Admission
) -> Found | Obstacle:
    """The prediction from its `own` parts on the given times and the `observed` ones, with its residual as proof."""
    problem, known, (times,) = setting.problem, setting.known, setting.squares
    predicted = covariance_with((*own, *observed), problem, (*times, Span(at, at), *given))
    residual = substitute(setting.kernel, {s: at}) - predicted.formula
    variance = released(tidy(value_at(residual, {t: at}, known.sign)))
    descriptions = []
    for part, _ in observed:
        alone = ((part, sympy.S.One),)
        descriptions.append(
            written_parts(alone, [*predicted.seen, *on_path(alone, residual, known, times).seen])
        )
    proof = {
        "on": proofs.intervals(times),
        **proofs.grid(problem.pieces.grid(times)._replace(cuts=predicted.cuts)),
        "step": {"by": "representer", **written_parts(own, predicted.seen)},
        "weights": [proofs.text(weight) for _, weight in observed],
        "residual": proofs.text(residual),
    }
    about = {"given": proofs.intervals(given), "observed": descriptions, "covariance": admission.proofs}
    return _verified(setting, at, (*own, *reversed(observed)), variance, about, proof)


def _by_analyticity(
    setting: Setting, at: sympy.Expr, given: Given, answer: analyticity.Determined, admission: Admission
) -> Found | Obstacle:
    (times,), problem = setting.squares, setting.problem
    grid = problem.pieces.grid(times)
    variance = tidy(value_at(setting.kernel - released(answer.formula), {s: at, t: at}, setting.known.sign))
    proof = {"on": proofs.intervals(times), **proofs.grid(grid), "step": answer.step(grid, ())}
    about = {"given": proofs.intervals(given.times), "observed": [], "covariance": admission.proofs}
    if given.observations:
        return Obstacle(
            Cause.DOES_NOT_APPLY, "an interval determines this process: leave out the other observations"
        )
    return _verified(setting, at, None, variance, about, proof)


def _from_a_half_line(setting: Setting, at: sympy.Expr, given: Given) -> Found | Obstacle:
    """The prediction of all times up to `at`, taken at that one."""
    line = given.half_line
    if line is None or given.times or given.observations:
        raise InputError("a predictor takes a half-line alone; condition on it first to add more")
    if setting.known.sign(line.end - at) != line.direction:
        raise InputError(f"the time {at} must lie outside the half-line")
    found = predict_from(line, at, setting.kernel, setting.known)
    variance = released(tidy(value_at(found.remainder, {s: at, t: at}, setting.known.sign)))
    return _verified(
        setting,
        at,
        _at(found.parts, at),
        variance,
        {"given": [], "observed": [], "covariance": []},
        found.proof,
    )


def _verified(
    setting: Setting, at: sympy.Expr, parts: Parts | None, variance: sympy.Expr, about: Json, proof: Json
) -> Found | Obstacle:
    """The prediction with its certificate, if the checker accepts that."""
    claim = {
        "claim": "predictor",
        "at": proofs.text(at),
        "variance": proofs.text(variance),
        "values": None,
        **about,
    }
    certificate = {**setting.problem.header, "claims": [{**claim, "proof": proof}]}
    report = report_on(certificate)
    if not report.valid:
        return Obstacle(Cause.NOT_CONFIRMED, f"the checker could not confirm it: {report.failure}")
    return Found(parts, variance, certificate)
