"""The value of a prediction when the process follows a given path."""

import sympy

from workbench.checker.algebra.pieces import require_equal
from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.observation import anywhere, observation
from workbench.continuum import proofs
from workbench.continuum.bounds import Bounds
from workbench.continuum.limits import attempt
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.predictors.applying import on_path
from workbench.continuum.problem import problem_for
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.galerkin.norm import enclose_squared_norm
from workbench.continuum.solvers.representers.functionals import Atom, Density
from workbench.continuum.solvers.representers.representer import Parts, written_parts
from workbench.deadline import Deadline
from workbench.domains.covers import Span
from workbench.errors import InputError
from workbench.formulas.algebra import tidy
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import substitute
from workbench.formulas.constants import released
from workbench.formulas.printing import readable
from workbench.formulas.vocabulary import s, t

# An integral that is left as it is says the same, so little time is spent on its closed form.
_SHARE_OF_AN_INTEGRAL = 0.15


def formula_on_path(
    parts: Parts, path: sympy.Expr, known: Assumptions, times: Spans, deadline: Deadline
) -> sympy.Expr:
    """Exactly. An integral with no closed form, or over a half-line, stays a SymPy Integral."""
    terms = []
    for part, weight in parts:
        if isinstance(part, Atom):
            # Only the side from which the path is read matters, and it may lie beyond the times.
            around = (Span(part.place + min(part.side, 0), part.place + max(part.side, 0)),)
            found = attempt(deadline, _verified_value, part, path, known, around)
            if isinstance(found, Obstacle):
                raise InputError(
                    f"the path {readable(path):.60} is not smooth enough at {part.place}: {found}"
                )
        else:
            found = _integral(part, path, known, deadline)
        terms.append(weight * found)
    return tidy(sympy.Add(*terms))


def _integral(density: Density, path: sympy.Expr, known: Assumptions, deadline: Deadline) -> sympy.Expr:
    support = Span(*density.on[:2])
    if not any(end.is_infinite for end in support):
        found = attempt(
            deadline.part(_SHARE_OF_AN_INTEGRAL), _verified_value, density, path, known, (support,)
        )
        if not isinstance(found, Obstacle):
            return found
    return sympy.Integral(released(density.function).xreplace({s: t}) * path, (t, *support))


def _verified_value(
    part: Atom | Density, path: sympy.Expr, known: Assumptions, times: Spans
) -> sympy.Expr | Obstacle:
    """One value, derivative or integral of the path."""
    parts = ((part, sympy.S.One),)
    applied = on_path(parts, path, known, times)
    if applied.formula.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I):
        return Obstacle(Cause.NOT_FOUND, "it has no finite real value there")
    hints = {"cuts": [proofs.text(cut) for cut in applied.cuts], "lags": []}

    def rule(scope: Scope) -> None:
        # The zero kernel admits every functional, which leaves it to the path to be smooth enough.
        held = scope.intervals(proofs.intervals(times))
        functional = observation(written_parts(parts, applied.seen), held, scope, scope.grid(hints, *held))
        region = anywhere(held, scope)
        value = functional.applied_to(scope.formula(proofs.text(path), "t"), region)
        require_equal(
            scope.constant(proofs.text(applied.formula)), value, [region], "the value is another one"
        )

    return problem_for(sympy.S.Zero, known).check(rule) or applied.formula


def enclosed_on_path(
    setting: Setting, at: sympy.Expr, given: Spans, path: sympy.Expr, digits: int
) -> Bounds | Obstacle:
    """The prediction is the inner product of the path with K(at, ·) in H(K_W), which is a difference of norms."""
    if setting.known.symbols or path.free_symbols - {t}:
        return Obstacle(Cause.DOES_NOT_APPLY, "an enclosure needs a value for every parameter")
    section = substitute(setting.kernel, {s: at})
    with_sum, with_difference = (
        enclose_squared_norm(setting.problem, section + sign * path, given, digits) for sign in (1, -1)
    )
    if isinstance(with_sum, Obstacle):
        return with_sum
    if isinstance(with_difference, Obstacle):
        return with_difference
    return Bounds.of((with_sum.ball - with_difference.ball) / 4)
