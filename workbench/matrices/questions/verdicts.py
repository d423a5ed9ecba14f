"""How an answer about a matrix becomes a verdict: rigorous for exact entries, and numerical for floats."""

from typing import Any

from workbench.matrices.input.partial import Partial
from workbench.verdict import Status


def verdict_fields(
    claim: str, holds: bool | None, reason: str, matrix: Partial, assumptions: tuple[str, ...]
) -> dict[str, Any]:
    """The fields of a `Verdict`. What was assumed of any symbols is part of the claim, and so is not hidden."""
    status: Status
    if holds is None:
        status = "undecided"
    elif matrix.mode.kind == "float":
        status = "numerically true" if holds else "numerically false"
    else:
        status = "proved" if holds else "refuted"
    if assumptions:
        claim = f"where {' and '.join(assumptions)}, {claim}"
    if matrix.given is not None:
        claim = f"{claim}, once its rounded entries are moved to valid ones"
    return {"claim": claim, "status": status, "reason": reason, "assumptions": assumptions}
