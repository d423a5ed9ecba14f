"""Finding the claims, and setting out their entries."""

import importlib
import pkgutil

import proofs_checks
from proofs_checks.support.claims import STRENGTHS, Claim, Entry


def claims() -> dict[str, Claim]:
    """The `claim` of every module of the package, by name."""
    modules = [
        importlib.import_module(f"proofs_checks.{module.name}")
        for module in pkgutil.iter_modules(proofs_checks.__path__)
        if not module.ispkg and not module.name.startswith("_")
    ]
    return {module.__name__.split(".")[1].replace("_", "-"): module.claim for module in modules}


def summary(entries: list[Entry]) -> str:
    """One line a claim, and what the strengths mean."""
    rows = [("claim", "result", "strength of its checks")]
    rows += [(entry.name, entry.result, ", ".join(entry.strengths) or "none") for entry in entries]
    first, second = (max(len(row[column]) for row in rows) + 2 for column in (0, 1))
    table = [f"{name:{first}}{result:{second}}{strengths}" for name, result, strengths in rows]
    legend = [f"{strength:11}{meaning}" for strength, meaning in STRENGTHS.items()]
    count = f"{sum(entry.passed for entry in entries)} of {len(entries)} claims passed."
    return "\n".join([*table, "", *legend, "", count])
