"""The variational formula (Waghmare and Panaretos 2022).

K⋆(x, y) is the supremum over f of f(x) + f(y) - ‖f‖²/2 - (K(x, x) + K(y, y))/2, with the norm of H(K⋆), which uses K
on the squares alone. It is attained at f = K⋆(x, ·) + K⋆(y, ·).
"""

from typing import Any

import sympy

from workbench.arithmetic.precision import working_precision
from workbench.continuum.bounds import Bounds
from workbench.continuum.closed_forms.completion import complete
from workbench.continuum.limits import SEARCH_BITS, TIME_LIMIT
from workbench.continuum.norms.certifying import Value, shortest, valid_setting
from workbench.continuum.norms.formulas import function_from
from workbench.continuum.norms.norm import certified_norm
from workbench.continuum.norms.times import times_in
from workbench.continuum.obstacles import NoClosedForm
from workbench.continuum.piecewise.cells import Segment
from workbench.continuum.problem import problem_for
from workbench.continuum.reading import on_cover
from workbench.deadline import Deadline
from workbench.domains.covers import Span
from workbench.formulas.assumptions import Assume
from workbench.formulas.branches import value_at
from workbench.formulas.vocabulary import s, t


def variational_bound(
    kernel: Any,
    first: Any,
    second: Any,
    f: Any = None,
    cover: Any = None,
    assume: Assume = None,
    digits: int = 15,
    time_limit: float | Deadline = TIME_LIMIT,
    assume_covariance: bool = False,
) -> Value:
    """The lower bound on K⋆(first, second) that a trial function f of t gives.

    It is exact, or `Bounds`, or -∞ if f is outside the space. Without f it is the best bound, which is K⋆.

    >>> variational_bound("min(s,t)", "1/5", "9/10", f="t", cover="0:3/5, 2/5:1")
    1/20
    >>> variational_bound("min(s,t)", "1/5", "9/10", cover="0:3/5, 2/5:1")
    1/5
    """
    deadline = Deadline.of(time_limit)
    source, omega = on_cover(kernel, cover, assume, deadline)
    x, y = times_in(omega, first, second)
    if f is None:
        valid_setting(source, omega, assume_covariance, deadline)
        completion = complete(source, omega, time_limit=deadline)
        try:
            return completion(x, y)
        except NoClosedForm:
            return completion.enclose(x, y, digits, deadline.seconds)
    norm = certified_norm(source, f, omega, None, digits, deadline, assume_covariance)
    if norm.value is sympy.oo:
        return sympy.S.NegativeInfinity
    known = norm.cover.assumptions
    gain = sympy.Add(
        *(value_at(norm.function, {t: z}, known.sign) - known.adopt(source(z, z)) / 2 for z in (x, y))
    )
    if isinstance(norm.value, Bounds):
        return Bounds(norm.value.low / 2, norm.value.high / 2).subtracted_from(gain)
    return shortest(gain - norm.value / 2)


def variational_maximiser(
    kernel: Any,
    first: Any,
    second: Any,
    cover: Any = None,
    assume: Assume = None,
    time_limit: float = TIME_LIMIT,
) -> sympy.Expr:
    """The function of t that gives the best bound, K⋆(first, t) + K⋆(second, t). NoClosedForm if K⋆ has no formula.

    >>> variational_maximiser("min(s,t)", "1/5", "1", cover="0:3/5, 2/5:1")
    Piecewise((2*t, (0 <= t) & (t <= 1/5)), (t + 1/5, (t <= 1) & (1/5 < t)))
    """
    deadline = Deadline(time_limit)
    source, omega = on_cover(kernel, cover, assume, deadline)
    times, completion = times_in(omega, first, second), complete(source, omega, time_limit=deadline)
    problem = problem_for(completion.expression, completion.assumptions)
    with working_precision(SEARCH_BITS):
        sample, grid = problem.sample, problem.pieces.grid([*completion.domain, *(Span(x, x) for x in times)])
        pieces = []
        for cell in (
            cell for span in completion.domain for cell in sample.cells(Segment.closed(span), grid.cuts)
        ):
            later = sample.inside(t, cell)(t)
            sections = (problem.pieces.formula(sample(x), later).xreplace({s: x}) for x in times)
            pieces.append((cell, sympy.Add(*sections)))
        return function_from(pieces)
