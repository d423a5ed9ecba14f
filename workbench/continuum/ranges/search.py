"""The proofs that are proposed for the range of an entry, exact ones first. The checker's rule is `norms/ranges`."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy

from workbench.continuum import proofs
from workbench.continuum.limits import QUICK, Budget
from workbench.continuum.obstacles import Cause, Obstacle, Obstructed, or_obstacle
from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.prediction import EXPLICIT, obstacles_in, predict, written
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json
from workbench.continuum.questions.canonical import Canonical
from workbench.continuum.questions.unique import Unique
from workbench.continuum.ranges.shortest_path import shortest_paths
from workbench.continuum.separation import Separation, prove_separation
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.enclosure import enclose_along
from workbench.continuum.solvers.representers.echelon import Echelon
from workbench.domains.covers import Cover, Span
from workbench.kernels.core import Kernel

# Where Galerkin's method does not apply, paths pass through this many points of each overlap.
_POINTS_OF_AN_OVERLAP = 17
# A variance that remains is often far smaller than the variance, against which digits are counted.
_SPARE_DIGITS = 5
_DIGITS_OF_INNER_BOUNDS = 3


@dataclass(frozen=True)
class Search:
    """For two times, the `earlier` first, and the `cover` by the intervals that lead from one to the other."""

    setting: Setting
    cover: Cover
    earlier: sympy.Expr
    later: sympy.Expr
    digits: int
    budget: Budget

    @property
    def methods(self) -> list[Callable[[], Json | Obstacle]]:
        if len(self.cover) == 1:
            return [lambda: {"by": "known"}]
        if len(self.cover) == 2:
            return [lambda: {"by": "gap"}, self._one_overlap]
        return [lambda: {"by": "gap"}, lambda: {"by": "points"}, self._unique, self._paths, self._subsets]

    @property
    def _problem(self) -> Problem:
        return self.setting.problem

    @property
    def _chain(self) -> list[Spans]:
        return [self.cover.shared(p) for p in range(len(self.cover) - 1)]

    def _one_overlap(self) -> Json:
        (given,), x, y = self._chain, self.earlier, self.later
        pairs = {"between": (x, y), "earlier": (x, x), "later": (y, y)}
        found = {
            name: self._projection(*pair, given, self.digits + _SPARE_DIGITS) for name, pair in pairs.items()
        }
        return {"by": "overlap", **found}

    def _projection(self, first: sympy.Expr, second: sympy.Expr, given: Spans, digits: int) -> Json:
        """A proof of the value of <first, second>_W."""
        problem, points = self._problem, ((Span(first, first),), (Span(second, second),))
        for which, target in list(zip(("first", "second"), points, strict=True))[: len(set(points))]:
            stretches = predict(problem, given, target, self.budget, EXPLICIT)
            if not obstacles_in(stretches):
                grid = problem.pieces.grid([*points[0], *points[1], *given])
                proof = written(stretches, given, grid, (*points[0], *points[1]))
                return {**proof, "by": "representer", "predicted": which}
        separation = or_obstacle(prove_separation, problem, *points, given, self.budget)
        if isinstance(separation, Separation):
            return {**separation.proof, "by": "separation"}
        return {"by": "enclosure", "enclosure": self._enclosure(first, second, (given,), digits)}

    def _enclosure(
        self, first: sympy.Expr, second: sympy.Expr, chain: tuple[Spans, ...], digits: int
    ) -> Json:
        found = enclose_along(self._problem, first, second, chain, digits)
        if isinstance(found, Obstacle):
            raise Obstructed(found.reason, found.cause)
        return found.proof

    def _unique(self) -> Json | Obstacle:
        proof: Json = {"by": "unique"}
        for question in (Unique(self.setting, self.cover), Canonical(self.setting, self.cover)):
            if isinstance(found := question.prove(QUICK), Obstacle):
                return found
            proof[question.name] = found.proof
        return proof

    def _paths(self) -> Json | Obstacle:
        found = shortest_paths(self._problem, self.earlier, self.later, self._chain, self.digits)
        return found if isinstance(found, Obstacle) else {**found, "by": "paths"}

    def _subsets(self) -> Json | Obstacle:
        """Paths through points of the overlaps."""
        if self._problem.known.symbols:
            return Obstacle(Cause.DOES_NOT_APPLY, "an enclosure needs a value for every parameter")
        ends = [end for interval in self.cover.intervals for end in interval]
        for places in (lambda _: ends, _spread_over):
            subsets = [self._independent(places(overlap), overlap) for (overlap,) in self._chain]
            if (closed := self._closed(subsets)) is not None:
                break
        paths = shortest_paths(self._problem, self.earlier, self.later, subsets, self.digits)
        if isinstance(paths, Obstacle):
            return paths
        proof = {"by": "subsets", "through": list(map(proofs.intervals, subsets)), "paths": paths}
        if closed is not None:
            return {**proof, "closed": closed}
        inner = or_obstacle(self._inner)
        return {**proof, "inner": None if isinstance(inner, Obstacle) else inner}

    def _closed(self, subsets: list[Spans]) -> list[Json] | None:
        """Proofs that each overlap predicts the points before and after it from its own points alone."""
        stops, found = [(Span(self.earlier, self.earlier),), *subsets, (Span(self.later, self.later),)], []
        for p, overlap in enumerate(self._chain):
            if len(subsets[p]) == _POINTS_OF_AN_OVERLAP:
                return None
            neighbours = (*stops[p], *stops[p + 2])
            separation = or_obstacle(prove_separation, self._problem, neighbours, overlap, subsets[p], QUICK)
            if not isinstance(separation, Separation):
                return None
            found.append(separation.proof)
        return found

    def _inner(self) -> Json:
        x, y, chain, digits = self.earlier, self.later, tuple(self._chain), _DIGITS_OF_INNER_BOUNDS
        return {
            "between": self._enclosure(x, y, chain, digits),
            "earlier": self._projection(x, x, chain[0], digits),
            "later": self._projection(y, y, chain[-1], digits),
        }

    def _independent(self, places: list[sympy.Expr], overlap: Span) -> Spans:
        """The places that lie in the overlap, less those that the others determine."""
        sample = self._problem.sample
        times = sample.sorted(x for x in places if sample.holds(Segment.closed(overlap), sample(x)))
        span, rows = Echelon(), Kernel(self.setting.kernel).ball_matrix(times).tolist()
        return tuple(Span(x, x) for x, row in zip(times, rows, strict=True) if span.add(row))


def _spread_over(overlap: Span) -> list[sympy.Expr]:
    """Points that crowd towards the ends, where predictions put their weight."""
    shares = (sympy.Rational(k, _POINTS_OF_AN_OVERLAP - 1) for k in range(_POINTS_OF_AN_OVERLAP))
    return [overlap.low + (overlap.high - overlap.low) * x**2 * (3 - 2 * x) for x in shares]
