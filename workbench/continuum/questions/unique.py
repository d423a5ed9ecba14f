"""Is the completion unique?

It is exactly when the process on one interval of the cover determines all the rest (Waghmare and Panaretos 2022): each
interval before it is determined by its right overlap, and each one after it by its left overlap.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from workbench.continuum import proofs
from workbench.continuum.bounds import Bounds
from workbench.continuum.limits import QUICK, TIME_LIMIT, Budget
from workbench.continuum.obstacles import Obstacle, most_informative
from workbench.continuum.partial import PartialCovariance
from workbench.continuum.questions.question import Equation, Outcome, Question, decide
from workbench.continuum.questions.unproved import without_proof
from workbench.continuum.questions.verdicts import Verdict
from workbench.continuum.questions.witnesses import Witness, witness_proof
from workbench.continuum.reading import on_cover, setting_of
from workbench.continuum.separation import Separation, discrepancies, prove_separation
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.predictor import Discrepancy
from workbench.continuum.wording.sentences import Sentence, interval, listed, number, say
from workbench.deadline import Deadline
from workbench.domains.covers import Cover
from workbench.formulas.assumptions import Assume

_LEFT, _RIGHT = 0, 1


def is_unique(
    kernel: Any,
    cover: Any = None,
    assume: Assume = None,
    time_limit: float | Deadline = TIME_LIMIT,
    assume_covariance: bool = False,
) -> Verdict:
    """Whether only one covariance agrees with the kernel on the squares of the cover.

    >>> is_unique("exp(-(s-t)^2)", "0:3/5, 2/5:1").status, is_unique("min(s,t)", "0:3/5, 2/5:1").status
    ('proved', 'refuted')
    """
    deadline = Deadline.of(time_limit)
    source, omega = on_cover(kernel, cover, assume, deadline)
    first_join = _beside(omega, 0, _RIGHT) if len(omega) > 1 else None
    if (verdict := without_proof(source, _claim(True), first_join)) is not None:
        return verdict
    squares = tuple((interval,) for interval in omega.intervals)
    question = Unique(setting_of(source, omega.assumptions, squares, assume_covariance), omega)
    return decide(question, deadline, source.unproved if isinstance(source, PartialCovariance) else ())


def _claim(is_true: bool) -> Sentence:
    return say("The completion is {}unique", "" if is_true else "not ")


def _beside(cover: Cover, p: int, side: int) -> Equation:
    """That the overlap numbered p determines the interval on one side of it."""
    return Equation(cover.intervals[p + side : p + side + 1], None, cover.shared(p))


@dataclass(frozen=True)
class Unique(Question):
    cover: Cover
    name = "unique"
    theorem = say(
        "By the uniqueness theorem of Waghmare and Panaretos (2022), the completion is unique exactly if, for some "
        "interval of the cover, no variance remains on any other interval given the overlap that leads towards it."
    )

    def claim(self, is_true: bool = True) -> Sentence:
        return _claim(is_true)

    def domain(self) -> Sentence:
        return say("Let the cover be ${}$.", self.cover)

    def fields(self) -> proofs.Json:
        return {"cover": proofs.intervals(self.cover.intervals)}

    def prove(self, budget: Budget) -> Outcome | Obstacle:
        r = self._first_candidate(self.setting, budget)
        found = []
        for p in range(len(self.cover) - 1):
            separation = self._determined(p, _LEFT if p < r else _RIGHT, self.setting, budget)
            if isinstance(separation, Obstacle):
                on_the_right = self._determined(r - 1, _RIGHT, self.setting, budget)
                return most_informative(x for x in (separation, on_the_right) if isinstance(x, Obstacle))
            found.append(separation)
        determining = self.cover.intervals[r]
        return Outcome(
            {"determined_by": r, "overlaps": [separation.proof for separation in found]},
            say("The process on ${}$ determines it everywhere.", determining),
            tuple(predictor for separation in found for predictor in separation.predictors),
            determined_by=determining,
        )

    def refutations(self, instance: Setting, budget: Budget) -> Iterator[Outcome]:
        r = self._first_candidate(instance, budget)
        for p, left in self._remaining(range(r), _LEFT, instance, budget):
            for q, right in self._remaining(range(r - 1, p - 1, -1), _RIGHT, instance, budget):
                witnesses = (Witness.of(left, instance), Witness.of(right, instance))
                yield Outcome(
                    {
                        "left": {"overlap": p, **witness_proof(left)},
                        "right": {"overlap": q, **witness_proof(right)},
                    },
                    say(
                        "{}, and {}; what remains of the two can be correlated at will.",
                        *map(_variance, witnesses),
                    ),
                    (left.predictor, right.predictor),
                    witnesses,
                )

    def open_equation(self) -> Equation | None:
        r = self._first_candidate(self.setting, QUICK)
        return _beside(self.cover, max(r - 1, 0), _RIGHT) if len(self.cover) > 1 else None

    def _determined(self, p: int, side: int, instance: Setting, budget: Budget) -> Separation | Obstacle:
        outer, _, given = _beside(self.cover, p, side).at(instance)
        return prove_separation(instance.problem, outer, outer, given, budget)

    def _first_candidate(self, instance: Setting, budget: Budget) -> int:
        """The first interval that could determine the process: all later ones add nothing to their overlaps."""
        r = len(self.cover) - 1
        while r > 0 and isinstance(self._determined(r - 1, _RIGHT, instance, budget), Separation):
            r -= 1
        return r

    def _remaining(
        self, order: range, side: int, instance: Setting, budget: Budget
    ) -> Iterator[tuple[int, Discrepancy]]:
        """Times on one side of the overlaps at which a variance remains."""
        for p in order:
            if not isinstance(self._determined(p, side, instance, budget), Separation):
                equation = _beside(self.cover, p, side).at(instance)
                yield from (
                    (p, discrepancy) for _, discrepancy in discrepancies(instance.problem, *equation, budget)
                )


def _variance(witness: Witness) -> Sentence:
    remainder = witness.remainder
    amount = (
        say("in ${}$", interval(remainder))
        if isinstance(remainder, Bounds)
        else say("${}$", number(remainder))
    )
    return say("$X({})$ has variance {} given $X$ on {}", witness.s, amount, listed(witness.given))
