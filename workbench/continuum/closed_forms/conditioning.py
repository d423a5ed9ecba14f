"""The Schur complement K(s,t) - <s,t>_W as a kernel: the covariance that remains once the process is known on W."""

import functools
from typing import Any

import sympy

from workbench.continuum.admission import ASSUMPTION, admitted
from workbench.continuum.bounds import Bounds
from workbench.continuum.closed_forms.digits import of_conditioning
from workbench.continuum.closed_forms.patched import Patched
from workbench.continuum.closed_forms.predicting import Predicting, without_formula
from workbench.continuum.evidence import Evidence, conditional_evidence
from workbench.continuum.limits import TIME_LIMIT, attempt
from workbench.continuum.obstacles import ONLY_NUMBERS, NoClosedForm, Obstacle
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.reading import on_sets, setting_of
from workbench.continuum.setting import Setting
from workbench.deadline import Deadline
from workbench.domains.covers import Span, compare, union
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume, Assumptions
from workbench.kernels import NumericalKernel
from workbench.kernels.core import Kernel


class Conditioned(Patched):
    """The conditional covariance given the process on the set `given`.

    Its `regions` cover its `domain`. The exact value at any other pair of times is worked out when asked for.

    >>> condition("min(s,t)", given="1/2")(2, 3)
    3/2
    """

    name, elsewhere_is = "K_W", "where s or t is in W"

    def __init__(
        self, source: Kernel, known: Assumptions, given: Spans, domain: Spans, deadline: Deadline
    ) -> None:
        self.given, self.source, self.assumptions = given, source, known
        if isinstance(source, NumericalKernel):
            super().__init__(
                without_formula(domain, ONLY_NUMBERS), sympy.S.Zero, domain, known, deadline, (ASSUMPTION,)
            )
            return
        setting = self._setting_on(domain)
        assumed = admitted(setting, deadline).assumed
        self.derivation = predicting = Predicting(setting, given, domain)
        super().__init__(predicting, sympy.S.Zero, domain, known, deadline, assumed)

    def subs(self, **values: Any) -> "Conditioned":
        """The same for these values of some parameters, worked out afresh in case they are special.

        >>> condition("min(s,t)", given="a", assume="0 < a < 1").subs(a="1/2")(1, 1)
        1/2
        """
        chosen = self._parameter_values(values)
        given, domain = ([span.subs(chosen) for span in spans] for spans in (self.given, self.domain))
        return condition(
            Kernel(self._setting_on(self.domain).kernel, self.assumptions).subs(**values), given, domain
        )

    def approximate(self, first: Any, second: Any, points: int = 65) -> Evidence:
        """High-precision values on four refining grids, the finest with about `points` on each interval.

        >>> float(condition("min(s,t)", given="0:1/2").approximate(1, 1))
        0.5
        """
        x, y, sizes = self._grid_request(first, second, points)
        return conditional_evidence(self.source, x, y, self.given, sizes)

    def _setting_on(self, times: Spans) -> Setting:
        return setting_of(self.source, self.assumptions, (union([*self.given, *times], self.assumptions),))

    def _outside(self, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
        """The value at two times, by conditioning those two alone."""
        known, points = self.assumptions, (Span(x, x), Span(y, y))
        if any(union([*self.given, point], known) == self.given for point in points):
            return sympy.S.Zero
        times = union(points, known)
        alone = (
            self
            if times == self.domain
            else Conditioned(self.source, known, self.given, times, Deadline(self._time_limit))
        )
        if not alone.has_closed_form or (alone.proviso and not self.proviso):
            reason = alone.obstacle or "it may fail for special parameters"
            raise NoClosedForm(f"no closed form was found at ({x}, {y}): {reason}; .evalf(s, t) gives digits")
        return Patched._exact(alone, x, y)

    def _where_undefined(self, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
        return super()._where_undefined(x, y) if self.has_closed_form else self._outside(x, y)

    def _enclosed(self, x: sympy.Expr, y: sympy.Expr, digits: int, deadline: Deadline) -> Bounds | Obstacle:
        if isinstance(self.source, NumericalKernel):
            return ONLY_NUMBERS
        return attempt(
            deadline, of_conditioning, self._setting_on((Span(x, x), Span(y, y))), self.given, x, y, digits
        )


def condition(
    kernel: Any,
    given: Any = "",
    on: Any = None,
    assume: Assume = None,
    time_limit: float | Deadline = TIME_LIMIT,
) -> Conditioned:
    """The covariance that remains given the process on some points and intervals.

    Formulas are found for the times in `on`. By default those are from 0 to 1, widened to hold the given set; or, if
    the kernel is no covariance there, from the first given time to the last.

    >>> bridge = condition("min(s,t)", given="1")
    >>> bridge("1/4", "1/2")
    1/8
    """
    deadline = Deadline.of(time_limit)
    source, known, (held, domain) = on_sets(kernel, (given, on), assume)
    if domain or isinstance(source, Patched):
        return Conditioned(source, known, held, domain or source.domain, deadline)  # type: ignore[attr-defined]
    usual = _hull([sympy.S.Zero, sympy.S.One, *(end for span in held for end in span)], known)
    try:
        return Conditioned(source, known, held, usual, deadline)
    except InputError:
        if not held:
            raise
        return Conditioned(source, known, held, (Span(held[0].low, held[-1].high),), deadline)


def _hull(times: list[sympy.Expr], known: Assumptions) -> Spans:
    try:
        ordered = sorted(times, key=functools.cmp_to_key(lambda x, y: compare(x, y, known)))
    except InputError:
        raise InputError("say which times are wanted, as in on='0:1', and assume their order") from None
    return (Span(ordered[0], ordered[-1]),)
