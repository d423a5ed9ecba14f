"""What the search found, written as the JSON that the checker reads."""

from collections.abc import Iterable
from typing import Any

import sympy

from workbench.checker.certificates import FORMAT, VERSION
from workbench.continuum.functionals import Atom, Density, Functional, Probe
from workbench.continuum.piecewise.branches import Grid
from workbench.continuum.piecewise.cells import NoClosedForm, Segment
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.constants import Constant, spelled_out
from workbench.formulas.printing import readable
from workbench.formulas.vocabulary import s

Json = dict[str, Any]
_INTEGRATION_VARIABLE = {s: sympy.Symbol("_v", real=True)}


def text(expression: sympy.Expr) -> str:
    if expression.has(Constant) and (expression := spelled_out(expression)).has(Constant):
        raise NoClosedForm("the kernel's constants are too long to write out for the checker")
    return readable(expression)


def header(kernel: sympy.Expr, known: Assumptions) -> Json:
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


def representer_step(target: Segment, functional: Functional, probes: list[Probe]) -> Json:
    atoms = [
        {
            "at": text(part.place),
            "order": part.order,
            "side": {-1: "left", 0: None, 1: "right"}[part.side],
            "weight": text(weight),
        }
        for part, weight in functional.items()
        if isinstance(part, Atom)
    ]
    densities = [
        {
            "on": ends(part.on),
            "density": text(part.function.xreplace(_INTEGRATION_VARIABLE)),
            "weight": text(weight),
            "primitives": [
                text(primitive.xreplace(_INTEGRATION_VARIABLE))
                for primitive in dict.fromkeys(x for probe in probes for x in part.primitives(probe))
            ],
        }
        for part, weight in functional.items()
        if isinstance(part, Density)
    ]
    return {"for": segment(target), "by": "representer", "atoms": atoms, "densities": densities}


def analytic_step(target: Segment, side: Segment, formula: sympy.Expr) -> Json:
    return {"for": segment(target), "by": "analyticity", "on": ends(side), "formula": text(formula)}


def prediction(steps: list[Json], given: Iterable[Any], hints: Grid, predicted: str = "first") -> Json:
    return {"predicted": predicted, "given": intervals(given), **grid(hints), "steps": steps}
