"""Is a formula a covariance on a set of times?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from workbench.continuum import proofs
from workbench.continuum.admission import (
    NEGATIVE_INTEGRAL,
    Admission,
    negative_integral,
    negative_variance,
    proof_on,
)
from workbench.continuum.limits import QUICK, TIME_LIMIT, USUAL, Budget, attempt
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.questions.question import (
    Outcome,
    Question,
    certified,
    refuted_at_a_special_value,
    with_cases,
)
from workbench.continuum.questions.unproved import least_eigenvalue, without_proof
from workbench.continuum.questions.verdicts import Verdict
from workbench.continuum.reading import on_sets, setting_of, times_of
from workbench.continuum.setting import Setting
from workbench.continuum.wording.sentences import Sentence, listed, say
from workbench.deadline import Deadline
from workbench.formulas.assumptions import Assume
from workbench.kernels import NumericalKernel

_NOTHING_NEEDED = Admission([], True)


def is_covariance(
    kernel: Any, on: Any = None, assume: Assume = None, time_limit: float | Deadline = TIME_LIMIT
) -> Verdict:
    """Whether a formula is a covariance on some points and intervals: by default on its own domain, or from 0 to 1.

    With parameters, "proved" is for all their allowed values. A witness has `points` and a `vector` of weights whose
    combination has a negative variance.

    >>> is_covariance("1 - abs(s-t)", on="0:2").status, is_covariance("1 - abs(s-t)", on="0:3").status
    ('proved', 'refuted')
    """
    deadline = Deadline.of(time_limit)
    source, known, (times,) = on_sets(kernel, (on,), assume)
    times = times or times_of(source)
    if (verdict := without_proof(source, _claim(times, True), None)) is not None:
        return (
            replace(verdict, evidence=least_eigenvalue(source, times))
            if isinstance(source, NumericalKernel)
            else verdict
        )
    question = Covariance(setting_of(source, known, ()), times)
    found = attempt(deadline, _answer, question)
    if isinstance(found, Obstacle):
        found = Verdict(question.claim(), "undecided", f"Neither a proof nor a witness was found: {found}.")
    return with_cases(found, question, deadline)


def _claim(times: Spans, is_true: bool) -> Sentence:
    return say("$K$ is {}a covariance on {}", "" if is_true else "not ", listed(times))


@dataclass(frozen=True)
class Covariance(Question):
    times: Spans
    name = "covariance"
    theorem = say(
        "A symmetric function is a covariance exactly if no combination of its values has a negative variance."
    )

    def claim(self, is_true: bool = True) -> Sentence:
        return _claim(self.times, is_true)

    def fields(self) -> proofs.Json:
        return {"on": proofs.intervals(self.times)}

    def prove(self, budget: Budget) -> Outcome | Obstacle:
        if (proof := proof_on(self.setting, self.times)) is None:
            return Obstacle(Cause.NOT_FOUND, "no rule builds it, and no negative variance was found")
        return Outcome(
            proof, say("It is built by these rules, each of which keeps a covariance one: {}.", _rules(proof))
        )

    def refutations(self, instance: Setting, budget: Budget) -> Iterator[Outcome]:
        witness = negative_variance(instance, instance.spans(self.times), thorough=budget != QUICK)
        if witness is not None:
            proof = {key: witness.to_json()[key] for key in ("points", "vector")}
            yield Outcome(proof, say("Rigorously, {}.", witness), witness=witness)
        elif budget != QUICK and (integral := negative_integral(instance, instance.spans(self.times))):
            yield Outcome(integral, say("Rigorously, {}.", NEGATIVE_INTEGRAL))


def _answer(question: Covariance) -> Verdict | Obstacle:
    proof = question.prove(USUAL)
    if not isinstance(proof, Obstacle):
        return certified(question, proof, question.setting, _NOTHING_NEEDED, True)
    for budget in (QUICK, USUAL):
        for instance in question.setting.instances():
            for outcome in question.refutations(instance, budget):
                if isinstance(
                    found := certified(question, outcome, instance, _NOTHING_NEEDED, False), Verdict
                ):
                    return found
    special = (
        refuted_at_a_special_value(question, _NOTHING_NEEDED) if question.setting.known.symbols else None
    )
    return proof if special is None else special


def _rules(proof: Any) -> str:
    """The names of the rules in a proof, in the order of their first use."""

    def names(part: Any) -> Iterator[str]:
        if isinstance(part, dict):
            yield from (part[key] for key in ("by", "rule") if isinstance(part.get(key), str))
        for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
            yield from names(inner)

    return ", ".join(dict.fromkeys(names(proof)))
