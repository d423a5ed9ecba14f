"""The answer to a question: proved, refuted or undecided, with all that it rests on."""

from dataclasses import dataclass, field
from typing import Any, Literal

import mpmath
import sympy

from workbench import verdict
from workbench.continuum.evidence import Evidence
from workbench.continuum.sentences import as_latex, say
from workbench.domains.covers import Span
from workbench.formulas.evaluation import to_digits
from workbench.formulas.printing import readable


@dataclass(frozen=True)
class Witness:
    """Two times at which the separation equation fails: K(s,t) is `value`, but <s,t>_W is `projection`.

    If s = t, a variance remains at that time. `parameters` are the values at which the kernel was taken.

    >>> import workbench as wb
    >>> witness = wb.is_independent("triangle", "1/5", "9/10", given="2/5:3/5").witness
    >>> witness.s, witness.t, witness.value, witness.projection
    (1/5, 9/10, 3/10, 11/30)
    """

    s: sympy.Expr
    t: sympy.Expr
    value: sympy.Expr
    projection: sympy.Expr
    given: tuple[Span, ...]
    parameters: dict[str, sympy.Expr] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        numbers = {name: getattr(self, name) for name in ("value", "projection")}
        return {
            "s": readable(self.s),
            "t": readable(self.t),
            **{
                name: {"exact": readable(x), "decimal": mpmath.nstr(to_digits(x, 30), 30)}
                for name, x in numbers.items()
            },
            "given": [[readable(end) for end in span] for span in self.given],
            "parameters": {name: readable(value) for name, value in self.parameters.items()},
        }


@dataclass(frozen=True, repr=False)
class Verdict(verdict.Verdict):
    """The `status` of a `claim`, with the `reason` for it and the `assumptions` it rests on.

    Proved: `certificate`. Refuted: `witness`, and a `refutation`, which is a certificate of the opposite claim.
    Undecided: `evidence`; such a verdict cannot be used as a boolean. For uniqueness, `determined_by` is the
    interval that determines the process, and a witness is a pair: one on the left and one on the right.

    >>> import workbench as wb
    >>> verdict = wb.is_unique("s*t + s^2*t^2", "0:3/5, 2/5:1")
    >>> verdict.status, bool(verdict), str(verdict.determined_by)
    ('proved', True, '[0, 3/5]')
    """

    claim: str
    status: Literal["proved", "refuted", "undecided"]
    reason: str
    assumptions: tuple[str, ...] = ()
    certificate: dict[str, Any] | None = None
    witness: Any = None
    refutation: dict[str, Any] | None = None
    evidence: Evidence | None = None
    determined_by: Span | None = None

    def __bool__(self) -> bool:
        if self.status == "undecided":
            raise TypeError(
                f"an undecided verdict is neither true nor false; look at .status ({self.reason})"
            )
        return self.status == "proved"

    def __repr__(self) -> str:
        lines = [f"{self.claim}: {self.status.upper()}", *(f"  {line}" for line in self._lines())]
        return "\n".join(lines)

    def latex(self) -> str:
        """A paragraph for a document that loads amsmath."""
        return " ".join(
            [f"\\textbf{{{as_latex(self.claim)}: {self.status}.}}", *map(as_latex, self._lines())]
        )

    def _repr_markdown_(self) -> str:
        return " ".join([f"**{as_latex(self.claim)}: {self.status}.**", *map(as_latex, self._lines())])

    def _repr_latex_(self) -> str:
        return self.latex()

    def to_json(self) -> dict[str, Any]:
        witnesses = self.witness if type(self.witness) is tuple else (self.witness,)
        return {
            "claim": self.claim,
            "status": self.status,
            "reason": self.reason,
            "assumptions": list(self.assumptions),
            "witnesses": [witness.to_json() for witness in witnesses if witness is not None],
            "evidence": self.evidence and self.evidence.to_json(),
            "determined_by": self.determined_by and [readable(end) for end in self.determined_by],
            "certificate": self.certificate,
            "refutation": self.refutation,
        }

    def _lines(self) -> list[str]:
        lines = [self.reason]
        lines += [f"Evidence, not proof: {self.evidence}."] if self.evidence else []
        return lines + [say("Assumed: {}.", assumption) for assumption in self.assumptions]
