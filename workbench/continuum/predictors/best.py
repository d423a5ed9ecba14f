"""The best linear prediction of the process at one time, as a formula in its values, derivatives and integrals."""

from dataclasses import dataclass, field
from typing import Any

import sympy

from workbench.continuum.admission import ASSUMPTION, admitted
from workbench.continuum.bounds import Bounds
from workbench.continuum.digits import of_conditioning
from workbench.continuum.limits import QUICK, TIME_LIMIT, attempt, budget_for
from workbench.continuum.obstacles import Cause, NoClosedForm, Obstacle
from workbench.continuum.piecewise.cells import Segment
from workbench.continuum.predictors.given import Given, read_given
from workbench.continuum.predictors.paths import enclosed_on_path, formula_on_path
from workbench.continuum.predictors.reduction import times_in_play
from workbench.continuum.predictors.search import Found, best_prediction
from workbench.continuum.proofs import Json
from workbench.continuum.reading import on_sets, setting_of
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.predictor import Predictor
from workbench.continuum.solvers.representers.functionals import Atom, Density
from workbench.continuum.solvers.representers.representer import Parts
from workbench.continuum.wording.predictions import functional_in_words
from workbench.continuum.wording.sentences import Sentence, formula, say, valued
from workbench.deadline import Deadline
from workbench.domains.covers import union
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume
from workbench.formulas.constants import released
from workbench.formulas.printing import readable
from workbench.formulas.vocabulary import s, t
from workbench.kernels.core import Kernel
from workbench.kernels.reading import function_of_time

_DIGITS = 20


@dataclass(frozen=True, repr=False)
class BestPredictor(Predictor):
    """The prediction of X at one time. It leaves the `variance`, and is called with a path to give its value there.

    Where there is no closed form, the variance and the values are `Bounds`, and `obstacle` says why.

    >>> p = predictor("integrated_brownian", at=1, given="2/5:3/5")
    >>> p, p("t^2"), p.variance
    (X(3/5) + 2/5 X′(3/5), 21/25, 8/375)
    """

    setting: Setting
    observed: Given
    parts: Parts | None
    variance: sympy.Expr | Bounds
    certificate: Json | None = field(compare=False)
    obstacle: str
    assumed: tuple[str, ...]

    @property
    def at(self) -> sympy.Expr:
        return self.target.low

    @property
    def values(self) -> dict[sympy.Expr, sympy.Expr]:
        """The weight of X at each time."""
        return {place: weight for (place, order), weight in self._atoms().items() if order == 0}

    @property
    def derivatives(self) -> dict[tuple[sympy.Expr, int], sympy.Expr]:
        """The weight of each derivative, by its time and its order."""
        return {key: weight for key, weight in self._atoms().items() if key[1] > 0}

    @property
    def density(self) -> sympy.Expr:
        """The function of t against which X is integrated; 0 where it is not."""
        on_each: dict[Segment, sympy.Expr] = {}
        for part, weight in self._formula():
            if isinstance(part, Density):
                on_each[part.on] = on_each.get(part.on, 0) + weight * released(part.function).xreplace({s: t})
        return sympy.Add(
            *(sympy.Piecewise((f, (on.low <= t) & (t <= on.high)), (0, True)) for on, f in on_each.items())
        )

    def __call__(self, path: Any, time_limit: float = TIME_LIMIT) -> sympy.Expr | Bounds:
        """The prediction when the process follows a path, which is a formula in t."""
        (_, function), known = function_of_time(path, self.known)
        deadline = Deadline(time_limit)
        if self.parts is not None:
            return formula_on_path(self.parts, function, known, self.setting.squares[0], deadline)
        found = attempt(deadline, enclosed_on_path, self.setting, self.at, self.given, function, _DIGITS)
        if isinstance(found, Obstacle):
            raise NoClosedForm(
                f"the prediction has no formula ({self.obstacle}), and no digits on this path: {found}"
            )
        return found

    def subs(self, **values: Any) -> "BestPredictor":
        """The predictor for these values of some parameters, worked out afresh."""
        family = Kernel(self.kernel, self.known)
        chosen = family._parameter_values(values)
        return predictor(family.subs(**values), self.at.xreplace(chosen), self.observed.subs(chosen))

    def describe(self) -> Sentence:
        what = (
            say("has no formula: {}", self.obstacle) if self.parts is None else say("is {}", self._in_words())
        )
        return say(
            "The best linear prediction of $X({})$ from {} {}.", self.at, self.observed.in_words(), what
        )

    def explanation(self) -> list[Sentence]:
        """What the prediction is, the variance that it leaves, and anything that was assumed."""
        remaining = say("It leaves the variance ${}$.", valued(formula("σ^2"), self.variance))
        return [self.describe(), remaining, *(say("Assumed: {}.", assumption) for assumption in self.assumed)]

    def latex(self) -> str:
        return " ".join(sentence.latex for sentence in self.explanation())

    def to_json(self) -> dict[str, Any]:
        variance, has_formula = self.variance, self.parts is not None
        atoms = self._atoms() if has_formula else {}
        return {
            "at": readable(self.at),
            "given": str(self.observed.in_words()),
            "formula": str(self) if has_formula else None,
            "atoms": [
                {"at": readable(x), "order": order, "weight": readable(w)} for (x, order), w in atoms.items()
            ],
            "density": readable(self.density) if has_formula else None,
            "variance": None if isinstance(variance, Bounds) else readable(variance),
            "variance_bounds": [f"{end:g}" for end in variance.decimals()]
            if isinstance(variance, Bounds)
            else None,
            "obstacle": self.obstacle or None,
            "assumptions": list(self.assumed),
            "certificate": self.certificate,
        }

    def __repr__(self) -> str:
        return str(self.describe() if self.parts is None else self._in_words())

    def _repr_markdown_(self) -> str:
        return self.latex()

    def _in_words(self) -> Sentence:
        return functional_in_words(self._formula(), {})

    def _formula(self) -> Parts:
        if self.parts is None:
            raise NoClosedForm(f"the prediction has no formula: {self.obstacle}")
        return self.parts

    def _atoms(self) -> dict[tuple[sympy.Expr, int], sympy.Expr]:
        weights: dict[tuple[sympy.Expr, int], sympy.Expr] = {}
        for part, weight in self._formula():
            if isinstance(part, Atom):
                weights[part.place, part.order] = weights.get((part.place, part.order), 0) + weight
        return weights


