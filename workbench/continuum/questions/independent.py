"""Does a set separate two others? For a Gaussian process: are they independent given it?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from workbench.continuum import proofs
from workbench.continuum.limits import TIME_LIMIT, Budget
from workbench.continuum.obstacles import Obstacle
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.questions.question import Equation, Outcome, Question, decide
from workbench.continuum.questions.unproved import without_proof
from workbench.continuum.questions.verdicts import Verdict
from workbench.continuum.questions.witnesses import Witness, witness_proof
from workbench.continuum.reading import on_sets, setting_of
from workbench.continuum.separation import discrepancies, prove_separation
from workbench.continuum.setting import Setting
from workbench.continuum.wording.sentences import Sentence, formula, listed, say
from workbench.deadline import Deadline
from workbench.domains.covers import union
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume


def is_independent(
    kernel: Any,
    first: Any,
    second: Any,
    given: Any = "",
    assume: Assume = None,
    time_limit: float | Deadline = TIME_LIMIT,
    assume_covariance: bool = False,
) -> Verdict:
    """Whether the separation equation holds: for a Gaussian process, independence given the set `given`.

    Each of the three sets is points and intervals, as in "1/5" or "0:1/4, 3/4:1".

    >>> is_independent("1 - abs(s-t)", "1/2", "9/10", given="1/4, 3/4").status
    'proved'
    >>> is_independent("1 - abs(s-t)", "1/2", "9/10", given="3/4").status
    'refuted'
    """
    deadline = Deadline.of(time_limit)
    source, known, (one, other, held) = on_sets(kernel, (first, second, given), assume)
    if not one or not other:
        raise InputError("two times, or sets of times, are needed")
    if (
        verdict := without_proof(source, _claim(one, other, held, True), Equation(one, other, held))
    ) is not None:
        return verdict
    setting = setting_of(source, known, (union([*one, *other, *held], known),), assume_covariance)
    return decide(Independent(setting, one, other, held), deadline)


def _claim(first: Spans, second: Spans, given: Spans, is_true: bool) -> Sentence:
    one, other, held = map(listed, (first, second, given))
    return say(
        "$X$ on {} and $X$ on {} are {}independent given $X$ on {}",
        one,
        other,
        "" if is_true else "not ",
        held,
    )


@dataclass(frozen=True)
class Independent(Question):
    first: Spans
    second: Spans
    given: Spans
    name = "independent"
    theorem = say(
        "Take $X$ Gaussian. The independence then holds exactly if, for $s$ in one set and $t$ in the other, $K(s,t)$ "
        "equals $⟨s, t⟩_W$, the covariance of $X(t)$ with the best linear prediction of $X(s)$ from the given set $W$."
    )

    def claim(self, is_true: bool = True) -> Sentence:
        return _claim(self.first, self.second, self.given, is_true)

    def fields(self) -> proofs.Json:
        return {name: proofs.intervals(getattr(self, name)) for name in ("first", "second", "given")}

    def prove(self, budget: Budget) -> Outcome | Obstacle:
        separation = prove_separation(self.setting.problem, self.first, self.second, self.given, budget)
        if isinstance(separation, Obstacle):
            return separation
        reason = say(
            "The separation equation holds: the prediction has the kernel's covariance with the other set."
        )
        return Outcome(separation.proof, reason, separation.predictors)

    def refutations(self, instance: Setting, budget: Budget) -> Iterator[Outcome]:
        for taken_from, discrepancy in discrepancies(
            instance.problem, *self.open_equation().at(instance), budget
        ):
            witness = Witness.of(discrepancy, instance)
            reason = witness.comparison(formula("⟨{}, {}⟩_W", witness.s, witness.t))
            yield Outcome(witness_proof(discrepancy, taken_from), reason, (discrepancy.predictor,), witness)

    def open_equation(self) -> Equation:
        return Equation(self.first, self.second, self.given)
