"""What an overlap leaves of the process at some times, made orthogonal: the variables that a contraction correlates."""

import itertools
from typing import Any, NamedTuple

import sympy

from workbench.continuum import proofs
from workbench.continuum.contractions.blocks import Block, Matrix, described
from workbench.continuum.limits import USUAL
from workbench.continuum.norms.formulas import function_from
from workbench.continuum.norms.layout import Layout
from workbench.continuum.obstacles import Obstructed
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.piecewise.separable import total
from workbench.continuum.prediction import EXPLICIT, predict
from workbench.continuum.proofs import Json
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.representers.functionals import Atom
from workbench.continuum.solvers.representers.representer import Representer
from workbench.domains.covers import Cover, Span
from workbench.errors import InputError
from workbench.formulas.algebra import tidy
from workbench.formulas.constants import released
from workbench.formulas.printing import readable
from workbench.formulas.vocabulary import s


class _Innovation(NamedTuple):
    """A variable, as the `parts` of a functional, with its `covariances` with X(t) on each cell and its `variance`."""

    parts: dict[Any, sympy.Expr]
    covariances: list[sympy.Expr]
    variance: sympy.Expr


def contraction_blocks(
    setting: Setting,
    cover: Cover,
    overlap: int,
    left: list[sympy.Expr],
    right: list[sympy.Expr],
    contractions: list[Matrix],
) -> list[Block]:
    """A verified block for each contraction, where the setting is that of K⋆."""
    problem, (domain,) = setting.problem, setting.squares
    places = [*left, *right, *(end for interval in cover.intervals for end in interval)]
    layout = Layout(problem, sympy.S.Zero, domain, places)
    sides = [_innovations(layout, cover.shared(overlap), times) for times in (left, right)]
    members = [[_member(innovation, layout, places) for innovation in side] for side in sides]
    functions = [[function for function, _ in side] for side in members]
    about = {
        "by": "contraction",
        **described(setting, cover, layout.grid),
        "left": [proof for _, proof in members[0]],
        "right": [proof for _, proof in members[1]],
    }
    blocks = []
    for matrix in contractions:
        weights = [
            [
                entry / sympy.sqrt(released(a.variance * c.variance))
                for entry, c in zip(row, sides[1], strict=True)
            ]
            for row, a in zip(matrix, sides[0], strict=True)
        ]
        proof = {**about, "contraction": [list(map(proofs.text, row)) for row in matrix]}
        blocks.append(Block(functions[0], functions[1], weights, proof).verified(setting))
    return blocks


def _innovations(layout: Layout, given: Spans, times: list[sympy.Expr]) -> list[_Innovation]:
    """What is left of X at each time, given the set and the times before it in the list (Gram and Schmidt)."""
    found: list[_Innovation] = []
    for time in times:
        parts = {Atom(time): sympy.S.One}
        for part, weight in _prediction(layout, given, time):
            parts[part] = parts.get(part, 0) - weight
        for earlier in found:
            multiple = _value_at(time, earlier.covariances, layout) / earlier.variance
            for part, weight in earlier.parts.items():
                parts[part] = tidy(parts.get(part, 0) - multiple * weight)
        covariances = [
            tidy(sympy.Add(*(weight * total(layout.column(part)[k]) for part, weight in parts.items())))
            for k in range(len(layout.probes))
        ]
        variance = _value_at(time, covariances, layout)
        if layout.sample.is_zero(variance):
            raise InputError(f"no variance remains at {readable(time)}, so there is nothing to correlate")
        found.append(_Innovation(parts, covariances, variance))
    return found


def _prediction(layout: Layout, given: Spans, time: sympy.Expr) -> list[tuple[Any, sympy.Expr]]:
    """The best prediction of X at a time, with each integral split at the layout's cuts."""
    if not given:
        return []
    ((_, predictor),) = predict(layout.problem, given, (Span(time, time),), USUAL, EXPLICIT)
    if not isinstance(predictor, Representer):
        raise Obstructed(str(predictor))
    parts: list[tuple[Any, sympy.Expr]] = []
    for part, weight in predictor.parts:
        if isinstance(part, Atom):
            pieces: list[Any] = [part._replace(place=part.place.xreplace({s: time}))]
        else:
            cells = layout.sample.cells(part.on, layout.grid.cuts)
            pieces = [part._replace(on=cell) for cell in cells if not cell.is_point]
        parts += [(piece, tidy(weight.xreplace({s: time}))) for piece in pieces]
    return parts


def _value_at(time: sympy.Expr, covariances: list[sympy.Expr], layout: Layout) -> sympy.Expr:
    holding = (layout.sample.holds(probe.cell, layout.sample(time)) for probe in layout.probes)
    return next(itertools.compress(covariances, holding))


def _member(innovation: _Innovation, layout: Layout, places: list[sympy.Expr]) -> tuple[sympy.Expr, Json]:
    """The variable's covariance with X(t) as one formula, and the proof that it is."""
    on_cells = {
        probe.cell: formula for probe, formula in zip(layout.probes, innovation.covariances, strict=True)
    }
    function = function_from([(cell, on_cells[cell]) for cell in layout.cells])
    functional = Layout(layout.problem, function, layout.times, places).written(
        list(innovation.parts.items())
    )
    return function, {
        "function": proofs.text(function),
        "variance": proofs.text(innovation.variance),
        **functional,
    }
