"""Two different completions, which show that the completion is not unique."""

import contextlib
import math
from typing import Any, NamedTuple, cast

import sympy

from workbench.continuum import proofs
from workbench.continuum.admission import admit
from workbench.continuum.bounds import Bounds
from workbench.continuum.closed_forms.completion import complete
from workbench.continuum.contractions.blocks import Block, OtherCompletion, described
from workbench.continuum.contractions.contraction import BOTH_SIGNS, with_contractions
from workbench.continuum.limits import TIME_LIMIT, attempt
from workbench.continuum.norms.formulas import function_from
from workbench.continuum.norms.layout import Layout
from workbench.continuum.obstacles import NoClosedForm, Obstacle, Obstructed
from workbench.continuum.proofs import Json
from workbench.continuum.reading import setting_of
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.galerkin.norm import enclose_squared_norm
from workbench.deadline import Deadline
from workbench.domains.covers import Cover
from workbench.errors import InputError
from workbench.formulas.vocabulary import t
from workbench.kernels.core import Kernel
from workbench.verdict import Verdict

_DIGITS_OF_A_BUMP = 3
_PLUS_OR_MINUS = "\\pm"

# The formulas take roots of the variances, which past this size are slow to find and impossible to read.
_MOST_BITS = 1000

# A contraction has a formula for each interval, and is proved on each pair of them.
_MOST_INTERVALS_FOR_A_CONTRACTION = 5


class TwoCompletions(NamedTuple):
    """Two covariances that agree with a kernel on a cover: a base less a block of rank one, and the base plus it.

    The base is K⋆. Where that has no short formula, or on many intervals, it is K, and the block is a product
    of two bumps.

    >>> import workbench as wb
    >>> k, omega = wb.kernel("min(s,t)"), wb.cover("0:1/2, 1/2:1")
    >>> lower, upper = two_completions(k, omega, wb.is_unique(k, omega))
    >>> lower("1/4", "3/4") < upper("1/4", "3/4"), lower("1/4", "1/2") == upper("1/4", "1/2")
    (True, True)
    """

    lower: OtherCompletion
    upper: OtherCompletion

    def __str__(self) -> str:
        return f"Two completions, one for each sign:\n{self.upper.description('±')}"

    def latex(self) -> str:
        """A sentence and a display, for a document that loads amsmath."""
        return f"Each sign gives a completion:\n\\[\n{self.upper.latex(_PLUS_OR_MINUS)}\n\\]"

    def to_json(self) -> list[Json]:
        return [completion.to_json() for completion in self]


def two_completions(
    kernel: Kernel, cover: Any, verdict: Verdict, time_limit: float | Deadline = TIME_LIMIT
) -> TwoCompletions | None:
    """Two completions that differ at the witnesses of a verdict of "not unique", for its values of any parameters.

    None for any other verdict, on a cover that is not by intervals, or if no formula is found.
    """
    if verdict.refutation is None or not isinstance(cover, Cover):
        return None
    (claim,), (left, right) = verdict.refutation["claims"], (witness.s for witness in verdict.witness)
    numbers = (x for witness in verdict.witness for x in witness.projection.atoms(sympy.Rational))
    if any(number.q.bit_length() > _MOST_BITS for number in numbers):
        return None
    deadline = Deadline.of(time_limit)
    canonical = complete(kernel, cover, time_limit=deadline.part(1 / 2))
    canonical = canonical.subs(**claim["values"]) if claim["values"] else canonical
    source, omega = canonical.source, cast(Cover, canonical.cover)
    left, right = sorted((left, right))

    def by_contraction() -> TwoCompletions | None:
        overlap = min(claim["proof"][side]["overlap"] for side in ("left", "right"))
        with contextlib.suppress(NoClosedForm):
            return TwoCompletions(
                *with_contractions(canonical, overlap, [left], [right], BOTH_SIGNS, deadline)
            )
        return None

    def by_bumps() -> TwoCompletions | None:
        setting = setting_of(source, omega.assumptions, (canonical.domain,))
        blocks = attempt(deadline.part(1 / 2), _bumps, setting, omega, left, right)
        if isinstance(blocks, Obstacle):
            return None
        return TwoCompletions(*(OtherCompletion(source, omega, block) for block in blocks))

    if len(omega.intervals) > _MOST_INTERVALS_FOR_A_CONTRACTION:
        return by_bumps()
    if canonical.has_closed_form and not canonical.constants:
        return by_contraction() or by_bumps()
    return by_bumps() or by_contraction()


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
