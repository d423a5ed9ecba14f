"""The answer to every yes-or-no question, with all that it rests on."""

from dataclasses import dataclass
from typing import Any, Literal

# "Proved" and "refuted" are rigorous. Floating point decides only up to a tolerance, and says so.
Status = Literal["proved", "refuted", "undecided", "numerically true", "numerically false"]


@dataclass(frozen=True, repr=False)
class Verdict:
    """The `status` of a `claim`, with the `reason` for it and the `assumptions` it rests on.

    A claim that fails has a `witness`. An undecided verdict may have `evidence`, and cannot be used as a boolean.
    About a kernel, a proof is a `certificate`, and a `refutation` is a certificate of the opposite claim.

    >>> import workbench as wb
    >>> verdict = wb.is_unique("s*t + s^2*t^2", "0:3/5, 2/5:1")
    >>> verdict.status, bool(verdict), isinstance(verdict, wb.Verdict)
    ('proved', True, True)
    """

    claim: str
    status: Status
    reason: str
    assumptions: tuple[str, ...] = ()
    certificate: dict[str, Any] | None = None
    witness: Any = None
    refutation: dict[str, Any] | None = None
    evidence: Any = None

    def __bool__(self) -> bool:
        if self.status == "undecided":
            raise TypeError(
                f"an undecided verdict is neither true nor false; look at .status ({self.reason})"
            )
        return self.status in ("proved", "numerically true")

    def __repr__(self) -> str:
        heading = f"{self.claim}: {self.status.upper()}"
        return "\n".join([heading, *(f"  {line}" for line in self.explanation())])

    def explanation(self) -> list[str]:
        """The sentences that follow the status when the verdict is printed."""
        return [self.reason, *(f"Assumed: {assumption}." for assumption in self.assumptions)]

    def to_json(self) -> dict[str, Any]:
        return {
            "claim": self.claim,
            "status": self.status,
            "reason": self.reason,
            "assumptions": list(self.assumptions),
        }
