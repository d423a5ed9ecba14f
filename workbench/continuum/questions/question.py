"""From a question to a verdict. Only a claim that the checker has verified is called proved or refuted."""

import copy
import dataclasses
import functools
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

from workbench.checker.certificates import report_on
from workbench.continuum import proofs
from workbench.continuum.admission import ASSUMPTION, Admission, admit, admitted
from workbench.continuum.evidence import Evidence, conditional_evidence
from workbench.continuum.limits import QUICK, Budget, attempt, budget_for
from workbench.continuum.obstacles import Cause, Obstacle, or_obstacle
from workbench.continuum.parameters.cases import Cases, everywhere, find_cases
from workbench.continuum.parameters.family import Values
from workbench.continuum.parameters.moving_lags import proof_without_cuts
from workbench.continuum.parameters.splitting import special_instances
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.proofs import Json
from workbench.continuum.questions.verdicts import Argument, Verdict
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.predictor import Predictor
from workbench.continuum.wording.sentences import Sentence, equation, joined, listed, lowered, say
from workbench.deadline import Deadline
from workbench.domains.covers import CliqueTree, Span
from workbench.errors import InputError
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import substitute
from workbench.kernels.core import Kernel

# The search may take this share of the time that is left; evidence gets the rest.
_SHARE_OF_THE_SEARCH = 0.9
_LONGEST_KERNEL_SHOWN = 600


class Outcome(NamedTuple):
    """A `proof` for the checker, of a claim or of its opposite, with the `reason` in words and what it is made of."""

    proof: Json
    reason: Sentence
    predictors: tuple[Predictor, ...] = ()
    witness: Any = None
    determined_by: Span | None = None


class Equation(NamedTuple):
    """The separation equation between two sets, given a third. With no `second`, that the first is determined."""

    first: Spans
    second: Spans | None
    given: Spans

    def at(self, instance: Setting) -> "Equation":
        """With the instance's values in the ends."""
        second = None if self.second is None else instance.spans(self.second)
        return Equation(instance.spans(self.first), second, instance.spans(self.given))


@dataclass(frozen=True)
class Question(ABC):
    """A claim about a setting. A subclass says how to prove it, how to refute it, and how to put it into words."""

    setting: Setting
    name: ClassVar[str]  # The claim's name in a certificate. That of its opposite begins with "not".
    theorem: ClassVar[Sentence]  # The theorem that reduces it to predictions.

    @abstractmethod
    def claim(self, is_true: bool = True) -> Sentence:
        """The claim, or its opposite, with no full stop."""

    @abstractmethod
    def fields(self) -> Json:
        """What the claim is about, for a certificate."""

    @abstractmethod
    def prove(self, budget: Budget) -> Outcome | Obstacle:
        """For all allowed parameters."""

    @abstractmethod
    def refutations(self, instance: Setting, budget: Budget) -> Iterator[Outcome]:
        """For one instance of the setting, the most readable first."""

    def open_equation(self) -> Equation | None:
        """What to give evidence about, should the question stay open."""
        return None

    def domain(self) -> Sentence:
        """Words that introduce the domain, for a proposition."""
        return say("")

    def within(self, known: Assumptions, values: Values) -> "Question":
        """The same question where some parameters have values, and this is known of the others."""
        parts = {
            part.name: _with(getattr(self, part.name), known, values) for part in dataclasses.fields(self)
        }
        return replace(self, **parts)


def _with(part: Any, known: Assumptions, values: Values) -> Any:
    """A field of a question, with the values put in."""
    if isinstance(part, Setting):
        kernel, squares = substitute(part.kernel, values), _with(part.squares, known, values)
        return Setting(kernel, known, squares, None if values else part.derivation, part.is_asserted)
    if isinstance(part, CliqueTree):
        return part.subs(values, known)
    if isinstance(part, Span):
        return part.subs(values)
    return tuple(_with(x, known, values) for x in part) if type(part) is tuple else part


