"""Is a band a graph of a kernel? It is exactly when every interval of the band's width separates."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy

from workbench.continuum import proofs
from workbench.continuum.graphs.separators import across, failures, with_moving_ends
from workbench.continuum.graphs.shapes import Found, thin_shape
from workbench.continuum.limits import Budget
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.piecewise.cells import Segment
from workbench.continuum.problem import Problem
from workbench.continuum.questions.question import Equation, Outcome, Question
from workbench.continuum.separation import prove_separation
from workbench.continuum.setting import Setting
from workbench.continuum.wording.sentences import Sentence, say
from workbench.domains.covers import Span


@dataclass(frozen=True)
class BandGraph(Question):
    width: sympy.Expr
    times: Span
    name = "band graph"
    theorem = say(
        "A set that separates two times in a band holds an interval of the band's width between them. So the band is "
        "a graph exactly if, across every such interval $W$, $K(s,t)$ equals $⟨s, t⟩_W$, the covariance of $X(t)$ "
        "with the best linear prediction of $X(s)$ from $W$."
    )

    def claim(self, is_true: bool = True) -> Sentence:
        return say(
            "The band $|s - t| ≤ {}$ on ${}$ is {}a graph of $K$",
            self.width,
            self.times,
            "" if is_true else "not ",
        )

    def fields(self) -> proofs.Json:
        return {"width": proofs.text(self.width), "on": proofs.ends(self.times)}

    def prove(self, budget: Budget) -> Outcome | Obstacle:
        if self._last_start <= self.times.low:
            return Outcome({}, say("The band is the whole square."))
        if isinstance(found := thin_shape(self.setting, self.times, budget), Found):
            reach = found.shape.reach(self.times)
            if reach > self.width:
                return Obstacle(
                    Cause.NOT_FOUND, "the limiting graph leaves the band, but no witness was found"
                )
            if reach < self.width:
                reason = say(
                    "It holds a neighbourhood of the limiting graph, which is {}. {}",
                    found.shape.in_words(),
                    found.outcome.reason,
                )
                return found.outcome._replace(proof={"limiting": found.outcome.proof}, reason=reason)
        return self._by_sweeping(budget)

    def refutations(self, instance: Setting, budget: Budget) -> Iterator[Outcome]:
        for start in self._starts_to_try(instance, budget):
            equation = self._across(start)
            if isinstance(prove_separation(instance.problem, *equation, budget), Obstacle):
                for outcome in failures(instance, equation, budget):
                    yield outcome._replace(
                        proof={**outcome.proof, "separator": proofs.ends(equation.given[0])}
                    )

    def open_equation(self) -> Equation:
        return self._across((self.times.low + self._last_start) / 2)

    @property
    def _last_start(self) -> sympy.Expr:
        return self.times.high - self.width

    def _across(self, start: sympy.Expr) -> Equation:
        return across(start, start + self.width, self.times)

    def _cells_of_starts(self, problem: Problem) -> list[Segment]:
        """Open cells and then points, on each of which both ends of the interval keep their order with the cuts."""
        cuts = problem.pieces.grid([self.times]).cuts
        stops = [*cuts, *(cut - self.width for cut in cuts)]
        cells = problem.sample.cells(Segment(self.times.low, self._last_start), stops)
        return sorted(cells, key=lambda cell: cell.is_point)

    def _by_sweeping(self, budget: Budget) -> Outcome | Obstacle:
        problem = self.setting.problem
        if isinstance(middle := prove_separation(problem, *self.open_equation(), budget), Obstacle):
            return middle
        cells, separations = self._cells_of_starts(problem), []
        for cell in cells:
            moved, (start,) = (problem, [cell.low]) if cell.is_point else with_moving_ends(problem, 1, cell)
            if isinstance(found := prove_separation(moved, *self._across(start), budget), Obstacle):
                return found
            separations.append(found)
        proof = {
            "cuts": [proofs.text(cut) for cut in problem.pieces.grid([self.times]).cuts],
            "stops": [proofs.text(cell.low) for cell in cells if cell.is_point],
            "separations": [separation.proof for separation in separations],
        }
        predictors = tuple(predictor for separation in separations for predictor in separation.predictors)
        return Outcome(proof, say("Every interval of length ${}$ separates.", self.width), predictors)

    def _starts_to_try(self, instance: Setting, budget: Budget) -> Iterator[sympy.Expr]:
        """Midway under the edges that leave the band, if they are known; in the middle; and then in every cell."""
        if self._last_start <= self.times.low:
            return
        if isinstance(found := thin_shape(instance, self.times, budget), Found):
            middles = (((low + high) / 2, (low + high) / 2 + lag) for low, high, lag in found.shape.lines)
            edges = (*middles, *found.shape.points)
            yield from ((s + t - self.width) / 2 for s, t in edges if t - s > self.width)
        yield (self.times.low + self._last_start) / 2
        yield from ((cell.low + cell.high) / 2 for cell in self._cells_of_starts(instance.problem))
