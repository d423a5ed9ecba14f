"""Two different completions, which show that the completion is not unique."""

import contextlib
import math
from typing import Any

import sympy

from workbench.continuum import proofs
from workbench.continuum.admission import admit
from workbench.continuum.bounds import Bounds
from workbench.continuum.closed_forms.completion import complete
from workbench.continuum.limits import TIME_LIMIT, attempt
from workbench.continuum.norms.certifying import require_serrated
from workbench.continuum.norms.formulas import function_from
from workbench.continuum.norms.layout import Layout
from workbench.continuum.obstacles import NoClosedForm, Obstacle, Obstructed
from workbench.continuum.proofs import Json
from workbench.continuum.questions.unique import is_unique
from workbench.continuum.ranges.contractions import (
    BOTH_SIGNS,
    Block,
    OtherCompletion,
    described,
    with_contractions,
)
from workbench.continuum.reading import on_cover, setting_of
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.galerkin.norm import enclose_squared_norm
from workbench.deadline import Deadline
from workbench.domains.covers import Cover, union
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume
from workbench.formulas.vocabulary import t

_DIGITS_OF_A_BUMP = 3


def two_completions(
    kernel: Any, cover: Any = None, assume: Assume = None, time_limit: float | Deadline = TIME_LIMIT
) -> tuple[OtherCompletion, OtherCompletion]:
    """Two covariances that agree with the kernel on the squares, and differ at the two witnesses of `is_unique`.

    They are K⋆ less and plus a block of rank one; or, where K⋆ has no formula, K less and plus a product of two bumps.
    If the kernel has parameters, they take the values for which uniqueness was refuted.

    >>> lower, upper = two_completions("min(s,t)", "0:1/2, 1/2:1")
    >>> lower("1/4", "3/4") < upper("1/4", "3/4"), lower("1/4", "1/2") == upper("1/4", "1/2")
    (True, True)
    """
    deadline = Deadline.of(time_limit)
    source, omega = on_cover(kernel, cover, assume, deadline)
    verdict = is_unique(source, require_serrated(omega), time_limit=deadline)
    if verdict.status == "proved":
        raise InputError("the completion is unique")
    if verdict.status != "refuted":
        raise NoClosedForm(f"it is not proved that there are two completions: {verdict.reason}")
    (claim,), (left, right) = verdict.refutation["claims"], (witness.s for witness in verdict.witness)
    canonical = complete(source, omega, time_limit=deadline.part(1 / 2))
    canonical = canonical.subs(**claim["values"]) if claim["values"] else canonical
    with contextlib.suppress(NoClosedForm):
        overlap = claim["proof"]["left"]["overlap"]
        lower, upper = with_contractions(
            canonical, overlap, [left], [right], BOTH_SIGNS, deadline.part(1 / 2)
        )
        return lower, upper
    source, omega = canonical.source, canonical.cover
    setting = setting_of(source, omega.assumptions, (union(omega.intervals, omega.assumptions),))
    blocks = attempt(deadline, _bumps, setting, omega, left, right)
    if isinstance(blocks, Obstacle):
        raise NoClosedForm(f"no formula was found for a second completion: {blocks}")
    lower, upper = (OtherCompletion(source, omega, block) for block in blocks)
    return lower, upper


def _bumps(setting: Setting, cover: Cover, left: sympy.Expr, right: sympy.Expr) -> list[Block]:
    """Less and plus the product of two bumps, one at each time, scaled so that the kernel stays a covariance."""
    try:
        admit(setting)
    except InputError as fault:
        raise Obstructed(f"K⋆ has no formula, and {fault}") from None
    layout = Layout(
        setting.problem, sympy.S.Zero, setting.squares[0], [end for x in cover.intervals for end in x]
    )
    (first, first_proof, first_norm), (second, second_proof, second_norm) = (
        _bump(layout, x) for x in (left, right)
    )
    multiple = sympy.Rational(1, 2 * (math.isqrt(math.ceil(first_norm.high * second_norm.high)) + 1))
    about = {
        "by": "perturbation",
        **described(setting, cover, layout.grid),
        "left": first_proof,
        "right": second_proof,
    }
    return [
        Block([first], [second], [[weight]], {**about, "multiple": proofs.text(weight)}).verified(setting)
        for weight in (-multiple, multiple)
    ]


def _bump(layout: Layout, time: sympy.Expr) -> tuple[sympy.Expr, Json, Bounds]:
    """A polynomial of height 1 on the cell around a time, and 0 elsewhere; with the proof and the value of its norm."""
    sample = layout.sample
    around = next((cell for cell in layout.open_cells if sample.holds(cell, sample(time))), None)
    if around is None or not layout.order(around):
        raise Obstructed("K⋆ has no formula, and the kernel is not analytic on each side of a kink")
    arch = (4 * (t - around.low) * (around.high - t) / (around.high - around.low) ** 2) ** layout.order(
        around
    )
    bump = function_from([(cell, arch if cell == around else sympy.S.Zero) for cell in layout.cells])
    norm = enclose_squared_norm(layout.problem, bump, layout.times, _DIGITS_OF_A_BUMP)
    if isinstance(norm, Obstacle):
        raise Obstructed(norm.reason, norm.cause)
    return bump, {**norm.proof, "function": proofs.text(bump)}, Bounds.of(norm.ball)
