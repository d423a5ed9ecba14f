"""The completion is unique exactly when the process on one interval of the cover determines all the rest."""

import contextlib
import itertools
from typing import Any

from workbench.continuum import proofs
from workbench.continuum.budget import TIME_LIMIT
from workbench.continuum.claims import Question, witness_of, witness_proof
from workbench.continuum.partial import PartialCovariance, on_cover
from workbench.continuum.piecewise.cells import NoClosedForm
from workbench.continuum.search import Difference
from workbench.continuum.sentences import listed, number, say
from workbench.continuum.setting import Setting
from workbench.continuum.verdicts import Verdict
from workbench.domains.covers import Cover
from workbench.formulas.assumptions import Assume


def is_unique(
    kernel: Any, cover: Any = None, assume: Assume = None, time_limit: float = TIME_LIMIT
) -> Verdict:
    """Whether only one covariance agrees with the kernel on the squares of the cover.

    >>> is_unique("exp(-(s-t)^2)", "0:3/5, 2/5:1").status, is_unique("min(s,t)", "0:3/5, 2/5:1").status
    ('proved', 'refuted')
    """
    source, omega, setting = on_cover(kernel, cover, assume)
    question = Question(
        "The completion is unique",
        "unique",
        setting,
        time_limit,
        {"cover": proofs.intervals(omega.intervals)},
    )
    question.taken_on_trust = source.unproved if isinstance(source, PartialCovariance) else ()
    question.open_equation = (omega.intervals[1:2], None, omega.shared(0)) if len(omega) > 1 else None
    return question.decide(lambda: _unique(question, omega))


def _unique(question: Question, omega: Cover) -> Verdict:
    joins = range(len(omega) - 1)

    def determined(p: int, side: int) -> proofs.Json:
        outer = omega.intervals[p + side : p + side + 1]
        question.open_equation = outer, None, omega.shared(p)
        return question.setting.search.separation(outer, outer, omega.shared(p))

    # The first interval that could determine the process: all later ones add nothing to their overlaps.
    rightwards: list[proofs.Json] = []
    with contextlib.suppress(NoClosedForm):
        for p in reversed(joins):
            rightwards.insert(0, determined(p, 1))
    r = len(joins) - len(rightwards)
    try:
        found = [*(determined(p, 0) for p in range(r)), *rightwards]
    except NoClosedForm:
        for instance in question.setting.instances():
            with contextlib.suppress(NoClosedForm):
                return _two_free_ends(question, omega, instance, r)
        raise
    reason = say("The process on ${}$ determines it everywhere.", omega.intervals[r])
    return question.proved({"determined_by": r, "overlaps": found}, reason, determined_by=omega.intervals[r])


def _two_free_ends(question: Question, omega: Cover, instance: Setting, r: int) -> Verdict:
    def remaining(order: range, side: int) -> tuple[int, Difference]:
        for p in order:
            outer, given = (
                instance.spans(omega.intervals[p + side : p + side + 1]),
                instance.spans(omega.shared(p)),
            )
            for difference in itertools.islice(instance.search.differences(outer, None, given), 1):
                return p, difference
        raise NoClosedForm("no variance was shown to remain")

    p, left = remaining(range(r), 0)
    q, right = remaining(range(r - 1, p - 1, -1), 1)
    witnesses = (
        witness_of(left, instance, omega.shared(p)),
        witness_of(right, instance, omega.shared(q)),
    )
    said = [
        say("$X({})$ has variance ${}$ given $X$ on {}", w.s, number(w.value - w.projection), listed(w.given))
        for w in witnesses
    ]
    proof = {"left": {"overlap": p, **witness_proof(left)}, "right": {"overlap": q, **witness_proof(right)}}
    reason = say("{}, and {}; what remains of the two can be correlated at will.", *said)
    return question.refuted(proof, reason, witnesses, instance)
