"""Is a kernel its own canonical completion? Is the completion unique? Does a set separate two others?"""

import contextlib
from typing import Any

from workbench.continuum import proofs
from workbench.continuum.budget import TIME_LIMIT
from workbench.continuum.claims import Question, witness_of, witness_proof
from workbench.continuum.partial import PartialCovariance, on_cover
from workbench.continuum.piecewise.cells import NoClosedForm
from workbench.continuum.search import Spans
from workbench.continuum.sentences import listed, number, say
from workbench.continuum.setting import Setting
from workbench.continuum.validity.indefinite import negative_variance
from workbench.continuum.verdicts import Verdict
from workbench.domains.covers import Cover, read_point_set, union
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume, Assumptions
from workbench.kernels.core import Kernel
from workbench.kernels.sources import kernel as read_kernel


def is_canonical(kernel: Any, cover: Any, assume: Assume = None, time_limit: float = TIME_LIMIT) -> Verdict:
    """Whether a kernel is the canonical completion of its own restriction to the squares of a cover.

    With parameters, "proved" is for all their allowed values, and "refuted" names values at which it fails.

    >>> is_canonical("exp(-θ*abs(s-t))", "0:b, a:1", assume="θ > 0, 0 < a < b < 1").status
    'proved'
    >>> is_canonical("min(s,t) + s^2*t^2", "0:3/5, 2/5:1").status
    'refuted'
    """
    source, omega, setting = on_cover(kernel, cover, assume)
    if isinstance(source, PartialCovariance):
        raise InputError("a partial covariance has no values off its squares to compare with its completion")
    about = {"cover": proofs.intervals(omega.intervals)}
    question = Question(say("$K$ is its own canonical completion"), "canonical", setting, time_limit, about)
    joins = [
        (
            omega.intervals[p + 1 : p + 2],
            union(omega.intervals[: p + 1], omega.assumptions),
            omega.shared(p),
        )
        for p in range(len(omega) - 1)
    ]
    question.open_equation = joins[0] if joins else None
    return question.decide(lambda: _canonical(question, omega, joins))


def _canonical(question: Question, omega: Cover, joins: list[tuple[Spans, Spans, Spans]]) -> Verdict:
    found: list[proofs.Json] = []
    obstacles: list[NoClosedForm] = []
    for p, (right, left, given) in enumerate(joins):
        if not obstacles:
            question.open_equation = right, left, given
        try:
            found.append(question.setting.search.separation(right, left, given))
        except NoClosedForm as obstacle:
            refuted = _separation_fails(
                question, (right, left, given), {"overlap": p}, is_completion=not obstacles
            )
            if refuted is not None:
                return refuted
            obstacles.append(obstacle)
    if not obstacles:
        reason = (
            "The separation equation holds across every overlap." if joins else "The cover is one interval."
        )
        return question.proved({"overlaps": found}, reason)
    for instance in question.setting.instances():
        with contextlib.suppress(InputError):
            domain = instance.spans(union(omega.intervals, omega.assumptions))
            if witness := negative_variance(Kernel(instance.kernel), instance.search.pieces, domain):
                proof = {key: witness.to_json()[key] for key in ("points", "vector")}
                return question.refuted(
                    proof, say("$K⋆$ is a covariance, but $K$ is not: {}.", witness), witness, instance
                )
    raise obstacles[0]


def _separation_fails(
    question: Question, equation: tuple[Spans, Spans, Spans], more: proofs.Json, is_completion: bool = False
) -> Verdict | None:
    first, second, given = equation
    for taken_from, sides in (("first", (first, second)), ("second", (second, first))):
        for instance, difference in question.differences(*sides, given):
            witness = witness_of(difference, instance, given)
            at, projection = (witness.s, witness.t), number(witness.projection)
            if is_completion:
                other = say("$K⋆({}, {}) = {}$", *at, projection)
            else:
                other = say("the predictions from {} have covariance ${}$", listed(witness.given), projection)
            reason = say("$K({}, {}) = {}$, but {}.", *at, number(witness.value), other)
            with contextlib.suppress(NoClosedForm):
                return question.refuted(
                    {**more, **witness_proof(difference, taken_from)}, reason, witness, instance
                )
    return None


def is_independent(
    kernel: Any,
    first: Any,
    second: Any,
    given: Any = "",
    assume: Assume = None,
    time_limit: float = TIME_LIMIT,
) -> Verdict:
    """Whether the separation equation holds: for a Gaussian process, independence given the set `given`.

    Each of the three sets is points and intervals, as in "1/5" or "0:1/4, 3/4:1".

    >>> is_independent("1 - abs(s-t)", "1/2", "9/10", given="1/4, 3/4").status
    'proved'
    >>> is_independent("1 - abs(s-t)", "1/2", "9/10", given="3/4").status
    'refuted'
    """
    formula, known, (one, other, held) = on_sets(kernel, (first, second, given), assume)
    if not one or not other:
        raise InputError("two times, or sets of times, are needed")
    setting = Setting(formula, known, (union([*one, *other, *held], known),))
    sets = {
        "first": proofs.intervals(one),
        "second": proofs.intervals(other),
        "given": proofs.intervals(held),
    }
    claim = say("$X$ on {} and $X$ on {} are independent given $X$ on {}", *map(listed, (one, other, held)))
    question = Question(
        claim, "independent", setting, time_limit, sets=sets, open_equation=(one, other, held)
    )

    def work() -> Verdict:
        try:
            return question.proved(
                setting.search.separation(one, other, held), "The separation equation holds."
            )
        except NoClosedForm:
            refuted = _separation_fails(question, (one, other, held), {})
            if refuted is not None:
                return refuted
            raise

    return question.decide(work)


def on_sets(source: Any, sets: tuple[Any, ...], assume: Assume) -> tuple[Any, Assumptions, list[Spans]]:
    """A kernel's formula and some sets of times, in the same symbols."""
    known = Assumptions.read(assume)
    kernel = source if isinstance(source, Kernel) else read_kernel(source, known)
    known, read = kernel.assumptions & known, []
    for points in sets:
        spans, known = read_point_set(points, known)
        read.append(spans)
    return known.adopt(kernel.expression), known, read
