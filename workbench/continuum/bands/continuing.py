"""The search behind a completion from a band: a proof that K is unchanged, or else the delay equation."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import sympy

from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.bands.delay_equation import DelayEquation
from workbench.checker.rules.bands.recovery import require_canonical
from workbench.checker.rules.bands.windows import Windows
from workbench.continuum import proofs
from workbench.continuum.admission import admit
from workbench.continuum.bands.questions import CanonicalOnBand
from workbench.continuum.bands.roots import RootPart
from workbench.continuum.bands.windows import Banded
from workbench.continuum.closed_forms.adviser import SympyAdviser
from workbench.continuum.closed_forms.regions import Derived, Region
from workbench.continuum.closed_forms.translation import Translator, parameters_of
from workbench.continuum.limits import USUAL, Budget
from workbench.continuum.obstacles import Cause, Obstacle, or_obstacle
from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.prediction import EXPLICIT, obstacles_in, predict, written
from workbench.continuum.problem import Problem, problem_for
from workbench.continuum.proofs import Json
from workbench.domains.covers import Span
from workbench.domains.regions import Band
from workbench.formulas.branches import substitute
from workbench.formulas.constants import Constant, released
from workbench.formulas.vocabulary import s, t

MAX_SOLVED_STEPS = 100


@dataclass(frozen=True)
class Continuing:
    """The completion of a kernel from a band."""

    banded: Banded

    def derive(self, budget: Budget) -> Derived:
        band = self.banded.band
        if not steps_of(band):
            return Derived([])
        if or_obstacle(self._is_unchanged, budget) is True:
            return Derived([beyond(band, self.banded.setting.kernel)])
        formulas = or_obstacle(self._solution, budget)
        if isinstance(formulas, Obstacle):
            return self.without_formulas(formulas)
        return Derived(
            [region for k, formula in enumerate(formulas, 1) for region in _step(band, k, formula)]
        )

    def without_formulas(self, obstacle: Obstacle) -> Derived:
        return without_formulas(self.banded.band, obstacle)

    def covariance_proof(self, problem: Problem, times: Spans) -> Json | None:
        """That the completion, which is the problem's kernel, is a covariance: it solves the delay equation."""
        setting = self.banded.setting
        if problem.kernel == setting.kernel or isinstance(prediction := self._prediction(USUAL), Obstacle):
            return None
        return {
            "by": "band completion",
            "source": proofs.text(setting.kernel),
            "covariance": admit(setting).proofs,
            **self.banded.fields(),
            "steps": steps_of(self.banded.band),
            "prediction": prediction,
        }

    def _is_unchanged(self, budget: Budget) -> bool:
        """Whether K is proved to be its own completion. That supposes it to be a covariance on the whole interval."""
        setting, fields = self.banded.setting, self.banded.fields()
        if not self.banded.is_on_the_whole_interval:
            return False
        outcome = CanonicalOnBand(setting, self.banded).prove(budget)
        if isinstance(outcome, Obstacle):
            return False
        grounds = setting.problem.check(
            lambda scope: require_canonical(Windows(fields, scope), outcome.proof)
        )
        return not isinstance(grounds, Obstacle)

    def _solution(self, budget: Budget) -> list[sympy.Expr] | Obstacle:
        """The formula of each step of the delay equation."""
        problem, fields, count = self.banded.setting.problem, self.banded.fields(), steps_of(self.banded.band)
        if problem.check(lambda scope: Windows(fields, scope).require_stationary([])) is not None:
            return Obstacle(
                Cause.DOES_NOT_APPLY,
                "the delay equation is solved only if the kernel is one formula in the lag",
            )
        if count > MAX_SOLVED_STEPS:
            return Obstacle(
                Cause.DOES_NOT_APPLY, f"the delay equation takes more than {MAX_SOLVED_STEPS} steps"
            )
        proof = self._prediction(budget)
        if isinstance(proof, Obstacle):
            return proof

        def rule(scope: Scope) -> list[sympy.Expr]:
            equation = DelayEquation(Windows(fields, scope), proof, SympyAdviser(problem))
            formulas, numbers = equation.steps(count), itertools.count(1)
            # In the checker s is the later time.
            symbols = {**parameters_of(problem), "s": t, "t": s}
            translated, characteristic = Translator(symbols), equation.characteristic
            if characteristic.names:
                translated.name_constants(characteristic.coefficients, numbers)
                coefficients = tuple(map(translated, characteristic.coefficients))
                for index, name in enumerate(characteristic.names):
                    symbols[name] = Constant(RootPart(coefficients, index), next(numbers))
            translated.name_constants(formulas, numbers)
            return list(map(translated, formulas))

        return problem.check(rule)

    def _prediction(self, budget: Budget) -> Json | Obstacle:
        """Of the times just past δ from [0, δ], as if the kernel's formula in the band went on."""
        problem, (start, _), width = (
            self.banded.setting.problem,
            self.banded.band.interval,
            self.banded.band.width,
        )
        in_band = released(problem.pieces.formula(problem.sample(start + width / 3), problem.sample(start)))
        continued = problem_for(substitute(in_band, {s: start + abs(s - t), t: start}), problem.known)
        window, next_window = (Span(sympy.S.Zero, width),), (Span(width, 2 * width),)
        stretches = predict(continued, window, next_window, budget, EXPLICIT)[:1]
        if obstacles := obstacles_in(stretches):
            return obstacles[0]
        return written(stretches, window, continued.pieces.grid([*window, *next_window]))


def steps_of(band: Band) -> int:
    """How many widths of the band it takes to reach from its edge to the corner."""
    low, high = band.interval
    return max(int(sympy.ceiling((high - low) / band.width)) - 1, 0)


def beyond(band: Band, formula: sympy.Expr | None, steps: int = 1) -> Region:
    """All the pairs that are more than so many widths apart."""
    (low, high), lag = band.interval, steps * band.width
    return Region(Segment(low, t - lag, True, False), Segment(low + lag, high, False, True), formula)


def without_formulas(band: Band, obstacle: Obstacle) -> Derived:
    return Derived([beyond(band, None)], obstacle) if steps_of(band) else Derived([])


def _step(band: Band, k: int, formula: sympy.Expr) -> Iterator[Region]:
    """The pairs with kδ < t - s ≤ (k + 1)δ: a triangle at the first time, and a parallelogram unless it is the last."""
    (low, high), triangle = band.interval, beyond(band, formula, k)
    longest = (k + 1) * band.width
    yield triangle._replace(t=triangle.t._replace(high=min(low + longest, high)))
    if low + longest < high:
        yield Region(triangle.s._replace(low=t - longest), triangle.t._replace(low=low + longest), formula)
