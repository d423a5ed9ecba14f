"""The search behind a conditional covariance: predictors of all the times that are not given."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.closed_forms.conditioning import conditional_covariance
from workbench.continuum import proofs
from workbench.continuum.admission import admit
from workbench.continuum.closed_forms.adviser import SympyAdviser
from workbench.continuum.closed_forms.cases import Values, in_cases
from workbench.continuum.closed_forms.joining import shifts_as_lags, with_obstacle
from workbench.continuum.closed_forms.regions import Derived, Region
from workbench.continuum.closed_forms.translation import regions_of
from workbench.continuum.limits import USUAL, Budget
from workbench.continuum.obstacles import Obstacle, or_obstacle
from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.prediction import EXACT, obstacles_in, predict, written
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json
from workbench.continuum.setting import Setting
from workbench.formulas.vocabulary import t


@dataclass(frozen=True)
class Predicting:
    """The covariance that remains on `domain` once the process is known on `given`."""

    setting: Setting
    given: Spans
    domain: Spans

    def derive(self, budget: Budget) -> Derived:
        derive = functools.partial(self._derive, budget)
        return in_cases(derive, self.setting.kernel, self.setting.known, self.setting.squares)

    def without_formulas(self, obstacle: Obstacle) -> Derived:
        return without_formula(self.domain, obstacle)

    def covariance_proof(self, problem: Problem, times: Spans) -> Json:
        """That the result, which is the problem's kernel, is a covariance: it is what the predictors leave."""
        source = self.setting.problem
        stretches = predict(source, self.given, self.domain, USUAL, EXACT)
        prediction = written(
            stretches, self.given, source.pieces.grid([*self.domain, *self.given]), self.domain
        )
        return {
            "by": "conditioning",
            "source": proofs.text(source.kernel),
            "covariance": admit(self.setting).proofs,
            "on": proofs.intervals(self.domain),
            **prediction,
            **shifts_as_lags(source, (*self.domain, *self.given)),
        }

    def _derive(self, budget: Budget, problem: Problem, values: Values, numbers: Iterator[int]) -> Derived:
        """Find the predictors, and have the checker work out what they leave."""
        given, domain = (tuple(span.subs(values) for span in spans) for spans in (self.given, self.domain))

        def rule(scope: Scope) -> Derived:
            stretches = predict(problem, given, domain, budget, EXACT)
            proof = written(stretches, given, problem.pieces.grid([*domain, *given]))
            hints = shifts_as_lags(problem, (*domain, *given))
            rows, objections = conditional_covariance(
                proofs.intervals(domain), proof, hints, SympyAdviser(problem), scope
            )
            return with_obstacle(
                regions_of(rows, scope.kernel, problem, numbers), obstacles_in(stretches), objections
            )

        found = or_obstacle(problem.check, rule)
        return without_formula(domain, found) if isinstance(found, Obstacle) else found


def without_formula(domain: Spans, obstacle: Obstacle) -> Derived:
    """One region, the whole triangle s ≤ t."""
    low, high = domain[0].low, domain[-1].high
    return Derived([Region(Segment(low, t, True, True), Segment(low, high, True, True), None)], obstacle)
