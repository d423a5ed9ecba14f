"""The Schur complement K(s,t) - <s,t>_W as a kernel."""

import contextlib
import functools
from typing import Any

import sympy

from workbench.checker import queries
from workbench.continuum import proofs
from workbench.continuum.budget import TIME_LIMIT, searching
from workbench.continuum.evidence import Evidence, conditional_evidence
from workbench.continuum.functionals import Functional, Probe
from workbench.continuum.patched import Found, Patched
from workbench.continuum.piecewise.cells import NoClosedForm, Segment
from workbench.continuum.questions import on_sets
from workbench.continuum.regions import Region, Sweep
from workbench.continuum.search import Search, Spans
from workbench.continuum.setting import Setting
from workbench.domains.covers import Span, compare, union
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume, Assumptions
from workbench.formulas.vocabulary import JUMPING, s, t
from workbench.kernels.core import Kernel


class Conditioned(Patched):
    """The conditional covariance given the process on the set `given`.

    Its `regions` cover its `domain`. The exact value at any other pair of times is worked out when asked for.

    >>> condition("min(s,t)", given="1/2")(2, 3)
    3/2
    """

    name, elsewhere_is = "K_W", "where s or t is in W"

    def __init__(self, setting: Setting, given: Spans, domain: Spans, seconds: float) -> None:
        self.given, self._setting, self._seconds = given, setting, seconds
        assumed = setting.admit(seconds).assumed
        try:
            found = searching(seconds, lambda: _regions(setting.search, given, domain))
        except NoClosedForm as obstacle:
            found = Found([_triangle(domain, None)], str(obstacle))
        super().__init__(found._replace(assumed=assumed), sympy.S.Zero, domain, setting.known)

    def subs(self, **values: Any) -> "Conditioned":
        """The same for these values of some parameters, worked out afresh in case they are special.

        >>> condition("min(s,t)", given="a", assume="0 < a < 1").subs(a="1/2")(1, 1)
        1/2
        """
        chosen = self._parameter_values(values)
        given, domain = ([span.subs(chosen) for span in spans] for spans in (self.given, self.domain))
        return condition(Kernel(self._setting.kernel, self.assumptions).subs(**values), given, domain)

    def approximate(self, first: Any, second: Any, points: int = 65) -> Evidence:
        """High-precision values on four refining grids, the finest with about `points` on each interval.

        >>> float(condition("min(s,t)", given="0:1/2").approximate(1, 1))
        0.5
        """
        x, y, sizes = self._grid_request(first, second, points)
        return conditional_evidence(Kernel(self._setting.kernel), x, y, self.given, sizes)

    def _outside(self, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
        known, points = self.assumptions, (Span(x, x), Span(y, y))
        if any(union([*self.given, point], known) == self.given for point in points):
            return sympy.S.Zero
        Setting(self._setting.kernel, known, (union([*self.given, *points], known),)).admit(self._seconds)
        try:
            return searching(self._seconds, lambda: _at(self._setting.search, x, y, self.given))
        except NoClosedForm as obstacle:
            raise NoClosedForm(
                f"no closed form was found at ({x}, {y}): {obstacle}; .approximate(s, t) gives numbers"
            ) from None

    _where_undefined = _outside


def condition(
    kernel: Any, given: Any = "", on: Any = None, assume: Assume = None, time_limit: float = TIME_LIMIT
) -> Conditioned:
    """The covariance that remains given the process on some points and intervals.

    Formulas are found for the times in `on`: by default from 0 to 1, widened to hold the given set.

    >>> bridge = condition("min(s,t)", given="1")
    >>> bridge("1/4", "1/2")
    1/8
    """
    formula, known, (held, domain) = on_sets(kernel, (given, on), assume)
    if not domain:
        domain = kernel.domain if isinstance(kernel, Patched) else _default_domain(held, known)
    setting = Setting(
        formula, known, (union([*held, *(domain if on is not None else ())], known),) if held or on else ()
    )
    return Conditioned(setting, held, domain, time_limit)


def _default_domain(given: Spans, known: Assumptions) -> Spans:
    ends = [sympy.S.Zero, sympy.S.One, *(end for span in given for end in span)]
    try:
        ends.sort(key=functools.cmp_to_key(lambda x, y: compare(x, y, known)))
    except InputError:
        raise InputError("say which times are wanted, as in on='0:1', and assume their order") from None
    return (Span(ends[0], ends[-1]),)


def _at(search: Search, x: sympy.Expr, y: sympy.Expr, given: Spans) -> sympy.Expr:
    for point in (x, y):
        with contextlib.suppress(NoClosedForm):
            search.by_analyticity((Span(point, point),), (), given)
            return sympy.S.Zero
    with contextlib.suppress(NoClosedForm):
        return search.conditional_covariance(x, y, given)
    return search.conditional_covariance(y, x, given)


def _triangle(domain: Spans, formula: sympy.Expr | None) -> Region:
    low, high = domain[0].low, domain[-1].high
    return Region(Segment(low, t, True, True), Segment(low, high, True, True), formula)


def _regions(search: Search, given: Spans, domain: Spans) -> Found:
    with contextlib.suppress(NoClosedForm):
        search.by_analyticity(domain, (), given)
        return Found([_triangle(domain, sympy.S.Zero)])
    grid = search.pieces.grid([*domain, *given])
    search.require(queries.has_pieces, proofs.ends((grid.cuts[0], grid.cuts[-1])), proofs.grid(grid))
    sweep = Sweep(search.sample, continuous=not search.kernel.has(*JUMPING))
    regions: list[Region] = []

    def remaining(functional: Functional | NoClosedForm, probe: Probe) -> sympy.Expr:
        if isinstance(functional, NoClosedForm):
            raise functional
        own = search.pieces.formula(probe.sample(s), probe.sample(t))
        return sweep.applied({part: -weight for part, weight in functional.items()}, probe, own)

    earlier, is_generic = search.sample.without(domain, given), False
    for predictor in search.predictors(domain, given):
        found: Functional | NoClosedForm
        try:
            found, generic = search.confirm(predictor, given)
            is_generic |= generic
        except NoClosedForm as obstacle:
            found = obstacle
        regions += sweep.regions(
            search.pieces, grid, predictor.target, earlier, functools.partial(remaining, found)
        )
    return Found(regions, sweep.obstacle, is_generic)
