"""What the search found, written as the JSON that the checker reads."""

from collections.abc import Iterable
from typing import Any

import sympy

from workbench.checker.certificates import FORMAT, VERSION
from workbench.continuum.obstacles import Cause, Obstructed
from workbench.continuum.piecewise.branches import Grid
from workbench.continuum.piecewise.cells import Segment
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.constants import Constant, spelled_out
from workbench.formulas.printing import readable

Json = dict[str, Any]


def text(expression: sympy.Expr) -> str:
    """A formula in the checker's language."""
    if expression.has(Constant) and (expression := spelled_out(expression)).has(Constant):
        raise Obstructed("the kernel's constants are too long to write out for the checker", Cause.TOO_LARGE)
    return readable(expression)


def header(kernel: sympy.Expr, known: Assumptions) -> Json:
    """The fields of a certificate that say what it is about."""
    parameters = [
        {
            "name": bound.symbol.name,
            "low": None if bound.low is None else text(bound.low),
            "high": None if bound.high is None else text(bound.high),
            "has_low": bound.has_low,
            "has_high": bound.has_high,
        }
        for bound in known.bounds
    ]
    return {"format": FORMAT, "version": VERSION, "kernel": text(kernel), "parameters": parameters}


def ends(span: Any) -> list[str]:
    return [text(span[0]), text(span[1])]


def intervals(spans: Iterable[Any]) -> list[list[str]]:
    return [ends(span) for span in spans]


def segment(cell: Segment) -> Json:
    return {
        "low": text(cell.low),
        "high": text(cell.high),
        "has_low": cell.has_low,
        "has_high": cell.has_high,
    }


def grid(hints: Grid) -> Json:
    return {"cuts": [text(cut) for cut in hints.cuts], "lags": [text(lag) for lag in hints.lags]}


def prediction(steps: list[Json], given: Iterable[Any], hints: Grid, predicted: str = "first") -> Json:
    """The steps by which the given set predicts the first or the second set of a claim."""
    return {"predicted": predicted, "given": intervals(given), **grid(hints), "steps": steps}
