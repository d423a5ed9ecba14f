"""A prediction in closed form: a functional of values, derivatives and integrals of the process on the given set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import sympy

from workbench.continuum import proofs
from workbench.continuum.obstacles import or_obstacle
from workbench.continuum.piecewise.branches import Grid
from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.piecewise.separable import total
from workbench.continuum.proofs import Json
from workbench.continuum.solvers.predictor import Discrepancy, Predictor
from workbench.continuum.solvers.representers.functionals import Atom, Density, Probe, probes, residual
from workbench.continuum.wording.predictions import functional_in_words, heading
from workbench.continuum.wording.sentences import Sentence, ending_in_display, listed, mathematics, say
from workbench.domains.covers import Span
from workbench.formulas.algebra import tidy
from workbench.formulas.constants import released
from workbench.formulas.vocabulary import s, t

Parts = tuple[tuple[Atom | Density, sympy.Expr], ...]
_IN_V = {s: sympy.Symbol("_v", real=True)}
_SIDES = {-1: "left", 0: None, 1: "right"}


@dataclass(frozen=True, repr=False)
class Representer(Predictor):
    """`parts` pairs each value, derivative or integral with its weight, which is a function of the predicted time s."""

    parts: Parts

    def step(self, grid: Grid, compared: Spans) -> Json:
        integrates = any(isinstance(part, Density) for part, _ in self.parts)
        seen = list(self._probes(grid, compared)) if integrates else []
        return {"for": proofs.segment(self.target), "by": "representer", **written_parts(self.parts, seen)}

    def seems_to_reproduce(self, cell: Segment, times: Sequence[Segment], grid: Grid) -> bool:
        has_moving_derivative = any(isinstance(x, Atom) and x.side and x.place.has(s) for x, _ in self.parts)
        if cell.is_point and has_moving_derivative:
            return False  # At the end of its cell, such a derivative may be taken from outside the given set.

        def fits() -> bool:
            problem = self.problem
            tried = probes(problem.pieces, grid, times, problem.sample.inside(s, cell))
            gaps = (residual(dict(self.parts), probe) for probe in tried)
            return all(gap.is_finite() and gap.contains(0) for gap in gaps)

        return or_obstacle(fits) is True

    def discrepancies(self, pairs: Sequence[tuple[sympy.Expr, sympy.Expr]]) -> Iterator[Discrepancy]:
        for point, other in pairs:
            probe = self.probe_at(point, other)
            gap = residual(dict(self.parts), probe)
            if gap > 0 or gap < 0:
                at_point = replace(self, target=Segment.point(point))
                step = at_point.step(probe.grid, (Span(other, other),))
                proof = proofs.prediction([step], self.given, probe.grid)
                yield Discrepancy(point, other, self._projection(probe, point), at_point, proof)

    def probe_at(self, point: sympy.Expr, other: sympy.Expr) -> Probe:
        """The kernel with s at one time and t at another."""
        problem = self.problem
        grid = problem.pieces.grid([Span(point, point), Span(other, other), *self.given])
        sample = problem.sample.inside(s, Segment.point(point)).inside(t, Segment.point(other))
        return Probe(problem.pieces, grid, Segment.point(other), sample)

    def describe(self) -> Sentence:
        at_target = {s: self.target.low} if self.target.is_point else {}
        functional = ending_in_display(functional_in_words(self.parts, at_target))
        return say("{} is {}", heading(self.target, self.given), functional)

    def justify(self) -> Sentence:
        time = self.target.low if self.target.is_point else s
        covariance = mathematics("Cov(Y, X(t))", "\\operatorname{Cov}(Y, X(t))")
        return say(
            "Indeed this variable $Y$ lies in the closed span of $X$ on {}, and a direct computation shows that "
            "${} = K({}, t)$ for every $t$ in that set.",
            listed(self.given),
            covariance,
            time,
        )

    def _projection(self, probe: Probe, point: sympy.Expr) -> sympy.Expr:
        """<s,t>_W exactly, for s at the point and t at the probe's."""
        products = (weight * total(part.act(probe)) for part, weight in self.parts)
        return released(tidy(sympy.Add(*products).xreplace({s: point})))

    def _probes(self, grid: Grid, compared: Spans) -> Iterator[Probe]:
        """One for each pair of cells on which the checker will integrate."""
        problem, times = self.problem, [Segment.closed(span) for span in (*self.given, *compared)]
        for cell in problem.sample.cells(self.target, grid.cuts):
            yield from probes(problem.pieces, grid, times, problem.sample.inside(s, cell))


def written_parts(parts: Parts, seen: list[Probe]) -> Json:
    """A functional as the checker reads it, with antiderivatives for the formulas at the probes."""
    return {
        "atoms": [_written_atom(part, weight) for part, weight in parts if isinstance(part, Atom)],
        "densities": [
            _written_density(part, weight, seen) for part, weight in parts if isinstance(part, Density)
        ],
    }


def _written_atom(atom: Atom, weight: sympy.Expr) -> Json:
    return {
        "at": proofs.text(atom.place),
        "order": atom.order,
        "side": _SIDES[atom.side],
        "weight": proofs.text(weight),
    }


def _written_density(density: Density, weight: sympy.Expr, seen: list[Probe]) -> Json:
    primitives = dict.fromkeys(primitive for probe in seen for primitive in density.primitives(probe))
    return {
        "on": proofs.ends(density.on),
        "density": proofs.text(density.function.xreplace(_IN_V)),
        "weight": proofs.text(weight),
        "primitives": [proofs.text(primitive.xreplace(_IN_V)) for primitive in primitives],
    }
