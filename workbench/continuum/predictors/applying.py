"""A functional applied to a kernel's first argument, or to a path. The checker has yet to verify what is found."""

from typing import NamedTuple

import sympy

from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.piecewise.separable import total
from workbench.continuum.problem import Problem, problem_for
from workbench.continuum.solvers.representers.functionals import Atom, Probe, probes
from workbench.continuum.solvers.representers.representer import Parts
from workbench.formulas.algebra import tidy
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import substitute
from workbench.formulas.constants import released
from workbench.formulas.vocabulary import s, t


class Applied(NamedTuple):
    """A `formula`, with the `cuts` that it took and the probes `seen`, for which the checker needs antiderivatives."""

    formula: sympy.Expr
    cuts: tuple[sympy.Expr, ...]
    seen: list[Probe]


def supports(parts: Parts) -> list[Segment]:
    return [Segment.point(part.place) if isinstance(part, Atom) else part.on for part, _ in parts]


def covariance_with(parts: Parts, problem: Problem, times: Spans) -> Applied:
    """t ↦ L_v K(v, t) on the times, for a functional that does not depend on s."""
    grid = problem.pieces.grid([*times, *supports(parts)])
    sample = problem.sample.inside(s, Segment.point(times[0].low))
    fixed = grid._replace(
        shifts=()
    )  # Nothing moves with s, but the kernel's formula may still change where v = t.
    seen = [
        probe._replace(grid=grid)
        for probe in probes(problem.pieces, fixed, [*map(Segment.closed, times)], sample)
    ]
    pieces = [(_acting(parts, probe), sympy.And(*probe.cell.condition(t))) for probe in seen]
    return Applied(sympy.Piecewise(*pieces, evaluate=False), grid.cuts, seen)


def on_path(parts: Parts, path: sympy.Expr, known: Assumptions, times: Spans) -> Applied:
    """L f, for a formula f in t that is defined on the times."""
    problem = problem_for(substitute(path, {t: s}), known)
    grid, anywhere = problem.pieces.grid([*times, *supports(parts)]), Segment.point(times[0].low)
    probe = Probe(problem.pieces, grid, anywhere, problem.sample.inside(s, anywhere).inside(t, anywhere))
    return Applied(_acting(parts, probe), grid.cuts, [probe])


def _acting(parts: Parts, probe: Probe) -> sympy.Expr:
    return released(tidy(sympy.Add(*(weight * total(part.act(probe)) for part, weight in parts))))
