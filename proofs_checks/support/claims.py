"""A claim: its statement, and the steps that test it."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from proofs_checks.support.requirements import Contradicted

SYMBOLIC, EXACT, ENCLOSURE, NUMERICAL = "symbolic", "exact", "enclosure", "numerical"
STRENGTHS = {
    SYMBOLIC: "for all values of the symbols in the families named; not for all kernels or covers",
    EXACT: "on the instances named, without rounding",
    ENCLOSURE: "on the instances named, with rigorous error bounds",
    NUMERICAL: "evidence in floating point; no proof",
}
WIDTH = 110

Work = Callable[[], None]
Role = Literal["check", "control", "caveat"]


@dataclass(frozen=True)
class Outcome:
    """How one step ended. `evidence` is a control's counterexample, or the reason for a failure."""

    role: Role
    strength: str
    covers: str
    passed: bool
    evidence: str

    def text(self, details: bool) -> str:
        label = f"  {self.role if self.passed else 'FAILED':8}{self.strength:11}"
        shown = f" [{self.evidence}]" if self.evidence and (details or not self.passed) else ""
        return textwrap.fill(
            self.covers + shown, WIDTH, initial_indent=label, subsequent_indent=" " * len(label)
        )


@dataclass(frozen=True)
class Step:
    role: Role
    strength: str
    work: Work
    fails_on: str

    def run(self) -> Outcome:
        try:
            self.work()
            passed = self.role != "control"
            evidence = "" if passed else "the check passed without the hypothesis"
        except Contradicted as contradiction:
            evidence = str(contradiction)
            passed = self.role == "control" and self.fails_on in evidence
        except Exception as error:  # one broken step must not hide the rest of the ledger
            passed, evidence = False, f"{type(error).__name__}: {error}"
        return Outcome(self.role, self.strength, _one_line(self.work.__doc__), passed, evidence)


@dataclass(frozen=True)
class Entry:
    """A claim's entry in the ledger."""

    name: str
    statement: str
    outcomes: list[Outcome]

    @property
    def missing(self) -> list[str]:
        return [role for role in ("check", "control") if all(step.role != role for step in self.outcomes)]

    @property
    def passed(self) -> bool:
        return not self.missing and all(step.passed for step in self.outcomes)

    @property
    def result(self) -> str:
        if not self.passed:
            return "FAILED" + "".join(f", no {role}" for role in self.missing)
        return "passed, with caveats" if any(step.role == "caveat" for step in self.outcomes) else "passed"

    @property
    def strengths(self) -> list[str]:
        """Those of the checks that passed. Controls and caveats lend a claim no strength."""
        reached = {step.strength for step in self.outcomes if step.role == "check" and step.passed}
        return [strength for strength in STRENGTHS if strength in reached]

    def text(self, details: bool = False) -> str:
        statement = textwrap.wrap(self.statement, WIDTH, initial_indent="  ", subsequent_indent="  ")
        steps = [step.text(details) for step in self.outcomes]
        return "\n".join([f"{self.name}: {self.result}", *(statement if details else []), *steps])

    __str__ = text

    def to_json(self) -> dict[str, Any]:
        about = {"claim": self.name, "statement": self.statement, "result": self.result}
        steps = [vars(step) for step in self.outcomes]
        return {**about, "passed": self.passed, "strengths": self.strengths, "steps": steps}


@dataclass
class Claim:
    """A statement, with functions that test it. The docstring of each says exactly what it covers.

    >>> from proofs_checks import require
    >>> claim = Claim("squares", "The square of a whole number above 1 exceeds it.")
    >>> @claim.check(EXACT)
    ... def small():
    ...     '''From 2 to 9.'''
    ...     require(all(n * n > n for n in range(2, 10)), "a square is too small")
    >>> print(claim.run())
    squares: FAILED, no control
      check   exact      From 2 to 9.
    """

    name: str
    statement: str | None
    steps: list[Step] = field(default_factory=list)

    def check(self, strength: str) -> Callable[[Work], Work]:
        """A step that supports the claim."""
        return self._adding("check", strength)

    def control(self, strength: str, fails_on: str) -> Callable[[Work], Work]:
        """A step that drops a hypothesis. It must be contradicted, with `fails_on` in the message."""
        return self._adding("control", strength, fails_on)

    def caveat(self, strength: str) -> Callable[[Work], Work]:
        """A step that shows where the wording, or its hypothesis, fails."""
        return self._adding("caveat", strength)

    def run(self) -> Entry:
        return Entry(self.name, _one_line(self.statement), [step.run() for step in self.steps])

    def _adding(self, role: Role, strength: str, fails_on: str = "") -> Callable[[Work], Work]:
        if strength not in STRENGTHS:
            raise ValueError(f"the strength must be one of {', '.join(STRENGTHS)}, not {strength!r}")

        def add(work: Work) -> Work:
            self.steps.append(Step(role, strength, work, fails_on))
            return work

        return add


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())