def decide(question: Question, deadline: Deadline, doubts: tuple[str, ...] = ()) -> Verdict:
    """The verdict. `doubts` are hypotheses other than validity that were neither proved nor stated by the user."""
    verdict = _decided(question, deadline, doubts)
    return verdict if doubts else with_cases(verdict, question, deadline)


def with_cases(verdict: Verdict, question: Question, deadline: Deadline) -> Verdict:
    """The verdict, able to say when asked for which parameters its claim holds."""
    known = question.setting.known
    if not known.symbols:
        return verdict
    if verdict.certificate is not None:
        return replace(verdict, find_cases=functools.partial(everywhere, known, verdict.certificate))
    return replace(verdict, find_cases=functools.partial(_cases, question, deadline.for_later()))


def _cases(question: Question, limit: float | Deadline) -> Cases | None:
    deadline = Deadline.of(limit)
    found = attempt(deadline, find_cases, question, budget_for(deadline))
    return None if isinstance(found, Obstacle) else found


def _decided(question: Question, deadline: Deadline, doubts: tuple[str, ...]) -> Verdict:
    setting = question.setting
    admission = admitted(setting, deadline)
    found = attempt(deadline.part(_SHARE_OF_THE_SEARCH), answer, question, admission, budget_for(deadline))
    stated = _of_parameters(setting) + (
        (ASSUMPTION,) if setting.is_asserted and not admission.is_proved else ()
    )
    if isinstance(found, Obstacle):
        evidence = attempt(deadline, _evidence, question)
        reason = f"Neither a proof nor a witness was found: {found}."
        return Verdict(question.claim(), "undecided", reason, stated, evidence=_or_none(evidence))
    if setting.is_asserted:
        return replace(found, assumptions=(*found.assumptions, *doubts))
    if ASSUMPTION in found.assumptions or doubts:
        return Verdict(question.claim(), "undecided", _what_would_follow(found, admission, doubts), stated)
    return found


def answer(question: Question, admission: Admission, budget: Budget) -> Verdict | Obstacle:
    """A verdict that may yet assume validity. A quick enclosure is preferred to a long search for a closed form."""
    found = _within(question, admission, QUICK)
    if isinstance(found, Obstacle) and found.cause is Cause.TOO_LARGE:
        found = _within(question, admission, budget)
    if isinstance(found, Obstacle) and question.setting.known.symbols:
        special = or_obstacle(_last_resorts, question, admission)
        return special if isinstance(special, Verdict) else found
    return found


def _last_resorts(question: Question, admission: Admission) -> Verdict | None:
    """For a family that the usual search leaves open."""
    if not isinstance(proof := proof_without_cuts(question), Obstacle):
        found = certified(question, proof, question.setting, admission, True)
        if isinstance(found, Verdict):
            return found
    return refuted_at_a_special_value(question, admission)


def refuted_at_a_special_value(question: Question, admission: Admission) -> Verdict | None:
    """A family may fail at one value only, such as that at which a variance vanishes on the given set."""
    refutations = (or_obstacle(_refuted, question, x, admission, QUICK) for x in special_instances(question))
    return next((found for found in refutations if isinstance(found, Verdict)), None)


def _within(question: Question, admission: Admission, budget: Budget) -> Verdict | Obstacle:
    proof = or_obstacle(question.prove, budget)
    found = (
        proof
        if isinstance(proof, Obstacle)
        else certified(question, proof, question.setting, admission, True)
    )
    if isinstance(found, Verdict):
        return found
    for instance in question.setting.instances():
        refuted = or_obstacle(_refuted, question, instance, admission, budget)
        if isinstance(refuted, Verdict):
            if ASSUMPTION not in refuted.assumptions:
                return refuted
            found = found if isinstance(found, Verdict) else refuted
    return found


def _refuted(question: Question, instance: Setting, family: Admission, budget: Budget) -> Verdict | None:
    """None if nothing refutes the claim in this instance, or if the instance is no covariance."""
    try:
        admission = admit(instance) if instance.values else family
    except InputError:
        return None
    if family.is_proved and not admission.is_proved:
        admission = family
    for outcome in question.refutations(instance, budget):
        if isinstance(found := certified(question, outcome, instance, admission, False), Verdict):
            return found
    return None


