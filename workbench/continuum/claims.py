"""Turning a proof into a verdict. Only a claim that the checker has verified is called proved or refuted."""

import contextlib
import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from workbench.checker.certificates import Finding, recheck
from workbench.continuum import proofs
from workbench.continuum.budget import searching
from workbench.continuum.evidence import Evidence, conditional_evidence
from workbench.continuum.piecewise.cells import NoClosedForm
from workbench.continuum.proofs import Json
from workbench.continuum.search import Difference, Spans
from workbench.continuum.sentences import equation, listed, say
from workbench.continuum.setting import Setting
from workbench.continuum.verdicts import Verdict, Witness
from workbench.formulas.branches import value_at
from workbench.formulas.decisions import sign
from workbench.formulas.vocabulary import s, t
from workbench.kernels.core import Kernel


@dataclass
class Question:
    """One claim about a setting. `about` holds the certificate's fields for the cover, or `sets` for the claim's."""

    claim: str
    name: str
    setting: Setting
    seconds: float
    about: Json = field(default_factory=dict)
    sets: Json = field(default_factory=dict)
    taken_on_trust: tuple[str, ...] = ()
    # The separation equation that evidence is about, should the question stay open.
    open_equation: tuple[Spans, Spans | None, Spans] | None = None

    def decide(self, work: Callable[[], Verdict]) -> Verdict:
        admission = self.setting.admit(self.seconds)
        try:
            return searching(self.seconds, work)
        except NoClosedForm as obstacle:
            assumptions = (*self._of_parameters(), *admission.assumed, *self.taken_on_trust)
            reason = f"Neither a proof nor a witness was found: {obstacle}."
            return Verdict(self.claim, "undecided", reason, assumptions, evidence=self._evidence())

    def proved(self, proof: Json, reason: str, **more: Any) -> Verdict:
        certificate, finding = self._verified(self.name, proof, self.setting)
        if any("analyticity" in ground for ground in finding.rests_on):
            reason = say(
                "{} $K$ is real-analytic there, and an interval determines an analytic process.", reason
            )
        if any(ground.startswith("an identity") for ground in finding.rests_on):
            reason = say(
                "{} It rests on an exact identity for the best linear prediction{}.", reason, _made_of(proof)
            )
        assumptions = (*self._of_parameters(), *finding.assumptions, *self.taken_on_trust)
        return Verdict(self.claim, "proved", reason, assumptions, certificate, **more)

    def refuted(self, proof: Json, reason: str, witness: Any, instance: Setting) -> Verdict:
        refutation, finding = self._verified(f"not {self.name}", proof, instance)
        if instance.values:
            reason = say("It fails for {}. {}", listed(equation(*pair) for pair in instance.values), reason)
        assumptions = (*finding.assumptions, *self.taken_on_trust)
        return Verdict(self.claim, "refuted", reason, assumptions, witness=witness, refutation=refutation)

    def differences(
        self, first: Spans, second: Spans | None, given: Spans
    ) -> Iterator[tuple[Setting, Difference]]:
        for instance in self.setting.instances():
            sets = instance.spans(first), second and instance.spans(second), instance.spans(given)
            for _, difference in zip(range(2), instance.search.differences(*sets), strict=False):
                yield instance, difference

    def _verified(self, name: str, proof: Json, setting: Setting) -> tuple[Json, Finding]:
        values = {symbol.name: proofs.text(value) for symbol, value in setting.values} or None
        claim = {
            "claim": name,
            **self.sets,
            "values": values,
            "covariance": setting.admit(self.seconds).proofs,
            "proof": proof,
        }
        certificate = copy.deepcopy({**self.setting.search.header, **self.about, "claims": [claim]})
        report = recheck(certificate, self.seconds)
        if not report.valid:
            raise NoClosedForm(f"the checker could not confirm it: {report.failure}")
        return certificate, report.findings[0]

    def _of_parameters(self) -> tuple[str, ...]:
        return (listed(self.setting.known.bounds),) if self.setting.known.symbols else ()

    def _evidence(self) -> Evidence | None:
        def measure(first: Spans, second: Spans | None, given: Spans) -> Evidence | None:
            for instance in self.setting.instances():
                sample, held = instance.search.sample, instance.spans(given)
                sides = [sample.without(instance.spans(spans), held) for spans in (first, second or first)]
                if all(sides):
                    x, y = (sample.simple_points(side[-1])[0] for side in sides)
                    evidence = conditional_evidence(Kernel(instance.kernel), y, x, held)
                    values = "".join(f" for {name} = {value}" for name, value in instance.values)
                    return Evidence(evidence.quantity + values, evidence.values)
            return None

        with contextlib.suppress(NoClosedForm):
            if (sets := self.open_equation) is not None:
                return searching(max(self.seconds, 2), lambda: measure(*sets))
        return None


def witness_of(difference: Difference, instance: Setting, given: Spans) -> Witness:
    x, y = instance.search.sample.sorted([difference.point, difference.other]) * (
        1 + (difference.point == difference.other)
    )
    value = value_at(instance.kernel, {s: x, t: y}, sign)
    parameters = {symbol.name: number for symbol, number in instance.values}
    return Witness(x, y, value, difference.projection, instance.spans(given), parameters)


def witness_proof(difference: Difference, taken_from: str = "first") -> Json:
    places = {"point": proofs.text(difference.point), "other": proofs.text(difference.other)}
    return {**places, "taken_from": taken_from, **difference.proof}


def _made_of(proof: Json) -> str:
    steps = [
        step
        for part in proof.get("overlaps", [proof])
        for step in part["steps"]
        if step["by"] == "representer"
    ]
    orders = {atom["order"] for step in steps for atom in step["atoms"]}
    kinds = ["values"] * (0 in orders) + ["derivatives"] * any(orders)
    kinds += ["integrals"] * any(step["densities"] for step in steps)
    return f", which uses {' and '.join(kinds)} of the process" if kinds else ", which is zero"
