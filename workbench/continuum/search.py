"""Conditioning, the one operation: how a set W predicts other times. Only what the checker accepts leaves here."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import sympy

from workbench.checker import queries
from workbench.continuum import proofs
from workbench.continuum.densities import jump
from workbench.continuum.functionals import Atom, Functional, Probe, residual
from workbench.continuum.piecewise.branches import Grid, Pieces
from workbench.continuum.piecewise.cells import NoClosedForm, Sample, Segment, adjoin
from workbench.continuum.piecewise.separable import total
from workbench.continuum.proofs import Json
from workbench.continuum.representers import find_representer, probes
from workbench.domains.covers import Span
from workbench.formulas.algebra import tidy
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import value_at
from workbench.formulas.constants import released
from workbench.formulas.evaluation import enclose
from workbench.formulas.quotients import TooLarge
from workbench.formulas.vocabulary import s, t

Spans = tuple[Span, ...]


class Predictor(NamedTuple):
    """The representer of every time in a segment; or, if None, the `obstacle` to finding one."""

    target: Segment
    functional: Functional | None
    obstacle: str = ""


class Difference(NamedTuple):
    """Two times at which K and <·,·>_W differ, the second of these values, and the proof."""

    point: sympy.Expr
    other: sympy.Expr
    projection: sympy.Expr
    proof: Json


@functools.lru_cache(maxsize=64)
def search_for(kernel: sympy.Expr, known: Assumptions) -> "Search":
    """Questions about one kernel share their representers."""
    return Search(kernel, known)


class Search:
    def __init__(self, kernel: sympy.Expr, known: Assumptions) -> None:
        self.kernel, self.known = kernel, known
        self.sample = Sample({symbol: enclose(value) for symbol, value in known.sample().items()})
        self.pieces = Pieces(kernel, self.sample)
        self.header = proofs.header(kernel, known)
        self._predictors: dict[Any, list[Predictor]] = {}
        self._separations: dict[Any, Json | str] = {}

    def require(self, step: Callable[..., object], *details: Any, header: Json | None = None) -> None:
        if (objection := queries.objection(header or self.header, step, *details)) is not None:
            raise NoClosedForm(f"the checker could not confirm it: {objection}")

    def predictors(self, targets: Spans, given: Spans) -> list[Predictor]:
        """Proposed representers for all of the targets outside the given set. `confirm` proves one."""
        if (targets, given) not in self._predictors:
            grid, found = self.pieces.grid([*targets, *given]), []
            for segment in self.sample.without(targets, given):
                found += self._predictors_along(list(self.sample.cells(segment, grid.cuts)), given, grid)
            self._predictors[targets, given] = found
        return self._predictors[targets, given]

    def confirm(self, predictor: Predictor, given: Spans) -> tuple[Functional, bool]:
        """The proved representer, and whether a denominator of it may vanish for some values of the parameters."""
        if predictor.functional is None:
            raise NoClosedForm(predictor.obstacle)
        step: tuple[Any, ...] = (
            queries.separates,
            [proofs.segment(predictor.target)],
            [],
            self._proof([predictor], (), given),
        )
        try:
            self.require(*step)
            return predictor.functional, False
        except NoClosedForm:
            if not self.known.symbols:
                raise
        # The identity is one between formulas, so what holds near the sample holds wherever they are defined.
        self.require(*step, header=proofs.header(self.kernel, self.known.near_sample()))
        return predictor.functional, True

    def separation(self, first: Spans, second: Spans, given: Spans) -> Json:
        """A proof that K(s, t) = <s,t>_W for s in the first set and t in the second, or else NoClosedForm."""
        key = (first, second, given)
        if key not in self._separations:
            obstacles = []
            for attempt in (self.by_analyticity, self._by_representers, self._from_the_other_side):
                try:
                    self._separations[key] = attempt(first, second, given)
                    break
                except NoClosedForm as obstacle:
                    obstacles.append(str(obstacle))
            else:
                self._separations[key] = obstacles[1]
        found = self._separations[key]
        if isinstance(found, str):
            raise NoClosedForm(found)
        return found

    def differences(self, first: Spans, second: Spans | None, given: Spans) -> Iterator[Difference]:
        """Where the separation equation seems to fail; with no second set, where a variance remains.

        For a kernel without parameters. The claim that uses a difference has the checker confirm it.
        """
        grid = self.pieces.grid([*first, *(second or ()), *given])
        others = self._simple_points(self.sample.without(second or (), given), grid)
        for predictor in self.predictors(first, given):
            for point in self._simple_points([predictor.target], grid):
                at_point = self._at_point(predictor, point, given)
                if at_point.functional is None:
                    break
                for other in [point] if second is None else others:
                    probe = self.probe(point, other, given)
                    if (gap := residual(at_point.functional, probe)) > 0 or gap < 0:
                        proof = self._proof([at_point], (Span(other, other),), given)
                        yield Difference(point, other, projection(at_point.functional, probe, point), proof)
                        break

    def conditional_covariance(self, point: sympy.Expr, other: sympy.Expr, given: Spans) -> sympy.Expr:
        """K - <·,·>_W at two times outside the given set."""
        (predictor,) = self.predictors((Span(point, point),), given)
        if predictor.functional is None:
            raise NoClosedForm(predictor.obstacle)
        proof = self._proof([predictor], (Span(other, other),), given)
        self.require(queries.evaluates, proofs.text(point), proofs.text(other), proof)
        value = value_at(self.kernel, {s: point, t: other}, self.known.sign)
        return tidy(value - projection(predictor.functional, self.probe(point, other, given), point))

    def probe(self, point: sympy.Expr, other: sympy.Expr, given: Spans) -> Probe:
        grid = self.pieces.grid([Span(point, point), Span(other, other), *given])
        sample = self.sample.inside(s, Segment.point(point)).inside(t, Segment.point(other))
        return Probe(self.pieces, grid, Segment.point(other), sample)

    def by_analyticity(self, first: Spans, second: Spans, given: Spans) -> Json:
        held = [*first, *second]
        for interval in (span for span in given if span.low != span.high):
            ends = self.sample.sorted(end for span in (*held, interval) for end in span)
            side, grid = Segment(ends[0], ends[-1], True, True), self.pieces.grid([*held, *given])
            inside = self.sample.inside(s, side)
            inside = inside.inside(t, Segment(s, side.high))
            formula = self.pieces.formula(inside(s), inside(t))
            if inside.is_zero(jump(formula)):
                steps = [proofs.analytic_step(x, side, formula) for x in self.sample.without(first, given)]
                return self._confirmed(first, second, proofs.prediction(steps, given, grid))
        raise NoClosedForm("the kernel is not analytic, or the given set holds no interval")

    def _by_representers(self, first: Spans, second: Spans, given: Spans) -> Json:
        found, grid = self.predictors(first, given), self.pieces.grid([*first, *second, *given])
        if first == second:
            second_segments = self.sample.without(second, given)
        else:
            second_segments = [Segment.closed(span) for span in second]
        for target, functional, obstacle in found:
            if functional is None:
                raise NoClosedForm(obstacle)
            cells = [
                cell for cell in self.sample.cells(target, grid.cuts) if target.is_point or not cell.is_point
            ]
            if not all(self._reproduces(functional, cell, second_segments, grid) for cell in cells):
                raise NoClosedForm("the two sides differ numerically, but no rigorous witness was confirmed")
        return self._confirmed(first, second, self._proof(found, second, given, first))

    def _from_the_other_side(self, first: Spans, second: Spans, given: Spans) -> Json:
        if first == second or all(
            predictor.functional is not None for predictor in self.predictors(first, given)
        ):
            raise NoClosedForm("the other side has nothing to add")
        return {**self._by_representers(second, first, given), "predicted": "second"}

    def _confirmed(self, first: Spans, second: Spans, proof: Json) -> Json:
        sets = ([proofs.segment(Segment.closed(span)) for span in spans] for spans in (first, second))
        self.require(queries.separates, *sets, proof)
        return proof

    def _proof(self, found: Sequence[Predictor], second: Spans, given: Spans, first: Spans = ()) -> Json:
        checked = [Segment.closed(span) for span in (*given, *second)]
        grid, steps = self.pieces.grid([*first, *(predictor.target for predictor in found), *checked]), []
        for target, functional, _ in found:
            assert functional is not None
            samples = [self.sample.inside(s, cell) for cell in self.sample.cells(target, grid.cuts)]
            integrates = not all(isinstance(part, Atom) for part in functional)
            seen = (
                [x for sample in samples for x in probes(self.pieces, grid, checked, sample)]
                if integrates
                else []
            )
            steps.append(proofs.representer_step(target, functional, seen))
        return proofs.prediction(steps, given, grid)

    def _solve(self, cell: Segment, given: Spans, grid: Grid) -> Predictor:
        try:
            return Predictor(
                cell, find_representer(self.pieces, grid, [Segment.closed(x) for x in given], cell)
            )
        except NoClosedForm as obstacle:
            return Predictor(cell, None, str(obstacle))
        except (TooLarge, ZeroDivisionError):
            return Predictor(cell, None, "the formulas of the representer grew too large")

    def _predictors_along(self, cells: list[Segment], given: Spans, grid: Grid) -> list[Predictor]:
        """Open cells are solved for; a point, or the next cell, keeps its neighbour's representer if that fits."""
        solved = {cell: self._solve(cell, given, grid) for cell in cells if not cell.is_point}
        segments = [Segment.closed(span) for span in given]
        for index, cell in enumerate(cells):
            if cell.is_point:
                beside = [solved[x].functional for x in cells[max(index - 1, 0) : index + 2] if x != cell]
                fitting = (x for x in beside if x is not None and self._reproduces(x, cell, segments, grid))
                kept = next(fitting, None)
                solved[cell] = self._solve(cell, given, grid) if kept is None else Predictor(cell, kept)
        runs = itertools.groupby((solved[cell] for cell in cells), key=lambda predictor: predictor[1:])
        return [
            Predictor(functools.reduce(lambda x, y: adjoin(x, y)[0], (p.target for p in run)), *key)
            for key, run in runs
        ]

    def _reproduces(self, functional: Functional, cell: Segment, on: list[Segment], grid: Grid) -> bool:
        sample = self.sample.inside(s, cell)
        if cell.is_point and any(
            part.place.has(s) and part.order for part in functional if isinstance(part, Atom)
        ):
            return False
        try:
            gaps = (residual(functional, probe) for probe in probes(self.pieces, grid, on, sample))
            return all(gap.is_finite() and gap.contains(0) for gap in gaps)
        except NoClosedForm:
            return False

    def _at_point(self, predictor: Predictor, point: sympy.Expr, given: Spans) -> Predictor:
        if predictor.functional is None:
            return self.predictors((Span(point, point),), given)[0]
        return Predictor(Segment.point(point), predictor.functional)

    def _simple_points(self, segments: Sequence[Segment], grid: Grid) -> list[sympy.Expr]:
        cells = [cell for segment in segments for cell in self.sample.cells(segment, grid.cuts)]
        ranked = [
            (cell.is_point, rank, x)
            for cell in cells
            for rank, x in enumerate(self.sample.simple_points(cell))
        ]
        return [x for *_, x in sorted(ranked, key=lambda entry: entry[:2])]


def projection(functional: Functional, probe: Probe, point: sympy.Expr) -> sympy.Expr:
    """<s,t>_W exactly, for s at the point and t at the probe's."""
    products = (weight * total(part.act(probe)) for part, weight in functional.items())
    return released(tidy(sympy.Add(*products).xreplace({s: point})))