def certified(
    question: Question, outcome: Outcome, instance: Setting, admission: Admission, is_true: bool
) -> Verdict | Obstacle:
    """The verdict, if the checker accepts the whole certificate."""
    fields = question.fields()
    about = {"cover": fields.pop("cover")} if "cover" in fields else {}
    claim = {
        "claim": question.name if is_true else f"not {question.name}",
        **fields,
        "values": {symbol.name: proofs.text(value) for symbol, value in instance.values} or None,
        "covariance": admission.proofs,
        "proof": outcome.proof,
    }
    certificate = copy.deepcopy({**question.setting.problem.header, **about, "claims": [claim]})
    report = report_on(certificate)
    if not report.valid:
        return Obstacle(Cause.NOT_CONFIRMED, f"the checker could not confirm it: {report.failure}")
    assumed = (ASSUMPTION,) if report.findings[0].assumptions else ()
    values = listed(equation(*pair) for pair in instance.values)
    return Verdict(
        question.claim(),
        "proved" if is_true else "refuted",
        say("It fails for {}. {}", values, outcome.reason) if instance.values else outcome.reason,
        (*_of_parameters(instance), *assumed),
        certificate=certificate if is_true else None,
        refutation=None if is_true else certificate,
        witness=outcome.witness,
        determined_by=outcome.determined_by,
        predictors=outcome.predictors,
        argument=_argument(question, outcome, instance, is_true, is_valid=not assumed),
    )


def _argument(
    question: Question, outcome: Outcome, instance: Setting, is_true: bool, is_valid: bool
) -> Argument:
    kernel = question.setting.kernel
    is_brief = len(question.setting.problem.header["kernel"]) <= _LONGEST_KERNEL_SHOWN
    sentences = [
        say("Let $K(s,t) = {}$.", kernel) if is_brief else say("Let $K$ be the kernel of the certificate.")
    ]
    sentences += (
        [say("Take {}.", listed(equation(*pair) for pair in instance.values))] if instance.values else []
    )
    sentences += [question.domain()] if question.domain() else []
    validity = say(
        "That $K$ is a covariance where it is used is proved in the certificate; let $X$ be its process."
    )
    theorem = question.theorem
    if question.setting.squares:
        theorem = joined(
            [validity if is_valid else say("Let $X$ be a process with covariance $K$."), theorem]
        )
    assertion = say("Then {}.", lowered(question.claim(is_true)))
    return Argument(joined(sentences), assertion, theorem, outcome.reason)


def _of_parameters(setting: Setting) -> tuple[str, ...]:
    return (listed(setting.known.bounds),) if setting.known.symbols else ()


def _what_would_follow(conditional: Verdict, admission: Admission, doubts: tuple[str, ...]) -> Sentence:
    unproved = [*(["K is a covariance"] if ASSUMPTION in conditional.assumptions else []), *doubts]
    return say(
        "It is not proved that {}{}. If that is so, the claim is {}: {} To take it as given, say "
        "assume_covariance=True (--assume-covariance).",
        " or that ".join(unproved),
        f" ({admission.doubt})" if admission.doubt else "",
        "true" if conditional.status == "proved" else "false",
        conditional.reason,
    )


def _or_none(found: Evidence | Obstacle | None) -> Evidence | None:
    return None if isinstance(found, Obstacle) else found


def _evidence(question: Question) -> Evidence | None:
    """The conditional covariance at two simple times, in the first instance that is not shown to be no covariance."""
    if (open_equation := question.open_equation()) is None:
        return None
    for instance in question.setting.instances():
        try:
            admit(instance)
        except InputError:
            continue
        sample, (first, second, given) = instance.problem.sample, open_equation.at(instance)
        sides = [sample.without(spans, given) for spans in (first, second or first)]
        if all(sides):
            x, y = (sample.simple_points(side[-1])[0] for side in sides)
            evidence = conditional_evidence(Kernel(instance.kernel), y, x, given)
            values = "".join(f" for {name} = {value}" for name, value in instance.values)
            return Evidence(evidence.quantity + values, evidence.values)
    return None
