"""The Schur complement K(s,t) - <s,t>_W as a kernel: the covariance that remains once the process is known on W."""

from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from workbench.arithmetic import regression_weights
from workbench.continuum.admission import ASSUMPTION, admitted
from workbench.continuum.bounds import Bounds
from workbench.continuum.closed_forms.patched import Patched, fine_grid
from workbench.continuum.closed_forms.predicting import Predicting, without_formula
from workbench.continuum.digits import of_conditioning
from workbench.continuum.evidence import Evidence, conditional_evidence
from workbench.continuum.limits import TIME_LIMIT, attempt
from workbench.continuum.obstacles import ONLY_NUMBERS, NoClosedForm, Obstacle
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.predictors.given import Given, read_given
from workbench.continuum.predictors.reduction import hull_of, reduced, times_in_play
from workbench.continuum.reading import on_sets, setting_of
from workbench.continuum.setting import Setting
from workbench.deadline import Deadline
from workbench.domains.covers import Span, union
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
        self, source: Kernel, known: Assumptions, given: Given, domain: Spans, deadline: Deadline
    ) -> None:
        self.source, self.observed, self.given, self.assumptions = source, given, given.times, known
        self.reduced: Kernel = source  # What is left to be conditioned on the plain times.
        if isinstance(source, NumericalKernel):
            if not given.is_plain:
                raise InputError("derivatives, integrals and half-lines need a kernel with a formula")
            super().__init__(
                without_formula(domain, ONLY_NUMBERS), sympy.S.Zero, domain, known, deadline, (ASSUMPTION,)
            )
            return
        setting = self._setting_on(domain, deadline)
        assumed = admitted(setting, deadline).assumed
        self.derivation = predicting = Predicting(setting, given.times, domain)
        self.reduced = source if given.is_plain else Kernel(setting.kernel, known)
        super().__init__(predicting, sympy.S.Zero, domain, known, deadline, assumed)

    def subs(self, **values: Any) -> "Conditioned":
        """The same for these values of some parameters, worked out afresh in case they are special.

        >>> condition("min(s,t)", given="a", assume="0 < a < 1").subs(a="1/2")(1, 1)
        1/2
        """
        chosen = self._parameter_values(values)
        kernel = Kernel(self.assumptions.adopt(self.source.expression), self.assumptions).subs(**values)
        return condition(kernel, self.observed.subs(chosen), [span.subs(chosen) for span in self.domain])

    def approximate(self, first: Any, second: Any, points: int = 65) -> Evidence:
        """High-precision values on four refining grids, the finest with about `points` on each interval.

        >>> float(condition("min(s,t)", given="0:1/2").approximate(1, 1))
        0.5
        """
        x, y, sizes = self._grid_request(first, second, points)
        return conditional_evidence(self.reduced, x, y, self.given, sizes)

    def _setting_on(self, times: Spans, deadline: Deadline) -> Setting:
        """The kernel that is left to be conditioned on the plain times."""
        known = self.assumptions
        if self.observed.is_plain:
            return setting_of(self.source, known, (union([*self.given, *times], known),))
        setting = setting_of(self.source, known, ((times_in_play(self.observed, times, known),),))
        admitted(setting, deadline)
        if isinstance(found := attempt(deadline, reduced, setting, self.observed), Obstacle):
            raise NoClosedForm(f"the kernel could not be conditioned on {self.observed.in_words()}: {found}")
        return found

    def _outside(self, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
        """The value at two times, by conditioning those two alone."""
        known, points = self.assumptions, (Span(x, x), Span(y, y))
        if any(union([*self.given, point], known) == self.given for point in points):
            return sympy.S.Zero
        if (line := self.observed.half_line) and any(
            known.sign(z - line.end) in (0, line.direction) for z in (x, y)
        ):
            return sympy.S.Zero
        times = union(points, known)
        alone = (
            self
            if times == self.domain
            else Conditioned(self.source, known, self.observed, times, Deadline(self._time_limit))
        )
        if alone.assumed and not self.assumed:
            raise InputError(f"K is not proved to be a covariance at {x} and {y}; name those times in `on`")
        if not alone.has_closed_form or (alone.proviso and not self.proviso):
            reason = alone.obstacle or "it may fail for special parameters"
            raise NoClosedForm(f"no closed form was found at ({x}, {y}): {reason}; .evalf(s, t) gives digits")
        return Patched._exact(alone, x, y)

    def _where_undefined(self, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
        return super()._where_undefined(x, y) if self.has_closed_form else self._outside(x, y)

    def _on_a_grid(self, times: NDArray[np.float64]) -> NDArray[np.float64]:
        kernel, given = self.reduced, fine_grid(self.given, times)
        cross = kernel.float_matrix(given, times)
        return kernel.float_matrix(times) - cross.T @ regression_weights(kernel.float_matrix(given), cross)

    def _enclosed(self, x: sympy.Expr, y: sympy.Expr, digits: int, deadline: Deadline) -> Bounds | Obstacle:
        if isinstance(self.source, NumericalKernel):
            return ONLY_NUMBERS
        return attempt(
            deadline,
            of_conditioning,
            self._setting_on((Span(x, x), Span(y, y)), deadline),
            self.given,
            x,
            y,
            digits,
        )


def condition(
    kernel: Any,
    given: Any = "",
    on: Any = None,
    assume: Assume = None,
    time_limit: float | Deadline = TIME_LIMIT,
) -> Conditioned:
    """The covariance that remains given the process on some points and intervals.

    As for `predictor`, derivatives, integrals and a half-line may be given too.

    Formulas are found for the times in `on`. By default those are from 0 to 1, widened to hold the given set; or, if
    the kernel is no covariance there, from the first given time to the last.

    >>> bridge = condition("min(s,t)", given="1")
    >>> bridge("1/4", "1/2")
    1/8
    """
    deadline = Deadline.of(time_limit)
    source, known, (domain,) = on_sets(kernel, (on,), assume)
    held, known = read_given(given, known)
    domain = domain or getattr(source, "domain", ())
    if held.half_line is not None:
        # Formulas are for the times beyond the half-line. In it, the result is 0.
        wanted = domain or (Span(held.half_line.end, held.half_line.end),)
        return Conditioned(source, known, held, (times_in_play(held, wanted, known),), deadline)
    if domain:
        return Conditioned(source, known, held, domain, deadline)
    usual = hull_of([sympy.S.Zero, sympy.S.One, *held.ends], known)
    try:
        return Conditioned(source, known, held, (usual,), deadline)
    except InputError:
        if not held.ends:
            raise
        return Conditioned(source, known, held, (hull_of(held.ends, known),), deadline)