def predictor(
    kernel: Any, at: Any, given: Any = "", assume: Assume = None, time_limit: float | Deadline = TIME_LIMIT
) -> BestPredictor:
    """The best linear prediction of the process at a time, from what is given of it.

    That is points and intervals; derivatives, as in X'(1/2); integrals, as in integral(0:1) or integral(0:1, t^2); or,
    for a Markov process or a rational spectrum, a half-line such as -oo:0.

    >>> predictor("brownian", at=1, given="integral(0:1)")
    3/2 ∫[0, 1] X(v) dv
    >>> predictor("matern32(l=sqrt(3))", at=1, given="-oo:0")
    2*exp(-1) X(0) + exp(-1) X′(0)
    """
    deadline = Deadline.of(time_limit)
    source, known, (wanted,) = on_sets(kernel, (at,), assume)
    if len(wanted) != 1 or wanted[0].low != wanted[0].high:
        raise InputError("one time is predicted, as in at='9/10'")
    time, (observed, known) = wanted[0].low, read_given(given, known)
    times = (
        union([*observed.times, *wanted], known)
        if observed.is_plain
        else (times_in_play(observed, wanted, known),)
    )
    setting = setting_of(source, known, (times,))
    admission = admitted(setting, deadline)
    found = attempt(deadline, best_prediction, setting, time, observed, admission, QUICK)
    if isinstance(found, Obstacle) and found.cause is Cause.TOO_LARGE:
        found = attempt(
            deadline.part(3 / 4), best_prediction, setting, time, observed, admission, budget_for(deadline)
        )
    subject = (setting.kernel, known, observed.times, Segment.point(time), setting, observed)
    assumed = () if admission.is_proved else (ASSUMPTION,)
    if isinstance(found, Found):
        obstacle = (
            "" if found.parts is not None else "an interval determines an analytic process, by continuation"
        )
        return BestPredictor(*subject, *found, obstacle, assumed)
    bounds: Bounds | Obstacle = found
    if observed.is_plain and not known.symbols:
        bounds = attempt(deadline, of_conditioning, setting, observed.times, time, time, _DIGITS)
    if isinstance(bounds, Obstacle):
        raise NoClosedForm(f"no prediction was found: {found}")
    return BestPredictor(*subject, None, bounds, None, str(found), assumed)
