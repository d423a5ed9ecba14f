"""Is a kernel its own canonical completion from a band, and is the completion unique?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import sympy

from workbench.continuum import proofs
from workbench.continuum.bands.windows import Banded, banded
from workbench.continuum.graphs.band import BandGraph
from workbench.continuum.limits import Budget
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.partial import PartialCovariance
from workbench.continuum.questions.canonical import canonical_in_words
from workbench.continuum.questions.question import Equation, Outcome, Question, decide
from workbench.continuum.questions.unique import Unique, unique_in_words
from workbench.continuum.questions.unproved import without_proof
from workbench.continuum.questions.verdicts import Verdict
from workbench.continuum.reading import MAX_SEARCHED_INTERVALS, on_sets, setting_of
from workbench.continuum.separation import Separation, prove_separation
from workbench.continuum.setting import Setting
from workbench.continuum.wording.sentences import Sentence, say
from workbench.deadline import Deadline
from workbench.domains.covers import Cover, Span
from workbench.domains.regions import Band
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume, Assumptions
from workbench.kernels.core import Kernel

# The windows of a cover inside the band start this share of its width apart, so that they overlap in an interval.
_STRIDE = sympy.Rational(7, 8)
# The share of its width at which a narrower band is tried as a graph.
_NARROWER = sympy.Rational(15, 16)
# Where a window is put, as a share of the room that a stretch leaves it, in the search for two completions.
_PLACES = (sympy.Rational(1, 2), sympy.Rational(1, 8), sympy.Rational(7, 8))


def on_band(kernel: Any, band: Band, assume: Assume) -> tuple[Kernel, Assumptions]:
    """The kernel, and all the assumptions."""
    if isinstance(kernel, list | tuple | PartialCovariance):
        raise InputError("a band takes one kernel, and not one for each square of a cover")
    if band.width == 0:
        raise InputError("a band of width 0 holds only the variances; give a positive width")
    source, known, _ = on_sets(kernel, (), assume)
    return source, known


def ask(
    kind: "type[CanonicalOnBand | UniqueOnBand]",
    kernel: Any,
    band: Band,
    assume: Assume,
    deadline: Deadline,
    assume_covariance: bool,
) -> Verdict:
    """The verdict on one of the two questions."""
    source, known = on_band(kernel, band, assume)
    if (verdict := without_proof(source, kind.in_words(True), None)) is not None:
        return verdict
    found = banded(setting_of(source, known, (), assume_covariance), band, deadline)
    return decide(kind(found.setting, found), deadline)


@dataclass(frozen=True)
class _OnBand(Question):
    banded: Banded

    def domain(self) -> Sentence:
        return say("Let it be known on the band ${}$.", self.banded.band)

    def fields(self) -> proofs.Json:
        return self.banded.fields()


@dataclass(frozen=True)
class CanonicalOnBand(_OnBand):
    """It is if a narrower band is a graph of K, and is not if the band itself is none."""

    name = "canonical on a band"
    theorem = say(
        "The canonical completion, the limit of those from serrated domains inside the band, has the band as a graph; "
        "and by the recovery theorem it is $K$ if a narrower band is a graph of $K$. {}",
        BandGraph.theorem,
    )

    in_words = staticmethod(canonical_in_words)

    def claim(self, is_true: bool = True) -> Sentence:
        return self.in_words(is_true)

    @property
    def _graph(self) -> BandGraph:
        return BandGraph(self.setting, self.banded.band.width, self.banded.band.interval)

    def prove(self, budget: Budget) -> Outcome | Obstacle:
        outcome = self._graph.prove(budget)
        if isinstance(outcome, Obstacle) or "separations" not in outcome.proof:
            return outcome
        # The proof moves a window of the band's own width, and so leaves no room for a serrated domain.
        width = _NARROWER * self.banded.band.width
        outcome = replace(self._graph, width=width).prove(budget)
        if isinstance(outcome, Obstacle):
            return Obstacle(Cause.NOT_FOUND, "the band is a graph, but no narrower one is proved to be")
        return outcome._replace(proof={**outcome.proof, "narrower": proofs.text(width)})

    def refutations(self, instance: Setting, budget: Budget) -> Iterator[Outcome]:
        return self._graph.refutations(instance, budget)

    def open_equation(self) -> Equation:
        return self._graph.open_equation()


@dataclass(frozen=True)
class UniqueOnBand(_OnBand):
    """It is if a serrated domain inside the band has one completion, and is not if one around it has two."""

    name = "unique on a band"
    theorem = say(
        "A completion from the band is one from each serrated domain inside it, and a completion from a serrated "
        "domain around it is one from the band. {}",
        Unique.theorem,
    )

    in_words = staticmethod(unique_in_words)

    def claim(self, is_true: bool = True) -> Sentence:
        return self.in_words(is_true)

    def prove(self, budget: Budget) -> Outcome | Obstacle:
        (low, high), width = self.banded.band.interval, self.banded.band.width
        first, times = Span(low, min(low + width, high)), (Span(low, high),)
        found = prove_separation(self.setting.problem, times, times, (first,), budget)
        steps = found.proof["steps"] if isinstance(found, Separation) else []
        if (
            isinstance(found, Separation)
            and steps
            and all(x.get("on") == proofs.ends(times[0]) for x in steps)
        ):
            reason = say("The kernel is analytic, so the process on any window determines it everywhere.")
            return Outcome({"analytic": found.proof}, reason, found.predictors, determined_by=first)
        count = max(int(sympy.ceiling((high - low - width) / (_STRIDE * width))), 0)
        if count >= MAX_SEARCHED_INTERVALS:
            return Obstacle(Cause.NOT_FOUND, "a cover inside so narrow a band has too many intervals")
        starts = [low + (high - low - width) * k / count for k in range(1, count + 1)]
        inside = Cover((first, *(Span(start, start + width) for start in starts)), self.setting.known)
        outcome = Unique(self.setting, inside).prove(budget)
        return outcome if isinstance(outcome, Obstacle) else _from_cover(outcome, inside)

    def refutations(self, instance: Setting, budget: Budget) -> Iterator[Outcome]:
        for around in self._covers_around():
            for outcome in Unique(self.setting, around).refutations(instance, budget):
                yield _from_cover(outcome, around)

    def open_equation(self) -> Equation | None:
        around = next(self._covers_around(), None)
        return None if around is None else Unique(self.setting, around).open_equation()

    def _covers_around(self) -> Iterator[Cover]:
        """Covers of a stretch by two intervals that overlap in a window."""
        width = self.banded.band.width
        for share in _PLACES:
            for ((low, high),) in self.setting.squares:
                if high - low > width:
                    start = low + share * (high - low - width)
                    yield Cover((Span(low, start + width), Span(start, high)), self.setting.known)


def _from_cover(outcome: Outcome, cover: Cover) -> Outcome:
    return outcome._replace(proof={**outcome.proof, "cover": proofs.intervals(cover.intervals)})
